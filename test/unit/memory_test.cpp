// The pool, the registry of live ranges, and the validation that rests on them.
#include "plugin/memory/budget.h"
#include "plugin/memory/memory.h"
#include "plugin/memory/pins.h"
#include "support/base/range_map.h"
#include "test/unit/fixtures.h"

#include <map>

namespace ferry::test {
namespace {

constexpr std::size_t large = 8 * Pool::largest_shared_block;

TEST(Pool, AWarmRequestDoesNotReachTheDriver) {
  ScriptedContext context;
  Pool pool(context, {.idle_bytes = gib});
  const auto use_all_sizes = [&] {
    for (const std::size_t size : {std::size_t{1}, 5 * kib, Pool::largest_shared_block + 1, large})
      pool.release(pool.allocate(size));
  };
  use_all_sizes();
  const std::size_t cold = context.allocations;
  use_all_sizes();
  EXPECT_EQ(context.allocations, cold);
}

TEST(Pool, BlocksNeverOverlapAndAllMemoryComesBack) {
  ScriptedContext context;
  Pool pool(context, {.idle_bytes = 2 * large});
  Dice dice(1);
  std::map<Address, Pool::Block *> live;
  std::size_t in_use = 0;
  for (int step = 0; step < 5000 || !live.empty(); ++step) {
    if (step < 5000 && dice.between(0, 100) >= live.size()) {
      const std::size_t size = dice.between(1, dice.one_in(20) ? large : dice.one_in(2) ? mib : kib);
      Pool::Block *block = pool.allocate(size);
      ASSERT_GE(block->range.size, size);
      ASSERT_EQ(block->range.begin % Pool::alignment, 0U);
      ASSERT_TRUE(context.describe(block->range.begin).value().range.contains(block->range));
      for (const auto &[begin, other] : live)
        ASSERT_FALSE(other->range.overlaps(block->range));
      live[block->range.begin] = block;
      in_use += block->range.size;
    } else {
      Pool::Block *block = live.extract(std::next(live.begin(), dice.between(0, live.size() - 1))).mapped();
      in_use -= block->range.size;
      pool.release(block);
    }
    ASSERT_EQ(pool.usage().in_use, in_use);
    ASSERT_EQ(pool.usage().reserved, context.allocated);
    ASSERT_LE(pool.usage().idle, 2 * large);
  }
  EXPECT_EQ(pool.usage().idle, context.allocated);
  pool.trim();
  EXPECT_EQ(context.allocated, 0U);
}

TEST(Pool, GivesUpItsCacheBeforeItFails) {
  ScriptedContext context;
  context.capacity = 4 * large;
  Pool pool(context, {.idle_bytes = gib});
  pool.release(pool.allocate(2 * large));
  EXPECT_NE(pool.allocate(3 * large), nullptr);
  EXPECT_EQ(pool.allocate(2 * large), nullptr);
  EXPECT_EQ(pool.allocate(SIZE_MAX), nullptr);
}

TEST(Pool, GivesUpItsCacheWhenTheDeviceRunsLow) {
  ScriptedContext context;
  context.capacity = 4 * large;
  Pool pool(context, {.idle_bytes = gib, .low_memory = 2 * large});
  pool.release(pool.allocate(large));
  pool.allocate(2 * large);
  EXPECT_EQ(pool.usage().idle, 0U);
}

TEST(Budget, ManagedAndDeviceMemoryTogetherFitTheDevice) {
  ScriptedContext context;
  context.capacity = 160 * mib;
  Budget budget(context, {});
  EXPECT_TRUE(budget.take(MemoryKind::managed, 100 * mib));
  EXPECT_FALSE(budget.take(MemoryKind::managed, 60 * mib));
  EXPECT_FALSE(budget.take(MemoryKind::device, 60 * mib));
  EXPECT_TRUE(budget.take(MemoryKind::device, 40 * mib));
  budget.give_back(MemoryKind::managed, 100 * mib);
  EXPECT_TRUE(budget.take(MemoryKind::device, 120 * mib));
}

TEST(Budget, PagesThatHaveMovedToTheDeviceCountOnce) {
  ScriptedContext context;
  context.capacity = 160 * mib;
  Budget budget(context, {});
  for (int array = 0; array < 5; ++array) {
    EXPECT_TRUE(budget.take(MemoryKind::managed, 25 * mib));
    context.capacity -= 25 * mib;
  }
  EXPECT_FALSE(budget.take(MemoryKind::managed, 30 * mib));
}

TEST(Budget, OnlyUsersOfOneDeviceShareItAndNoLimitExceedsIt) {
  ScriptedContext context;
  context.capacity = 160 * mib;
  const auto on_device = [](const char *name) {
    return Budget::Limits{{}, 160 * mib, name + std::to_string(getpid())};
  };
  Budget second(context, on_device("one"));
  {
    Budget first(context, on_device("one"));
    EXPECT_TRUE(first.take(MemoryKind::managed, 100 * mib));
    EXPECT_FALSE(second.take(MemoryKind::managed, 100 * mib));
    EXPECT_TRUE(Budget(context, on_device("other")).take(MemoryKind::managed, 100 * mib));
  }
  EXPECT_TRUE(second.take(MemoryKind::managed, 100 * mib));
  EXPECT_FALSE(Budget(context, {.managed_bytes = 50 * mib}).take(MemoryKind::managed, 60 * mib));
  EXPECT_FALSE(Budget(context, {.managed_bytes = gib}).take(MemoryKind::managed, 160 * mib));
}

template <class Map> void compare_with_a_table_of_every_address(Map map) {
  std::array<Range, 256> owners{};
  Dice dice(1);
  for (int step = 0; step < 5000; ++step) {
    const Range range{dice.between(0, 200), dice.between(1, 30)};
    const std::span covered = std::span(owners).subspan(range.begin, range.size);
    const auto first = std::ranges::find_if(covered, [](Range owner) { return owner.size != 0; });
    const auto *found = map.first_overlap(range);
    ASSERT_EQ(found != nullptr, first != covered.end());
    ASSERT_EQ(map.insert(range, step) != nullptr, found == nullptr);
    if (found == nullptr) {
      std::ranges::fill(covered, range);
    } else {
      const Range owner = *first;
      ASSERT_EQ(found->range, owner);
      ASSERT_EQ(map.erase(owner.begin), owner.size);
      std::ranges::fill(std::span(owners).subspan(owner.begin, owner.size), Range{});
    }
    const auto *holder = map.find(range.begin);
    ASSERT_EQ(holder != nullptr ? holder->range : Range{}, owners.at(range.begin));
    const auto above = std::ranges::find_if(owners.begin() + range.begin, owners.end(),
                                            [](Range owner) { return owner.size != 0; });
    const auto next = map.at_or_above(range.begin);
    ASSERT_EQ(next != map.end() ? next->range : Range{}, above != owners.end() ? *above : Range{});
  }
}

TEST(RangeMap, AgreesWithATableOfEveryAddress) {
  compare_with_a_table_of_every_address(RangeMap<int>());
  compare_with_a_table_of_every_address(PooledRangeMap<int>());
}

TEST(Pool, HandsOutTheLastBytesOfTheDevice) {
  ScriptedContext context;
  context.capacity = 1000;
  Pool pool(context, {.idle_bytes = gib});
  EXPECT_NE(pool.allocate(1000), nullptr);
}

TEST(Pool, WhatItMayNotKeepLeavesTheRestOfTheCacheAlone) {
  for (const Pool::Limits limits : {Pool::Limits{.idle_bytes = 2 * large}, Pool::Limits{gib, 2 * large}}) {
    ScriptedContext context;
    Pool pool(context, limits);
    pool.release(pool.allocate(large));
    const std::size_t cached = context.allocated;
    pool.release(pool.allocate(3 * large));
    EXPECT_GE(cached, large);
    EXPECT_EQ(context.allocated, cached);
  }
}

class MemoryTest : public testing::Test {
protected:
  testing::AssertionResult refuses(std::string_view text, Address pointer, std::size_t offset,
                                   std::size_t size) {
    return fails_with(text, [&] { memory.validate(pointer, {pointer + offset, size}); });
  }

