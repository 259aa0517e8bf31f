// The staging ring, batches, the copy threads, and whole transfers through all of them.
#include "plugin/drivers/common/strided.h"
#include "plugin/transfer/transfers.h"
#include "test/unit/fixtures.h"

#include <set>

namespace ferry::test {
namespace {

std::vector<StagingRing::Loan> take_all(StagingRing &ring) {
  std::vector<StagingRing::Loan> slots;
  while (StagingRing::Loan slot = ring.try_take())
    slots.push_back(std::move(slot));
  return slots;
}

TEST(StagingRing, PinsOnDemandWithinItsBudget) {
  for (const std::size_t budget : {mib, 3 * mib + 1, 64 * mib}) {
    ScriptedContext context;
    StagingRing ring(context, budget);
    EXPECT_EQ(context.allocated, 0U);
    for (int round = 0; round < 3; ++round)
      ring.take();
    EXPECT_EQ(context.allocations, 1U);

    const auto slots = take_all(ring);
    std::set<Address> addresses;
    for (const auto &slot : slots)
      addresses.insert(StagingRing::address(slot));
    EXPECT_GE(slots.size(), 2U);
    EXPECT_EQ(addresses.size(), slots.size());
    EXPECT_LE(context.allocated, budget);
    EXPECT_EQ(ring.pinned_bytes(), context.allocated);
  }
}

TEST(StagingRing, KeepsASlotUntilItsEventHasPassed) {
  ScriptedContext context;
  EventPool events(context);
  StagingRing ring(context, mib);
  auto slots = take_all(ring);
  const Address address = StagingRing::address(slots.back());
  EventPool::Loan loan = events.record(*context.create_stream());
  auto &event = static_cast<ManualEvent &>(*loan);
  ring.return_after(std::move(slots.back()), std::move(loan));
  EXPECT_FALSE(ring.try_take());
  event.over = true;
  EXPECT_EQ(StagingRing::address(ring.take()), address);
}

TEST(StagingRing, SlotsWhoseCopiesAreOverCountAsFree) {
  ScriptedContext context;
  EventPool events(context);
  const auto stream = context.create_stream();
  StagingRing ring(context, 16 * mib);
  std::vector<ManualEvent *> copies;
  for (StagingRing::Loan &slot : take_all(ring)) {
    EventPool::Loan event = events.record(*stream);
    copies.push_back(static_cast<ManualEvent *>(event.get()));
    ring.return_after(std::move(slot), std::move(event));
  }
  EXPECT_FALSE(ring.is_mostly_free());
  for (ManualEvent *copy : copies)
    copy->over = true;
  EXPECT_TRUE(ring.is_mostly_free());
}

TEST(StagingRing, MakesDoWithWhatCanBePinned) {
  ScriptedContext context;
  StagingRing ring(context, 64 * mib);
  context.capacity = 0;
  EXPECT_FALSE(ring.take());
  context.capacity = ring.slot_size();
  EXPECT_EQ(take_all(ring).size(), 1U);
  EXPECT_TRUE(ring.take());
}

/// Counts how often each byte of its image is moved.
struct CountingCopy final : StagedCopy {
  void move_device_side_unpinned(Direction /*direction*/, Address /*stage*/, Range /*window*/,
                                 Stream & /*stream*/) override {}
  CountingCopy(std::size_t bytes, std::size_t host_ranges) : moves(bytes), pieces(host_ranges) {}
  std::size_t size() const override { return moves.size(); }
  std::size_t host_pieces() const override { return pieces; }
  void move_host_side(Direction /*direction*/, Address stage, Range window,
                      Stores /*stores*/) const override {
    EXPECT_EQ(stage, window.begin);
    for (std::uint8_t *count = &moves[window.begin], *end = count + window.size; count != end; ++count)
      ++*count;
  }
  void move_device_side(Direction /*direction*/, Address /*stage*/, Range /*window*/,
                        Stream & /*stream*/) override {}

