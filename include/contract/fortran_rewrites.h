// Where flang fails on valid directives, the wrapper rewrites the source and tries again. What Fortran cannot
// say goes to the plugin as calls of *markers*, which the plugin replaces, and as *notes* in comments.
#pragma once

#include <cstdint>

namespace ferry::contract {

/// A marker's name ends in a number, so that each call may have its own types.
namespace marker {
/// `(variable, last, step, ...)`, in a nest whose construct has made the variable private in place of
/// lastprivate. Each loop has its last value and its step there.
constexpr const char *last_value = "ferry_last_value_";
/// `(test, order, capture, x, e, d, v, r)` is `atomic compare`, with the specification's names. The first is
/// a `Comparison` and the third a `Capture`. `v` and `r` are 0 if the construct has none.
constexpr const char *atomic_compare = "ferry_atomic_compare_";
/// `(variable, levels)` starts the body of a construct that has lost a clause for a declared reduction. It
/// follows calls of the subroutines that initialise and combine. The levels are a sum of those below.
constexpr const char *reduction = "ferry_reduction_";
} // namespace marker

/// The parts of a combined construct that have a reduction's clause.
constexpr unsigned teams_level = 1;
constexpr unsigned parallel_level = 2;
constexpr unsigned loop_level = 4;

enum class Comparison : std::uint8_t { equal, less, less_or_equal, greater, greater_or_equal };
enum class AtomicOrder : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };
enum class Capture : std::uint8_t { none, before, after, on_failure };

/// A note is a line that starts with this. The rest is words.
constexpr const char *note_prefix = "! ferry: ";
namespace note {
/// The file has a `declare target indirect`.
constexpr const char *indirect = "indirect";
/// `variant BASE VARIANT DEVICE SCORE CONSTRUCT...`, where the device is `host`, `gpu` or `any`.
constexpr const char *variant = "variant";
/// `clause TEXT LINE FILE` is a clause that the directive on that line has lost. The text has no blanks.
constexpr const char *clause = "clause";
} // namespace note

} // namespace ferry::contract
