#pragma once

#include "runtime/observers/check/reports.h"
#include "runtime/observers/check/shadow.h"
#include "support/base/range_map.h"
#include "support/hooks/memory_faults.h"

#include <deque>

namespace ferry {

/// Judges each access of one device's kernels, and knows the names that its reports need. Thread-safe.
class AccessCheck final : public AccessMonitor {
public:
  AccessCheck(const ObservedDevice &device, CheckReports &reports) : device_(device), reports_(reports) {}

  /// `shadow` is null, or lasts until the mapping is removed.
  void add_mapping(const Entry &entry, Shadow *shadow);
  void add_allocation(const MemoryEvent &event);
  /// `how` says what freed the memory, as in "and unmapped at main.c:12". Empty if it stays allocated.
  void remove_mapping(Address device_address, const std::string &how) {
    remove(mappings_, device_address, how);
  }
  void remove_allocation(Address begin, const std::string &how) { remove(allocations_, begin, how); }
  /// The construct whose kernel is about to run, or null. Its thread waits for the kernel, so it stays valid.
  void set_running(const Operation *operation);

  std::optional<Permit> permit(Address address) override;
  void report(const BadAccess &access) override;
  /// Returns false if the fault is not in this device's memory.
  bool report_host_access(const MemoryFault &fault);

private:
  struct Variable {
    Range device;
    Range host;
    /// "'a[0:n]'", and the same with its size and origin.
    std::string name;
    std::string description;
    Shadow *shadow = nullptr;
  };
  /// What follows "the kernel read", and further lines.
  struct Explanation {
    std::string what;
    std::string notes;
  };

  void remove(RangeMap<Variable> &variables, Address device_address, const std::string &how);
  Explanation explain(const BadAccess &access) const;
  Explanation explain_device_address(Range range, const Variable *candidate) const;
  Explanation explain_host_address(Address address) const;
  std::string note_pointer_to(Address address) const;

  const ObservedDevice &device_;
  CheckReports &reports_;
  /// Guards everything below.
  mutable std::mutex mutex_;
  /// By device address. Mappings may lie inside allocations.
  RangeMap<Variable> mappings_;
  RangeMap<Variable> allocations_;
  /// The latest first.
  std::deque<Variable> freed_;
  const Operation *running_ = nullptr;
};

} // namespace ferry
