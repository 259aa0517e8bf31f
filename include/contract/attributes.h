// The names by which the passes, and the Fortran plugin, tell each other facts.
#pragma once

#include <cstdint>

namespace ferry::passes {

/// Attributes of functions.
namespace attribute {
/// A parallel region. All the threads of a team call it.
constexpr const char *region = "ferry-region";
/// A region that is one chunk of a combined loop, which need not wait for the chunk before.
constexpr const char *chunk = "ferry-chunk";
/// Such a chunk whose loop also has the specialized forms.
constexpr const char *specializable_chunk = "ferry-specializable-chunk";
/// A kernel whose own code may order its accesses with those of other kernels.
constexpr const char *flushes = "ferry-flushes";
/// A kernel that may call `exit`, whose handlers must see the program as it was at the construct.
constexpr const char *exits = "ferry-exits";
/// A kernel with a combined loop.
constexpr const char *has_chunks = "ferry-has-chunks";
/// A kernel whose free loops are shared among lanes, or have been left alone. The values are the three fields
/// of its facts.
constexpr const char *lanes = "ferry-lanes";
constexpr const char *lane_obstacle = "ferry-lane-obstacle";
constexpr const char *lane_share = "ferry-lane-share";
/// The place of the kernel's parameter with the number of lanes.
constexpr const char *lanes_parameter = "ferry-lanes-parameter";
/// A kernel's preloaded version.
constexpr const char *preloaded = "ferry-preloaded";
/// A kernel that flang has compiled.
constexpr const char *fortran = "ferry-fortran";
/// A kernel's specialized version.
constexpr const char *specialized = "ferry-specialized";
/// A function that combines the teams' results. The value is the size of one team's results in bytes.
constexpr const char *reduction_size = "ferry-reduction-size";
/// A virtual function that the host's vtables may need. The value is its key; see vtable_keys.h.
constexpr const char *virtual_key = "ferry-virtual-key";
/// A Fortran procedure that kernels may call through the host's pointer to it.
constexpr const char *indirect = "ferry-indirect";
/// A maths function that is not to be inlined before the link.
constexpr const char *delayed_inlining = "ferry-delayed-inlining";
/// A function or a variable of the GPU-side runtime.
constexpr const char *runtime = "ferry-runtime";
/// A function that has the thread's state in its frame, and one that gets its address as the first argument.
constexpr const char *owns_state = "ferry-owns-state";
constexpr const char *takes_state = "ferry-takes-state";
} // namespace attribute

/// Functions without a definition, whose calls the passes replace. runtime/gpu/state.h declares the first
/// three, and specialize_kernels and resolve_loop_queries supply their results.
namespace query {
constexpr const char *loop_form = "__ferry_loop_form";
constexpr const char *loop_needs = "__ferry_loop_needs";
constexpr const char *fixed_block_size = "__ferry_fixed_block_size";
/// `(count, place, lane, first)` gives a lane's first iteration of a mapped free loop: `first`, unless
/// flatten_free_loops spreads the lanes over all the loops of a nest. Place 0 is the most contiguous.
constexpr const char *first_iteration = "__ferry_first_iteration";
/// The Fortran plugin calls this in the loop that is to get `thread_loop_mark`.
constexpr const char *thread_loop = "__ferry_thread_loop";
} // namespace query

/// A property of the loop in which a thread goes through its iterations of a combined loop.
constexpr const char *thread_loop_mark = "ferry.loop.combined";

/// A property of a free loop in a flat nest.
constexpr const char *flat_loop_mark = "ferry.loop.flat";

/// The GPU reserves a thread's stack for all the threads that it could run at once, so a larger variable is
/// kept elsewhere where that is possible.
constexpr std::uint64_t largest_stack_variable = 4096;

} // namespace ferry::passes
