// Finds the values that a kernel's preloaded version takes as arguments. See include/contract/preloads.h.
#pragma once

#include "plugin/device.h"
#include "runtime/images/kernel.h"
#include "runtime/mapping/plan.h"
#include "runtime/mapping/present_table.h"

namespace ferry {

/// The host knows what a construct is about to upload. For a mapping that is present it keeps a mirror, which
/// it reads from the device once. Call the members in their order.
class Preloader {
public:
  Preloader(Device &device, PresentTable &table, const Plan &plan)
      : device_(device), table_(table), plan_(plan) {}

  /// `items` has the place among the plan's items of each argument after the hidden one.
  void begin(const Kernel &kernel, std::span<const std::size_t> items);
  /// Reads from the device what has no mirror yet, as far as that pays. This waits for the work stream.
  void learn(WorkStream &work_stream, std::uint64_t trip_count);
  /// For every kernel, once its uploads have been planned.
  void note_writes();
  /// False if a value is unknown. `trusts_host` says that the uploads get the bytes that the host has now.
  bool append_values(std::vector<std::uint64_t> &arguments, bool trusts_host);

  contract::ParameterUse use_of(std::size_t parameter) const;
  /// The entry that the construct attaches a preloaded pointer to, or null.
  const Entry *find_target(std::size_t preload) const;
  /// Whether the pointer may have been attached to memory that it does not point into.
  bool may_be_displaced() const { return table_.has_displaced_pointers; }
  /// Whether the preloaded version leaves a fresh entry alone.
  bool is_needless(std::uint32_t use) const;

private:
  struct Source {
    /// Null for an argument that matches no mapping.
    Entry *entry = nullptr;
    /// The host's address for offset 0.
    Address base = 0;
    std::uint32_t use = Plan::none;
  };

  Source find_source(unsigned number) const;
  Mirror *claim_mirror(Entry &entry, std::uint64_t &ticket) const;
  bool read(const Source &source, const contract::Preload &preload, bool trusts_host,
            std::uint64_t &value) const;

  Device &device_;
  PresentTable &table_;
  const Plan &plan_;
  const Kernel *kernel_ = nullptr;
  std::span<const std::size_t> items_;
  /// For each of the plan's uses, the most that the kernel does with it, and the last item that it holds the
  /// pointer of.
  std::vector<contract::ParameterUse> by_use_;
  std::vector<std::uint32_t> attached_items_;
};

} // namespace ferry
