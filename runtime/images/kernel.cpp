#include "runtime/images/kernel.h"

#include "include/contract/images.h"
#include "include/contract/layouts.h"
#include "support/base/error.h"

#include <algorithm>
#include <cstring>

namespace ferry {
namespace {

/// The image in a recording of format 1 has only the ten facts that kernels had then.
contract::KernelFacts decode_facts(Bytes variable) {
  contract::KernelFacts facts{};
  std::array<unsigned, 10> recorded{};
  if (variable.size() == sizeof facts) {
    std::memcpy(&facts, variable.data(), sizeof facts);
    return facts;
  }
  if (variable.size() != sizeof recorded)
    fail("the kernel's facts have {} bytes, and not {}", variable.size(), sizeof facts);
  std::memcpy(recorded.data(), variable.data(), sizeof recorded);
  return {.mode = static_cast<contract::Mode>(recorded[0]),
          .min_threads = recorded[1],
          .max_threads = recorded[2],
          .reduction_size = recorded[3],
          .team_heap_size = recorded[4],
          .has_heap_variables = recorded[5],
          .has_combined_loop = recorded[6],
          .has_only_concurrent_loops = recorded[7],
          .is_silent = recorded[8],
          .confinement = recorded[9]};
}

} // namespace

KernelTraits read_kernel_environment(Bytes environment) {
  if (environment.empty())
    return {};
  abi::KernelEnvironment layout{};
  if (environment.size() != sizeof layout)
    fail("the kernel environment has {} bytes, which is not a layout that Ferry knows", environment.size());
  std::memcpy(&layout, environment.data(), sizeof layout);

  using Mode = KernelTraits::Mode;
  constexpr std::uint8_t spmd_without_loop = 6;
  constexpr std::array modes{Mode::bare, Mode::generic, Mode::spmd, Mode::spmd_over_teams};
  if (layout.mode >= modes.size() && layout.mode != spmd_without_loop)
    fail("the kernel has execution mode {}, which is not supported", layout.mode);
  if (layout.mode == spmd_without_loop)
    fail("kernels built with -fopenmp-assume-teams-oversubscription are supported only with Ferry's device "
         "runtime");
  const auto positive = [](std::int32_t value) { return static_cast<std::uint32_t>(std::max(value, 0)); };
  return {.mode = modes.at(layout.mode),
          .min_threads = positive(layout.min_threads),
          .max_threads = positive(layout.max_threads),
          .reduction_size = positive(layout.reduction_size),
          .reduction_slots = positive(layout.reduction_slots)};
}

KernelTraits read_kernel_facts(Bytes variable) {
  const contract::KernelFacts facts = decode_facts(variable);
  using Mode = KernelTraits::Mode;
  const std::array modes{Mode::bare, facts.has_combined_loop != 0 ? Mode::spmd : Mode::spmd_over_teams,
                         Mode::generic, Mode::solo};
  if (static_cast<std::size_t>(facts.mode) >= modes.size())
    fail("the kernel has mode {}, which is not supported", static_cast<unsigned>(facts.mode));
  return {.mode = modes.at(static_cast<std::size_t>(facts.mode)),
          .min_threads = facts.min_threads,
          .max_threads = facts.max_threads,
          .reduction_size = facts.reduction_size,
          .ferry_runtime = true,
          .team_heap_size = facts.team_heap_size,
          .lanes = facts.lanes,
          .lane_share = facts.lane_share,
          .has_heap_variables = facts.has_heap_variables != 0,
          .has_only_concurrent_loops = facts.has_only_concurrent_loops != 0 ||
                                       (facts.lanes != contract::Lanes::none && facts.has_combined_loop != 0),
          .ignores_counts = facts.ignores_counts != 0,
          .reads_team_number = facts.reads_team_number != 0,
          .is_silent = facts.is_silent != 0,
          .confinement = facts.confinement};
}

unsigned Kernel::resident_blocks(Context &context, unsigned threads, std::uint32_t shared_bytes) const {
  constexpr std::uint64_t answer_mask = 0xffff;
  const std::uint64_t question = std::uint64_t{shared_bytes} << 32U | std::uint64_t{threads} << 16U;
  std::uint64_t known = occupancy.load(std::memory_order_relaxed);
  if ((known & ~answer_mask) != question) {
    known = question | context.resident_blocks(function, threads, shared_bytes);
    occupancy.store(known, std::memory_order_relaxed);
  }
  return known & answer_mask;
}

} // namespace ferry
