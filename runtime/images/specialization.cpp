#include "runtime/images/specialization.h"

#include "support/base/error.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ferry {
namespace {

using contract::Step;
using Word = std::uint64_t;

constexpr unsigned word_bits = 64;

std::int64_t with_sign(Word value) { return static_cast<std::int64_t>(value); }
unsigned logarithm(Word value) { return value <= 1 ? 0 : std::bit_width(value - 1); }

Word reciprocal(Word divisor, unsigned bits) {
  __extension__ using Wide = unsigned __int128;
  if (divisor == 0)
    return 0;
  return static_cast<Word>((((Wide{1} << logarithm(divisor)) - divisor) << bits) / divisor) + 1;
}

Word divide_signed(Word dividend, Word divisor) {
  if (divisor == 0)
    return 0;
  // The least number divided by -1 would trap.
  return with_sign(divisor) == -1 ? -dividend : with_sign(dividend) / with_sign(divisor);
}

Word apply(const Step &step, Word a, Word b, Word c) {
  switch (step.operation) {
  case Step::copy: return a;
  case Step::extend_sign: return with_sign(a << (word_bits - step.constant)) >> (word_bits - step.constant);
  case Step::add: return a + b;
  case Step::subtract: return a - b;
  case Step::multiply: return a * b;
  case Step::divide: return b != 0 ? a / b : 0;
  case Step::divide_signed: return divide_signed(a, b);
  case Step::bit_and: return a & b;
  case Step::bit_or: return a | b;
  case Step::bit_xor: return a ^ b;
  case Step::shift_left: return a << (b % word_bits);
  case Step::shift_right: return a >> (b % word_bits);
  case Step::shift_right_signed: return with_sign(a) >> (b % word_bits);
  case Step::is_equal: return a == b ? 1 : 0;
  case Step::is_less: return a < b ? 1 : 0;
  case Step::is_less_signed: return with_sign(a) < with_sign(b) ? 1 : 0;
  case Step::is_aligned: return (a & (step.constant - 1)) == 0 ? 1 : 0;
  case Step::select: return a != 0 ? b : c;
  case Step::logarithm: return logarithm(a);
  case Step::reciprocal: return reciprocal(a, step.bits);
  default: return step.constant;
  }
}

bool names_memory(const Step &step) {
  return step.operation == Step::reads || step.operation == Step::writes;
}

bool is_valid(const Step &step, std::size_t place, unsigned parameters) {
  if (step.operation > Step::writes || step.bits > word_bits || step.bits == 0)
    return false;
  if (step.operation == Step::extend_sign && (step.constant == 0 || step.constant > word_bits))
    return false;
  if ((step.operation == Step::argument || names_memory(step)) && step.constant >= parameters)
    return false;
  return std::ranges::max(step.operands) < std::max<std::size_t>(place, 1);
}

} // namespace

Assumptions::Assumptions(Bytes record) {
  if (record.size() >= sizeof header_)
    std::memcpy(&header_, record.data(), sizeof header_);
  if (header_.step_count > contract::most_steps ||
      record.size() != sizeof header_ + header_.step_count * sizeof(Step))
    fail("the record of a kernel's specialization has {} bytes for {} steps", record.size(),
         header_.step_count);
  steps_.resize(header_.step_count);
  std::ranges::copy(record.subspan(sizeof header_), std::as_writable_bytes(std::span(steps_)).begin());
  for (std::size_t place = 0; place < steps_.size(); ++place)
    if (!is_valid(steps_[place], place, header_.parameters))
      fail("step {} of a kernel's specialization is not one that Ferry knows", place);
  std::ranges::copy_if(steps_, std::back_inserter(accesses_), names_memory);
  std::ranges::stable_partition(accesses_, [](const Step &step) { return step.operation == Step::writes; });
}

bool Assumptions::are_distinct(FindReach find_reach) const {
  struct Span {
    Address begin;
    Address end;
  };
  std::array<Span, contract::most_steps>
      written; // NOLINT(cppcoreguidelines-pro-type-member-init): filled as it goes
  std::size_t count = 0;
  for (const Step &access : accesses_) {
    const std::optional<Range> reach = find_reach(access.constant);
    if (!reach || std::any_of(written.begin(), written.begin() + count, [&reach](const Span &other) {
          return other.begin < reach->end() && reach->begin < other.end;
        }))
      return false;
    if (access.operation == Step::writes)
      written.at(count++) = {reach->begin, reach->end()};
  }
  return true;
}

bool Assumptions::are_met(const Grid &grid, std::vector<std::uint64_t> &arguments,
                          FindReach find_reach) const {
  if (arguments.size() != header_.parameters || !are_distinct(find_reach))
    return false;
  std::array<Word, contract::most_steps>
      results; // NOLINT(cppcoreguidelines-pro-type-member-init): filled as it goes
  results[0] = 0;
  for (std::size_t place = 0; place < steps_.size(); ++place) {
    const Step &step = steps_[place];
    const Word first = results[step.operands[0]];
    Word result = 0;
    switch (step.operation) {
    case Step::argument: result = arguments[step.constant]; break;
    case Step::block_size: result = grid.threads[0]; break;
    case Step::grid_size: result = grid.blocks[0]; break;
    case Step::pass: arguments.push_back(first); break;
    case Step::require:
      if (first != 0)
        break;
      arguments.resize(header_.parameters);
      return false;
    default: result = apply(step, first, results[step.operands[1]], results[step.operands[2]]);
    }
    results[place] = result & (~Word{0} >> (word_bits - step.bits));
  }
  return true;
}

} // namespace ferry
