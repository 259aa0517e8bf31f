// The host's vtables, and their copies for a device. compiler/passes/analysis/vtable_keys.h describes the
// whole.
#pragma once

#include "include/contract/images.h"
#include "support/base/range.h"

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace ferry {

/// Thread-safe.
class Vtables {
public:
  /// Neighbouring vtables, with zeros between them.
  struct Copy {
    Address host;
    std::vector<Address> words;
  };

  /// Never destroyed.
  static Vtables &instance();

  void add(std::span<const contract::Vtable> vtables);
  void remove(std::span<const contract::Vtable> vtables);

  /// Copies the vtables, with the device's function in place of each host function, or null if it has none.
  std::vector<Copy> copy(const std::unordered_map<std::uint64_t, Address> &functions) const;

private:
  mutable std::mutex mutex_;
  std::vector<std::span<const contract::Vtable>> lists_; // guarded by mutex_
};

} // namespace ferry
