#include "runtime/constructs/kernel_call.h"

namespace ferry {

void KernelCall::begin(const Kernel &kernel, const LaunchRequest &request) {
  kernel_ = &kernel;
  request_ = request;
  arguments_.assign(1, 0);
  items_.clear();
  for (std::size_t index = 0; index < plan_.matches.size(); ++index)
    if (plan_.clauses.items[index].flags.parameter) {
      arguments_.push_back(plan_.device_base(index));
      items_.push_back(index);
    }
  if (kernel.traits.lanes != contract::Lanes::none)
    arguments_.push_back(1);
  own_count_ = arguments_.size();
  preloader_.begin(kernel, items_);
}

std::optional<Range> KernelCall::find_allocation(Address address) const {
  if (const std::optional<Allocation> holder = device_.memory().find(address)) {
    // Other memory, such as a shared buffer, may have several addresses. All of it counts as one allocation.
    constexpr Range aliased_memory{~Address{0} - 1, 1};
    const bool has_one_address = holder->block != nullptr || holder->owner == Owner::image;
    return has_one_address ? holder->range : aliased_memory;
  }
  UnifiedMemory *unified = images_.unified_memory();
  return unified != nullptr ? unified->find_allocation(address) : std::nullopt;
}

std::optional<Range> KernelCall::find_reach(std::size_t argument) const {
  if (argument == 0)
    return std::nullopt;
  const Entry *entry = nullptr;
  if (argument >= own_count_)
    entry = preloader_.find_target(argument - own_count_);
  else if (argument <= items_.size() && plan_.matches[items_[argument - 1]].object != Plan::none)
    entry = plan_.uses[plan_.matches[items_[argument - 1]].object].entry;
  // An association may show only a part of its allocation, whose rest the kernel may then reach too.
  if (entry != nullptr && entry->origin != Entry::Origin::associated)
    return Range{entry->device, entry->host.size};
  const Address pointer = arguments_[argument];
  if (pointer == 0)
    return Range{};
  const std::optional<Range> holder = find_allocation(pointer);
  if (!holder || (argument >= own_count_ && preloader_.may_be_displaced()))
    return std::nullopt;
  // The start of one allocation may be meant as the end of another.
  const std::optional<Range> before = holder->begin == pointer ? find_allocation(pointer - 1) : std::nullopt;
  return before ? holder->hull(*before) : holder;
}

std::optional<std::uint64_t> KernelCall::count_lane_iterations(const Kernel &version) {
  if (version.lane_count == nullptr ||
      !version.lane_count->are_met({}, arguments_, [](std::size_t) { return std::nullopt; }))
    return std::nullopt;
  const std::uint64_t count = arguments_.back();
  arguments_.pop_back();
  return count;
}

void KernelCall::choose_grid_for(const Kernel &version) {
  // A reduction's bits depend on its grid, which must not depend on the version that happens to run.
  const SpecializedKernel *best = kernel_->preloaded != nullptr ? kernel_->preloaded : kernel_->specialized;
  const Kernel &model = version.traits.reduction_size != 0 && best != nullptr ? best->kernel : version;
  if (version.traits.lanes == contract::Lanes::none) {
    grid_ = choose_grid(model, request_, device_.context(), device_.info(), settings_);
    if (grid_.threads[0] > version.function.max_threads)
      grid_ = choose_grid(version, request_, device_.context(), device_.info(), settings_);
    return;
  }
  const bool is_flat = version.traits.lanes == contract::Lanes::flat;
  const LaneGrid chosen =
      choose_lane_grid(model, request_, is_flat ? count_lane_iterations(version) : lane_iterations_,
                       device_.context(), device_.info());
  grid_ = chosen.grid;
  arguments_[own_count_ - 1] = chosen.lanes;
}

bool KernelCall::try_version(const SpecializedKernel &specialized) {
  version_ = &specialized.kernel;
  choose_grid_for(specialized.kernel);
  return specialized.assumptions.are_met(grid_, arguments_,
                                         [this](std::size_t argument) { return find_reach(argument); });
}

void KernelCall::choose(bool may_preload, bool trusts_host) {
  preloader_.note_writes();
  lane_iterations_ = count_lane_iterations(*kernel_);
  if (may_preload && kernel_->preloaded != nullptr && preloader_.append_values(arguments_, trusts_host) &&
      try_version(*kernel_->preloaded)) {
    // Such an object may be somewhere else at each launch, and a graph would need a call for each change.
    for (std::size_t argument = 1; argument <= items_.size(); ++argument)
      if (preloader_.use_of(argument) == contract::ParameterUse::preloaded)
        arguments_[argument] = 0;
    return;
  }
  arguments_.resize(own_count_);
  if (kernel_->specialized != nullptr && try_version(*kernel_->specialized))
    return;
  version_ = kernel_;
  choose_grid_for(*kernel_);
}

} // namespace ferry
