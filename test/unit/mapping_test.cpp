// The matcher, planner, placement and copy_planner together, on the CPU device, whose memory the tests can
// read.
#include "plugin/drivers/common/strided.h"
#include "plugin/drivers/platforms.h"
#include "runtime/mapping/copy_planner.h"
#include "runtime/mapping/permanent.h"
#include "runtime/mapping/placement.h"
#include "runtime/mapping/planner.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

using Items = std::vector<MapItem>;
using Occasion = CopyPlanner::Occasion;

constexpr MapFlags alloc{};
constexpr MapFlags to{.to = true};
constexpr MapFlags from{.from = true};
constexpr MapFlags tofrom{.to = true, .from = true};

template <class T> MapItem item(T &first, MapFlags flags, std::size_t count = 1) {
  return {.range = {address_of(&first), count * sizeof(T)}, .base = address_of(&first), .flags = flags};
}

template <class T> MapItem pointee(T *&pointer, MapFlags flags, std::size_t count = 1) {
  MapItem result = item(*pointer, flags, count);
  result.pointer = address_of(&pointer);
  return result;
}

/// Takes one thread's constructs through their steps, which tests can also take one at a time.
struct Mapper {
  Mapper(Device &owner, PresentTable &table)
      : device(owner), loan(device.work_streams().borrow()), work_stream(*loan->object),
        batch(device.context()), planner(table, plan), placement(device),
        copy_planner(table, device.memory(), plan) {}

  bool try_acquire(const Items &items, Matcher::Rules rules) {
    plan.clauses.items = items;
    if (!planner.acquire(rules, work_stream.next_upload_ticket()))
      return false;
    if (rules.create)
      placement.allocate(plan);
    for (const Use &use : plan.uses)
      work_stream.await(use.upload_ticket);
    return true;
  }
  void acquire(const Items &items, Matcher::Rules rules) {
    wait_until([&] { return try_acquire(items, rules); });
  }
  void move(Occasion occasion) {
    copy_planner.collect(occasion, work_stream, batch);
    if (occasion == Occasion::entry || occasion == Occasion::update_to) {
      device.transfers().host2dev(work_stream, batch);
      for (const auto &[copy, range] : copy_planner.strided())
        device.transfers().host2dev(work_stream, copy, range);
    } else {
      device.transfers().dev2host(work_stream, batch);
      for (const auto &[copy, range] : copy_planner.strided())
        device.transfers().dev2host(work_stream, copy, range);
    }
    if (occasion == Occasion::entry)
      work_stream.publish_uploads();
    work_stream.synchronize();
  }
  void retire() { placement.release(planner.retire()); }

  void begin_region(const Items &items, bool unified = false) {
    acquire(items, {true, unified});
    move(Occasion::entry);
  }
  /// Returns whether the region was undisturbed.
  bool end_region() {
    const bool undisturbed = planner.release();
    move(Occasion::exit);
    retire();
    return undisturbed;
  }
  void enter(const Items &items) {
    begin_region(items);
    retire();
  }
  void exit(const Items &items) {
    acquire(items, {});
    end_region();
  }
  void update(const Items &items) {
    acquire(items, {});
    move(Occasion::update_to);
    move(Occasion::update_from);
    retire();
  }

  Device &device;
  /// Entries point at the work stream, so it must last as long as the device.
  PerThread<WorkStream>::Loan loan;
  WorkStream &work_stream;
  Batch batch;
  Plan plan;
  Planner planner;
  Placement placement;
  CopyPlanner copy_planner;
};

struct Node {
  int before = 1;
  int *values = nullptr;
  int after = 2;
};

class Mapping : public testing::Test {
protected:
  template <class T> bool present(const T &host) { return mapped_address(table, address_of(&host)) != 0; }
  template <class T> T &on_device(T &host) {
    if (!present(host))
      fail("it is not present");
    return *pointer_to<T>(mapped_address(table, address_of(&host)));
  }
  std::size_t entries() { return table.entries().size(); }
  std::size_t bytes_in_use() { return device.memory().pool().usage().in_use; }

  std::unique_ptr<Driver> driver = open_cpu_driver(1);
  Device device{*driver, 0};
  PresentTable table;
  Mapper one{device, table};
  Mapper other{device, table};
  int x = 1;
  std::array<int, 8> a{0, 1, 2, 3, 4, 5, 6, 7};
  Node node{.values = a.data()};
};

