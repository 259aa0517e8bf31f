#pragma once

#include "plugin/streams/work_stream.h"
#include "plugin/transfer/batch.h"
#include "plugin/transfer/copy_threads.h"
#include "plugin/transfer/staging_ring.h"

namespace ferry {

/// All the copies of one device. Each takes the way that suits its shape: pinned memory goes directly,
/// small copies are packed in the work stream's own pinned memory, and the rest is staged through the ring.
///
/// Copies are ordered on the work stream, and are complete once it has been synchronized. Thread-safe.
class Transfers {
public:
  Transfers(Context &context, Memory &memory, EventPool &events, CopyThreads &copy_threads,
            std::size_t staging_budget)
      : memory_(memory), events_(events), copy_threads_(copy_threads), ring_(context, staging_budget) {}

  /// Pageable sources have been read when this returns.
  void host2dev(WorkStream &work_stream, Batch &batch);
  /// Pageable destinations have been written when this returns, so it waits for the stream's earlier work.
  void dev2host(WorkStream &work_stream, Batch &batch);
  /// The ranges have one size, and may overlap. They may be on different devices of one driver.
  void dev2dev(WorkStream &work_stream, DeviceRange to, DeviceRange from);

  /// `device` covers the span of the copy's device side.
  void host2dev(WorkStream &work_stream, const StridedCopy &copy, DeviceRange device);
  void dev2host(WorkStream &work_stream, const StridedCopy &copy, DeviceRange device);
  /// Both sides are on this device.
  void dev2dev(WorkStream &work_stream, const StridedCopy &copy, DeviceRange to, DeviceRange from);

  /// Enqueues a small download as far as pinned memory, without waiting and without touching the program's
  /// memory. Returns where the bytes will be, or 0 if the batch does not suit a prefetch or there is no room.
  Address prefetch(WorkStream &work_stream, Batch &batch);
  static bool suits_prefetch(const Batch &batch);
  /// Completes a prefetch whose work stream has finished, and has been given no work since.
  void deliver(StagedCopy &staged, Address prefetched);

  const StagingRing &ring() const { return ring_; }

private:
  void stage(WorkStream &work_stream, StagedCopy &staged, Direction direction);
  void move_host_side(StagedCopy &staged, Direction direction, Address stage);

  Memory &memory_;
  EventPool &events_;
  CopyThreads &copy_threads_;
  StagingRing ring_;
};

} // namespace ferry
