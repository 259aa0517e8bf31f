#include "plugin/transfer/pipeline.h"

#include <bit>

namespace ferry {
namespace {

/// Each chunk costs the copy engine about 3 us, while the first and the last overlap with nothing.
/// A thread with no helpers is the bottleneck itself, and is quickest when its stages stay in the cache.
std::size_t chunk_size_for(std::size_t size, std::size_t slot_size, bool alone) {
  return std::min({slot_size, std::bit_ceil(std::max(size / 8, 256 * kib)), alone ? mib : SIZE_MAX});
}

/// A smaller copy is likely to be used, or copied again, while it is still in the caches.
constexpr std::size_t least_streamed_size = 8 * mib;

} // namespace

Pipeline::Pipeline(StagedCopy &staged, Direction direction, Stream &stream, StagingRing &ring,
                   EventPool &events, CopyThreads &copy_threads)
    : staged_(staged), direction_(direction), stream_(stream), ring_(ring), events_(events),
      caller_(copy_threads),
      chunk_size_(chunk_size_for(staged.size(), ring.slot_size(), !copy_threads.has_helpers())),
      chunks_(divide_up(staged.size(), chunk_size_)) {
  const std::size_t download_stages = copy_threads.has_helpers() ? most_stages : most_stages / 2;
  const std::size_t wanted =
      std::min(chunks_, direction == Direction::to_host ? download_stages : working_stages);
  while (stage_count_ < wanted) {
    if (stage_count_ >= working_stages && !ring.is_mostly_free())
      break;
    StagingRing::Loan slot = stage_count_ == 0 ? ring.take() : ring.try_take();
    if (!slot)
      break;
    for (std::size_t at = 0; at < ring.slot_size() && stage_count_ < wanted; at += chunk_size_)
      stages_.at(stage_count_++).memory = StagingRing::address(slot) + at;
    stages_.at(stage_count_ - 1).slot = std::move(slot);
  }
}

Pipeline::~Pipeline() {
  for (Stage &stage : stages_)
    stage.job.reset();
  if (std::ranges::none_of(stages_, [](const Stage &stage) { return stage.event != nullptr; }))
    return;
  for (Stage &stage : stages_) {
    if (!stage.slot)
      continue;
    try {
      EventPool::Loan event = events_.record(stream_);
      ring_.return_after(std::move(stage.slot), std::move(event));
    } catch (const std::exception &) {
      // Without an event, only a wait shows that the slot is free.
      try {
        stream_.synchronize();
      } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a failed stream copies no more
      }
    }
  }
}

Range Pipeline::window_of(std::size_t chunk) const {
  return Range{0, staged_.size()}.intersection({chunk * chunk_size_, chunk_size_});
}

void Pipeline::start_host_side(std::size_t chunk) {
  Stage &stage = stage_of(chunk);
  if (stage.event)
    wait_until([&] { return stage.event->passed(); });
  stage.event.reset();
  const Stores stores = staged_.size() >= least_streamed_size ? Stores::streaming : Stores::cached;
  stage.job.emplace(caller_, CopyThreads::Work{&staged_, direction_, stage.memory, window_of(chunk), stores});
}

void Pipeline::start_device_side(std::size_t chunk) {
  Stage &stage = stage_of(chunk);
  stage.job.reset();
  staged_.move_device_side(direction_, stage.memory, window_of(chunk), stream_);
  stage.event = events_.record(stream_);
}

void Pipeline::run_unpinned() {
  std::vector<std::byte> buffer(chunk_size_);
  const Address stage = address_of(buffer.data());
  for (std::size_t chunk = 0; chunk < chunks_; ++chunk) {
    if (direction_ == Direction::to_device)
      staged_.move_host_side(direction_, stage, window_of(chunk), Stores::cached);
    staged_.move_device_side_unpinned(direction_, stage, window_of(chunk), stream_);
    stream_.synchronize();
    if (direction_ == Direction::to_host)
      staged_.move_host_side(direction_, stage, window_of(chunk), Stores::cached);
  }
}

void Pipeline::run() {
  if (stage_count_ == 0)
    return run_unpinned();
  // In a download the device runs ahead of the host by all the stages. In an upload it follows the host.
  const std::size_t lead = direction_ == Direction::to_host ? std::min(stage_count_, chunks_) : 0;
  for (std::size_t chunk = 0; chunk < lead; ++chunk)
    start_device_side(chunk);
  if (direction_ == Direction::to_host && staged_.size() >= least_streamed_size) {
    const CopyThreads::Job job(
        caller_,
        {.staged = &staged_, .direction = direction_, .window = {0, staged_.size()}, .populates = true});
  }

  start_host_side(0);
  for (std::size_t chunk = 0; chunk < chunks_; ++chunk) {
    Stage &stage = stage_of(chunk);
    stage.job->help();
    // If the next chunk can start, helpers go on with it while the last tasks of this one finish.
    const std::size_t next = chunk + 1;
    const Stage &following = stage_of(next);
    const bool early = next < chunks_ && &following != &stage && caller_.copy_threads.has_helpers() &&
                       (!following.event || following.event->passed());
    if (early)
      start_host_side(next);
    if (chunk + lead < chunks_)
      start_device_side(chunk + lead);
    stage.job.reset();
    if (next < chunks_ && !early)
      start_host_side(next);
  }
}

} // namespace ferry