TEST_F(Mapping, DataMovesOnlyAtTheFirstEntryAndTheLastExit) {
  one.enter({item(x, to)});
  x = 2;
  one.enter({item(x, to)});
  EXPECT_EQ(on_device(x), 1);
  one.exit({item(x, from)});
  EXPECT_EQ(x, 2);
  one.exit({item(x, from)});
  EXPECT_EQ(x, 1);
  EXPECT_FALSE(present(x));
  EXPECT_EQ(bytes_in_use(), 0U);
}

TEST_F(Mapping, AlwaysMovesWhateverTheCount) {
  one.enter({item(x, to)});
  x = 2;
  one.begin_region({item(x, {.to = true, .from = true, .always = true})});
  EXPECT_EQ(on_device(x)++, 2);
  one.end_region();
  EXPECT_EQ(x, 3);
  EXPECT_TRUE(present(x));
}

TEST_F(Mapping, ACountChangesOncePerConstruct) {
  one.enter({item(a, alloc), item(a[1], to), item(x, to), item(a[3], to), item(a, to)});
  one.enter({item(a, to)});
  one.exit({item(a[1], from), item(x, from), item(a[2], from), item(a, from)});
  EXPECT_TRUE(present(a));
  one.exit({item(a[5], from)});
  EXPECT_EQ(entries(), 0U);
}

TEST_F(Mapping, OverlappingItemsBecomeOneEntryAndNeighboursDoNot) {
  one.enter({item(a[3], to, 3), item(a[6], to, 2), item(a[0], to, 2), item(a[1], to, 3)});
  EXPECT_EQ(entries(), 2U);
  EXPECT_EQ(&on_device(a[5]), &on_device(a[0]) + 5);
  for (int &element : a)
    EXPECT_EQ(on_device(element), element);
}

TEST_F(Mapping, DeleteEndsAllReferencesButNoHold) {
  const MapFlags deletes{.deletes = true};
  const MapFlags hold{.hold = true};
  one.enter({item(x, to), item(a, to)});
  one.enter({item(x, to), item(a, to)});
  one.enter({item(a, hold)});
  one.exit({item(x, deletes), item(a, deletes)});
  one.exit({item(a, alloc)});
  EXPECT_FALSE(present(x));
  EXPECT_TRUE(present(a));
  one.exit({item(a, hold)});
  EXPECT_FALSE(present(a));
}

TEST_F(Mapping, AnIllegalItemChangesNothing) {
  one.enter({item(a[2], to, 2)});
  const MapItem wrapping{.range = {address_of(&node), ~std::size_t{7}}};
  const MapItem null{.range = {0, 8}};
  for (const auto &[reason, illegal] : {std::pair{"cannot be extended", item(a, to)},
                                        {"'present'", item(node, {.present = true})},
                                        {"negative", wrapping},
                                        {"null", null}}) {
    const Items items{item(x, to), item(a[2], to), illegal};
    EXPECT_TRUE(fails_with(reason, [&] { one.enter(items); }));
  }
  one.exit({item(a[2], alloc)});
  EXPECT_EQ(entries(), 0U);
}

TEST_F(Mapping, AnImplicitMapUsesThePartThatIsPresent) {
  one.enter({item(a[2], to, 2)});
  one.begin_region({item(a, {.to = true, .from = true, .implicit = true})});
  EXPECT_EQ(one.plan.device_base(0), address_of(&on_device(a[2])) - 2 * sizeof(int));
  other.exit({item(a[2], alloc)});
  a.fill(9);
  one.end_region();
  EXPECT_EQ(a, (std::array{9, 9, 2, 3, 9, 9, 9, 9}));
}

TEST_F(Mapping, AnEmptyItemFindsWhatTheSameConstructMaps) {
  MapItem section = item(a[4], to, 2);
  section.base = address_of(a.data());
  one.begin_region({item(a[0], alloc, 0), section, item(x, alloc, 0)});
  EXPECT_EQ(one.plan.device_base(0), address_of(&on_device(a[4])) - 4 * sizeof(int));
  EXPECT_EQ(one.plan.device_base(2), address_of(&x));
  one.end_region();
  EXPECT_EQ(entries(), 0U);
}

