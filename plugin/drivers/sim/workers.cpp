#include "plugin/drivers/sim/workers.h"

#include "plugin/drivers/sim/block.h"
#include "support/threads.h"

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
      if (!resident_.empty()) watch_for_stall(launch);
    }
    idle_threads_.resize(std::min<std::size_t>(idle_threads_.size(), limits::threads_per_block));
    idle_blocks_.resize(std::min<std::size_t>(idle_blocks_.size(), 1));
  }

private:
  bool begin_block(Launch &launch) {
    if (claimed_.size == 0) claimed_ = launch.claim_blocks(workers_);
    if (claimed_.size == 0 || launch.stopped() || (!resident_.empty() && !launch.take_room())) return false;
    if (idle_blocks_.empty()) idle_blocks_.push_back(std::make_unique<Block>(idle_threads_));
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
    if (!resident_.empty()) launch.give_room();
    if (!resident_.empty() || claimed_.size == 0) launch.note_progress();
  }

  void watch_for_stall(Launch &launch) {
    using namespace std::chrono_literals;
    // A wait that keeps changing memory looks like progress, so another block begins anyway after
    // `longest_wait` for each resident block.
    constexpr Clock::duration stall = 200us, longest_wait = 100ms;
    const Clock::time_point now = Clock::now();
    if (last_begin_ == Clock::time_point()) last_begin_ = last_progress_ = now;
    if (std::exchange(progress_, launch.progress()) != progress_) last_progress_ = now;
    const bool is_stalled = now - last_progress_ > stall;
    if ((is_stalled || now - last_begin_ > longest_wait * resident_.size()) && begin_block(launch)) return;
    if (is_stalled) std::this_thread::yield();
  }

  const unsigned workers_;
  Range claimed_;
  IdleThreads idle_threads_;
  std::vector<std::unique_ptr<Block>> resident_, idle_blocks_;
  u64 progress_ = 0;
  /// The clock is read only once a block has outlasted its first round.
  Clock::time_point last_begin_, last_progress_;
};

Workers::Workers() : count_(std::max<std::size_t>(own_share_of_cores(), 1)) {}

Workers::~Workers() {
  ending_ = true;
  ++news_;
  has_news_.notify();
  for (std::thread &helper : helpers_) helper.join();
}

void Workers::run(Launch &launch) {
  if (launch.block_count == 1) return work_on(launch);
  std::call_once(started_, [this] {
    while (helpers_.size() + 1 < count_) helpers_.push_back(start_thread("ferry-sim", [this] { help(); }));
  });
  Offer offer{launch};
  {
    const std::lock_guard lock(lock_);
    offers_.push_back(&offer);
  }
  ++news_;
  has_news_.notify(static_cast<int>(std::min<u64>(launch.block_count - 1, INT32_MAX)));
  work_on(launch);
  {
    const std::lock_guard lock(lock_);
    std::erase(offers_, &offer);
  }
  const auto is_over = [&] { return offer.helpers == 0; };
  if (!spin_until(brief_spin(), is_over))
    while (!is_over()) helper_left_.sleep_unless(is_over);
}

void Workers::work_on(Launch &launch) try {
  std::unique_lock lock(lock_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Worker>(count_));
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  worker->run(launch);
  lock.lock();
  idle_.push_back(std::move(worker));
} catch (const std::exception &error) {
  launch.stop(error.what());
}

Workers::Offer *Workers::take_offer() {
  const std::lock_guard lock(lock_);
  for (Offer *offer : offers_)
    if (offer->launch.has_blocks_left()) return ++offer->helpers, offer;
  return nullptr;
}

void Workers::help() {
  for (std::uint64_t seen = 0; !ending_;) {
    const auto has_news = [&] { return news_ != seen; };
    if (!spin_until(brief_spin(), has_news))
      while (!has_news()) has_news_.sleep_unless(has_news);
    seen = news_;
    while (Offer *offer = take_offer()) {
      work_on(offer->launch);
      --offer->helpers;
      helper_left_.notify();
    }
  }
}

} // namespace ferry::sim
