// What the flang plugin leaves in the host's code for the LLVM passes.
#pragma once

namespace ferry::contract {

/// Starts the name of the function that a `do concurrent` calls for each of its iterations.
constexpr const char *concurrent_body_prefix = "_QQdo_concurrent";

/// `ptr (ptr scalar, i64 size)` stands for the address of a scalar that a deferred region takes by value.
constexpr const char *task_value_marker = "__ferry_task_value";

} // namespace ferry::contract