TEST_F(Mapping, AFirstprivateCopyStaysOutOfTheTable) {
  one.enter({item(x, to)});
  x = 2;
  one.begin_region({item(x, {.to = true, .firstprivate = true})});
  EXPECT_EQ(*pointer_to<int>(one.plan.device_base(0)), 2);
  EXPECT_EQ(on_device(x), 1);
  one.end_region();
  one.exit({item(x, alloc)});
  EXPECT_EQ(bytes_in_use(), 0U);
}

TEST_F(Mapping, UnifiedMemoryCopiesOnlyCloseItems) {
  one.begin_region({item(x, tofrom), item(a, {.to = true, .close = true})}, true);
  EXPECT_EQ(one.plan.device_base(0), address_of(&x));
  EXPECT_EQ(on_device(a), a);
  one.end_region();
}

TEST_F(Mapping, EachSideKeepsItsOwnValueOfAnAttachedPointer) {
  one.enter({item(node, to), pointee(node.values, to, 8)});
  EXPECT_EQ(on_device(node).values, on_device(a).data());
  node.after = 5;
  one.update({item(node, to)});
  EXPECT_EQ(on_device(node).values, on_device(a).data());
  on_device(node).before = on_device(node).after + 1;
  on_device(a)[7] = 70;
  one.exit({item(node, from), pointee(node.values, from, 8)});
  EXPECT_EQ(node.values, a.data());
  EXPECT_EQ(node.before, 6);
  EXPECT_EQ(a[7], 70);
  EXPECT_EQ(entries(), 0U);
}

TEST_F(Mapping, APointerIsAttachedAgainOnlyWhenItChanges) {
  one.enter({item(node, to)});
  one.enter({pointee(node.values, to, 8)});
  one.begin_region({pointee(node.values, to, 8)});
  EXPECT_TRUE(one.batch.empty());
  one.end_region();
  node.values = &x;
  one.enter({pointee(node.values, to)});
  EXPECT_EQ(on_device(node).values, &on_device(x));
}

TEST_F(Mapping, APointerThatWasMappedForItsPointeeGoesWithIt) {
  const MapItem through_pointer = pointee(node.values, {.to = true, .maps_pointer = true}, 8);
  one.enter({through_pointer});
  EXPECT_EQ(on_device(node.values), on_device(a).data());
  one.exit({through_pointer});
  EXPECT_EQ(entries(), 0U);
}

TEST_F(Mapping, ADeepCopyOfAnArrayIsBalanced) {
  std::vector<Node> nodes(3000);
  std::vector<int> values(2 * nodes.size());
  Items items{item(nodes[0], alloc, nodes.size())};
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    nodes[index].values = &values[2 * (index * 7 % nodes.size())];
    items.insert(items.end(), {item(nodes[index], tofrom), pointee(nodes[index].values, tofrom)});
  }
  one.enter(items);
  one.begin_region(items);
  for (Node &each : nodes)
    *on_device(each).values = on_device(each).after;
  one.end_region();
  one.exit(items);
  for (const Node &each : nodes)
    ASSERT_TRUE(each.values[0] == 2 && each.values[1] == 0);
  EXPECT_EQ(entries(), 0U);
  EXPECT_EQ(bytes_in_use(), 0U);
}

TEST_F(Mapping, AStridedUpdatePassesAttachedPointersBy) {
  std::array nodes{node, node, node};
  one.enter({item(nodes, to), pointee(nodes[2].values, to, 8)});
  for (Node &each : on_device(nodes))
    each.after = 9;
  const Address first = address_of(nodes.data());
  one.plan.clauses.shapes = {{first, first, sizeof(Node), 1, {{2, 2 * sizeof(Node), 2 * sizeof(Node)}}}};
  one.update({item(nodes, {.from = true, .strided = true})});
  EXPECT_EQ((std::array{nodes[0].after, nodes[1].after, nodes[2].after}), (std::array{9, 2, 9}));
  EXPECT_EQ(nodes[2].values, a.data());
}

