#include "runtime/constructs/moved_waits.h"

#include "include/contract/images.h"

namespace ferry {
namespace {

/// The memory that a construct's work may touch, in ascending order.
enum class Reach : std::uint8_t { device, unknown, host };

struct PendingWork {
  bool has_permission = false;
  /// Null if there is none.
  const MovedWaits *owner = nullptr;
  Backlog *backlog = nullptr;
  Reach reach = Reach::device;
};
constinit thread_local PendingWork pending_work;

/// The value may be a number. Only the program's own memory lies in the first 4 GiB, and no address has more
/// than 56 bits.
Reach reach_of(Device &device, Address value) {
  if (value >> 56U != 0 || value < 64 * kib)
    return Reach::device;
  if (value >> 32U == 0)
    return device.pins().covers(value) ? Reach::host : Reach::device;
  if (const std::optional<Allocation> own = device.memory().find(value))
    return own->kind == MemoryKind::device ? Reach::device : Reach::host;
  const std::optional<MemoryInfo> foreign = device.context().describe(value);
  if (!foreign)
    return Reach::unknown;
  return foreign->kind == MemoryKind::device ? Reach::device : Reach::host;
}

Reach reach_of(Device &device, const Construct &construct) {
  const Plan &plan = construct.plan();
  Reach reach = Reach::device;
  for (const Use &use : plan.uses)
    if (use.entry != nullptr && use.entry->origin == Entry::Origin::associated)
      reach = std::max(reach, reach_of(device, use.entry->device));
  const Kernel *kernel = construct.request().kernel;
  if (kernel == nullptr)
    return reach;
  for (std::size_t index = 0; index < plan.matches.size(); ++index)
    if (plan.clauses.items[index].flags.parameter && plan.matches[index].object == Plan::none)
      reach = std::max(reach, reach_of(device, plan.clauses.items[index].base));
  const KernelCall &call = construct.call();
  for (const std::uint64_t value : call.preloaded_values())
    reach = std::max(reach, reach_of(device, value));
  const unsigned proof = call.is_preloaded() ? contract::KernelFacts::no_stored_pointers_if_preloaded
                                             : contract::KernelFacts::no_stored_pointers;
  return (kernel->traits.confinement & proof) != 0 ? reach : std::max(reach, Reach::unknown);
}

} // namespace

MovedWaits::MovedWaits(Device &device)
    : device_(device), is_on_(can_share_queues() && !settings().run_ahead && device.info().is_gpu() &&
                              !device.info().locks_managed_memory()),
      backlogs_([&device] { return std::make_unique<Backlog>(device); }) {}

void MovedWaits::permit() { pending_work.has_permission = true; }

bool MovedWaits::take_permission() { return std::exchange(pending_work.has_permission, false); }

void MovedWaits::wait() {
  if (pending_work.backlog != nullptr)
    std::exchange(pending_work, {}).backlog->drain();
}

bool MovedWaits::may_reach_host() { return pending_work.reach != Reach::device; }

bool MovedWaits::takes(bool has_permission) const {
  return pending_work.owner == this || (has_permission && is_on_);
}

Queue::Claim MovedWaits::claim() {
  if (pending_work.owner != this) {
    wait();
    pending_work = {.owner = this, .backlog = &backlogs_.mine()};
  }
  return pending_work.backlog->claim();
}

void MovedWaits::complete(QueuedConstruct &queued, bool has_permission) {
  const Construct &construct = queued.construct();
  const bool may_return = has_permission && queued.queue().work_stream().busy() && !construct.is_unified() &&
                          !construct.uploads_directly() && construct.has_unobservable_end();
  Reach reach = may_return ? reach_of(device_, construct) : Reach::host;
  // On such a GPU an unknown pointer may also lead to the variables that the host's code names.
  if (reach == Reach::unknown && device_.info().reaches_host_memory)
    reach = Reach::host;
  if (reach != Reach::host && pending_work.backlog->add(queued)) {
    pending_work.reach = std::max(pending_work.reach, reach);
    return;
  }
  pending_work = {};
  Backlog::finish_with(queued);
}

void MovedWaits::precede(WorkStream &work_stream) {
  backlogs_.for_each([&work_stream](Backlog &backlog) { backlog.precede(work_stream); });
}

} // namespace ferry
