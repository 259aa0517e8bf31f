#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// The bytes of a mapping that a check has found: how many, and the offset of the first.
struct Finding {
  std::size_t bytes = 0;
  std::size_t offset = 0;

  void add(std::size_t at, std::size_t count = 1) {
    if (bytes == 0)
      offset = at;
    bytes += count;
  }
  explicit operator bool() const { return bytes != 0; }
};

/// What the checker knows about each byte of one mapping. It reads the device's copy as well as the host's,
/// and so waits for the calling thread's work stream. Nothing else may use the entry meanwhile.
class Shadow {
public:
  /// Fills a mapping that Ferry allocated, and its guard zones, with a value that reads as NaN.
  Shadow(Device &device, const Entry &entry);

  const Entry &entry() const { return entry_; }

  /// Records that the host and the device now agree on the bytes of `transfer`.
  void note_copy(const Transfer &transfer);
  /// Before a download: the bytes that it would bring which still hold the constructor's NaN pattern.
  Finding find_unwritten(const Transfer &transfer);
  /// Before a download: the host's changes that it would replace with bytes that the device never changed.
  Finding find_overwritten(const Transfer &transfer);

  /// Before a kernel: what the host has changed since the last copy. Each change is found once.
  Finding prepare_for_kernel();
  struct KernelEffect {
    bool changed = false;
    /// Offsets count from the mapping's start backwards, and from its end onwards.
    Finding before;
    Finding after;
  };
  KernelEffect review_kernel();

  /// What kernels have changed, and no copy has covered since.
  Finding find_unreturned() const;

  /// Whether kernels have stored only device addresses here, which would mean nothing to the host.
  bool has_gained_only_pointers();

  /// For a device that sees its kernels' accesses. A byte is *stale* on the host if a kernel has written it,
  /// and so changed its value, since the last copy.
  void track_accesses() { written_.resize(entry_.host.size); }
  AccessMonitor::Permit permit() {
    return {
        {entry_.device, entry_.host.size}, written_.data(), outdated_.empty() ? nullptr : outdated_.data()};
  }
  /// After a kernel: the bytes that it has read although the host has changed them since their last copy.
  Finding find_outdated_reads();
  /// The offset in the mapping of the range's first stale byte.
  std::optional<std::size_t> find_stale(Range host_range) const;
  /// The whole pages of the host's copy that hold a stale byte.
  const std::vector<Range> &stale_pages();
  void forget_staleness(Range host_range);

private:
  using Data = std::vector<std::uint8_t>;
  enum Flag : std::uint8_t { copied = 1, changed_on_device = 2 };

  /// With the guard zones, if it has any.
  Range guarded_range() const { return {entry_.device - guard_, entry_.host.size + 2 * guard_}; }
  Data read_device(Range range);
  void fill(Range range);
  bool is_pointer(std::size_t offset) const;
  const std::uint8_t *host() const { return pointer_to<const std::uint8_t>(entry_.host.begin); }

  Device &device_;
  const Entry &entry_;
  const std::size_t guard_;
  Data flags_;
  /// The host's value of each `copied` byte, as of that copy or of a later `prepare_for_kernel`.
  Data host_seen_;
  /// The contents of `guarded_range()` from before the running kernel. Empty between kernels.
  Data before_kernel_;
  /// Empty unless writes are tracked.
  Data written_;
  /// `Permit::watches`, for the bytes that only the host has changed. Empty until there is such a byte.
  Data outdated_;
  /// The cached result of `stale_pages()`. Empty if it must be computed again.
  std::optional<std::vector<Range>> stale_pages_;
};

} // namespace ferry
