#include "include/contract/images.h"
#include "runtime/constructs/geometry.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

using Mode = KernelTraits::Mode;

class Geometry : public testing::Test {
protected:
  Grid choose(const LaunchRequest &request) { return choose_grid(kernel, request, context, gpu, settings); }
  std::size_t total_threads(const LaunchRequest &request) {
    const Grid grid = choose(request);
    return std::size_t{grid.blocks[0]} * grid.threads[0];
  }

  ScriptedContext context;
  const DeviceInfo gpu{.multiprocessors = 132, .threads_per_multiprocessor = 2048, .warp_size = 32};
  Kernel kernel{.function = {.max_threads = 1024}, .traits = {.mode = Mode::spmd}};
  Settings settings;
};

TEST_F(Geometry, FollowsTheClauses) {
  EXPECT_EQ(choose({{7}, {96}, 1'000'000, 512}), (Grid{{7, 1, 1}, {96, 1, 1}, 512}));
}

TEST_F(Geometry, AGenericKernelGetsAWarpForItsMainThread) {
  kernel.traits.mode = Mode::generic;
  EXPECT_EQ(choose({{1}, {64}}).threads[0], 96U);
  kernel.traits.mode = Mode::spmd_over_teams;
  EXPECT_EQ(choose({{1}, {64}}).threads[0], 64U);
}

TEST_F(Geometry, ABareKernelGetsExactlyWhatItAsksFor) {
  kernel.traits.mode = Mode::bare;
  settings.num_teams = settings.teams_thread_limit = 1;
  EXPECT_EQ(choose({{2, 3, 0}, {4, 0, 5}}), (Grid{{2, 3, 1}, {4, 1, 5}}));
}

TEST_F(Geometry, ALongLoopFillsTheDeviceAndAShortOneIsSpreadOut) {
  EXPECT_GE(total_threads({.trip_count = gib}), gpu.multiprocessors * gpu.threads_per_multiprocessor / 2);
  EXPECT_GE(choose({.trip_count = 4096}).blocks[0], gpu.multiprocessors / 2);
  EXPECT_EQ(choose({.trip_count = 1}).blocks[0], 1U);
}

TEST_F(Geometry, FollowsTheEnvironmentWhereThereIsNoClause) {
  settings.reuse_blocks_for_high_trip_count = false;
  EXPECT_GE(total_threads({.trip_count = gib + 1}), gib + 1);
  settings.num_teams = 5;
  settings.teams_thread_limit = 48;
  settings.shared_memory_size = 256;
  EXPECT_EQ(choose({.trip_count = gib}), (Grid{{5, 1, 1}, {48, 1, 1}, 256}));
  EXPECT_EQ(choose({.teams = {9}}).blocks[0], 9U);
}

TEST_F(Geometry, FerrysRuntimeGetsTilesOfAFewRounds) {
  kernel.traits.ferry_runtime = true;
  EXPECT_EQ(total_threads({.trip_count = mib / 2}), mib / 2);
  EXPECT_EQ(total_threads({.trip_count = gib}), gib / contract::most_tile_rounds);
}

TEST_F(Geometry, ASoloKernelHasExactlyTheTeamsOfItsClause) {
  kernel.traits.mode = Mode::solo;
  EXPECT_EQ(total_threads({.teams = {7}}), 7U);
  EXPECT_GE(total_threads({.trip_count = 1000}), 1000U);
}

TEST_F(Geometry, LoopConstructsGetThreadsAlsoWithAClause) {
  kernel.traits = {.mode = Mode::solo, .has_only_concurrent_loops = true};
  EXPECT_EQ(total_threads({.teams = {7}, .threads = {40}}), 280U);
}

TEST_F(Geometry, TeamsThatUseTheHeapAllFitInIt) {
  kernel.traits.team_heap_size = mib;
  settings.heap_size = 20 * mib;
  EXPECT_EQ(choose({.trip_count = gib}).blocks[0], 10U);
}

TEST_F(Geometry, AsksForTheOccupancyOnce) {
  choose({.trip_count = gib});
  const std::size_t cold = context.occupancy_questions;
  choose({.trip_count = gib});
  EXPECT_EQ(context.occupancy_questions, cold);
  EXPECT_EQ(kernel.resident_blocks(context, 64, 0), 32U);
  EXPECT_EQ(kernel.resident_blocks(context, 512, 0), 4U);
}

TEST_F(Geometry, EveryGridCanBeLaunched) {
  Dice dice(1);
  const auto maybe = [&](std::size_t most) {
    return dice.one_in(2) ? 0 : static_cast<unsigned>(dice.between(1, most));
  };
  for (int round = 0; round < 5000; ++round) {
    kernel.function.max_threads = 32 * dice.between(2, 32);
    kernel.traits = {static_cast<Mode>(dice.between(1, 3)), maybe(256), maybe(1024), maybe(64), 1024};
    settings.reuse_blocks_for_high_trip_count = !dice.one_in(4);
    const LaunchRequest request{{maybe(UINT32_MAX)}, {maybe(4096)}, dice.next() >> dice.between(0, 63)};
    const Grid grid = choose(request);
    SCOPED_TRACE(round);
    ASSERT_TRUE(grid.blocks[0] >= 1 && grid.blocks[0] <= INT32_MAX) << grid.blocks[0];
    ASSERT_TRUE(grid.threads[0] >= 1 && grid.threads[0] <= kernel.function.max_threads) << grid.threads[0];
    ASSERT_TRUE(kernel.traits.max_threads == 0 || grid.threads[0] <= kernel.traits.max_threads);
    const std::size_t most_teams = request.teams[0] != 0 ? request.teams[0] : request.trip_count;
    ASSERT_TRUE(most_teams == 0 || grid.blocks[0] <= most_teams);
  }
}

TEST(KernelEnvironment, IsReadOnlyInAKnownLayout) {
  std::array<std::int32_t, 12> words{0x020000, -1, 256, 0, 0, 8, 1024};
  const Bytes bytes = std::as_bytes(std::span(words));
  const KernelTraits traits = read_kernel_environment(bytes);
  EXPECT_EQ(traits.mode, Mode::spmd);
  EXPECT_EQ(
      (std::array{traits.min_threads, traits.max_threads, traits.reduction_size, traits.reduction_slots}),
      (std::array{0U, 256U, 8U, 1024U}));
  EXPECT_TRUE(fails_with("20 bytes", [&] { read_kernel_environment(bytes.first(20)); }));
  words[0] = 0x400000;
  EXPECT_TRUE(fails_with("mode 64", [&] { read_kernel_environment(bytes); }));
}

} // namespace
} // namespace ferry::test
