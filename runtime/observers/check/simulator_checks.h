#pragma once

#include "runtime/observers/check/access_check.h"
#include "runtime/observers/check/stale_reads.h"
#include "support/settings/settings.h"

#include <map>

namespace ferry {

/// The checks that need a device which sees each access, as the simulator does. For other devices each call
/// does nothing. There is one in a process, and it is never destroyed.
///
/// `monitor`, `monitors`, `note_memory` and `stop_watching_host` are thread-safe. The caller of any other
/// function must hold `Checker::construct_mutex_`.
class SimulatorChecks {
public:
  explicit SimulatorChecks(CheckReports &reports) : reports_(reports), stale_reads_(reports) {}

  void monitor(const ObservedDevice &device);
  bool monitors(int device) const { return check_of(device) != nullptr; }
  void note_memory(const MemoryEvent &event);

  /// `shadow` is null for a firstprivate copy.
  void add_mapping(const ObservedDevice &device, const Entry &entry, Shadow *shadow);
  /// `operation` has freed the mapping's device memory. It is null if the memory stays allocated.
  void remove_mapping(int device, Address address, const Operation *operation);
  void set_running(const ObservedDevice &device, const Operation *operation);
  /// The kernel at `writer` has changed the mapping.
  void note_change(int device, Shadow &shadow, const std::string &writer);
  void note_download(int device, Range host);

  /// The host is watched only between constructs, as Ferry itself reads and writes host data during them.
  void watch_host();
  void stop_watching_host() { stale_reads_.disarm(); }

private:
  /// Null for a device that is not monitored.
  AccessCheck *check_of(int device) const;
  static bool filter_fault(const MemoryFault &fault);

  CheckReports &reports_;
  StaleReads stale_reads_;
  /// By device number; each is set once.
  std::array<std::atomic<AccessCheck *>, most_cpu_devices> access_checks_{};
  /// The mappings that kernels have changed, by device and device address.
  std::map<std::pair<int, Address>, StaleReads::Watched> changed_; // guarded by Checker::construct_mutex_
};

} // namespace ferry