  mutable Data moves;
  std::size_t pieces;
};

TEST(CopyThreads, MovesEachByteOfTheWindowOnce) {
  for (const std::size_t helpers : {0, 1, 3}) {
    CopyThreads copy_threads(helpers, SIZE_MAX);
    EXPECT_EQ(copy_threads.started_helpers(), 0U);
    in_parallel(3, [&](std::size_t thread) {
      Dice dice(thread);
      for (int round = 0; round < 8; ++round) {
        const std::size_t size = dice.between(100, 2 * mib);
        const CountingCopy staged(size, dice.one_in(2) ? 1 : size);
        const Range window = Range::between(dice.between(0, 40), size - dice.between(0, 40));
        const CopyThreads::Caller caller(copy_threads);
        CopyThreads::Job(caller, {&staged, Direction::to_device, window.begin, window}).help();
        Data expected(size);
        std::memset(&expected[window.begin], 1, window.size);
        EXPECT_TRUE(same_data(staged.moves, expected));
      }
    });
    EXPECT_EQ(copy_threads.started_helpers(), helpers);
  }
}

TEST(CopyThreads, FinishesMoreJobsThanItCanShare) {
  CopyThreads copy_threads(2, 1);
  const CopyThreads::Caller caller(copy_threads);
  const std::vector copies(100, CountingCopy(64 * kib, 64 * kib));
  std::deque<CopyThreads::Job> jobs;
  for (const CountingCopy &staged : copies)
    jobs.emplace_back(caller, CopyThreads::Work{.staged = &staged, .window = {0, staged.size()}});
  jobs.clear();
  for (const CountingCopy &staged : copies)
    EXPECT_TRUE(same_data(staged.moves, Data(staged.size(), 1)));
}

/// The parts of a device that transfers need, in any size.
struct Rig {
  Rig(Driver &driver, std::size_t ring_budget, std::size_t helpers)
      : context(driver.open(0)), memory(*context, 0, {.idle_bytes = gib}), events(*context),
        copy_threads(helpers, SIZE_MAX), transfers(*context, memory, events, copy_threads, ring_budget) {}

  std::unique_ptr<Context> context;
  Memory memory;
  EventPool events;
  CopyThreads copy_threads;
  Transfers transfers;
};

/// A device buffer, with a work stream of its own. It is filled and read by the driver alone.
struct Buffer {
  Buffer(Rig &owner, const Data &data)
      : rig(owner), work_stream(*rig.context, rig.memory), batch(*rig.context),
        range{rig.memory.allocate(MemoryKind::device, data.size()), data.size()},
        staging(rig.context->allocate_staging(data.size())), mirror(staging->address) {
    std::memcpy(pointer_to(mirror), data.data(), data.size());
    work_stream.stream().copy({range.begin, mirror, range.size});
    work_stream.synchronize();
  }
  ~Buffer() { rig.memory.release(range.begin); }

  DeviceRange part(std::size_t offset, std::size_t size) const {
    return {range, {range.begin + offset, size}};
  }
  DeviceRange whole() const { return {range, range}; }
  Data contents() {
    work_stream.stream().copy({mirror, range.begin, range.size});
    work_stream.synchronize();
    return {pointer_to<std::uint8_t>(mirror), pointer_to<std::uint8_t>(mirror + range.size)};
  }

