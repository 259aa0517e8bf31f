// What the passes know of the GPU-side runtime, besides the names of its entry points.
#pragma once

/// The runtime marks entry points by these sections, and the pass that links it turns them into attributes.
/// In a team's sequential part, a *uniform* entry point gives every thread the same result as the first.
#define FERRY_UNIFORM_SECTION "ferry-uniform"
/// A uniform entry point that changes the thread's state, so that all the threads have to call it.
#define FERRY_SETTER_SECTION "ferry-setter"
/// An entry point that all the threads call, to share its work.
#define FERRY_COLLECTIVE_SECTION "ferry-collective"

namespace ferry::pass_interface {

constexpr unsigned thread_state_size = 224;
/// The bytes in which a parallel region saves the state of the region around it.
constexpr unsigned saved_region_size = 128;
/// The bytes before the compiler's record of a task that are kept for the runtime's header.
constexpr unsigned task_header_size = 64;

/// The compilers' numbers for loop schedules.
enum Schedule : unsigned {
  static_chunked = 33,
  static_blocked = 34,
  dynamic_chunked = 35,
  guided_chunked = 36,
  from_icv = 37,
  automatic = 38,
  static_simd_chunked = 45,
  /// Added to a loop's schedule if it has an `ordered` clause.
  ordered_offset = 32,
  distribute_chunked = 91,
  distribute_blocked = 92,
};

/// The entry point that gives a thread its iterations of a combined loop in Fortran.
constexpr const char *combined_loop_entry = "__ferry_share_combined_loop";
/// Two entry points start with this. They give a Fortran worksharing loop its thread's number and their
/// count.
constexpr const char *loop_thread_entry = "__ferry_loop_thread";
/// `malloc` for a private allocatable, which stops the kernel if there is no room.
constexpr const char *private_allocation_entry = "__ferry_allocate_private";

/// Bits that the passes add to the schedule of a `distribute` loop.
enum DistributeFlag : unsigned {
  /// Each chunk is a parallel region that shares it among the team's threads.
  combined_loop = 1U << 8U,
  /// The program has not asked for the chunk size.
  default_chunk = 1U << 9U,
  /// The loop's counter advances by the stride, so a team's iterations need not be consecutive.
  steps_by_stride = 1U << 10U,
  /// The loop is a `loop` construct, in a teams region that has nothing else.
  concurrent_loop = 1U << 11U,
  /// This bit is set on the inner, worksharing loop of a combined loop that can take a specialized form.
  specializable_loop = 1U << 12U,
};

/// What a kernel's loop needs in order to take a specialized form.
enum class Need : unsigned { bounds, team_size };

} // namespace ferry::pass_interface
