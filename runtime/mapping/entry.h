#pragma once

#include "plugin/streams/work_stream.h"
#include "runtime/mapping/mirror.h"

#include <absl/container/btree_map.h>

namespace ferry {

/// A host range that has a copy on a device.
///
/// The table lists an entry while OpenMP calls it present. The entry itself, and its device memory, last
/// until its last reference is dropped, so a construct in flight is safe from a `delete` by another thread.
struct Entry {
  ~Entry() { delete mirror.load(); }

  enum class Origin : std::uint8_t {
    mapped,
    firstprivate,
    /// The two kinds whose count is infinite, and whose device memory is someone else's.
    declare_target,
    associated,
  };

  // Constant once the entry is listed.
  Range host;
  /// A pointer between here and `host` also finds the entry: `a` finds `a[5:10]`.
  Address base = 0;
  Origin origin = Origin::mapped;
  /// It was mapped only so that the pointer that it holds could be attached.
  bool pointer_only = false;

  // The compiler's strings for the item and the construct that created the entry, or null. They are cleared,
  // under all the table's locks, when their library is unloaded.
  const char *name = nullptr;
  const char *location = nullptr;

  // Written by the creator before it publishes `upload_ticket`; constant afterwards.
  Address device = 0;
  /// The block that `device` shares with other entries.
  Address block = 0;
  bool host_pinned = false;

  // Guarded by the table's lock on the shard of `host.begin`.
  bool listed = false;
  /// Both counts are 0, and the final download is under way. Others wait until it is unlisted.
  bool retiring = false;
  std::size_t count = 0;
  std::size_t holds = 0;
  /// The part of `count + holds` that target regions in flight have raised, and will lower again.
  std::size_t region_counts = 0;
  /// How many constructs have ever used it.
  std::uint64_t visits = 0;
  /// The uploads that any user must wait for.
  UploadTicket upload_ticket;
  /// The device value of each attached pointer, by the pointer's host address. Copies leave these alone.
  absl::btree_map<Address, Address> attachments;
  /// For a `declare target` descriptor: the host's bytes when a target construct last looked at them. Empty
  /// if none has, and cleared by any other upload.
  std::string host_descriptor;
  bool has_been_uploaded = false;
  /// The entry's index in `Plan::uses`. It is meaningful only to the planner that holds the lock.
  std::uint32_t use = 0;

  /// One for being listed, and one for each construct in flight.
  std::atomic<std::uint32_t> references{0};
  /// The program has been told its device address.
  std::atomic<bool> exposed{false};
  /// Device memory may hold a pointer to it.
  std::atomic<bool> is_pointed_at{false};
  /// Owned. It is made once, under the lock of the entry's shard.
  std::atomic<Mirror *> mirror{nullptr};

  /// Whether only uploads, and the kernels that get it as an argument, can change its device memory.
  bool is_isolated() const { return !exposed && !is_pointed_at && origin != Origin::associated; }
  Mirror *trusted_mirror() const {
    Mirror *own = mirror.load(std::memory_order_acquire);
    return own != nullptr && is_isolated() ? own : nullptr;
  }
  void forget_descriptor() {
    host_descriptor.clear();
    has_been_uploaded = true;
  }
  void note_pointer() {
    if (!is_pointed_at.load(std::memory_order_relaxed))
      is_pointed_at = true;
  }
  bool permanent() const { return origin == Origin::declare_target || origin == Origin::associated; }
  /// Whether it stays when the regions in flight have ended. The caller holds its shard.
  bool lasting() const { return permanent() || count + holds > region_counts; }
  Address device_address(Address host_address) const { return device + (host_address - host.begin); }
};

/// All the addresses that find an entry with this range and base.
constexpr Range extended_range(Range host, Address base) {
  return base == 0 || Range{base, 1}.wraps() ? host : host.hull({base, 1});
}

} // namespace ferry
