#include "runtime/constructs/run_ahead.h"

namespace ferry {
namespace {

/// Pinned and managed memory serve all devices, so this is one for the process.
std::atomic<bool> has_exposed_addresses{false};

/// A value that is passed as it is may be a number or, with `is_device_ptr`, an address. Only the program's
/// own memory lies in the first 4 GiB, and x86-64 gives programs no address beyond 56 bits.
bool may_be_address(Device &device, Address value) {
  if (value >> 32U != 0)
    return value >> 56U == 0;
  return value != 0 && has_exposed_addresses && (device.pins().covers(value) || device.memory().find(value));
}

bool passes_exposed_address(Device &device, const Plan &plan) {
  for (std::size_t index = 0; index < plan.matches.size(); ++index) {
    const MapItem &item = plan.clauses.items[index];
    if (item.flags.returned)
      return true;
    if (plan.matches[index].object != Plan::none || item.base == 0)
      continue;
    if (item.flags.literal ? !may_be_address(device, item.base)
                           : !item.flags.parameter && !item.flags.captured)
      continue;
    // Memory that another library has allocated may turn up in mapped data too.
    if (!has_exposed_addresses && device.context().describe(item.base))
      RunAhead::note_exposure();
    return true;
  }
  return std::ranges::any_of(plan.uses, [](const Use &use) {
    return use.entry != nullptr && (use.entry->exposed || use.entry->origin == Entry::Origin::associated);
  });
}

} // namespace

class RunAhead::Step final : public FinishStep {
public:
  Step(RunAhead &owner, QueuedConstruct queued) : owner_(owner), queued_(std::move(queued)) {}

  void finish(std::exception_ptr failure) noexcept override {
    queued_.finish(failure);
    --owner_.in_flight_;
    delete this;
  }

private:
  RunAhead &owner_;
  QueuedConstruct queued_;
};

RunAhead::RunAhead(Device &device)
    : device_(device),
      is_on_(settings().run_ahead && can_share_queues() && !device.info().locks_managed_memory()) {
  if (settings().run_ahead && device.info().locks_managed_memory())
    print_warning("FERRY_RUN_AHEAD is ignored: on this system the host must not touch managed memory while a "
                  "kernel runs");
}

void RunAhead::note_exposure() { has_exposed_addresses = true; }

bool RunAhead::suits(Device &device, const Construct &construct) {
  if (construct.uploads_directly() || !construct.has_unobservable_end() ||
      passes_exposed_address(device, construct.plan()))
    return false;
  const Kernel *kernel = construct.request().kernel;
  return kernel == nullptr || (kernel->traits.is_silent && !construct.is_unified() &&
                               (kernel->traits.is_confined || !has_exposed_addresses));
}

Queue::Claim RunAhead::claim() {
  Queue::Claim claim = last_.queue != nullptr ? last_.queue->claim_after(last_) : nullptr;
  // Other work can have taken the queue only while it was idle, so changing queues keeps the order.
  if (!claim) {
    claim = device_.queues().claim();
    queue_ = claim.get();
    last_ = claim->last();
  }
  claim->make_room();
  return claim;
}

void RunAhead::complete(QueuedConstruct &queued) {
  Construct &construct = queued.construct();
  Queue &queue = queued.queue();
  if (queue.work_stream().busy() && suits(device_, construct)) {
    ++in_flight_;
    if (construct.release_early(/*all=*/true)) {
      construct.note_deferral();
      const Queue::Claim claim = queued.take_claim();
      last_ = queue.push(*new Step(*this, std::move(queued)));
      constexpr std::size_t steps_per_mark = 32;
      if (queue.unmarked() < steps_per_mark)
        return;
      while (device_.collector().reap_one()) {
      }
      return queue.mark(last_);
    }
    --in_flight_;
  }
  queue.work_stream().synchronize();
  queue.finish_all();
  construct.finish();
}

void RunAhead::make_wait(WorkStream &work_stream) {
  WorkStream &own = queue_.load()->work_stream();
  if (&own == &work_stream)
    return;
  work_stream.stream().wait(*own.record_end(device_.events()));
  work_stream.end_segment();
}

void RunAhead::drain() {
  if (in_flight_ == 0)
    return;
  const std::lock_guard lock(mutex_);
  last_.queue->mark(last_);
  device_.collector().reap_until([this] { return last_.is_finished(); });
}

} // namespace ferry
