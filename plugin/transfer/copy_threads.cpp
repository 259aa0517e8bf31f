#include "plugin/transfer/copy_threads.h"

#include "support/settings/settings.h"
#include "support/sync/threads.h"

#include <bit>
#include <system_error>

namespace ferry {
namespace {

/// More helpers than this would only contend for the memory bus.
constexpr std::size_t most_default_helpers = 12;
/// Longer than the gaps in a loop of copies and short kernels; waking a thread costs about 50 us.
constexpr auto helper_patience = std::chrono::microseconds(300);

/// Tasks are long enough to dwarf the cost of taking one, and short enough to keep all helpers busy.
std::size_t task_bytes_for(const CopyThreads::Work &work) {
  // Threads that populate one page table, or one huge page, wait for each other.
  constexpr std::size_t page_table_reach = 2 * mib;
  if (work.populates)
    return page_table_reach;
  constexpr std::size_t piece_cost_in_bytes = 128;
  constexpr std::size_t least_cost = 32 * kib;
  constexpr std::size_t most_cost = 128 * kib;
  const std::size_t size = work.staged->size();
  const std::size_t cost_per_byte = 1 + work.staged->host_pieces() * piece_cost_in_bytes / size;
  const std::size_t cost = std::clamp(work.window.size * cost_per_byte / 32, least_cost, most_cost);
  return std::bit_floor(cost / cost_per_byte);
}

void perform(const CopyThreads::Work &work, Range part) {
  if (work.populates)
    work.staged->populate_host_side(part);
  else
    work.staged->move_host_side(work.direction, work.stage + (part.begin - work.window.begin), part,
                                work.stores);
}

} // namespace

bool CopyThreads::JobSlot::run_task() {
  std::uint32_t left = untaken.load(std::memory_order_relaxed);
  do {
    if (left == 0)
      return false;
  } while (!untaken.compare_exchange_weak(left, left - 1, std::memory_order_acquire));
  perform(work, work.window.intersection({work.window.begin + (tasks - left) * task_bytes, task_bytes}));
  unfinished.fetch_sub(1, std::memory_order_release);
  return true;
}

CopyThreads::Job::Job(const Caller &caller, const Work &work) : copy_threads_(caller.copy_threads) {
  constexpr std::size_t fewest_shared_tasks = 4;
  const std::size_t task_bytes = task_bytes_for(work);
  const std::size_t tasks = divide_up(work.window.size, task_bytes);
  if (tasks >= fewest_shared_tasks && copy_threads_.helpers_ != 0) {
    copy_threads_.start_helpers(std::min(tasks - 1, copy_threads_.helpers_));
    slot_ = copy_threads_.claim_slot();
  }
  if (slot_ == nullptr) {
    perform(work, work.window);
    return;
  }
  slot_->work = work;
  slot_->task_bytes = task_bytes;
  slot_->tasks = static_cast<std::uint32_t>(tasks);
  slot_->unfinished.store(slot_->tasks, std::memory_order_relaxed);
  slot_->untaken.store(slot_->tasks);
  // Waking a thread takes the caller's time too, so it wakes only one helper, which wakes the others.
  if (copy_threads_.running_.load() < copy_threads_.cores_)
    copy_threads_.job_added_.notify(1);
}

void CopyThreads::Job::help() {
  while (slot_ != nullptr && slot_->run_task()) {
  }
}

CopyThreads::Job::~Job() {
  if (slot_ == nullptr)
    return;
  help();
  for (Backoff backoff(helper_patience); slot_->unfinished.load(std::memory_order_acquire) != 0;)
    backoff.pause();
  copy_threads_.claimed_.fetch_and(~(std::uint64_t{1} << (slot_ - copy_threads_.slots_.data())));
}

CopyThreads::~CopyThreads() {
  stopping_.store(true);
  job_added_.notify();
  for (std::thread &thread : threads_)
    thread.join();
}

CopyThreads &CopyThreads::shared() {
  // Never destroyed: copies may come from the last destructor of the process.
  static CopyThreads *const copy_threads = [] {
    const std::size_t cores = own_share_of_cores();
    const auto asked = settings().copy_threads;
    return asked ? new CopyThreads(*asked, SIZE_MAX)
                 : new CopyThreads(std::min(cores - 1, most_default_helpers), cores);
  }();
  return *copy_threads;
}

std::size_t CopyThreads::started_helpers() const {
  const std::lock_guard lock(mutex_);
  return threads_.size();
}

CopyThreads::JobSlot *CopyThreads::claim_slot() {
  for (std::uint64_t claimed = claimed_.load(); ~claimed != 0;) {
    const int index = std::countr_one(claimed);
    if (claimed_.compare_exchange_weak(claimed, claimed | std::uint64_t{1} << index))
      return &slots_.at(index);
  }
  return nullptr;
}

void CopyThreads::start_helpers(std::size_t wanted) {
  if (started_.load(std::memory_order_relaxed) >= wanted)
    return;
  const std::lock_guard lock(mutex_);
  try {
    threads_.reserve(helpers_);
    while (threads_.size() < wanted)
      threads_.push_back(start_thread("ferry-copy", [this] { serve(); }));
    started_.store(threads_.size());
  } catch (const std::system_error &) {
    // Copies carry on with the helpers that there are.
    started_.store(helpers_);
  }
}

CopyThreads::JobSlot *CopyThreads::next_open_slot(unsigned &turn) {
  for (std::uint64_t left = std::rotr(claimed_.load(), static_cast<int>(turn)); left != 0; left &= left - 1) {
    const unsigned index = (turn + std::countr_zero(left)) % slots_.size();
    if (slots_.at(index).untaken.load() == 0)
      continue;
    turn = (index + 1) % slots_.size();
    return &slots_.at(index);
  }
  return nullptr;
}

void CopyThreads::serve() {
  unsigned turn = 0;
  ++running_;
  while (!stopping_.load()) {
    for (Backoff idle(helper_patience); running_.load() <= cores_;) {
      if (JobSlot *slot = next_open_slot(turn)) {
        if (slot->untaken.load() > 2 && running_.load() < cores_)
          job_added_.notify(2);
        slot->run_task();
        idle = Backoff(helper_patience);
      } else if (!idle.spin())
        break;
    }
    --running_;
    job_added_.sleep_unless(
        [&] { return stopping_.load() || (running_.load() < cores_ && next_open_slot(turn) != nullptr); });
    ++running_;
  }
}

} // namespace ferry
