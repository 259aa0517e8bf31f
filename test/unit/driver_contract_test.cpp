// What plugin/drivers/driver.h promises, checked on every driver.
#include "plugin/drivers/common/strided.h"
#include "test/unit/fixtures.h"

#include <cstring>

namespace ferry::test {
namespace {

using namespace std::chrono_literals;

class DriverContract : public OnEachDriver {
protected:
  void SetUp() override {
    OnEachDriver::SetUp();
    if (!driver)
      return;
    const Bytes image = test_image_for(info());
    if (image.empty())
      GTEST_SKIP() << "there is no test image for " << info().architecture;
    context = driver->open(0);
    stream = context->create_stream();
    other_stream = context->create_stream();
    module = context->load(image);
    gate_kernel_ = module->find_function("wait_for_flag").value();
    gate_ = allocate_with(MemoryKind::device, Data(sizeof(unsigned)));
    opener_ = context->create_stream();
    // A GPU may run a copy only after a kernel that was launched earlier, so the host opens the gate where it
    // can.
    if (info().is_in_process)
      gate_ = allocate_with(MemoryKind::pinned, Data(sizeof(unsigned)));
  }

  void TearDown() override {
    if (is_gate_closed_)
      open_gate();
    opener_.reset();
    stream.reset();
    other_stream.reset();
    for (const auto &[kind, address] : allocations_)
      context->release(kind, address);
  }

  std::vector<MemoryKind> all_kinds() const {
    return info().is_in_process ? std::vector{MemoryKind::device, MemoryKind::pinned, MemoryKind::managed}
                                : std::vector{MemoryKind::device};
  }

  Address stage(const Data &data) {
    const Address memory = staging_.emplace_back(context->allocate_staging(data.size()))->address;
    std::memcpy(pointer_to(memory), data.data(), data.size());
    return memory;
  }

  Address allocate(MemoryKind kind, std::size_t size) {
    return allocations_.emplace_back(kind, context->allocate(kind, size)).second;
  }

  Address allocate_with(MemoryKind kind, const Data &data) {
    const Address memory = allocate(kind, data.size());
    stream->copy({memory, stage(data), data.size()});
    stream->synchronize();
    return memory;
  }

  Data read(Address address, std::size_t size) {
    const Address staged = stage(Data(size));
    stream->copy({staged, address, size});
    return read_staged(staged, size);
  }

  Data read_staged(Address address, std::size_t size) {
    stream->synchronize();
    return {pointer_to<std::uint8_t>(address), pointer_to<std::uint8_t>(address + size)};
  }

  std::uint64_t read_word(Address address) {
    std::uint64_t word = 0;
    std::memcpy(&word, read(address, sizeof word).data(), sizeof word);
    return word;
  }

  /// Keeps `stream` busy until `open_gate`. Meanwhile a GPU may be unable to allocate or free.
  void close_gate() {
    is_gate_closed_ = true;
    stream->launch(gate_kernel_, {}, std::array{std::uint64_t{gate_}});
  }
  void open_gate() {
    if (info().is_in_process)
      return pointer_to<std::atomic<unsigned>>(gate_)->store(1);
    opener_->fill({gate_, 1}, 1);
    opener_->synchronize();
  }

  /// `runs` hold offsets, into two buffers of `size` bytes.
  void check_staged(Direction direction, std::vector<CopyRun> runs, std::size_t size) {
    const bool up = direction == Direction::to_device;
    const Data source = random_data(size, 1);
    Data expected = random_data(size, 2);
    const Address from = up ? stage(source) : allocate_with(MemoryKind::device, source);
    const Address to = up ? allocate_with(MemoryKind::device, expected) : stage(expected);
    for (CopyRun &run : runs) {
      std::memcpy(&expected[run.to], &source[run.from], run.size);
      run = {to + run.to, from + run.from, run.size};
    }
    // A driver may treat copies that follow a kernel differently.
    open_gate();
    if (runs.size() % 2 != 0)
      close_gate();
    stream->copy_staged(direction, runs);
    std::ranges::fill(runs, CopyRun{});
    EXPECT_TRUE(same_data(up ? read(to, size) : read_staged(to, size), expected));
  }

