// The front-end plugin states these facts about variables and functions, by annotating their declarations.
#pragma once

namespace ferry::annotation {

/// On the lower bound of a `loop` construct whose teams region has nothing but such constructs.
constexpr const char *concurrent_loop = "ferry.concurrent_loop";
/// On a free loop's counter, followed by the loop's number and its flags. See free_loops.h.
constexpr const char *free_loop = "ferry.free_loop";
/// On the private variable of that loop's reduction, followed by the loop's number, the operator and the
/// kind.
constexpr const char *lane_total = "ferry.lane_total";
/// On a reduction's private variable whose type cannot be copied as bytes.
constexpr const char *object = "ferry.object";
/// On a reduction's private copy of one of several parts of an array, followed by a number for the array and
/// the part's offset.
constexpr const char *array_part = "ferry.array_part";
/// On a virtual function that GPU code may call for an object of the host's.
constexpr const char *virtual_function = "ferry.virtual_function";
/// On a variable that holds the address of an enclosing function's static one, whose value is not constant.
constexpr const char *computed_static = "ferry.computed_static";

} // namespace ferry::annotation
