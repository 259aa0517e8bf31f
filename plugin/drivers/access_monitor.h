// For a device that can see each load and store of a kernel.
#pragma once

#include "support/range.h"

#include <optional>
#include <string_view>

namespace ferry {

/// An access that the device has left out: a read got zeros, and a write was lost.
struct BadAccess {
  enum class Target : std::uint8_t {
    /// Any address that is not the device's, null included.
    host_memory,
    /// No variable or allocation of the image or the monitor is there.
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
  /// Whose stack it is.
  unsigned owner = 0;
  /// The nearest of the image's variables or, with no name, of the heap's blocks; empty if there is none.
  Range neighbour;
  std::string_view neighbour_name;
};

/// Its functions are called from several threads at once.
class AccessMonitor {
public:
  struct Permit {
    Range range;
    /// If not null, a byte for each of the range, which the device sets to 1 when a kernel writes there.
    std::uint8_t *written = nullptr;
    /// The same for bytes whose reading is of interest. The device changes `watched` to `read` when a kernel
    /// reads there, and to 0 when one writes.
    std::uint8_t *watches = nullptr;
    static constexpr std::uint8_t watched = 1, read = 2;

    /// `part` lies in the range. Threads that race here store the same values.
    void note_access(Range part, bool reads, bool writes) const {
      const std::size_t offset = part.begin - range.begin;
      if (written != nullptr && writes) std::fill_n(written + offset, part.size, 1);
      for (std::size_t at = offset; watches != nullptr && at < offset + part.size; ++at)
        if (watches[at] == watched) watches[at] = reads ? read : 0;
    }
  };

  /// The memory around `address` that kernels may use. The answer must hold until the asking kernel ends.
  virtual std::optional<Permit> permit(Address address) = 0;
  /// For the first bad access of each thread, once for each line of a launch.
  virtual void report(const BadAccess &access) = 0;

protected:
  ~AccessMonitor() = default;
};

} // namespace ferry