  /// `copy` holds offsets.
  void check_strided(StridedCopy copy, Range window) {
    const Data source = random_data(source_span(copy).end(), 3);
    Data expected = random_data(destination_span(copy).end() + 32, 4);
    const Address to = allocate_with(MemoryKind::device, expected);
    const Address from = allocate_with(MemoryKind::device, source);
    const auto bytes = bytes_of(copy);
    for (const auto &[written, taken] : std::span(bytes).subspan(window.begin, window.size))
      expected[written] = source[taken];
    copy.to += to;
    copy.from += from;
    stream->copy_strided(copy, window);
    copy = {};
    EXPECT_TRUE(same_data(read(to, expected.size()), expected));
  }

  /// The same with the copy's other side in staging memory.
  void check_strided_staged(Direction direction, StridedCopy copy, Range window) {
    const bool up = direction == Direction::to_device;
    Data device = random_data((up ? destination_span(copy) : source_span(copy)).end() + 32, 3);
    Data dense = random_data(window.size + 32, 4);
    const Address memory = allocate_with(MemoryKind::device, device);
    const Address staged = stage(dense);
    const auto bytes = bytes_of(copy);
    for (std::size_t at = 0; at < window.size; ++at) {
      const auto [to, from] = bytes[window.begin + at];
      if (up)
        device[to] = dense[at];
      else
        dense[at] = device[from];
    }
    (up ? copy.to : copy.from) += memory;
    stream->copy_strided_staged(direction, copy, window, staged);
    EXPECT_TRUE(same_data(read(memory, device.size()), device));
    EXPECT_TRUE(same_data(read_staged(staged, dense.size()), dense));
  }

