#pragma once

#include "support/os/descriptor.h"

#include <string_view>

namespace ferry {

/// How much of a device each process has taken or has been promised. The driver cannot tell, as it counts
/// managed memory only while that is on the device.
///
/// A claim is a lock on /dev/shm, whose place gives the device and the process, and whose length gives the
/// amount. So it ends with its process, and leaves nothing behind. Without that folder no process sees
/// another.
class Claims {
public:
  explicit Claims(std::string_view device_identity);

  void set_own(std::size_t bytes);
  std::size_t of_others() const { return sum_between(first_, first_ + device_span); }

private:
  /// A claim has 24 bits of mebibytes, and a process id 22.
  static constexpr off_t process_span = off_t{1} << 24;
  static constexpr off_t device_span = process_span << 22;

  std::size_t sum_between(off_t begin, off_t end) const;

  Descriptor folder_;
  const off_t first_;
};

} // namespace ferry
