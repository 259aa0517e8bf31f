// The host's vtables, and their copies for a device. compiler/passes/analysis/vtable_keys.h describes the
// whole.
#pragma once

#include "include/contract/images.h"
#include "support/base/range.h"

#include <functional>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace ferry {

/// Thread-safe.
class Vtables {
public:
  /// The device's functions, by their keys.
  using Functions = std::unordered_map<std::uint64_t, Address>;
  /// Puts words on the device, and returns their address there.
  using Upload = std::function<Address(std::span<const Address>)>;

  /// Never destroyed.
  static Vtables &instance();

  void add(std::span<const contract::Vtable> vtables);
  void remove(std::span<const contract::Vtable> vtables);

  /// Copies the vtables, with the device's function in place of each host function, or null if it has none.
  /// Returns where GPU code is to look, in the order of the host's addresses. The caller holds the
  /// loader's lock, so that no vtable is unmapped meanwhile.
  std::vector<contract::VtableSpan> copy(const Functions &functions, const Upload &upload) const;

private:
  mutable std::mutex mutex_;
  std::vector<std::span<const contract::Vtable>> lists_; // guarded by mutex_
};

} // namespace ferry
