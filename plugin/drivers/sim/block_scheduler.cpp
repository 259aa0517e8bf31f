#include "plugin/drivers/sim/block_scheduler.h"

#include "plugin/drivers/sim/block.h"
#include "support/sync/threads.h"

namespace ferry::sim {

/// What one thread of the host needs to run blocks. It runs one block at a time, unless that one seems to be
/// waiting for a block that has not begun: the GPU holds many at once, and a program may count on that.
class Worker {
public:
  explicit Worker(unsigned workers) : workers_(workers) {}

  void run(Launch &launch) {
    claimed_ = {};
    while (!resident_.empty() || begin_block(launch)) {
      for (std::size_t index = 0; index < resident_.size();)
        if (resident_[index]->run_round() == Block::Status::running)
          ++index;
        else
          end_block(launch, index);
      if (!resident_.empty())
        watch_for_stall(launch);
    }
    idle_threads_.resize(std::min<std::size_t>(idle_threads_.size(), limits::threads_per_block));
    idle_blocks_.resize(std::min<std::size_t>(idle_blocks_.size(), 1));
  }

private:
  bool begin_block(Launch &launch) {
    if (claimed_.size == 0)
      claimed_ = launch.claim_blocks(workers_);
    if (claimed_.size == 0 || launch.stopped() || (!resident_.empty() && !launch.add_resident_block()))
      return false;
    if (idle_blocks_.empty())
      idle_blocks_.push_back(std::make_unique<Block>(idle_threads_));
    resident_.emplace_back(std::move(idle_blocks_.back()))
        ->start(launch, launch.number_of_block(claimed_.begin));
    claimed_ = {claimed_.begin + 1, claimed_.size - 1};
    idle_blocks_.pop_back();
    last_begin_ = {};
    return true;
  }

  void end_block(Launch &launch, std::size_t index) {
    idle_blocks_.push_back(std::move(resident_[index]));
    resident_.erase(resident_.begin() + static_cast<std::ptrdiff_t>(index));
    if (!resident_.empty())
      launch.remove_resident_block();
    if (!resident_.empty() || claimed_.size == 0)
      launch.note_progress();
  }

  void watch_for_stall(Launch &launch) {
    using namespace std::chrono_literals;
    // A wait that keeps changing memory looks like progress, so another block begins anyway after
    // `longest_wait` for each resident block.
    constexpr Clock::duration stall = 200us;
    constexpr Clock::duration longest_wait = 100ms;
    const Clock::time_point now = Clock::now();
    if (last_begin_ == Clock::time_point())
      last_begin_ = last_progress_ = now;
    if (std::exchange(progress_, launch.progress()) != progress_)
      last_progress_ = now;
    const bool is_stalled = now - last_progress_ > stall;
    if ((is_stalled || now - last_begin_ > longest_wait * resident_.size()) && begin_block(launch))
      return;
    if (is_stalled)
      std::this_thread::yield();
  }

  const unsigned workers_;
  Range claimed_;
  IdleThreads idle_threads_;
  std::vector<std::unique_ptr<Block>> resident_;
  std::vector<std::unique_ptr<Block>> idle_blocks_;
  u64 progress_ = 0;
  /// The clock is read only once a block has outlasted its first round.
  Clock::time_point last_begin_;
  Clock::time_point last_progress_;
};

BlockScheduler::BlockScheduler() : count_(std::max<std::size_t>(own_share_of_cores(), 1)) {}

BlockScheduler::~BlockScheduler() {
  ending_ = true;
  ++wakeups_;
  woken_.notify();
  for (std::thread &helper : helpers_)
    helper.join();
}

void BlockScheduler::run(Launch &launch) {
  if (launch.block_count == 1)
    return work_on(launch);
  std::call_once(started_, [this] {
    while (helpers_.size() + 1 < count_)
      helpers_.push_back(start_thread("ferry-sim", [this] { help(); }));
  });
  SharedLaunch shared{launch};
  {
    const std::lock_guard lock(lock_);
    shared_launches_.push_back(&shared);
  }
  ++wakeups_;
  woken_.notify(static_cast<int>(std::min<u64>(launch.block_count - 1, INT32_MAX)));
  work_on(launch);
  {
    const std::lock_guard lock(lock_);
    std::erase(shared_launches_, &shared);
  }
  const auto is_over = [&] { return shared.helpers == 0; };
  if (!spin_until(brief_spin(), is_over))
    while (!is_over())
      helper_left_.sleep_unless(is_over);
}

void BlockScheduler::work_on(Launch &launch) try {
  std::unique_lock lock(lock_);
  if (idle_.empty())
    idle_.push_back(std::make_unique<Worker>(count_));
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  worker->run(launch);
  lock.lock();
  idle_.push_back(std::move(worker));
} catch (const std::exception &error) {
  launch.stop(error.what());
}

BlockScheduler::SharedLaunch *BlockScheduler::join_launch() {
  const std::lock_guard lock(lock_);
  for (SharedLaunch *shared : shared_launches_)
    if (shared->launch.has_blocks_left()) {
      ++shared->helpers;
      return shared;
    }
  return nullptr;
}

void BlockScheduler::help() {
  for (std::uint64_t seen = 0; !ending_;) {
    const auto is_woken = [&] { return wakeups_ != seen; };
    if (!spin_until(brief_spin(), is_woken))
      while (!is_woken())
        woken_.sleep_unless(is_woken);
    seen = wakeups_;
    while (SharedLaunch *shared = join_launch()) {
      work_on(shared->launch);
      --shared->helpers;
      helper_left_.notify();
    }
  }
}

} // namespace ferry::sim