TEST_F(Mapping, UpdatesMoveTheNamedBytesAndNoGap) {
  Dice dice(1);
  Data host = random_data(4000, 1);
  Data expected_device = host;
  Items quarters;
  for (std::size_t at = 0; at < host.size(); at += 1000)
    quarters.push_back(item(host[at], to, 1000));
  one.enter(quarters);
  for (int round = 0; round < 200; ++round) {
    const bool up = dice.one_in(2);
    Data expected_host = random_data(host.size(), dice.next());
    std::ranges::copy(expected_host, host.begin());
    Items items;
    for (std::size_t count = dice.between(1, 30); count != 0; --count) {
      const std::size_t at = 1000 * dice.between(0, 3) + dice.between(0, 900);
      const std::size_t size = dice.between(1, 100);
      items.push_back(item(host[at], up ? to : from, size));
      std::memcpy(&(up ? expected_device : expected_host)[at], &(up ? host : expected_device)[at], size);
    }
    one.update(items);
    ASSERT_TRUE(same_data(host, expected_host));
    for (std::size_t at = 0; at < host.size(); at += 1000)
      ASSERT_EQ(std::memcmp(&on_device(host[at]), &expected_device[at], 1000), 0);
  }
}

TEST_F(Mapping, CopiesKeepTheHostsAlignment) {
  alignas(256) static std::array<char, 4096> bytes;
  Items items{item(bytes[1], to)};
  for (std::size_t alignment = 2; alignment <= 256; alignment *= 2)
    items.push_back(item(bytes[512 + 3 * alignment], to, 3));
  one.enter(items);
  for (std::size_t alignment = 2; alignment <= 256; alignment *= 2)
    EXPECT_EQ(address_of(&on_device(bytes[512 + 3 * alignment])) % alignment, 0U) << alignment;
}

TEST_F(Mapping, OthersWaitForARetiringEntry) {
  one.begin_region({item(x, tofrom)});
  on_device(x) = 2;
  one.planner.release();
  EXPECT_FALSE(present(x));
  EXPECT_FALSE(other.try_acquire({item(a, to), item(x, to)}, {.create = true}));
  EXPECT_FALSE(present(a));
  one.move(Occasion::exit);
  one.retire();
  other.enter({item(x, to)});
  EXPECT_EQ(on_device(x), 2);
}

TEST_F(Mapping, ARegionKeepsItsMemoryThroughAnothersDelete) {
  one.begin_region({item(x, tofrom)});
  other.exit({item(x, {.deletes = true})});
  EXPECT_TRUE(device.memory().find(one.plan.device_base(0)));
  other.enter({item(x, to)});
  one.end_region();
  EXPECT_TRUE(present(x));
  other.exit({item(x, alloc)});
  EXPECT_EQ(bytes_in_use(), 0U);
}

TEST_F(Mapping, AnEarlyDownloadCountsOnlyIfNobodyElseCame) {
  one.begin_region({item(x, tofrom)});
  EXPECT_TRUE(one.end_region());
  one.begin_region({item(x, tofrom)});
  other.update({item(x, to)});
  EXPECT_FALSE(one.end_region());
  other.enter({item(x, to)});
  one.begin_region({item(x, tofrom)});
  other.exit({item(x, alloc)});
  EXPECT_FALSE(one.end_region());
}

TEST_F(Mapping, APermanentEntryOutlastsEveryExit) {
  const Address memory = device.memory().allocate(MemoryKind::device, sizeof x);
  add_permanent(table, Entry::Origin::associated, {address_of(&x), sizeof x}, memory);
  one.update({item(x, to)});
  x = 2;
  one.exit({item(x, {.from = true, .deletes = true})});
  EXPECT_EQ(x, 2);
  EXPECT_EQ(on_device(x), 1);
}

TEST_F(Mapping, ThreadsThatMapTheSameVariablesLoseNoUpdate) {
  constexpr int threads = 4;
  constexpr int rounds = 300;
  // Far enough apart to lie in different shards, and named in both orders.
  std::vector<int> counters(mib);
  node.values = &counters.back();
  in_parallel(threads, [&](std::size_t thread) {
    Mapper mapper(device, table);
    Items items{item(counters.front(), tofrom), item(node, to), pointee(node.values, tofrom)};
    if (thread % 2 != 0)
      std::swap(items[0], items[2]);
    for (int round = 0; round < rounds; ++round) {
      mapper.begin_region(items);
      ++std::atomic_ref(on_device(counters.front()));
      ++std::atomic_ref(*on_device(node).values);
      mapper.end_region();
    }
  });
  EXPECT_EQ(counters.front(), threads * rounds);
  EXPECT_EQ(counters.back(), threads * rounds);
  EXPECT_EQ(bytes_in_use(), 0U);
}

} // namespace
} // namespace ferry::test
