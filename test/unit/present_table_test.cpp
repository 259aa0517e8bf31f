#include "runtime/mapping/permanent.h"
#include "test/unit/fixtures.h"

#include <latch>
#include <thread>

namespace ferry::test {
namespace {

using Lock = PresentTable::Lock;
using Origin = Entry::Origin;

Entry *insert(PresentTable &table, Range host, Address base) {
  auto *entry = new Entry{.host = host, .base = base};
  table.insert(*entry);
  return entry;
}

TEST(PresentTable, ARangesShardsCoverEachOfItsAddresses) {
  Dice dice(1);
  for (int round = 0; round < 2000; ++round) {
    const Range range{dice.next() >> 1U, dice.between(1, std::size_t{1} << dice.between(0, 26))};
    const PresentTable::Shards shards = PresentTable::shards_of(range);
    ASSERT_EQ(shards & ~PresentTable::all_shards, 0U);
    for (const Address address : {range.begin, dice.between(range.begin, range.end() - 1), range.end() - 1})
      ASSERT_NE(shards & PresentTable::shard_of(address), 0U);
  }
}

TEST(PresentTable, AgreesWithAPlainList) {
  PresentTable table;
  const Lock lock(table, PresentTable::all_shards);
  std::vector<Entry *> model;
  const auto lowest_overlap = [&](Range range) {
    const auto found =
        std::ranges::find_if(model, [&](const Entry *entry) { return entry->host.overlaps(range); });
    return found != model.end() ? *found : nullptr;
  };
  Dice dice(1);
  for (int step = 0; step < 3000; ++step) {
    const Range range{dice.between(mib, 200 * mib), dice.between(1, std::size_t{1} << dice.between(0, 25))};
    Entry *rival = lowest_overlap(range);
    ASSERT_EQ(table.find_overlap(range), rival);
    if (rival == nullptr) {
      const auto place =
          std::ranges::find_if(model, [&](const Entry *entry) { return entry->host.begin > range.begin; });
      model.insert(place, insert(table, range, range.begin - dice.between(0, mib)));
    } else if (dice.one_in(2)) {
      table.erase(*rival);
      std::erase(model, rival);
      delete rival;
    }
    for (const Address address : {range.begin - 1, range.begin, range.end() - 1, range.end()})
      ASSERT_EQ(table.find(address), lowest_overlap({address, 1}));
  }
  EXPECT_EQ(table.entries(), model);
}

TEST(PresentTable, TheBaseOfASectionFindsItUnlessAnotherEntryHoldsThatAddress) {
  PresentTable table;
  const Lock lock(table, PresentTable::all_shards);
  const Entry *section = insert(table, {10 * mib, 100}, 5 * mib);
  EXPECT_EQ(table.find(5 * mib), nullptr);
  EXPECT_EQ(table.find_extended(5 * mib), section);
  EXPECT_EQ(table.find_extended(5 * mib - 1), nullptr);
  const Entry *holder = insert(table, {5 * mib, 8}, 5 * mib);
  EXPECT_EQ(table.find_extended(5 * mib), holder);
}

TEST(ShardLock, DifferentShardsAreHeldAtOnce) {
  PresentTable table;
  const Lock mine(table, 0b0011);
  std::thread([&] {
    Lock other(table, 0b0100);
    EXPECT_TRUE(other.extend(0b1100));
  }).join();
}

TEST(ShardLock, ExtendingCrosswiseLetsGoInsteadOfDeadlocking) {
  PresentTable table;
  std::latch both_hold(2);
  std::atomic<int> slips{0};
  in_parallel(2, [&](std::size_t thread) {
    Lock lock(table, 1U << thread);
    both_hold.arrive_and_wait();
    slips += lock.extend(0b11) ? 0 : 1;
  });
  EXPECT_GE(slips, 1);
}

TEST(ShardLock, ExcludesOthersFromEveryShardItHolds) {
  PresentTable table;
  std::array<int, 4> counts{};
  in_parallel(counts.size(), [&](std::size_t thread) {
    const std::size_t next = (thread + 1) % counts.size();
    for (int round = 0; round < 20'000; ++round) {
      Lock lock(table, 1U << thread);
      lock.extend(1U << next);
      ++counts[thread];
      ++counts[next];
    }
  });
  for (const int count : counts)
    EXPECT_EQ(count, 40'000);
}

TEST(PermanentEntries, AreRemovedOnlyByTheirStartAndOrigin) {
  PresentTable table;
  const Range host{mib, 40 * mib};
  EXPECT_FALSE(add_permanent(table, Origin::associated, host, gib));
  EXPECT_EQ(mapped_address(table, host.end() - 1), gib + host.size - 1);
  EXPECT_EQ(add_permanent(table, Origin::associated, {host.end() - 1, 8}, 2 * gib), std::pair(host, gib));
  EXPECT_EQ(remove_permanent(table, Origin::associated, host.begin + 1), Removal::absent);
  EXPECT_EQ(remove_permanent(table, Origin::declare_target, host.begin), Removal::other_origin);
  EXPECT_EQ(remove_permanent(table, Origin::associated, host.begin), Removal::removed);
  EXPECT_EQ(mapped_address(table, host.end() - 1), 0U);
}

} // namespace
} // namespace ferry::test