  ScriptedContext context;
  Memory memory{context, 0, {.idle_bytes = gib}};
  Address block = memory.allocate(MemoryKind::device, 100);
};

TEST_F(MemoryTest, ValidatesByTheRequestedSize) {
  EXPECT_EQ(memory.validate(block, {block, 100})->range(), (Range{block, 100}));
  EXPECT_EQ(memory.validate(block + 50, {block + 99, 1})->range(), (Range{block + 99, 1}));
  EXPECT_TRUE(refuses(fmt::format("the 100-byte allocation at {:#x} by 1 byte", block), block, 0, 101));
  EXPECT_TRUE(refuses("by 20 bytes", block + 50, 10, 60));
  EXPECT_TRUE(refuses("no live allocation", block + 100, 0, 1));
}

TEST_F(MemoryTest, AnOffsetCannotReachANeighbour) {
  Range mapped{0, 100};
  memory.allocate_pack({&mapped, 1});
  for (const Address neighbour : {memory.allocate(MemoryKind::device, 100), mapped.begin})
    EXPECT_TRUE(refuses("overrun", block, neighbour - block, 1));
}

TEST_F(MemoryTest, RefusesNullHostWrappingAndFreedRanges) {
  const Data host(8);
  EXPECT_TRUE(refuses("null", 0, 0, 1));
  EXPECT_TRUE(refuses("host pointer", address_of(host.data()), 0, 8));
  EXPECT_FALSE(memory.validate(address_of(host.data()), {address_of(host.data()), 8}, true));
  EXPECT_TRUE(refuses("wrap", block, 0, SIZE_MAX));
  EXPECT_TRUE(refuses("wrap", block + 8, SIZE_MAX, 1));
  EXPECT_TRUE(fails_with("given as a host pointer", [&] { memory.validate_host(block, {block, 1}); }));
  memory.release(block);
  EXPECT_TRUE(refuses("freed", block, 0, 1));
}

TEST_F(MemoryTest, RefusesFreedManagedMemoryWhoseSlabIsStillInUse) {
  const Address freed = memory.allocate_migrating(100);
  const Address kept = memory.allocate_migrating(100);
  memory.release(freed);
  EXPECT_TRUE(refuses("no live allocation", freed, 0, 1));
  EXPECT_TRUE(fails_with("has already been freed", [&] { memory.release(freed); }));
  EXPECT_TRUE(memory.validate(kept, {kept, 100}));
}

TEST_F(MemoryTest, AsksTheDriverAboutMemoryThatOthersAllocated) {
  const Address foreign = context.allocate(MemoryKind::device, 64);
  EXPECT_TRUE(memory.validate(foreign, {foreign + 1, 63}));
  EXPECT_TRUE(refuses("by 1 byte", foreign, 1, 64));
  EXPECT_TRUE(fails_with("not allocated", [&] { memory.release(foreign); }));
  Memory other_device(context, 1, {});
  EXPECT_TRUE(fails_with("another device", [&] { other_device.validate(foreign, {foreign, 1}); }));
  context.release(MemoryKind::device, foreign);
}

TEST_F(MemoryTest, ABadReleaseChangesNothing) {
  Range mapped{0, 8};
  memory.allocate_pack({&mapped, 1});
  EXPECT_TRUE(fails_with("not the start", [&] { memory.release(block + 1); }));
  EXPECT_TRUE(fails_with("mapped variable", [&] { memory.release(mapped.begin); }));
  EXPECT_TRUE(memory.find(block) && memory.find(mapped.begin));
  memory.release(block);
  EXPECT_TRUE(fails_with("already been freed", [&] { memory.release(block); }));
}

TEST_F(MemoryTest, RunningOutStatesTheSize) {
  EXPECT_TRUE(
      fails_with("out of device memory: 2 GiB", [&] { memory.allocate(MemoryKind::device, 2 * gib); }));
  EXPECT_THROW(memory.allocate(MemoryKind::pinned, 2 * gib), OutOfMemory);
}

TEST_F(MemoryTest, APacksBlockLastsUntilItsLastPartGoes) {
  memory.release(block);
  std::array parts{Range{0, 8}, Range{8, 4}, Range{64, 10}};
  const Address pack = memory.allocate_pack(parts);
  EXPECT_EQ(parts[2], (Range{pack + 64, 10}));
  EXPECT_TRUE(refuses("by 1 byte", pack, 0, 9));
  EXPECT_TRUE(refuses("no live allocation", pack + 12, 0, 1));

  memory.release_parts(std::array{parts[2].begin, parts[0].begin});
  EXPECT_FALSE(memory.find(pack));
  EXPECT_EQ(memory.find(pack + 11).value().range, parts[1]);
  EXPECT_GT(memory.pool().usage().in_use, 0U);
  memory.release_parts(std::array{parts[1].begin});
  EXPECT_EQ(memory.pool().usage().in_use, 0U);
}

TEST_F(MemoryTest, APacksSurvivorsKeepLittleMoreThanThemselves) {
  memory.release(block);
  Dice dice(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<Range> parts;
    for (Address end = 0; parts.size() < 20; end = parts.back().end())
      parts.push_back({end, dice.between(1, dice.one_in(3) ? 40 * kib : 100)});
    memory.allocate_pack(parts);
    while (!parts.empty()) {
      const auto gone = parts.begin() + static_cast<std::ptrdiff_t>(dice.between(0, parts.size() - 1));
      memory.release_parts(std::array{gone->begin});
      parts.erase(gone);
      std::size_t most = 0;
      for (const Range part : parts) {
        ASSERT_TRUE(memory.find(part.begin).value().block->range.contains(part));
        most += part.size + 2 * (Registry::least_hole + Pool::alignment);
      }
      ASSERT_LE(memory.pool().usage().in_use, most);
    }
  }
}

TEST_F(MemoryTest, TheBaseOfAMappedSectionMayLieBeforeIt) {
  Range section{0, 40};
  memory.allocate_pack({&section, 1});
  EXPECT_TRUE(memory.validate(section.begin - large, section));
  EXPECT_TRUE(refuses("by 1 byte", section.begin - large, large, 41));
}

TEST_F(MemoryTest, AVariableIsValidWhileItsImageIsLoaded) {
  const Range variable{0x5000, 16};
  memory.adopt(variable, Owner::image);
  EXPECT_TRUE(memory.validate(variable.begin, variable));
  EXPECT_TRUE(fails_with("declare target", [&] { memory.release(variable.begin); }));
  memory.disown(variable.begin, Owner::image);
  EXPECT_TRUE(refuses("not device memory", variable.begin, 0, 1));
}

TEST_F(MemoryTest, ThreadsNeverShareABlock) {
  memory.release(block);
  in_parallel(4, [&](std::size_t thread) {
    Dice dice(thread);
    for (int round = 0; round < 2000; ++round) {
      const std::size_t size = dice.between(1, dice.one_in(50) ? 2 * mib : kib);
      const Address address = memory.allocate(MemoryKind::device, size);
      *pointer_to<std::uint8_t>(address) = thread;
      if (dice.one_in(100))
        memory.pool().trim();
      EXPECT_EQ(memory.find(address + size - 1).value().range, (Range{address, size}));
      EXPECT_EQ(*pointer_to<std::uint8_t>(address), thread);
      memory.release(address);
    }
  });
  EXPECT_EQ(memory.pool().usage().in_use, 0U);
}

TEST_F(MemoryTest, PinRequestsNest) {
  Pins pins(context);
  const Data data(1000);
  const Address host = address_of(data.data());
  pins.pin({host, 900});
  pins.pin({host + 10, 10});
  EXPECT_TRUE(fails_with("extend", [&] { pins.pin({host + 10, 900}); }));
  pins.unpin(host);
  EXPECT_TRUE(context.describe(host));
  pins.unpin(host + 10);
  EXPECT_FALSE(context.describe(host));
  EXPECT_TRUE(fails_with("not pinned", [&] { pins.unpin(host); }));
}

TEST_F(MemoryTest, MemoryThatWasPinnedAlreadyStaysPinned) {
  Pins pins(context);
  const Address pinned = memory.allocate(MemoryKind::pinned, 100);
  pins.pin({pinned, 100});
  pins.unpin(pinned);
  EXPECT_TRUE(context.describe(pinned));
  memory.release(pinned);
}

} // namespace
} // namespace ferry::test
