#include "runtime/constructs/construct.h"

#include "include/contract/images.h"
#include "runtime/constructs/moved_waits.h"
#include "runtime/constructs/run_ahead.h"
#include "runtime/images/messages.h"

#include <unistd.h>

namespace ferry {

using Occasion = CopyPlanner::Occasion;

Construct::Construct(const ObservedDevice &device, Images &images, RunAhead &run_ahead,
                     MovedWaits &moved_waits)
    : device_(device.device), device_number_(device.number), images_(images), run_ahead_(run_ahead),
      moved_waits_(moved_waits), table_(device.table), planner_(device.table, plan_), placement_(device_),
      copy_planner_(device.table, device_.memory(), plan_), batch_(device_.context()), announcer_(device),
      call_(device_, device.table, images, plan_, settings_for_device(device.number)),
      results_(planner_, plan_) {}

void Construct::start(const Request &request, WorkStream &work_stream) {
  request_ = request;
  work_stream_ = &work_stream;
  submitted_ = {};
  plan_.location = request.location;
  constants_.drop_downloads(plan_.clauses);
  set_state(State::submitting);
  announcer_.begin(work_stream, [this](Operation &operation) { describe(operation); });
  copy_planner_.list_transfers(announcer_.active());
  run_ahead_.precede(work_stream);
  if (UnifiedMemory *unified = unified_memory()) [[unlikely]]
    unified->prepare(device_number_, request.kind, plan_.clauses, moves_);
  if (request.kind == ConstructKind::target || request.kind == ConstructKind::enter_data)
    table_.loose_pointers.add_items(table_, request.kind, plan_.clauses);
  switch (request.kind) {
  case ConstructKind::target:
    enter_region();
    launch();
    break;
  case ConstructKind::enter_data: enter(); break;
  case ConstructKind::exit_data:
    acquire(false);
    // Which entries are removed is known only once the predecessors have lowered their counts.
    if (has_pending_predecessors())
      set_state(State::exit_pending);
    else
      leave_data();
    break;
  case ConstructKind::update:
    acquire(false);
    plan_upload(Occasion::update_to);
    submit_upload();
    if (has_pending_predecessors())
      queue_download();
    else
      download(Occasion::update_from);
  }
  if (state() == State::submitting)
    set_state(State::submitted);
  if (announcer_.active() && !request.is_queued && RunAhead::suits(device_, *this))
    announcer_.note_chance_to_run_ahead();
}

void Construct::describe(Operation &operation) const {
  operation.caller = request_.caller;
  operation.kind = request_.kind;
  operation.nowait = request_.nowait;
  operation.is_queued = request_.is_queued;
  operation.unified = images_.unified();
  operation.plan = &plan_;
  if (request_.kernel == nullptr)
    return;
  operation.kernel = request_.kernel->name;
  operation.request = request_.launch;
}

/// `submit` moves what the copy planner has last collected.
template <class Submit> void Construct::as_phase(Phase::Kind kind, Submit submit) {
  const bool observed = announcer_.active() && !copy_planner_.transfers().empty();
  if (observed)
    announcer_.open_phase(kind, copy_planner_.transfers());
  submit();
  if (observed)
    announcer_.close_phase();
}

void Construct::acquire(bool create) {
  const auto attempt = [&] {
    return planner_.acquire(
        {create, images_.unified(), request_.kind == ConstructKind::target, has_pending_predecessors()},
        work_stream_->next_upload_ticket());
  };
  if (!attempt()) [[unlikely]] {
    if (has_pending_predecessors())
      request_.predecessors->await();
    // A retiring entry may belong to a nowait construct that nobody else is looking after just now.
    device_.collector().reap_until(attempt);
  }
  // Other constructs' uploads are awaited before allocating, since they may be waiting for memory themselves.
  UploadTicket awaited;
  for (const Use &use : plan_.uses)
    if (use.upload_ticket.work_stream != nullptr && use.upload_ticket != awaited)
      work_stream_->await(awaited = use.upload_ticket);
  if (std::ranges::any_of(plan_.uses, &Use::fresh))
    allocate();
  if (announcer_.active())
    announcer_.planned();
  if (!moves_.empty())
    migrate();
}

void Construct::migrate() {
  if (announcer_.active())
    announcer_.open_phase(Phase::Kind::migration, moves_);
  for (const Transfer &move : moves_)
    work_stream_->stream().migrate(move.device != 0 ? Direction::to_device : Direction::to_host, move.host);
  if (announcer_.active())
    announcer_.close_phase();
}

void Construct::allocate() {
  device_.reclaimer().borrow([this] { placement_.allocate(plan_); });
  has_transient_memory_ = request_.kind == ConstructKind::target;
  if (!has_transient_memory_)
    device_.reclaimer().settle();
}

void Construct::enter() {
  acquire(true);
  table_.loose_pointers.note(plan_);
  plan_upload(Occasion::entry);
  submit_upload();
  publish_uploads();
}

void Construct::publish_uploads() {
  if (copy_planner_.promised_upload_ticket() ||
      std::ranges::any_of(plan_.uses, [](const Use &use) { return use.fresh && !use.firstprivate; }))
    work_stream_->publish_uploads();
}

void Construct::leave_data() {
  planner_.release();
  download(Occasion::exit);
}

/// Returns whether no unfinished work can write the host's bytes. A kernel can write pinned and managed
/// memory.
bool Construct::plan_upload(Occasion occasion) {
  using enum CopyPlanner::HostBytes;
  if (!has_pending_predecessors()) {
    copy_planner_.collect(occasion, *work_stream_, batch_);
    return true;
  }
  const bool may_write_any = images_.unified() || request_.predecessors->include_foreign_work();
  copy_planner_.collect(occasion, *work_stream_, batch_, may_write_any ? unsettled : settled_unless_pinned);
  if (may_predecessors_write_source())
    request_.predecessors->await();
  return !has_pending_predecessors();
}

void Construct::submit_upload() {
  submitted_.direct_upload = !batch_.direct().empty();
  as_phase(Phase::Kind::upload, [this] {
    device_.transfers().host2dev(*work_stream_, batch_);
    for (const auto &[copy, device] : copy_planner_.strided())
      device_.transfers().host2dev(*work_stream_, copy, device);
  });
}

/// Only the bytes that the host reads during submission matter, since direct copies are in stream order.
bool Construct::may_predecessors_write_source() {
  if (images_.unified() || request_.predecessors->include_foreign_work())
    return batch_.size() != 0 || !copy_planner_.strided().empty();
  return std::ranges::any_of(copy_planner_.strided(), [this](const CopyPlanner::Strided &strided) {
    return device_.context().describe(strided.copy.from).has_value();
  });
}

void Construct::download(Occasion occasion) {
  copy_planner_.collect(occasion, *work_stream_, batch_);
  submit_download();
}

void Construct::submit_download() {
  if (batch_.empty() && copy_planner_.strided().empty())
    return;
  submitted_.download = true;
  // A construct that has run ahead since this one began has lowered its counts, but may still write the data.
  run_ahead_.precede(*work_stream_);
  // So may another thread's, which then has a reference beside this construct's and the table's.
  if (std::ranges::any_of(
          plan_.uses, [](const Use &use) { return use.gone && use.downloads && use.entry->references > 2; }))
    moved_waits_.precede(*work_stream_);
  as_phase(Phase::Kind::download, [this] {
    device_.transfers().dev2host(*work_stream_, batch_);
    for (const auto &[copy, device] : copy_planner_.strided())
      device_.transfers().dev2host(*work_stream_, copy, device);
  });
}

/// Submits an update's download as far as that needs no wait for the work stream.
void Construct::queue_download() {
  copy_planner_.collect(Occasion::update_from, *work_stream_, batch_);
  if (batch_.size() == 0 && copy_planner_.strided().empty())
    return submit_download();
  if (Transfers::suits_prefetch(batch_) && copy_planner_.strided().empty())
    as_phase(Phase::Kind::download,
             [this] { submitted_.prefetch = device_.transfers().prefetch(*work_stream_, batch_); });
  set_state(submitted_.prefetch != 0 ? State::delivery_pending : State::download_pending);
}

void Construct::expose(std::size_t item) {
  if (const std::uint32_t object = plan_.matches[item].object; object != Plan::none)
    plan_.uses[object].entry->exposed = true;
  RunAhead::note_exposure();
}

bool Construct::has_unobservable_end() const {
  if (submitted_.download || (state() != State::submitted && running_kernel() == nullptr))
    return false;
  // The limit is small because all the constructs in a queue hold their memory at the same time.
  constexpr std::size_t most_held_bytes = 4 * mib;
  std::size_t held_bytes = 0;
  for (const Use &use : plan_.uses) {
    if (use.entry == nullptr)
      continue;
    if ((!use.fresh && !use.lasting) || (use.gone && use.downloads))
      return false;
    if (use.gone || (use.fresh && has_transient_memory_))
      held_bytes += use.range.size;
  }
  return held_bytes <= most_held_bytes;
}

/// The kernel's hidden argument. For a teams reduction it points at counters, followed by the partial
/// results. The kernel leaves the counters at 0, so the work stream's scratch is set up only once.
Address Construct::launch_environment(const Grid &grid) {
  using Head = contract::ReductionScratch;
  const KernelTraits &traits = request_.kernel->traits;
  if (traits.reduction_size == 0)
    return ~Address{0};
  const std::size_t slots = traits.ferry_runtime ? grid.blocks[0] : traits.reduction_slots;
  const auto initialize = [this](Range scratch) {
    work_stream_->stream().fill({scratch.begin, sizeof(Head)}, 0);
    batch_.clear();
    batch_.add_word({scratch, {scratch.begin + offsetof(Head, partial_results), sizeof(Address)}},
                    scratch.begin + sizeof(Head));
    device_.transfers().host2dev(*work_stream_, batch_);
  };
  return work_stream_->scratch(sizeof(Head) + traits.reduction_size * slots, initialize).begin;
}

void Construct::enter_region() {
  acquire(true);
  call_.begin(*request_.kernel, request_.launch);
  // The checker and the recorder must see all that the kernel reads.
  const bool may_preload =
      request_.kernel->preloaded != nullptr && !(announcer_.active() && announcer_.in_step());
  if (may_preload && !has_pending_predecessors())
    call_.preloader().learn(*work_stream_, request_.launch.trip_count);
  const bool is_settled = plan_upload(Occasion::entry);
  call_.choose(may_preload, is_settled || batch_.direct().empty());
  results_.clear();
  // Observers are told of the copies that the program has asked for.
  if (is_settled && !announcer_.active() && device_.info().is_in_process)
    results_.stage(*request_.kernel, call_, *work_stream_);
  const auto is_needless = [this](std::uint32_t use) {
    return plan_.uses[use].withdrawn || (call_.is_preloaded() && call_.preloader().is_needless(use));
  };
  const std::span moved = copy_planner_.moved_uses();
  if (moved.empty() || !std::ranges::all_of(moved, is_needless) || !planner_.withdraw(moved))
    submit_upload();
  publish_uploads();
}

void Construct::launch() {
  const Kernel &kernel = *request_.kernel;
  const Kernel &version = call_.version();
  const Grid &grid = call_.grid();
  call_.arguments()[0] = launch_environment(grid);

  if (announcer_.active())
    announcer_.open_kernel(grid, version.function.registers, &version != &kernel);
  submitted_.kernel_work_stream = work_stream_;
  if (request_.is_queued) {
    // The simulator's first thread may be the last to run.
    const bool can_announce = kernel.traits.ferry_runtime && kernel.traits.reduction_size == 0 &&
                              device_.info().code == DeviceCode::cubin && device_.info().is_in_process;
    const WorkStream::Segment segment = work_stream_->enter_segment(kernel.function, can_announce);
    submitted_.kernel_segment = segment.number;
    if (segment.start_mark != 0)
      call_.arguments()[0] = segment.start_mark;
  }
  kernel.messages->kernel_starts();
  set_state(State::kernel_running);
  // An idle device is not kept waiting for a series.
  if (request_.is_in_series && work_stream_->busy())
    work_stream_->stream().launch_in_series(version.function, grid, call_.arguments());
  else
    work_stream_->stream().launch(version.function, grid, call_.arguments());
  if (announcer_.active())
    announcer_.close_phase();
  work_stream_->settle_if_synchronous();

  // The counts may fall only once the kernel is over, or another thread could download unfinished data.
  // What will have to be downloaded is almost always known now, though, so it can follow the kernel as far
  // as pinned memory and spare a second wait.
  copy_planner_.collect(Occasion::expected_exit, *work_stream_, batch_);
  submitted_.download = !batch_.empty() || !results_.empty();
  if (Transfers::suits_prefetch(batch_) && !(announcer_.active() && announcer_.in_step()))
    as_phase(Phase::Kind::download,
             [this] { submitted_.prefetch = device_.transfers().prefetch(*work_stream_, batch_); });
}

bool Construct::freeze_if_suspect() {
  State expected = State::kernel_running;
  state_.compare_exchange_strong(expected, State::frozen);
  return state() == State::frozen &&
         submitted_.kernel_work_stream->reached_segment() == submitted_.kernel_segment;
}

void Construct::leave_kernel() {
  request_.kernel->messages->kernel_finished();
  if (announcer_.active())
    announcer_.kernel_finished();
  results_.deliver();
  if (!planner_.release())
    download(Occasion::exit);
  else if (submitted_.prefetch != 0)
    device_.transfers().deliver(batch_, submitted_.prefetch);
  else
    submit_download();
}

bool Construct::advance() {
  State before = state();
  if (before == State::frozen || !state_.compare_exchange_strong(before, State::finishing)) {
    // The thread that has frozen the construct is about to end the process.
    for (;;)
      pause();
  }
  switch (before) {
  case State::kernel_running: leave_kernel(); break;
  case State::exit_pending: leave_data(); break;
  case State::download_pending: submit_download(); break;
  case State::delivery_pending: device_.transfers().deliver(batch_, submitted_.prefetch); break;
  default: break;
  }
  if (work_stream_->busy())
    return false;
  set_state(State::idle);
  if (announcer_.active())
    announcer_.end();
  placement_.release(planner_.retire());
  if (std::exchange(has_transient_memory_, false))
    device_.reclaimer().settle();
  return true;
}

void Construct::finish() {
  do
    work_stream_->synchronize();
  while (!advance());
}

void Construct::finish_on(WorkStream &work_stream) {
  work_stream_ = &work_stream;
  announcer_.move_to(work_stream);
  finish();
}

} // namespace ferry
