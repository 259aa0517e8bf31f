// The interface through which a device that sees each load and store of a kernel has them checked.
#pragma once

#include "support/base/range.h"

#include <optional>
#include <string_view>

namespace ferry {

/// An access that the device has suppressed: a read got zeros, and a write was lost.
struct BadAccess {
  enum class Target : std::uint8_t {
    /// Any address that is not the device's, null included.
    host_memory,
    /// Device memory that is neither a variable of the image nor permitted by the monitor.
    device_memory,
    /// The heap of `malloc`, outside all its live blocks.
    device_heap,
    other_threads_stack,
    beyond_own_stack,
    other_teams_shared_memory,
    beyond_shared_memory,
  };

  Target target = Target::device_memory;
  Range range;
  bool writes = false;
  /// "main.c:12"; empty if it is not known.
  std::string_view line;
  std::uint64_t team = 0;
  unsigned thread = 0;
  /// For `other_threads_stack`: the thread whose stack it is.
  unsigned owner = 0;
  /// The nearest variable of the image or, if it has no name, the nearest heap block; empty if there is none.
  Range neighbour;
  std::string_view neighbour_name;
};

/// Its functions are called from several threads at once.
class AccessMonitor {
public:
  struct Permit {
    Range range;
    /// If not null, a flag for each byte of the range, which the device sets to 1 when a kernel writes there.
    std::uint8_t *written = nullptr;
    /// If not null, a state for each byte of the range. The device changes `watched` to `read` when a kernel
    /// reads that byte, and to 0 when a kernel only writes it.
    std::uint8_t *watches = nullptr;
    static constexpr std::uint8_t watched = 1;
    static constexpr std::uint8_t read = 2;

    /// `part` lies in the range. Threads that race here store the same values.
    void note_access(Range part, bool reads, bool writes) const {
      const std::size_t offset = part.begin - range.begin;
      if (written != nullptr && writes)
        std::fill_n(written + offset, part.size, 1);
      for (std::size_t at = offset; watches != nullptr && at < offset + part.size; ++at)
        if (watches[at] == watched)
          watches[at] = reads ? read : 0;
    }
  };

  /// The memory around `address` that kernels may use. The answer must hold until the asking kernel ends.
  virtual std::optional<Permit> permit(Address address) = 0;
  /// Called only for a thread's first bad access, and at most once for each source line in a launch.
  virtual void report(const BadAccess &access) = 0;

protected:
  ~AccessMonitor() = default;
};

} // namespace ferry
