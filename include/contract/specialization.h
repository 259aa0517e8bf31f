// A kernel may have a second, *specialized* version, which assumes facts that only a launch knows. This is
// how the passes tell the host what to check, and what to compute for it. It uses no library.
#pragma once

namespace ferry::contract {

/// The specialized version has the kernel's name with this suffix, and further parameters of 8 bytes each.
constexpr const char *specialized_suffix = "_specialized";
/// The variable whose name is the kernel's followed by this holds a `Specialization`, and then its steps.
constexpr const char *specialization_suffix = "_ferry_specialization";

/// How the threads go through the kernel's combined loop.
enum class LoopForm : unsigned {
  /// For any grid, team size and number of iterations; also if there is no such loop.
  general,
  /// Each thread has one loop, with a counter of 32 bits.
  strided,
  /// Each thread has at most one iteration.
  single,
};

/// What keeps a kernel from a faster form.
enum Obstacle : unsigned {
  is_unoptimised = 1U << 0U,
  lacks_lto = 1U << 1U,
  has_own_schedule = 1U << 2U,
  has_loop_in_callee = 1U << 3U,
  has_bounds_in_memory = 1U << 4U,
  has_team_size_in_memory = 1U << 5U,
  writes_through_other_pointers = 1U << 6U,
};

struct Specialization {
  /// The number of parameters of the general version.
  unsigned parameters;
  /// 0: the kernel has no specialized version.
  unsigned step_count;
  /// The size of block that the specialized version assumes; 0 if it takes any.
  unsigned block_size;
  LoopForm loop_form;
  unsigned obstacles;
  /// The place of the parameter with the number of lanes, or 0.
  unsigned lanes_parameter;
};

/// One step of the *launch program*, whose inputs are the kernel's arguments and its grid. Every operation
/// has a result for all operands, since a launch also computes what the kernel would not have reached.
struct Step {
  enum Operation : unsigned char {
    // These take `constant` and no operands.
    number,
    argument,
    block_size,
    grid_size,

    copy,
    /// Extends the sign of an operand that has `constant` bits.
    extend_sign,
    add,
    subtract,
    multiply,
    divide,
    divide_signed,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    shift_right_signed,
    is_equal,
    is_less,
    is_less_signed,
    /// Tests whether the operand is a multiple of `constant`, which is a power of two.
    is_aligned,
    select,
    /// The least `l` with 2^l >= the operand.
    logarithm,
    /// 2^bits * (2^l - d) / d + 1 for the operand `d`, by which a multiplication can replace a division.
    reciprocal,

    // These have no result.
    /// The specialized version may run only if the operand is not 0.
    require,
    /// Passes the operand as the next of the specialized version's further parameters.
    pass,
    /// The kernel accesses memory through the argument that `constant` gives. What it writes through one such
    /// argument, it does not reach through another.
    reads,
    writes,
  };

  Operation operation;
  /// The result is cut to this many bits.
  unsigned char bits;
  /// The places of earlier steps.
  unsigned short operands[3]; // NOLINT(modernize-avoid-c-arrays)
  unsigned long constant;
};

constexpr unsigned most_steps = 1024;

} // namespace ferry::contract
