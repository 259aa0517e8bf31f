#include "runtime/images/specialization.h"
#include "test/unit/fixtures.h"

#include <cstring>

namespace ferry::test {
namespace {

using contract::Step;
using Words = std::vector<std::uint64_t>;

Assumptions assume(unsigned parameters, const std::vector<Step> &steps) {
  contract::Specialization header{};
  header.parameters = parameters;
  header.step_count = steps.size();
  std::vector<std::byte> record(sizeof header + steps.size() * sizeof(Step));
  std::memcpy(record.data(), &header, sizeof header);
  std::memcpy(&record[sizeof header], steps.data(), steps.size() * sizeof(Step));
  return Assumptions(record);
}

std::optional<Range> unknown_reach(std::size_t /*argument*/) { return std::nullopt; }

std::uint64_t evaluate(Step::Operation operation, unsigned char bits, std::uint64_t left,
                       std::uint64_t right = 0) {
  Words arguments{left, right};
  const std::vector<Step> steps{{Step::argument, 64, {}, 0},
                                {Step::argument, 64, {}, 1},
                                {operation, bits, {0, 1}, 0},
                                {Step::pass, 64, {2}, 0}};
  EXPECT_TRUE(assume(2, steps).are_met({}, arguments, unknown_reach));
  return arguments.at(2);
}

TEST(Assumptions, AFailedRequirementLeavesTheArgumentsAsTheyWere) {
  const Assumptions assumptions = assume(1, {{Step::argument, 64, {}, 0},
                                             {Step::pass, 64, {0}, 0},
                                             {Step::grid_size, 64, {}, 0},
                                             {Step::is_less, 1, {0, 2}, 0},
                                             {Step::require, 1, {3}, 0}});
  const Grid grid{{10, 1, 1}, {32, 1, 1}};
  Words fitting{9};
  Words beyond{10};
  EXPECT_TRUE(assumptions.are_met(grid, fitting, unknown_reach));
  EXPECT_EQ(fitting, (Words{9, 9}));
  EXPECT_FALSE(assumptions.are_met(grid, beyond, unknown_reach));
  EXPECT_EQ(beyond, Words{10});
}

TEST(Assumptions, OnlyArraysThatAreReadMayOverlap) {
  const Assumptions assumptions =
      assume(3, {{Step::reads, 1, {}, 0}, {Step::writes, 1, {}, 1}, {Step::reads, 1, {}, 2}});
  const auto are_met = [&](std::array<std::optional<Range>, 3> reaches) {
    Words arguments(3);
    return assumptions.are_met({}, arguments, [&](std::size_t argument) { return reaches.at(argument); });
  };
  EXPECT_TRUE(are_met({Range{100, 10}, Range{110, 10}, Range{100, 10}}));
  EXPECT_FALSE(are_met({Range{100, 11}, Range{110, 10}, Range{200, 10}}));
  EXPECT_FALSE(are_met({Range{100, 10}, Range{110, 10}, Range{119, 10}}));
  EXPECT_FALSE(are_met({Range{100, 10}, Range{110, 10}, std::nullopt}));
}

TEST(Assumptions, ADivisionThatTheKernelWouldNotReachIsHarmless) {
  constexpr std::uint64_t least = std::uint64_t{1} << 63U;
  EXPECT_EQ(evaluate(Step::divide, 64, 7, 0), 0U);
  EXPECT_EQ(evaluate(Step::divide_signed, 64, least, -1), least);
  EXPECT_EQ(evaluate(Step::reciprocal, 32, 0), 0U);
}

TEST(Assumptions, AReciprocalGivesTheExactQuotient) {
  Dice dice(3);
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t divisor = std::max<std::uint64_t>(dice.next() >> dice.between(32, 63), 1);
    const std::uint64_t multiple = (dice.next() >> 32U) / divisor * divisor;
    const std::uint64_t dividend = multiple != 0 && dice.one_in(2) ? multiple - 1 : multiple;
    const std::uint64_t high = dividend * evaluate(Step::reciprocal, 32, divisor) >> 32U;
    ASSERT_EQ((high + dividend) >> evaluate(Step::logarithm, 64, divisor), dividend / divisor) << divisor;
  }
}

TEST(Assumptions, ADamagedRecordIsRefused) {
  EXPECT_TRUE(fails_with("has 0 bytes", [] { static_cast<void>(Assumptions(Bytes())); }));
  EXPECT_TRUE(fails_with("step 0", [] { assume(1, {{Step::argument, 64, {}, 1}}); }));
  EXPECT_TRUE(
      fails_with("step 1", [] { assume(1, {{Step::number, 64, {}, 1}, {Step::add, 64, {0, 1}, 0}}); }));
}

} // namespace
} // namespace ferry::test
