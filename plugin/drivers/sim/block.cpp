#include "plugin/drivers/sim/block.h"

#include "plugin/drivers/sim/warp_operations.h"

#include <numeric>

namespace ferry::sim {
namespace {

using WaitKind = GpuThread::Wait::Kind;

std::array<u32, 3> coordinates(u64 number, const std::array<u32, 3> &extents) {
  if (number < extents[0])
    return {static_cast<u32>(number), 0, 0};
  const u64 row = number / extents[0];
  return {static_cast<u32>(number % extents[0]), static_cast<u32>(row % extents[1]),
          static_cast<u32>(row / extents[1])};
}

std::string describe_wait(const GpuThread::Wait &wait) {
  if (wait.kind == WaitKind::collective)
    return fmt::format("for the lanes {:#010x} of the warp", wait.members);
  return fmt::format("at barrier {} for {} threads", wait.which,
                     wait.members != 0 ? std::to_string(wait.members) : "all");
}

} // namespace

void Block::start(Launch &launch, u64 number) {
  launch_ = &launch;
  number_ = number;
  known_ranges = {};
  // The GPU rounds a block's shared memory up to a whole step, so a small overrun does not fault.
  shared_.resize(std::max(shared_.size(), round_up(launch.model.shared_size, limits::shared_step)));
  model_ = launch.model;
  model_.block_index = coordinates(number, launch.grid.blocks);
  model_.multiprocessor = number % limits::multiprocessors;
  model_.shared = shared_.data();
  model_.shared_window = window_address(Window::shared, number % window_owners);

  started_ = waiting_ = 0;
  live_warps_ = divide_up(launch.block_threads, warp_size);
  for (u32 warp = 0; warp < live_warps_; ++warp)
    warps_[warp] = {.live =
                        ~0U >> (warp_size - std::min(warp_size, launch.block_threads - warp * warp_size))};
  order_.clear();
  if (launch.jitter_seed == 0)
    return;
  random_.seed(launch.jitter_seed + number);
  order_.resize(launch.block_threads);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::shuffle(order_, random_);
  std::ranges::fill(shared_, static_cast<u8>(random_()));
}

Block::Status Block::run_round() {
  ready_.swap(yielded_);
  while (started_ < launch_->block_threads && !launch_->stopped())
    start_thread();
  do
    run_ready_threads();
  while (converge());
  if (std::exchange(made_progress_, false) && live_warps_ != 0)
    launch_->note_progress();
  if (live_warps_ != 0 && yielded_.empty() && !launch_->stopped())
    launch_->stop(describe_deadlock());
  if (live_warps_ != 0 && !launch_->stopped())
    return Status::running;
  release_threads();
  return Status::over;
}

void Block::start_thread() {
  if (spare_.empty()) {
    if (idle_.empty())
      idle_.push_back(std::make_unique<GpuThread>());
    spare_.push_back(owned_.emplace_back(std::move(idle_.back())).get());
    idle_.pop_back();
  }
  GpuThread &thread = *spare_.back();
  spare_.pop_back();
  thread.reset(*this, model_);
  switch_fiber(&worker_, &thread);
}

void Block::run_ready_threads() {
  while (!ready_.empty() && !launch_->stopped()) {
    running_.swap(ready_);
    if (launch_->jitter_seed != 0)
      std::ranges::shuffle(running_, random_);
    next_running_ = 1;
    switch_fiber(&worker_, running_.front());
    running_.clear();
  }
}

[[gnu::always_inline]] inline void Block::suspend(GpuThread &thread) {
  switch_fiber(&thread, next_running_ < running_.size() ? running_[next_running_++] : &worker_);
}

void Block::release_threads() {
  std::ranges::move(owned_, std::back_inserter(idle_));
  owned_.clear();
  spare_.clear();
  ready_.clear();
  yielded_.clear();
  if (waiting_ != 0)
    threads_ = {};
  for (Barrier &barrier : barriers_) {
    barrier.warps = barrier.votes = barrier.threads = 0;
    barrier.waiting.clear();
  }
}

void Block::run_threads(GpuThread &thread) {
  const Routine kernel = launch_->entry;
  const char *arguments = launch_->arguments.data();
  // Without a monitor or jitter, nothing can come between the threads of a kernel that never waits.
  const bool in_rows =
      launch_->kernel.runs_rows != 0 && launch_->monitor == nullptr && launch_->jitter_seed == 0;
  const u64 first_owner = number_ * limits::threads_per_block % window_owners;
  for (const u32 count = launch_->block_threads; started_ < count;) {
    const u32 number = order_.empty() ? started_ : order_[started_];
    thread.number = number;
    thread.thread_index = coordinates(number, model_.block_size);
    const u32 row_length = in_rows ? model_.block_size[0] : 1;
    thread.row_end = thread.thread_index[0] + row_length;
    started_ += row_length;
    thread.local_window = window_address(Window::local, first_owner + number);
    thread.polls = thread.bad_accesses = 0;
    kernel(&thread, nullptr, arguments);
    if (!in_rows)
      end_thread(number);
  }
  if (in_rows)
    live_warps_ = 0;
  spare_.push_back(&thread);
  suspend(thread);
  __builtin_unreachable();
}

// The others no longer wait for a thread that has ended.
void Block::end_thread(u32 number) {
  const u32 index = number / warp_size;
  Warp &warp = warps_[index];
  warp.live &= ~(1U << number % warp_size);
  if (warp.live == 0)
    --live_warps_;
  made_progress_ = true;
  if (waiting_ == 0)
    return;
  for_each_lane(warp.in_collective, [&](u32 lane) { try_collective(index, lane); });
  try_barrier(index);
  if (warp.live == 0)
    for (Barrier &barrier : barriers_)
      try_to_complete(barrier);
}

void Block::exit(GpuThread &thread) {
  end_thread(thread.number);
  spare_.push_back(&thread);
  suspend(thread);
  __builtin_unreachable();
}

std::string Block::name_of(const GpuThread &thread) const {
  return fmt::format("thread {} of team {}", thread.number, number_);
}

void Block::fault(GpuThread &thread, u64 site, std::string what) {
  const std::string_view line = launch_->kernel.module->line_of(thread.site_or_caller(site));
  if (!what.empty())
    what = fmt::format("{}{}{} {}", line, line.empty() ? "" : ": ", name_of(thread), what);
  launch_->stop(std::move(what));
  switch_fiber(&thread, &worker_);
  __builtin_unreachable();
}

void Block::yield(GpuThread &thread) {
  thread.polls = 0;
  yielded_.push_back(&thread);
  suspend(thread);
}

void Block::poll(GpuThread &thread, bool changed_memory) {
  constexpr u32 polls_per_turn = 32;
  made_progress_ |= changed_memory;
  if (++thread.polls >= polls_per_turn)
    yield(thread);
}

void Block::interrupt_at_random(GpuThread &thread) {
  constexpr u32 one_in = 8;
  if (random_() % one_in != 0)
    return;
  ready_.push_back(&thread);
  suspend(thread);
}

u64 Block::wait(GpuThread &thread) {
  const u32 index = thread.number / warp_size;
  const u32 bit = 1U << thread.lane();
  Warp &warp = warps_[index];
  thread.wait.site = thread.site_or_caller(thread.wait.site);
  threads_[thread.number] = &thread;
  ++waiting_;
  switch (thread.wait.kind) {
  case WaitKind::barrier:
    warp.at_barrier |= bit;
    try_barrier(index);
    break;
  case WaitKind::collective:
    warp.in_collective |= bit;
    try_collective(index, thread.lane());
    break;
  case WaitKind::convergence: warp.converging |= bit;
  }
  suspend(thread);
  return thread.wait.result;
}

void Block::wake(GpuThread &thread) {
  threads_[thread.number] = nullptr;
  --waiting_;
  ready_.push_back(&thread);
}

// A barrier counts whole warps, and a warp arrives once all its live threads are at that barrier.
void Block::try_barrier(u32 warp) {
  const u32 live = warps_[warp].live;
  if (live == 0 || warps_[warp].at_barrier != live)
    return;
  GpuThread **lanes = lanes_of(warp);
  const GpuThread::Wait &first = lanes[std::countr_zero(live)]->wait;
  bool agree = true;
  for_each_lane(live, [&](u32 lane) { agree &= lanes[lane]->wait.which == first.which; });
  if (!agree)
    return;

  Barrier &barrier = barriers_[first.which];
  warps_[warp].at_barrier = 0;
  ++barrier.warps;
  barrier.members = first.members;
  for_each_lane(live, [&](u32 lane) {
    GpuThread &thread = *lanes[lane];
    ++barrier.threads;
    barrier.votes += thread.wait.value;
    if (static_cast<BarrierKind>(thread.wait.selector) == BarrierKind::arrive)
      wake(thread);
    else
      barrier.waiting.push_back(&thread);
  });
  try_to_complete(barrier);
}

void Block::try_to_complete(Barrier &barrier) {
  if (barrier.warps == 0 ||
      barrier.warps < (barrier.members != 0 ? barrier.members / warp_size : live_warps_))
    return;
  for (GpuThread *thread : barrier.waiting) {
    thread->wait.result = u64{barrier.threads} << 32U | barrier.votes;
    wake(*thread);
  }
  barrier.warps = barrier.votes = barrier.threads = 0;
  barrier.waiting.clear();
}

// A collective operation runs once all the live lanes of its mask wait in that operation with the same mask.
void Block::try_collective(u32 warp, u32 lane) {
  u32 &waiting = warps_[warp].in_collective;
  if ((waiting >> lane & 1U) == 0)
    return;
  GpuThread **lanes = lanes_of(warp);
  const GpuThread::Wait &own = lanes[lane]->wait;
  const u32 members = (own.members | 1U << lane) & warps_[warp].live;
  if ((members & ~waiting) != 0)
    return;
  bool agree = true;
  for_each_lane(members, [&](u32 other) {
    agree &= lanes[other]->wait.which == own.which && lanes[other]->wait.members == own.members;
  });
  if (!agree)
    return;
  carry_out_collective(lanes, members);
  waiting &= ~members;
  for_each_lane(members, [&](u32 member) { wake(*lanes[member]); });
}

// Answers the lanes that wait in `activemask`. This runs only when no thread can go further, so that as many
// lanes as possible have reached the same instruction.
bool Block::converge() {
  if (waiting_ == 0 || launch_->stopped())
    return false;
  for (u32 warp = 0; warp < divide_up(launch_->block_threads, warp_size); ++warp)
    for (u32 &left = warps_[warp].converging; left != 0;) {
      GpuThread **lanes = lanes_of(warp);
      const u64 instruction = lanes[std::countr_zero(left)]->wait.value;
      u32 together = 0;
      for_each_lane(left,
                    [&](u32 lane) { together |= lanes[lane]->wait.value == instruction ? 1U << lane : 0; });
      for_each_lane(together, [&](u32 lane) {
        lanes[lane]->wait.result = together;
        wake(*lanes[lane]);
      });
      left &= ~together;
    }
  return !ready_.empty();
}

std::string Block::describe_deadlock() const {
  const auto state_of = [this](u32 number) -> std::string {
    const GpuThread *thread = threads_[number];
    if (thread == nullptr)
      return "ended";
    const std::string_view line = launch_->kernel.module->line_of(thread->wait.site);
    return fmt::format("waiting {}{}{}", describe_wait(thread->wait), line.empty() ? "" : ", at ", line);
  };
  // The runs of threads in each state, in the order of their first threads.
  std::vector<std::pair<std::string, std::string>> groups;
  for (u32 first = 0, last = 0; first < launch_->block_threads; first = ++last) {
    const std::string state = state_of(first);
    while (last + 1 < launch_->block_threads && state_of(last + 1) == state)
      ++last;
    const std::string run = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
    if (const auto group = std::ranges::find(groups, state, &decltype(groups)::value_type::first);
        group != groups.end())
      group->second += ", " + run;
    else
      groups.emplace_back(state, run);
  }
  std::string text = fmt::format("the threads of team {} wait at a barrier that can never complete", number_);
  for (const auto &[state, threads] : groups)
    text += note(fmt::format("thread{} {}: {}", threads.find_first_of("-,") != std::string::npos ? "s" : "",
                             threads, state));
  return text;
}

} // namespace ferry::sim