  std::unique_ptr<Context> context;
  std::unique_ptr<Module> module;
  std::unique_ptr<Stream> stream;
  std::unique_ptr<Stream> other_stream;

private:
  std::vector<std::pair<MemoryKind, Address>> allocations_;
  Function gate_kernel_;
  Address gate_ = 0;
  bool is_gate_closed_ = false;
  std::unique_ptr<Stream> opener_;
  std::vector<std::unique_ptr<Staging>> staging_;
};

FERRY_ON_EACH_DRIVER(DriverContract);

TEST_P(DriverContract, DescribesItsDevices) {
  EXPECT_FALSE(driver->description().empty());
  EXPECT_FALSE(info().name.empty());
  EXPECT_EQ(info().architecture,
            !info().is_gpu() ? "x86-64" : "sm_" + std::to_string(info().compute_capability));
  EXPECT_GE(info().multiprocessors, 1U);
  EXPECT_GE(info().threads_per_multiprocessor, info().warp_size);
  EXPECT_GT(context->free_memory(), 0U);
  EXPECT_LE(context->free_memory(), info().memory);
}

TEST_P(DriverContract, KnowsAnAllocationUntilItIsReleased) {
  for (const MemoryKind kind : all_kinds())
    for (const std::size_t size : {std::size_t{1}, std::size_t{1000}, 3 * mib + 1}) {
      SCOPED_TRACE(fmt::format("kind {}, {} bytes", static_cast<int>(kind), size));
      const Address address = context->allocate(kind, size);
      ASSERT_NE(address, 0U);
      EXPECT_EQ(address % 256, 0U);
      for (const Address inside : {address, address + size - 1}) {
        const MemoryInfo known = context->describe(inside).value_or(MemoryInfo{});
        EXPECT_EQ(known.kind, kind);
        EXPECT_EQ(known.range.begin, address);
        EXPECT_GE(known.range.size, size);
        EXPECT_EQ(known.ordinal, 0);
      }
      context->release(kind, address);
      EXPECT_FALSE(context->describe(address));
    }
}

TEST_P(DriverContract, DoesNotKnowOrdinaryHostMemory) {
  const Data heap(100);
  EXPECT_FALSE(context->describe(address_of(heap.data())));
  EXPECT_FALSE(context->describe(address_of(&heap)));
  EXPECT_FALSE(context->describe(0));
}

TEST_P(DriverContract, AnswersAnImpossibleSizeWithZeroAndCarriesOn) {
  for (const std::size_t size : {2 * info().memory, SIZE_MAX / 2, SIZE_MAX})
    EXPECT_EQ(context->allocate(MemoryKind::device, size), 0U) << size;
  EXPECT_NE(allocate(MemoryKind::device, 100), 0U);
}

TEST_P(DriverContract, PinsTheProgramsMemoryOnce) {
  const Data data = random_data(mib, 1);
  const Range range{address_of(data.data()) + 3, 500 * kib};
  ASSERT_TRUE(context->pin(range, true));
  EXPECT_FALSE(context->pin({range.begin + 100, range.size}, true));
  if (!info().is_in_process)
    return;
  const MemoryInfo known = context->describe(range.begin + 7).value_or(MemoryInfo{});
  EXPECT_EQ(known.kind, MemoryKind::pinned);
  EXPECT_TRUE(known.range.contains(range));
  EXPECT_TRUE(same_data(read(context->device_address(range.begin), range.size),
                        Data(&data[3], &data[3 + range.size])));
  context->unpin(range.begin);
  EXPECT_FALSE(context->describe(range.begin));
}

TEST_P(DriverContract, CopiesBetweenAllKindsOfMemory) {
  for (const MemoryKind to_kind : all_kinds())
    for (const MemoryKind from_kind : all_kinds()) {
      const Data source = random_data(5000, 1);
      Data expected = random_data(5000, 2);
      const Address to = allocate_with(to_kind, expected);
      const Address from = allocate_with(from_kind, source);
      stream->copy({to + 3, from + 10, 4099});
      std::memcpy(&expected[3], &source[10], 4099);
      EXPECT_TRUE(same_data(read(to, 5000), expected))
          << static_cast<int>(from_kind) << " to " << static_cast<int>(to_kind);
    }
}

TEST_P(DriverContract, CopiesBetweenDevices) {
  if (driver->devices().size() < 2)
    GTEST_SKIP() << "there is only one device";
  const Data data = random_data(1000, 1);
  const auto second = driver->open(1);
  const Address far = second->allocate(MemoryKind::device, data.size());
  EXPECT_EQ(context->describe(far).value().ordinal, 1);
  stream->copy({far, allocate_with(MemoryKind::device, data), data.size()});
  EXPECT_TRUE(same_data(read(far, data.size()), data));
  second->release(MemoryKind::device, far);
}

TEST_P(DriverContract, CopiesAnyNumberOfScatteredRunsAndNoGap) {
  Dice dice(1);
  for (const Direction direction : {Direction::to_device, Direction::to_host})
    for (const std::size_t count : {0, 1, 2, 3, 8, 9, 167, 168, 169, 176, 177, 700}) {
      SCOPED_TRACE(fmt::format("{} runs, direction {}", count, static_cast<int>(direction)));
      std::vector<CopyRun> runs;
      std::size_t to = 0;
      std::size_t from = 0;
      while (runs.size() < count) {
        const std::size_t size = dice.between(1, dice.one_in(4) ? 3000 : 40);
        to += dice.between(0, 20);
        from = dice.one_in(2) ? next_congruent(from, to, 16) : from + dice.between(0, 20);
        runs.push_back({to, from, size});
        to += size;
        from += size;
      }
      check_staged(direction, runs, std::max(to, from) + 32);
    }
}

TEST_P(DriverContract, CopiesLargeAndSmallRunsTogether) {
  for (const Direction direction : {Direction::to_device, Direction::to_host}) {
    check_staged(direction, {{5, 21, 100 * kib + 1}}, 101 * kib);
    check_staged(direction, {{0, 1, 1}, {7, 23, mib + 3}, {2 * mib, 2 * mib + 1, 70001}, {3 * mib, 9, 5}},
                 3 * mib + 64);
  }
}

TEST_P(DriverContract, CopiesStridesOfEveryUnit) {
  for (std::size_t unit = 1; unit <= 16; ++unit) {
    SCOPED_TRACE(fmt::format("units of {} bytes", unit));
    const StridedCopy copy{unit, 2 * unit, unit, 2, {{37, 3 * unit, 2 * unit}, {11, 120 * unit, 75 * unit}}};
    const Range whole{0, dense_size(copy)};
    check_strided_staged(Direction::to_device, copy, whole);
    check_strided_staged(Direction::to_host, copy, whole);
    check_strided(copy, whole);
  }
}

TEST_P(DriverContract, CopiesOnlyTheWindowOfAStridedCopy) {
  const StridedCopy copy{16, 32, 48, 3, {{5, 64, 48}, {4, 400, 320}, {3, 1600, 2000}}};
  for (const Range window : {Range{0, 1}, Range{16, 16}, Range{32, 1001}, Range{240, 960}, Range{2864, 16}}) {
    SCOPED_TRACE(fmt::format("{} bytes from {}", window.size, window.begin));
    check_strided_staged(Direction::to_device, copy, window);
  }
}

TEST_P(DriverContract, CopiesStridesOfTheLowestAndHighestRank) {
  check_strided({1, 2, 777, 0}, {0, 777});
  StridedCopy copy{0, 0, 2, StridedCopy::max_rank};
  copy.axes[0] = {3, 4, 2};
  copy.axes[StridedCopy::max_rank - 1] = {5, 20, 8};
  check_strided(copy, {0, 30});
}

TEST_P(DriverContract, CopiesMoreUnitsThanTheDeviceHasThreads) {
  const StridedCopy copy{0, 1, 1, 1, {{400'001, 2, 3}}};
  check_strided(copy, {0, dense_size(copy)});
}

TEST_P(DriverContract, FillsJustTheRange) {
  Data expected = random_data(5000, 1);
  const Address memory = allocate_with(MemoryKind::device, expected);
  stream->fill({memory + 3, 4099}, 0xa5);
  std::fill_n(&expected[3], 4099, 0xa5);
  EXPECT_TRUE(same_data(read(memory, 5000), expected));
}

TEST_P(DriverContract, AnEventPassesAfterTheWorkBeforeIt) {
  const auto event = context->create_event();
  EXPECT_TRUE(event->passed());
  close_gate();
  stream->record(*event);
  EXPECT_FALSE(event->passed());
  EXPECT_FALSE(stream->finishes_within(100us));
  open_gate();
  stream->synchronize();
  EXPECT_TRUE(event->passed());
  EXPECT_TRUE(stream->finishes_within(10s));
}

TEST_P(DriverContract, ABusyStreamDoesNotHoldUpAnother) {
  const auto event = context->create_event();
  const Address from = allocate_with(MemoryKind::device, {7});
  const Address to = stage({0});
  close_gate();
  stream->record(*event);
  other_stream->copy({to, from, 1});
  other_stream->synchronize();
  EXPECT_EQ(*pointer_to<std::uint8_t>(to), 7);
  EXPECT_FALSE(event->passed());
}

TEST_P(DriverContract, AWaitKeepsThePointThatTheEventHadThen) {
  const auto event = context->create_event();
  const auto copied = context->create_event();
  const auto idle_stream = context->create_stream();
  const Address from = stage({7});
  const Address to = stage({0});
  const Address between = allocate_with(MemoryKind::device, {1});
  close_gate();
  stream->copy({between, from, 1});
  stream->record(*event);
  other_stream->wait(*event);
  idle_stream->record(*event);
  other_stream->copy({to, between, 1});
  other_stream->record(*copied);
  EXPECT_FALSE(other_stream->finishes_within(1ms));
  EXPECT_FALSE(copied->passed());
  open_gate();
  other_stream->synchronize();
  EXPECT_EQ(*pointer_to<std::uint8_t>(to), 7);
}

TEST_P(DriverContract, WaitingForAnUnrecordedEventHoldsNothingUp) {
  const auto event = context->create_event();
  stream->wait(*event);
  EXPECT_TRUE(stream->finishes_within(10s));
}

TEST_P(DriverContract, ACountIsWrittenWhenTheStreamGetsThere) {
  const Address count = stage(Data(sizeof(std::uint32_t)));
  const auto &value = *pointer_to<std::atomic<std::uint32_t>>(count);
  stream->write_count(count, 5);
  stream->synchronize();
  close_gate();
  stream->write_count(count, 6);
  EXPECT_FALSE(stream->finishes_within(100us));
  EXPECT_EQ(value, 5U);
  open_gate();
  stream->synchronize();
  EXPECT_EQ(value, 6U);
}

TEST_P(DriverContract, WhatNeedsOneAddressSpaceIsThereOrRefusedByName) {
  EXPECT_EQ(context->sharing() != nullptr, info().is_in_process);
  if (info().is_in_process)
    return;
  EXPECT_TRUE(fails_with("pinned host memory, which a remote",
                         [&] { stream->fill({allocate(MemoryKind::pinned, 1), 1}, 0); }));
  EXPECT_TRUE(fails_with("remote device has no managed", [&] { context->allocate(MemoryKind::managed, 1); }));
}

TEST_P(DriverContract, FindsOnlyWhatTheImageHas) {
  EXPECT_FALSE(module->find_function("absent"));
  EXPECT_FALSE(module->find_variable("absent"));
  const Function function = module->find_function("join_digits").value();
  EXPECT_FALSE(function.prints);
  EXPECT_GE(context->resident_blocks(function, function.max_threads, 0), 1U);
  EXPECT_GE(context->resident_blocks(function, 1, 0),
            context->resident_blocks(function, function.max_threads, 0));
}

TEST_P(DriverContract, RefusesWhatIsNoImage) {
  const std::string text = "neither machine code nor assembly";
  EXPECT_TRUE(
      fails_with("image", [&] { context->load(std::as_bytes(std::span(text.c_str(), text.size() + 1))); }));
}

TEST_P(DriverContract, PassesArgumentsInOrderAndEachLoadHasItsOwnVariables) {
  const auto twin = context->load(test_image_for(info()));
  const Range answer = module->find_variable("answer").value();
  EXPECT_EQ(answer.size, 8U);
  EXPECT_EQ(read_word(answer.begin), 42U);

  const Function join_digits = module->find_function("join_digits").value();
  std::array<std::uint64_t, 9> arguments{answer.begin, 1, 2, 3, 4, 5, 6, 7, 8};
  close_gate();
  stream->launch(join_digits, {}, arguments);
  arguments.fill(0);
  open_gate();
  EXPECT_EQ(read_word(answer.begin), 12345678U);
  EXPECT_EQ(read_word(twin->find_variable("answer").value().begin), 42U);
}

TEST_P(DriverContract, LaunchesTheGridWithItsSharedMemory) {
  if (!info().is_gpu())
    GTEST_SKIP() << "the CPU device's kernels make their own teams";
  const Function report_grid = module->find_function("report_grid").value();
  std::array<unsigned, 7> report{};
  const std::array<std::uint64_t, 1> arguments{
      allocate(info().is_in_process ? MemoryKind::pinned : MemoryKind::device, sizeof report)};
  for (const unsigned shared : {0, 1024, 60 * 1024}) {
    stream->launch(report_grid, {{2, 3, 4}, {5, 6, 7}, shared}, arguments);
    std::memcpy(report.data(), read(arguments[0], sizeof report).data(), sizeof report);
    EXPECT_EQ(report, (std::array<unsigned, 7>{2, 3, 4, 5, 6, 7, shared}));
  }
  EXPECT_TRUE(fails_with("launching 1x1x1 teams of 2048x1x1 threads", [&] {
    stream->launch(report_grid, {.threads = {2048, 1, 1}}, arguments);
    stream->synchronize();
  }));
}

TEST_P(DriverContract, ServesSeveralThreads) {
  in_parallel(4, [&](std::size_t thread) {
    const auto own = context->create_stream();
    const Address device = context->allocate(MemoryKind::device, 64);
    const auto staging = context->allocate_staging(64);
    const Address host = staging->address;
    for (std::size_t round = 0; round < 50; ++round) {
      own->fill({device, 64}, 50 * thread + round);
      own->copy({host, device, 64});
      own->synchronize();
      EXPECT_EQ(pointer_to<std::uint8_t>(host)[63], 50 * thread + round);
    }
    context->release(MemoryKind::device, device);
  });
}

} // namespace
} // namespace ferry::test
