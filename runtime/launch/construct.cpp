#include "runtime/launch/construct.h"

#include "runtime/device/contract.h"
#include "runtime/launch/messages.h"
#include "runtime/launch/specialization.h"

namespace ferry {

using Occasion = Motion::Occasion;

Construct::Construct(const ObservedDevice &device, Images &images)
    : device_(device.device), images_(images), planner_(device.table, plan_), placement_(device_),
      motion_(device.table, device_.memory(), plan_), batch_(device_.context()), recorder_(device) {}

const Kernel *Construct::find_kernel(Address region) {
  const std::uint64_t generation = images_.catch_up();
  KnownKernel &known = known_kernels_[region % known_kernels_.size()];
  if (known.region != region || known.generation != generation)
    known = {region, generation, images_.find_kernel(region)};
  return known.kernel;
}

void Construct::start(const Request &request, Lane &lane) {
  request_ = request;
  lane_ = &lane;
  plan_.location = request.location;
  images_.catch_up();
  recorder_.begin(lane, [this](Operation &operation) { describe(operation); });
  motion_.list_transfers(recorder_.active());
  switch (request.kind) {
  case ConstructKind::target:
    enter();
    launch();
    return;
  case ConstructKind::enter_data: enter(); break;
  case ConstructKind::exit_data:
    acquire(false);
    planner_.release();
    move(Occasion::exit);
    break;
  case ConstructKind::update:
    acquire(false);
    move(Occasion::update_to);
    move(Occasion::update_from);
  }
}

void Construct::describe(Operation &operation) const {
  operation.caller = request_.caller;
  operation.kind = request_.kind;
  operation.nowait = request_.nowait;
  operation.unified = images_.unified();
  operation.plan = &plan_;
  if (request_.kernel == nullptr) return;
  operation.kernel = request_.kernel->name;
  operation.requested_teams = request_.launch.teams[0];
}

/// `submit` moves what the motion has last collected.
template <class Submit> void Construct::as_phase(Phase::Kind kind, Submit submit) {
  const bool observed = recorder_.active() && !motion_.transfers().empty();
  if (observed) recorder_.open_phase(kind, motion_.transfers());
  submit();
  if (observed) recorder_.close_phase();
}

void Construct::acquire(bool create) {
  // A retiring entry may belong to a nowait construct that nobody else is looking after just now.
  for (Backoff backoff; !planner_.acquire({create, images_.unified()}, lane_->next_arrival());)
    if (!device_.collector().reap_one()) backoff.pause();
  if (create) placement_.allocate(plan_);
  Arrival awaited;
  for (const Use &use : plan_.uses)
    if (use.arrival.lane != nullptr && use.arrival != awaited) lane_->await(awaited = use.arrival);
  if (recorder_.active()) recorder_.planned();
}

void Construct::enter() {
  acquire(true);
  move(Occasion::entry);
  if (motion_.promised_arrival() ||
      std::ranges::any_of(plan_.uses, [](const Use &use) { return use.fresh && !use.firstprivate; }))
    lane_->announce_uploads();
}

void Construct::move(Occasion occasion) {
  motion_.collect(occasion, *lane_, batch_);
  Transfers &transfers = device_.transfers();
  if (occasion == Occasion::entry || occasion == Occasion::update_to) {
    as_phase(Phase::Kind::upload, [&] {
      transfers.host2dev(*lane_, batch_);
      for (const auto &[copy, device] : motion_.strided()) transfers.host2dev(*lane_, copy, device);
    });
  } else {
    as_phase(Phase::Kind::download, [&] {
      transfers.dev2host(*lane_, batch_);
      for (const auto &[copy, device] : motion_.strided()) transfers.dev2host(*lane_, copy, device);
    });
  }
}

/// The kernel's hidden argument. For a teams reduction it points at counters, which the partial results
/// follow. The kernel leaves the counters at 0, so the lane's scratch is set up once.
Address Construct::launch_environment(const Grid &grid) {
  using Head = contract::ReductionScratch;
  const KernelTraits &traits = request_.kernel->traits;
  if (traits.reduction_size == 0) return ~Address{0};
  const std::size_t slots = traits.ferry_runtime ? grid.blocks[0] : traits.reduction_slots;
  const auto initialize = [this](Range scratch) {
    lane_->stream().fill({scratch.begin, sizeof(Head)}, 0);
    batch_.clear();
    batch_.add_word({scratch, {scratch.begin + offsetof(Head, partial_results), sizeof(Address)}},
                    scratch.begin + sizeof(Head));
    device_.transfers().host2dev(*lane_, batch_);
  };
  return lane_->scratch(sizeof(Head) + traits.reduction_size * slots, initialize).begin;
}

std::optional<Range> Construct::find_reach(std::size_t argument) const {
  if (argument == 0) return std::nullopt;
  if (const std::uint32_t object = plan_.matches[argument_items_[argument - 1]].object;
      object != Plan::none) {
    const Entry &entry = *plan_.uses[object].entry;
    // An association may show only a part of its allocation, whose rest the kernel may then reach too.
    if (entry.origin != Entry::Origin::associated) return Range{entry.device, entry.host.size};
  }
  const Address pointer = arguments_[argument];
  if (pointer == 0) return Range{};
  const std::optional<Allocation> holder = device_.memory().find(pointer);
  if (!holder) return std::nullopt;
  // The start of one allocation may be meant as the end of another.
  const auto before = holder->range.begin == pointer ? device_.memory().find(pointer - 1) : std::nullopt;
  return before ? holder->range.hull(before->range) : holder->range;
}

/// Sets the grid, and adds the arguments that only the specialized version takes.
const Kernel &Construct::choose_version(Grid &grid) {
  const auto grid_for = [this](const Kernel &version) {
    return choose_grid(version, request_.launch, device_.context(), device_.info(), settings());
  };
  const Kernel &general = *request_.kernel;
  if (const SpecializedKernel *specialized = general.specialized) {
    grid = grid_for(specialized->kernel);
    if (specialized->assumptions.hold(grid, arguments_,
                                      [this](std::size_t argument) { return find_reach(argument); }))
      return specialized->kernel;
    // A reduction's bits depend on its grid, which must not depend on where its arrays happen to lie.
    if (general.traits.reduction_size != 0 && grid.threads[0] <= general.function.max_threads) return general;
  }
  grid = grid_for(general);
  return general;
}

void Construct::launch() {
  const Kernel &kernel = *request_.kernel;
  arguments_.assign(1, 0);
  argument_items_.clear();
  for (std::size_t index = 0; index < plan_.matches.size(); ++index)
    if (plan_.clauses.items[index].flags.parameter) {
      arguments_.push_back(plan_.device_base(index));
      argument_items_.push_back(index);
    }
  Grid grid;
  const Kernel &version = choose_version(grid);
  arguments_[0] = launch_environment(grid);

  if (recorder_.active()) recorder_.open_kernel(grid, version.function.registers, &version != &kernel);
  kernel.messages->kernel_starts();
  running_kernel_.store(&kernel, std::memory_order_release);
  lane_->stream().launch(version.function, grid, arguments_);
  if (recorder_.active()) recorder_.close_phase();
  lane_->settle_if_synchronous();

  // The counts may fall only once the kernel is over, or another thread could download unfinished data.
  // What will have to be downloaded is almost always known now, though, so it can follow the kernel as far
  // as pinned memory and spare a second wait.
  motion_.collect(Occasion::expected_exit, *lane_, batch_);
  prefetched_ = 0;
  if (Transfers::suits_prefetch(batch_) && !(recorder_.active() && recorder_.in_step()))
    as_phase(Phase::Kind::download, [this] { prefetched_ = device_.transfers().prefetch(*lane_, batch_); });
}

void Construct::leave_kernel() {
  running_kernel_.store(nullptr, std::memory_order_relaxed);
  request_.kernel->messages->kernel_finished();
  if (recorder_.active()) recorder_.kernel_finished();
  if (!planner_.release())
    move(Occasion::exit);
  else if (prefetched_ != 0)
    device_.transfers().deliver(batch_, prefetched_);
  else
    as_phase(Phase::Kind::download, [this] { device_.transfers().dev2host(*lane_, batch_); });
}

bool Construct::advance() {
  if (running_kernel() != nullptr) {
    leave_kernel();
    if (lane_->busy()) return false;
  }
  if (recorder_.active()) recorder_.end();
  placement_.release(planner_.retire());
  return true;
}

void Construct::finish() {
  do lane_->synchronize();
  while (!advance());
}

} // namespace ferry
