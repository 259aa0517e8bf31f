// Chooses the version of a kernel that a construct launches, with its arguments and its grid.
#pragma once

#include "runtime/constructs/geometry.h"
#include "runtime/constructs/preloader.h"
#include "runtime/images/images.h"

namespace ferry {

class KernelCall {
public:
  KernelCall(Device &device, PresentTable &table, Images &images, const Plan &plan, const Settings &settings)
      : device_(device), images_(images), plan_(plan), settings_(settings), preloader_(device, table, plan) {}

  /// The plan's entries have their device memory.
  void begin(const Kernel &kernel, const LaunchRequest &request);
  Preloader &preloader() { return preloader_; }
  /// Once the uploads have been planned. `trusts_host` is as for the preloader.
  void choose(bool may_preload, bool trusts_host);

  const Kernel &version() const { return *version_; }
  bool is_preloaded() const {
    return kernel_->preloaded != nullptr && version_ == &kernel_->preloaded->kernel;
  }
  std::span<const std::uint64_t> preloaded_values() const {
    return std::span(arguments_).subspan(own_count_, is_preloaded() ? kernel_->preloads.size() : 0);
  }
  /// The place among the plan's items of the one that gives a parameter.
  std::optional<std::size_t> find_item(std::size_t parameter) const {
    return parameter - 1 < items_.size() ? std::optional(items_[parameter - 1]) : std::nullopt;
  }
  const Grid &grid() const { return grid_; }
  /// The caller fills in the first.
  std::span<std::uint64_t> arguments() { return arguments_; }

private:
  bool try_version(const SpecializedKernel &specialized);
  std::optional<std::uint64_t> count_lane_iterations(const Kernel &version);
  void choose_grid_for(const Kernel &version);
  std::optional<Range> find_reach(std::size_t argument) const;
  std::optional<Range> find_allocation(Address address) const;

  Device &device_;
  Images &images_;
  const Plan &plan_;
  const Settings &settings_;
  Preloader preloader_;
  const Kernel *kernel_ = nullptr;
  LaunchRequest request_;
  const Kernel *version_ = nullptr;
  Grid grid_;
  /// The iterations that a team's lanes share, if that is the same for all the versions and is known.
  std::optional<std::uint64_t> lane_iterations_;
  std::vector<std::uint64_t> arguments_;
  /// The number of the general version's arguments.
  std::size_t own_count_ = 0;
  /// For each argument that comes from an item, its place among them.
  std::vector<std::size_t> items_;
};

} // namespace ferry
