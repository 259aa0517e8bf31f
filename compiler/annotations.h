// The facts that the front-end plugin states about variables and functions, as annotations of their
// declarations.
#pragma once

namespace ferry::annotation {

/// On the lower bound of a `loop` construct whose teams region has nothing but such constructs.
constexpr const char *concurrent_loop = "ferry.concurrent_loop";
/// On a reduction's private variable whose type cannot be copied as bytes.
constexpr const char *object = "ferry.object";
/// On a virtual function that GPU code may call for an object of the host's.
constexpr const char *virtual_function = "ferry.virtual_function";
/// On a variable that has the address of an outer function's static one, whose value that function computes.
constexpr const char *computed_static = "ferry.computed_static";

} // namespace ferry::annotation
