#pragma once

#include "runtime/observers/check/reports.h"
#include "runtime/observers/check/shadow.h"
#include "support/hooks/memory_faults.h"

namespace ferry {

/// Finds the host's reads of data that only the device has changed. Between constructs, it protects the whole
/// pages of a mapping that hold such data. The first access to a page unprotects it. Thread-safe.
class StaleReads {
public:
  struct Watched {
    Shadow *shadow;
    /// The place of the kernel that changed it.
    std::string writer;
  };

  explicit StaleReads(CheckReports &reports) : reports_(reports) {}

  /// Until `disarm`, nothing else may use the shadows in `watched`.
  void arm(std::vector<Watched> watched);
  void disarm();

  /// For a fault. Returns true if the instruction should be tried again.
  bool handle(const MemoryFault &fault);
  /// For a buffer that is about to go to the system, which would fail the call instead of raising a fault.
  void before_system_call(Range buffer, bool writes, Address caller);

private:
  bool release(Range range, bool writes, Address instruction);

  CheckReports &reports_;
  /// Recursive, since its holder may fault too: the program may have freed a watched array, and Ferry may
  /// have been given the array's pages.
  std::recursive_mutex mutex_;
  std::vector<Watched> watched_; // guarded by mutex_
  /// Counts the times that pages were unprotected.
  std::uint64_t releases_ = 0; // guarded by mutex_
};

} // namespace ferry