  Rig &rig;
  WorkStream work_stream;
  Batch batch;
  Range range;
  std::unique_ptr<Staging> staging;
  Address mirror;
};

/// Moves the parts up and down again, a few bytes further on on the host. All around them must stay.
void check_round_trip(Rig &rig, const std::vector<Range> &parts, std::uint64_t seed) {
  constexpr std::size_t shift = 5;
  const std::size_t size = parts.back().end() + 64;
  Data host = random_data(size, seed);
  Data expected = random_data(size, ~seed);
  Buffer buffer(rig, expected);
  for (const Range part : parts) {
    buffer.batch.add(buffer.part(part.begin, part.size), address_of(&host[part.begin + shift]),
                     {buffer.range.begin, false});
    std::memcpy(&expected[part.begin], &host[part.begin + shift], part.size);
  }
  rig.transfers.host2dev(buffer.work_stream, buffer.batch);
  std::memset(host.data(), 0, size);
  EXPECT_TRUE(same_data(buffer.contents(), expected));

  Data expected_host = host;
  buffer.batch.clear();
  for (const Range part : parts) {
    buffer.batch.add(buffer.part(part.begin, part.size), address_of(&host[part.begin + shift]),
                     {buffer.range.begin, true});
    std::memcpy(&expected_host[part.begin + shift], &expected[part.begin], part.size);
  }
  rig.transfers.dev2host(buffer.work_stream, buffer.batch);
  EXPECT_TRUE(same_data(host, expected_host));
}

std::vector<Range> random_parts(Dice &dice, std::size_t count, std::size_t longest) {
  std::vector<Range> parts;
  for (std::size_t end = 0; parts.size() < count; end = parts.back().end())
    parts.push_back({end + (dice.one_in(3) ? 0 : dice.between(1, dice.one_in(20) ? 3000 : 30)),
                     dice.between(1, dice.one_in(10) ? longest : 24)});
  return parts;
}

class Transfer : public OnEachDriver {};
FERRY_ON_EACH_DRIVER(Transfer);

TEST_P(Transfer, MovesOddSizesThroughAnyRingWithAnyHelpers) {
  for (const auto &[budget, helpers] :
       {std::pair{std::size_t{1}, 0}, {128 * kib, 2}, {mib, 0}, {mib, 3}, {64 * mib, 3}}) {
    Rig rig(*driver, budget, helpers);
    for (const std::size_t size : {std::size_t{1}, 4 * kib + 1, WorkStream::staging_size / 2,
                                   WorkStream::staging_size + 1, mib - 1, 2 * mib + 77}) {
      SCOPED_TRACE(fmt::format("{} bytes, a ring of {}, {} helpers", size, budget, helpers));
      check_round_trip(rig, {{size % 61, size}}, size);
    }
    EXPECT_LE(rig.transfers.ring().pinned_bytes(), std::max(budget, rig.transfers.ring().slot_size()));
  }
}

TEST_P(Transfer, MovesACopyThatIsLargerThanTheRing) {
  Rig rig(*driver, 16 * mib, 2);
  check_round_trip(rig, {{3, 21 * mib + 12345}}, 1);
}

TEST_P(Transfer, MovesScatteredPiecesAndNothingBetweenThem) {
  Rig rig(*driver, mib, 2);
  Dice dice(1);
  for (const auto &[count, longest] :
       {std::pair{2, 100}, {16, 100}, {200, 5000}, {5000, 24}, {60, 400'000}, {20'000, 300}}) {
    SCOPED_TRACE(fmt::format("{} pieces of up to {} bytes", count, longest));
    check_round_trip(rig, random_parts(dice, count, longest), count);
  }
}

TEST_P(Transfer, ThreadsShareATinyRing) {
  Rig rig(*driver, 128 * kib, 2);
  in_parallel(4, [&](std::size_t thread) {
    Dice dice(thread);
    for (int round = 0; round < 4; ++round)
      check_round_trip(rig, {{dice.between(0, 99), dice.between(1, mib)}}, dice.next());
  });
}

TEST_P(Transfer, UploadsInFlightKeepTheirStaging) {
  Rig rig(*driver, mib, 0);
  constexpr std::size_t count = 40;
  constexpr std::size_t size = 50'001;
  const Data expected = random_data(count * size, 1);
  Buffer buffer(rig, Data(expected.size()));
  for (std::size_t at = 0; at < expected.size(); at += size) {
    buffer.batch.clear();
    buffer.batch.add(buffer.part(at, size), address_of(&expected[at]));
    rig.transfers.host2dev(buffer.work_stream, buffer.batch);
  }
  EXPECT_TRUE(same_data(buffer.contents(), expected));
}

TEST_P(Transfer, PinnedMemoryIsNotStaged) {
  if (!info().is_in_process)
    GTEST_SKIP() << "it has no pinned memory";
  Rig rig(*driver, mib, 0);
  const Data data = random_data(mib, 1);
  Buffer source(rig, data);
  Buffer buffer(rig, Data(mib));
  buffer.batch.add(buffer.whole(), source.mirror);
  EXPECT_EQ(buffer.batch.direct().size(), 1U);
  rig.transfers.host2dev(buffer.work_stream, buffer.batch);
  EXPECT_TRUE(same_data(buffer.contents(), data));
  EXPECT_EQ(rig.transfers.ring().pinned_bytes(), 0U);
}

TEST_P(Transfer, AWordTakesItsPlaceAmongTheProgramsBytes) {
  Rig rig(*driver, mib, 0);
  Data expected = random_data(27, 1);
  Buffer buffer(rig, Data(27));
  const Batch::Joining joining{buffer.range.begin, false};
  const std::uint64_t word = 0x0123456789abcdef;
  buffer.batch.add(buffer.part(0, 11), address_of(expected.data()), joining);
  buffer.batch.add_word(buffer.part(11, 8), word, joining);
  buffer.batch.add(buffer.part(19, 8), address_of(&expected[19]), joining);
  EXPECT_THROW(buffer.batch.add_word(buffer.part(20, 7), word), Error);
  rig.transfers.host2dev(buffer.work_stream, buffer.batch);
  std::memcpy(&expected[11], &word, sizeof word);
  EXPECT_TRUE(same_data(buffer.contents(), expected));
}

TEST_P(Transfer, APrefetchLeavesTheHostAloneUntilItIsDelivered) {
  Rig rig(*driver, mib, 0);
  const Data data = random_data(100, 1);
  Data host(100);
  Buffer buffer(rig, data);
  buffer.batch.add(buffer.whole(), address_of(host.data()));
  const Address prefetched = rig.transfers.prefetch(buffer.work_stream, buffer.batch);
  ASSERT_NE(prefetched, 0U);
  buffer.work_stream.synchronize();
  EXPECT_TRUE(same_data(host, Data(100)));
  rig.transfers.deliver(buffer.batch, prefetched);
  EXPECT_TRUE(same_data(host, data));
}

TEST_P(Transfer, MovesStridedSectionsBothWays) {
  Rig rig(*driver, 256 * kib, 2);
  for (const StridedCopy &shape :
       {StridedCopy{3, 1, 8, 1, {{5, 16, 24}}}, StridedCopy{0, 8, 7, 2, {{301, 9, 11}, {150, 3000, 3400}}},
        StridedCopy{16, 0, 100'003, 1, {{3, 100'100, 100'004}}}}) {
    Data host = random_data(source_span(shape).end(), 1);
    Data expected = random_data(destination_span(shape).end(), 2);
    Data expected_host(host.size());
    Buffer buffer(rig, expected);
    for (const auto &[to, from] : bytes_of(shape))
      expected_host[from] = expected[to] = host[from];

    StridedCopy copy = shape;
    copy.to += buffer.range.begin;
    copy.from += address_of(host.data());
    EXPECT_TRUE(fails_with("by 1 byte", [&] {
      rig.transfers.host2dev(buffer.work_stream, copy, buffer.part(0, buffer.range.size - 1));
    }));
    rig.transfers.host2dev(buffer.work_stream, copy, buffer.whole());
    EXPECT_TRUE(same_data(buffer.contents(), expected));

    std::memset(host.data(), 0, host.size());
    std::swap(copy.to, copy.from);
    for (StridedCopy::Axis &axis : copy.axes)
      std::swap(axis.to_stride, axis.from_stride);
    rig.transfers.dev2host(buffer.work_stream, copy, buffer.whole());
    EXPECT_TRUE(same_data(host, expected_host));
  }
}

TEST_P(Transfer, CopiesOnTheDeviceMayOverlap) {
  Rig rig(*driver, mib, 0);
  Data expected = random_data(mib, 1);
  Buffer buffer(rig, expected);
  for (const auto &[to, from, size] :
       {CopyRun{1, 0, mib - 1}, CopyRun{0, 333, 900'000}, CopyRun{5000, 0, 5000}}) {
    rig.transfers.dev2dev(buffer.work_stream, buffer.part(to, size), buffer.part(from, size));
    std::memmove(&expected[to], &expected[from], size);
    EXPECT_TRUE(same_data(buffer.contents(), expected));
  }

  StridedCopy copy{16, 0, 8, 1, {{5000, 16, 16}}};
  const Data before = expected;
  for (const auto &[to, from] : bytes_of(copy))
    expected[to] = before[from];
  copy.to += buffer.range.begin;
  copy.from += buffer.range.begin;
  rig.transfers.dev2dev(buffer.work_stream, copy, buffer.whole(), buffer.whole());
  EXPECT_TRUE(same_data(buffer.contents(), expected));
}

TEST(Batch, JoinsOnlyCopiesOfOneBlockThatAllowIt) {
  ScriptedContext context;
  const Range block{0x10000, 4096};
  // Joined copies keep their distance in the image; separate ones are packed.
  const auto is_joined = [&](Batch::Joining first, Batch::Joining second) {
    Batch batch(context);
    batch.add({block, {block.begin, 8}}, 0x1000, first);
    batch.add({block, {block.begin + 128, 8}}, 0x2000, second);
    return batch.size() == 136;
  };
  EXPECT_TRUE(is_joined({block.begin, true}, {block.begin, true}));
  EXPECT_FALSE(is_joined({block.begin, true}, {block.begin, false}));
  EXPECT_FALSE(is_joined({block.begin, false}, {block.begin, true}));
  EXPECT_FALSE(is_joined({block.begin, true}, {block.begin + 128, true}));
  EXPECT_FALSE(is_joined({0, true}, {0, true}));
}

} // namespace
} // namespace ferry::test
