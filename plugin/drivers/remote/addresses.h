// Keeps a remote device's addresses apart from the program's. Otherwise a device pointer could be taken for a
// host pointer into a mapped array, and be translated.
#pragma once

#include "support/base/range_map.h"

#include <mutex>

namespace ferry::remote {

/// Linux hands out none of these addresses until a program has mapped tens of terabytes.
constexpr Range server_window = Range::between(0x3800'0000'0000, 0x4000'0000'0000);

/// For the server: reserves the free addresses outside the window, so that its new memory lies inside. That
/// can fail, as under `ulimit -v`, and a driver may choose low addresses itself.
void confine_to_window();

/// For the client. Thread-safe.
class AddressClaims {
public:
  /// Makes sure that this process never has memory of its own in the range. Throws if it already has some.
  void claim(Range device_memory);

private:
  std::mutex mutex_;
  RangeMap<> reserved_; // guarded by mutex_
};

} // namespace ferry::remote
