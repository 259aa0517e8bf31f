// Parts of the simulator that whole programs reach only in a few points.
#include "plugin/drivers/common/copy_kernels/copy_kernels.h"
#include "plugin/drivers/sim/range_allocator.h"
#include "plugin/drivers/sim/rounding.h"
#include "plugin/drivers/sim/sim_module.h"
#include "test/unit/fixtures.h"

#include <cfenv>
#include <cmath>
#include <cstring>

namespace ferry::test {
namespace {

using sim::Format;
using sim::Rounding;

TEST(SimRounding, ConvertsAsTheHostDoesInEveryMode) {
  Dice dice(1);
  for (const auto &[rounding, mode] : {std::pair{Rounding::nearest, FE_TONEAREST},
                                       {Rounding::toward_zero, FE_TOWARDZERO},
                                       {Rounding::down, FE_DOWNWARD},
                                       {Rounding::up, FE_UPWARD}})
    for (int round = 0; round < 20'000; ++round) {
      // Short significands give ties, and the exponents pass both ends of a float's range.
      const auto integer = static_cast<std::int64_t>(dice.next()) >> dice.between(0, 63);
      const volatile double real =
          std::ldexp(static_cast<double>(integer), static_cast<int>(dice.between(0, 330)) - 220);
      const volatile std::int64_t whole = integer;
      std::fesetround(mode);
      const volatile auto from_real = static_cast<float>(real);
      const volatile auto from_whole = static_cast<float>(whole);
      std::fesetround(FE_TONEAREST);
      ASSERT_EQ(
          convert_number(std::bit_cast<std::uint64_t>(double{real}), Format::f64, Format::f32, rounding),
          std::bit_cast<std::uint32_t>(float{from_real}))
          << real;
      ASSERT_EQ(convert_number(integer, Format::signed_integer, Format::f32, rounding),
                std::bit_cast<std::uint32_t>(float{from_whole}))
          << integer;
    }
}

TEST(SimRounding, EveryHalfSurvivesWidening) {
  for (const auto &[format, infinity] : {std::pair{Format::f16, 0x7c00U}, {Format::bf16, 0x7f80U}})
    for (std::uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
      const std::uint64_t wide = convert_number(bits, format, Format::f64, Rounding::nearest);
      ASSERT_EQ(convert_number(wide, Format::f64, format, Rounding::down),
                (bits & 0x7fffU) > infinity ? 0x7fffU : bits);
    }
}

TEST(SimRangeAllocator, GivesNoByteTwiceAndJoinsWhatComesBack) {
  const Range whole{1000, 5000};
  sim::RangeAllocator allocator(whole);
  std::vector<Range> taken;
  Dice dice(2);
  for (int step = 0; step < 3000; ++step) {
    if (!taken.empty() && dice.one_in(2)) {
      std::swap(taken[dice.between(0, taken.size() - 1)], taken.back());
      allocator.give_back(taken.back());
      taken.pop_back();
    }
    const std::size_t size = dice.between(1, 200);
    const Range range{allocator.take(size), size};
    if (range.begin == 0)
      continue;
    ASSERT_TRUE(whole.contains(range));
    ASSERT_TRUE(std::ranges::none_of(taken, [&](Range other) { return other.overlaps(range); }));
    taken.push_back(range);
  }
  for (const Range range : taken)
    allocator.give_back(range);
  EXPECT_EQ(allocator.take(whole.size), whole.begin);
}

TEST(SimKernel, HasTheOccupancyOfAnH100) {
  sim::SimKernel kernel{};
  kernel.gpu_registers = 32;
  EXPECT_EQ(kernel.most_threads(), 1024U);
  EXPECT_EQ(kernel.resident_blocks(128, 0), 16U);
  EXPECT_EQ(kernel.resident_blocks(1, 0), 32U);
  EXPECT_EQ(kernel.resident_blocks(128, 56 * kib), 4U);
  EXPECT_EQ(kernel.resident_blocks(128, 56 * kib + 1), 3U);
  kernel.gpu_registers = 65;
  EXPECT_EQ(kernel.most_threads(), 896U);
  EXPECT_EQ(kernel.resident_blocks(128, 0), 7U);
}

/// The driver contract covers the other copy kernels.
TEST(SimCopyKernels, CopyAndThenSignal) {
  const std::unique_ptr<Driver> driver = open_test_simulator();
  if (!driver)
    GTEST_SKIP() << "this build has no translator";
  const auto context = driver->open(0);
  CopyKernels kernels([&](Bytes image) { return context->load(image); }, driver->devices().front());
  const auto stream = context->create_stream();
  const Data data = random_data(3000, 3);
  const Address device = context->allocate(MemoryKind::device, data.size());
  const Address host = context->allocate(MemoryKind::pinned, 4096);
  stream->copy({device, address_of(data.data()), data.size()});
  kernels.copy_and_signal(
      dynamic_cast<KernelLauncher &>(*stream),
      std::array{CopyRun{host + 1, device + 1, 999}, CopyRun{host + 1003, device + 1000, 2000}}, host + 4092,
      77);
  stream->synchronize();

  Data expected(4096);
  std::copy_n(&data[1], 999, &expected[1]);
  std::copy_n(&data[1000], 2000, &expected[1003]);
  expected[4092] = 77;
  EXPECT_TRUE(same_data({pointer_to<std::uint8_t>(host), pointer_to<std::uint8_t>(host + 4096)}, expected));
  context->release(MemoryKind::device, device);
  context->release(MemoryKind::pinned, host);
}

} // namespace
} // namespace ferry::test
