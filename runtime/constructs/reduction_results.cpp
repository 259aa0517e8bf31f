#include "runtime/constructs/reduction_results.h"

#include <cstring>

namespace ferry {

bool ReductionResults::qualifies(std::size_t item) const {
  // Each access is a round trip across the bus, so a larger variable is quicker to copy.
  constexpr std::size_t largest_size = 32;
  const std::uint32_t object = plan_.matches[item].object;
  if (object == Plan::none || plan_.matches[item].holder != Plan::none)
    return false;
  const Use &use = plan_.uses[object];
  const Range host = plan_.clauses.items[item].range;
  const auto involves_it = [object](Plan::Match match) {
    return match.object == object || match.holder == object;
  };
  return use.fresh && !use.firstprivate && use.uploads && use.downloads && host == use.entry->host &&
         host.size <= largest_size && std::ranges::count_if(plan_.matches, involves_it) == 1;
}

void ReductionResults::stage(const Kernel &kernel, KernelCall &call, WorkStream &work_stream) {
  for (const unsigned parameter : kernel.result_parameters) {
    const std::optional<std::size_t> item = call.find_item(parameter);
    if (!item || !qualifies(*item))
      continue;
    const std::uint32_t use = plan_.matches[*item].object;
    const Entry &entry = *plan_.uses[use].entry;
    const Range space = work_stream.result_space();
    const Address unused =
        results_.empty() ? space.begin : results_.back().staged + results_.back().host.size;
    // The version may have been chosen for the entry's alignment.
    const Address staged = next_congruent(unused, entry.device, Pool::alignment);
    if (!space.contains(Range{staged, entry.host.size}) ||
        !planner_.withdraw(std::span(&use, 1), /*as_retiring=*/true))
      continue;
    std::memcpy(pointer_to(staged), pointer_to(entry.host.begin), entry.host.size);
    call.arguments()[parameter] += staged - entry.device;
    results_.push_back({entry.host, staged});
  }
}

void ReductionResults::deliver() const {
  for (const auto &[host, staged] : results_)
    std::memcpy(pointer_to(host.begin), pointer_to(staged), host.size);
}

} // namespace ferry
