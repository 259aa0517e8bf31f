#include "runtime/constructs/run_ahead.h"

#include "include/contract/images.h"

namespace ferry {
namespace {

/// Pinned and managed memory serve all devices, so this is one for the process.
std::atomic<bool> has_exposed_addresses{false};

/// A value that is passed as it is may be a number or, with `is_device_ptr`, an address. Only the program's
/// own memory lies in the first 4 GiB, and no address has more than 56 bits.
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

RunAhead::RunAhead(Device &device)
    : device_(device),
      is_on_(settings().run_ahead && can_share_queues() && !device.info().locks_managed_memory()),
      backlog_(device) {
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
                               ((kernel->traits.confinement & contract::KernelFacts::only_arguments) != 0 ||
                                !has_exposed_addresses));
}

void RunAhead::complete(QueuedConstruct &queued) {
  if (!queued.queue().work_stream().busy() || !suits(device_, queued.construct()) || !backlog_.add(queued))
    Backlog::finish_with(queued);
}

void RunAhead::drain() {
  if (backlog_.is_empty())
    return;
  const std::lock_guard lock(mutex_);
  backlog_.drain();
}

} // namespace ferry
