// A *free loop* is an inner loop whose iterations may run in any order: a `loop`, a `simd`, a `do
// concurrent`. The front ends write it so that the *lanes* of a team could share it, and the link decides
// whether they do:
//
//   first = enter(count, flags);
//   for (i = first; i < count; i += step(first)) ...
//   sum = total(sum, operator, kind);
//   leave(first);
//
// GPU code compiles this file too, so it uses no library.
#pragma once

namespace ferry::contract {

/// Functions without a definition. With one lane, they give 0, 1 and their operand.
namespace free_loop {
constexpr const char *enter = "__ferry_enter_free_loop";
constexpr const char *step = "__ferry_free_loop_step";
/// Takes and returns a number's bits, extended to 64.
constexpr const char *total = "__ferry_free_loop_total";
constexpr const char *leave = "__ferry_leave_free_loop";

enum Flag : unsigned {
  /// Only loops with independent iterations lie between it and its teams region.
  is_in_free_nest = 1U << 0U,
  /// It is a worksharing loop of a parallel region, which has threads of its own unless the nest is flat.
  has_region = 1U << 1U,
  /// The front end knows that memory is not contiguous along it.
  is_strided = 1U << 2U,
};

/// A loop with fewer iterations than this, by its constant bounds, is left to one thread.
constexpr unsigned least_count = 16;
} // namespace free_loop

enum class LaneOperator : unsigned { add, multiply, minimum, maximum, bit_and, bit_or, bit_xor };
enum class NumberKind : unsigned { signed_integer, unsigned_integer, single_precision, double_precision };

/// Lanes that wait for each other are a power of two, up to this many. More than a warp are a whole block.
constexpr unsigned most_lanes = 256;

/// How a kernel's free loops are shared.
enum class Lanes : unsigned {
  none,
  /// The lanes are any number, and never wait for each other.
  flat,
  /// Memory is contiguous along the free loops.
  inner,
  /// The same, and the lanes have variables in common, so that a team is a block.
  block,
  /// Memory is contiguous along the teams' loop, so lanes serve only if that is too short to fill the GPU.
  outer,
};

/// Why a kernel's free loops run on one thread each.
enum class LaneObstacle : unsigned {
  none,
  needs_its_threads,
  is_contiguous_outside,
  carries_value,
  writes_common_place,
  has_unknown_call,
  is_minor_part,
};

/// The variable with a kernel's name and this suffix holds a launch program, which passes the number of
/// iterations that a team's lanes share. A kernel with lanes takes their number as a further parameter.
constexpr const char *lane_count_suffix = "_ferry_lane_count";

} // namespace ferry::contract
