#include "runtime/constructs/geometry.h"

#include "include/contract/images.h"

#include <bit>

namespace ferry {
namespace {

using Mode = KernelTraits::Mode;

constexpr std::size_t default_threads = 128;
constexpr std::size_t most_teams = INT32_MAX;

/// In a solo kernel, each thread of a block is a team.
std::size_t choose_solo_threads(const Kernel &kernel, const LaunchRequest &request, const DeviceInfo &device,
                                const Settings &settings) {
  const std::size_t most = std::min<std::size_t>(default_threads, kernel.function.max_threads);
  // A requested number of teams must be met exactly, unless the kernel cannot observe the number.
  if (request.teams[0] != 0 || settings.num_teams) {
    if (!kernel.traits.has_only_concurrent_loops)
      return 1;
    return request.threads[0] != 0 ? std::min<std::size_t>(request.threads[0], kernel.function.max_threads)
                                   : most;
  }
  // The iterations of a short loop may be long and may diverge, so they share a warp only when they must.
  constexpr std::size_t schedulers_per_multiprocessor = 4;
  const std::size_t share =
      divide_up(request.trip_count, schedulers_per_multiprocessor * device.multiprocessors);
  if (request.trip_count == 0)
    return most;
  return std::min(most, share > device.warp_size ? round_up(share, device.warp_size) : share);
}

std::size_t choose_threads(const Kernel &kernel, const LaunchRequest &request, const DeviceInfo &device,
                           const Settings &settings) {
  const KernelTraits &traits = kernel.traits;
  const std::size_t main_warp = traits.mode == Mode::generic ? device.warp_size : 0;
  std::size_t limit = kernel.function.max_threads;
  if (traits.max_threads != 0)
    limit = std::min<std::size_t>(limit, traits.max_threads);
  if (traits.mode == Mode::solo)
    return choose_solo_threads(kernel, request, device, settings);
  if (settings.teams_thread_limit)
    limit = std::min(limit, *settings.teams_thread_limit + main_warp);
  if (settings.thread_limit)
    limit = std::min(limit, *settings.thread_limit + main_warp);
  if (request.threads[0] != 0)
    return std::min(request.threads[0] + main_warp, limit);
  if (settings.num_threads)
    return std::min(*settings.num_threads + main_warp, limit);

  std::size_t threads = std::max<std::size_t>(default_threads, traits.min_threads);
  // A short loop is spread over more multiprocessors in smaller teams.
  if (traits.mode == Mode::spmd && request.trip_count != 0 && request.teams[0] == 0 &&
      traits.reduction_size == 0 && !traits.has_fixed_block_size) {
    const std::size_t share =
        round_up(divide_up(request.trip_count, device.multiprocessors), device.warp_size);
    threads = std::min(threads, std::max(share, settings.min_threads_for_low_trip_count));
  }
  return std::min(threads, limit);
}

/// Each team of a reduction adds a partial result to combine, and needs a slot of the buffer.
std::size_t useful_reducing_teams(const KernelTraits &traits, std::size_t wanted, std::size_t one_wave,
                                  const DeviceInfo &device) {
  if (!traits.ferry_runtime)
    return std::min<std::size_t>(one_wave, std::max(traits.reduction_slots, 1U));
  // A thread should run several iterations, to outweigh its share of the cost of combining the results.
  constexpr std::size_t iterations_per_thread = 8;
  constexpr std::size_t largest_buffer = 64 * mib;
  const std::size_t busy = std::max(std::size_t{2} * device.multiprocessors,
                                    traits.mode == Mode::spmd ? wanted / iterations_per_thread : wanted);
  return std::min({one_wave, busy, std::max<std::size_t>(largest_buffer / traits.reduction_size, 1)});
}

/// The most teams worth starting for a loop that could use `wanted`, if `one_wave` fit on the device at once.
std::size_t useful_teams(const KernelTraits &traits, std::size_t wanted, std::size_t one_wave) {
  // Each team gets a contiguous share of the iterations. The shares may be unequal work, so many small ones
  // balance the load better.
  constexpr std::size_t balancing_waves = 32;
  if (traits.mode != Mode::spmd)
    return balancing_waves * one_wave;
  // Teams start in order, so their tiles pass through memory as one narrow front. With a whole tile for each
  // team, fewer teams start and more loads are in flight, which pays if they still nearly fill the device.
  if (traits.ferry_runtime) {
    const std::size_t tiles = divide_up(wanted, contract::most_tile_rounds);
    return tiles >= one_wave - one_wave / 4 ? tiles : wanted;
  }
  // LLVM's runtime has no tiles and a costly start. One wave sweeps through the loop together, so
  // neighbouring iterations meet in the cache; further waves would each sweep the whole range again.
  return wanted <= 2 * one_wave ? wanted : one_wave;
}

/// Half the heap is left for the program's own use, and for gaps.
std::size_t teams_that_fit_heap(const KernelTraits &traits, const DeviceInfo &device,
                                const Settings &settings) {
  const std::size_t most = traits.has_heap_variables ? device.multiprocessors : most_teams;
  if (traits.team_heap_size == 0)
    return most;
  return std::clamp<std::size_t>(settings.heap_size.value_or(default_heap_size) / 2 / traits.team_heap_size,
                                 1, most);
}

/// A request for one team or one thread stands, as programs use it to find a race.
LaunchRequest without_poor_hints(const KernelTraits &traits, LaunchRequest request) {
  if (!traits.ignores_counts || request.threads[0] == 1)
    return request;
  if (request.threads[0] < contract::least_useful_threads)
    request.threads[0] = 0;
  if (request.teams[0] > 1 && request.trip_count != 0)
    request.teams[0] = 0;
  return request;
}

std::size_t choose_lanes(const KernelTraits &traits, std::size_t teams,
                         std::optional<std::uint64_t> iterations, const DeviceInfo &device) {
  // Rows whose length only the device knows, as in a sparse matrix, are often short.
  constexpr std::size_t lanes_for_unknown_count = 8;
  constexpr std::size_t sixteenths = 16;
  const std::size_t useful =
      std::min<std::size_t>(std::bit_ceil(iterations.value_or(contract::most_lanes)), contract::most_lanes);
  // All the lanes repeat the work outside the free loops, which must not come to more than the work in them.
  const std::size_t affordable =
      std::bit_floor(1 + traits.lane_share * iterations.value_or(device.warp_size) / sixteenths);
  std::size_t lanes = std::min({useful, affordable, iterations ? device.warp_size : lanes_for_unknown_count});
  if (traits.lanes == contract::Lanes::outer)
    lanes = 1;
  if (traits.lanes == contract::Lanes::block)
    lanes = std::clamp<std::size_t>(std::min(useful, affordable), device.warp_size, default_threads);
  while (lanes < useful &&
         2 * teams * lanes <= std::size_t{device.multiprocessors} * device.threads_per_multiprocessor)
    lanes *= 2;
  return lanes;
}

} // namespace

LaneGrid choose_lane_grid(const Kernel &kernel, const LaunchRequest &request,
                          std::optional<std::uint64_t> iterations, Context &context,
                          const DeviceInfo &device) {
  const KernelTraits &traits = kernel.traits;
  const bool is_flat = traits.lanes == contract::Lanes::flat;
  // The one team of a `distribute` runs its iterations in order.
  const bool has_one_team = request.teams[0] == 1 && !traits.has_only_concurrent_loops;
  const std::size_t resident = std::size_t{device.multiprocessors} * device.threads_per_multiprocessor;
  const std::size_t teams =
      has_one_team
          ? 1
          : std::min<std::size_t>(request.trip_count != 0 ? request.trip_count : resident, most_teams);
  std::size_t lanes = is_flat && iterations ? *iterations : choose_lanes(traits, teams, iterations, device);
  if (has_one_team)
    lanes = is_flat ? default_threads : std::max<std::size_t>(lanes, device.warp_size);
  const bool is_block =
      has_one_team || (!is_flat && (lanes > device.warp_size || traits.lanes == contract::Lanes::block));
  const std::size_t threads = is_block ? lanes : default_threads;
  // A thread's number in the grid has 32 bits.
  std::size_t blocks = divide_up(std::min(teams, most_teams / lanes) * lanes, threads);
  if (traits.reduction_size != 0)
    blocks =
        std::min(blocks, std::size_t{device.multiprocessors} * kernel.resident_blocks(context, threads, 0));
  LaneGrid chosen{.lanes = static_cast<std::uint32_t>(lanes)};
  chosen.grid.blocks[0] = blocks;
  chosen.grid.threads[0] = threads;
  return chosen;
}

Grid choose_grid(const Kernel &kernel, const LaunchRequest &given, Context &context, const DeviceInfo &device,
                 const Settings &settings) {
  const KernelTraits &traits = kernel.traits;
  const LaunchRequest request = without_poor_hints(traits, given);
  Grid grid;
  grid.shared_bytes = std::max<std::size_t>(request.shared_bytes, std::min(settings.shared_memory_size, gib));
  if (traits.mode == Mode::bare) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      grid.blocks.at(axis) = std::max(request.teams.at(axis), 1U);
      grid.threads.at(axis) = std::max(request.threads.at(axis), 1U);
    }
    return grid;
  }

  const std::size_t threads = choose_threads(kernel, request, device, settings);
  std::size_t teams = request.teams[0];
  if (teams == 0) {
    const std::size_t one_wave =
        std::size_t{device.multiprocessors} * kernel.resident_blocks(context, threads, grid.shared_bytes);
    const bool thread_per_iteration = traits.mode == Mode::spmd || traits.mode == Mode::solo;
    teams = request.trip_count == 0 ? one_wave
                                    : divide_up(request.trip_count, thread_per_iteration ? threads : 1);
    if (traits.reduction_size != 0)
      teams = std::min(teams, useful_reducing_teams(traits, teams, one_wave, device));
    else if (settings.reuse_blocks_for_high_trip_count && !traits.needs_thread_per_iteration)
      teams = std::min(teams, useful_teams(traits, teams, one_wave));
    // Libraries keep a table by team number, and those of RAJA have this many places.
    constexpr std::size_t most_numbered_teams = 1024;
    if (traits.reads_team_number)
      teams = std::min(teams, most_numbered_teams);
    teams =
        std::min({teams, teams_that_fit_heap(traits, device, settings), settings.num_teams.value_or(teams)});
  }
  grid.blocks[0] = std::min(teams, most_teams);
  grid.threads[0] = threads;
  return grid;
}

} // namespace ferry
