// The variables of a GPU image that the host reads or writes. GPU code compiles this file too, so it uses no
// library.
#pragma once

#include "include/contract/free_loops.h"

namespace ferry::contract {

/// An image that defines this variable has code that flang compiled.
constexpr const char *fortran_mark = "__ferry_fortran";

/// How a kernel's threads share its work.
enum class Mode : unsigned {
  /// The program uses the grid itself, as in CUDA. A parallel region has one thread.
  bare,
  /// A block is a team. All its threads go through the sequential parts, where the first alone has effects.
  spmd,
  /// A team's main thread runs the sequential parts, and hands parallel regions to the other warps.
  generic,
  /// Every thread, or every group of lanes, is a team of its own.
  solo,
};

/// Each kernel has one, in a variable whose name is the kernel's followed by `kernel_facts_suffix`.
struct KernelFacts {
  Mode mode;
  /// 0: no bound.
  unsigned min_threads;
  unsigned max_threads;
  /// The size of a team's partial results, if it has a teams reduction.
  unsigned reduction_size;
  /// What each team takes from the device heap for variables that do not fit in shared memory.
  unsigned team_heap_size;
  Lanes lanes;
  LaneObstacle lane_obstacle;
  /// An estimate of the work in one iteration of the free loops, in sixteenths of the work outside them.
  unsigned lane_share;
  /// This field and the rest are 0 or 1. The kernel has further heap variables, whose size is known only
  /// while it runs.
  unsigned has_heap_variables;
  /// The kernel's outermost loop is shared among the threads of all teams.
  unsigned has_combined_loop;
  /// Its teams run only `loop` constructs, so nothing in it depends on their number.
  unsigned has_only_concurrent_loops;
  /// Nothing in it depends on the number or the size of its teams, so a request for them is a hint.
  unsigned ignores_counts;
  unsigned reads_team_number;
  /// A silent kernel prints nothing, and does not call `exit`.
  unsigned is_silent;
  /// Bits that bound the memory which the kernel touches, beside its own and its arguments' targets.
  unsigned confinement;

  static constexpr unsigned only_arguments = 1;
  /// It may also name `declare target` variables, but follows no pointer that it loads.
  static constexpr unsigned no_stored_pointers = 2;
  static constexpr unsigned no_stored_pointers_if_preloaded = 4;
};
constexpr const char *kernel_facts_suffix = "_ferry_facts";
/// The variable with this suffix lists, as `unsigned`s, the parameters that the kernel uses only to add the
/// total of a reduction to its variable.
constexpr const char *result_parameters_suffix = "_ferry_results";
/// A variable whose name is the kernel's followed by this suffix asks the link for a report on the kernel.
/// The variable holds the name of the source file.
constexpr const char *report_request_suffix = "_ferry_report";

/// Where a team's size is a hint, one between 1 and this is ignored.
constexpr unsigned least_useful_threads = 32;

/// A team of a combined loop gets consecutive iterations if its threads have at most this many each.
constexpr unsigned most_tile_rounds = 4;

/// The hidden kernel argument of a teams reduction. The partial results follow it, one for each block. Its
/// counters are 0 between kernels. Its first fields lie as in LLVM's, so one scratch serves both runtimes.
struct alignas(256) ReductionScratch {
  static constexpr unsigned max_groups = 1019;

  /// LLVM's runtime has two counters here.
  unsigned team_in_turn;
  unsigned unused;
  void *partial_results;
  unsigned finished_groups;
  unsigned finished_blocks[max_groups]; // NOLINT(modernize-avoid-c-arrays)
};

/// What a program's host code registers for each of its vtables, and for each table of a Fortran type.
struct Vtable {
  const void *start;
  /// 0 if `start` is a Fortran procedure that kernels may call through a pointer.
  unsigned long size;
  /// One for each word, which is 0 unless the word is a function. Null if none is.
  const unsigned long *keys;
  /// That of the procedure, or of a Fortran type's main table. Otherwise 0.
  unsigned long key;
};

/// An image's variables with this prefix hold pairs of a `Vtable` key and the function's device address.
constexpr const char *virtual_functions_prefix = "__ferry_virtual_functions_";

/// GPU code finds at `device` what the host has at `host`, which may also be the key of a Fortran type.
struct VtableSpan {
  unsigned long host;
  unsigned long size;
  unsigned long device;
};
/// An image that reads vtables has a variable of this name, which the host fills.
constexpr const char *vtable_spans_name = "__ferry_vtable_spans";
struct VtableSpans {
  /// Sorted, and disjoint.
  const VtableSpan *first;
  unsigned long count;
};

/// The host writes to a variable with this prefix the device address of the variable that has the rest of the
/// name, which is in a shared library's image.
constexpr const char *import_prefix = "__ferry_import_";
/// A variable with this prefix points at the image's own variable that has the rest of the name. If an
/// earlier image has that variable too, the host makes it point there.
constexpr const char *shared_prefix = "__ferry_shared_";

/// `__omp_rtl_device_environment`, which the host fills when it loads an image. LLVM's runtime reads it too.
struct DeviceEnvironment {
  unsigned debug_kind;
  unsigned device_count;
  unsigned device_number;
  unsigned dynamic_shared_bytes;
  unsigned long clock_rate;
  /// Pairs of a function's host and device address, sorted.
  unsigned long indirect_table;
  unsigned long indirect_table_size;
  unsigned long resident_warps;
};

/// The hidden argument of a kernel that has no teams reduction may be a number above an address. The first
/// thread then stores the number there, in 32 bits.
struct StartMark {
  static constexpr unsigned address_bits = 48;
  /// They start at 1.
  static constexpr unsigned last_number = 0xfffe;
};

} // namespace ferry::contract
