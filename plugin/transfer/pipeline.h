#pragma once

#include "plugin/transfer/copy_threads.h"
#include "plugin/transfer/staging_ring.h"
#include "support/base/no_copy.h"

namespace ferry {

/// Moves one large copy through the staging ring in chunks, so that the host fills or empties one chunk while
/// others are on the bus.
class Pipeline {
public:
  FERRY_NO_COPY(Pipeline);

  /// Waits for at least one slot of the ring. If no memory can be pinned at all, it does without, slowly.
  Pipeline(StagedCopy &staged, Direction direction, Stream &stream, StagingRing &ring, EventPool &events,
           CopyThreads &copy_threads);
  /// Slots that the device may still be using go to the ring's collector.
  ~Pipeline();

  /// An upload has read all the host's bytes when this returns; a download has written them all.
  void run();

private:
  /// Enough to keep host and device busy.
  static constexpr std::size_t working_stages = 4;
  /// The bus writes at half speed to cache lines that a core has lately read, so a download is quickest when
  /// its stages together are larger than the cores' own caches.
  static constexpr std::size_t most_stages = 16;

  /// Room for one chunk. Small chunks share a slot, which the last of their stages holds.
  struct Stage {
    Address memory = 0;
    StagingRing::Loan slot;
    /// Recorded after the device's latest copy from or to `memory`.
    EventPool::Loan event{nullptr, {}};
    std::optional<CopyThreads::Job> job;
  };

  Stage &stage_of(std::size_t chunk) { return stages_.at(chunk % stage_count_); }
  Range window_of(std::size_t chunk) const;
  void run_unpinned();
  void start_host_side(std::size_t chunk);
  void start_device_side(std::size_t chunk);

  StagedCopy &staged_;
  const Direction direction_;
  Stream &stream_;
  StagingRing &ring_;
  EventPool &events_;
  const CopyThreads::Caller caller_;
  const std::size_t chunk_size_;
  const std::size_t chunks_;
  std::size_t stage_count_ = 0;
  std::array<Stage, most_stages> stages_;
};

} // namespace ferry
