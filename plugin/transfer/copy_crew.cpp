#include "plugin/transfer/copy_crew.h"

#include "support/settings.h"
#include "support/threads.h"

#include <bit>
#include <system_error>

namespace ferry {
namespace {

/// More than this only contend for the memory bus.
constexpr std::size_t most_default_helpers = 12;
/// Longer than the gaps in a loop of copies and short kernels; waking a thread costs about 50 us.
constexpr auto helper_patience = std::chrono::microseconds(300);

/// Tasks are long enough to dwarf the cost of taking one, and short enough to keep all helpers busy.
std::size_t task_bytes_for(const CopyCrew::Work &work) {
  constexpr std::size_t piece_cost_in_bytes = 128, least_cost = 32 * kib, most_cost = 128 * kib;
  const std::size_t size = work.cargo->size();
  const std::size_t cost_per_byte = 1 + work.cargo->host_pieces() * piece_cost_in_bytes / size;
  const std::size_t cost = std::clamp(work.window.size * cost_per_byte / 32, least_cost, most_cost);
  return std::bit_floor(cost / cost_per_byte);
}

void perform(const CopyCrew::Work &work, Range part) {
  work.cargo->move_host_side(work.direction, work.stage + (part.begin - work.window.begin), part,
                             work.stores);
}

} // namespace

bool CopyCrew::Board::run_task() {
  std::uint32_t left = untaken.load(std::memory_order_relaxed);
  do {
    if (left == 0) return false;
  } while (!untaken.compare_exchange_weak(left, left - 1, std::memory_order_acquire));
  perform(work, work.window.intersection({work.window.begin + (tasks - left) * task_bytes, task_bytes}));
  unfinished.fetch_sub(1, std::memory_order_release);
  return true;
}

CopyCrew::Job::Job(const Poster &poster, const Work &work) : crew_(poster.crew) {
  constexpr std::size_t fewest_shared_tasks = 4;
  const std::size_t task_bytes = task_bytes_for(work);
  const std::size_t tasks = divide_up(work.window.size, task_bytes);
  if (tasks >= fewest_shared_tasks && crew_.helpers_ != 0) {
    crew_.start_helpers(std::min(tasks - 1, crew_.helpers_));
    board_ = crew_.claim_board();
  }
  if (board_ == nullptr) {
    perform(work, work.window);
    return;
  }
  board_->work = work;
  board_->task_bytes = task_bytes;
  board_->tasks = static_cast<std::uint32_t>(tasks);
  board_->unfinished.store(board_->tasks, std::memory_order_relaxed);
  board_->untaken.store(board_->tasks);
  // Waking a thread costs the waker too, so helpers wake each other.
  if (crew_.running_.load() < crew_.cores_) crew_.posted_.ring(1);
}

void CopyCrew::Job::help() {
  while (board_ != nullptr && board_->run_task()) {
  }
}

CopyCrew::Job::~Job() {
  if (board_ == nullptr) return;
  help();
  for (Backoff backoff(helper_patience); board_->unfinished.load(std::memory_order_acquire) != 0;)
    backoff.pause();
  crew_.claimed_.fetch_and(~(std::uint64_t{1} << (board_ - crew_.boards_.data())));
}

CopyCrew::~CopyCrew() {
  stopping_.store(true);
  posted_.ring();
  for (std::thread &thread : threads_) thread.join();
}

CopyCrew &CopyCrew::shared() {
  // Never destroyed: copies may come from the last destructor of the process.
  static CopyCrew *const crew = [] {
    const std::size_t cores = own_share_of_cores();
    const auto asked = settings().copy_threads;
    return asked ? new CopyCrew(*asked, SIZE_MAX)
                 : new CopyCrew(std::min(cores - 1, most_default_helpers), cores);
  }();
  return *crew;
}

std::size_t CopyCrew::started_helpers() const {
  const std::lock_guard lock(mutex_);
  return threads_.size();
}

CopyCrew::Board *CopyCrew::claim_board() {
  for (std::uint64_t claimed = claimed_.load(); ~claimed != 0;) {
    const int index = std::countr_one(claimed);
    if (claimed_.compare_exchange_weak(claimed, claimed | std::uint64_t{1} << index))
      return &boards_.at(index);
  }
  return nullptr;
}

void CopyCrew::start_helpers(std::size_t wanted) {
  if (started_.load(std::memory_order_relaxed) >= wanted) return;
  const std::lock_guard lock(mutex_);
  try {
    threads_.reserve(helpers_);
    while (threads_.size() < wanted) threads_.push_back(start_thread("ferry-copy", [this] { serve(); }));
    started_.store(threads_.size());
  } catch (const std::system_error &) {
    // Copies carry on with the helpers that there are.
    started_.store(helpers_);
  }
}

CopyCrew::Board *CopyCrew::next_open_board(unsigned &turn) {
  for (std::uint64_t left = std::rotr(claimed_.load(), static_cast<int>(turn)); left != 0; left &= left - 1) {
    const unsigned index = (turn + std::countr_zero(left)) % boards_.size();
    if (boards_.at(index).untaken.load() == 0) continue;
    turn = (index + 1) % boards_.size();
    return &boards_.at(index);
  }
  return nullptr;
}

void CopyCrew::serve() {
  unsigned turn = 0;
  ++running_;
  while (!stopping_.load()) {
    for (Backoff idle(helper_patience); running_.load() <= cores_;) {
      if (Board *board = next_open_board(turn)) {
        if (board->untaken.load() > 2 && running_.load() < cores_) posted_.ring(2);
        board->run_task();
        idle = Backoff(helper_patience);
      } else if (!idle.spin())
        break;
    }
    --running_;
    posted_.sleep_unless(
        [&] { return stopping_.load() || (running_.load() < cores_ && next_open_board(turn) != nullptr); });
    ++running_;
  }
}

} // namespace ferry
