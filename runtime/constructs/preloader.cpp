#include "runtime/constructs/preloader.h"

#include <cstring>

namespace ferry {

using contract::ParameterUse;

void Preloader::begin(const Kernel &kernel, std::span<const std::size_t> items) {
  kernel_ = &kernel;
  items_ = items;
}

ParameterUse Preloader::use_of(std::size_t parameter) const {
  return parameter < kernel_->parameter_uses.size() ? kernel_->parameter_uses[parameter]
                                                    : ParameterUse::captured;
}

Preloader::Source Preloader::find_source(unsigned number) const {
  if (number >= kernel_->parameter_uses.size()) {
    Entry *variable = kernel_->preloaded_variables[number - kernel_->parameter_uses.size()];
    const auto use = std::ranges::find(plan_.uses, variable, &Use::entry);
    return {variable, variable->host.begin,
            use != plan_.uses.end() ? static_cast<std::uint32_t>(use - plan_.uses.begin()) : Plan::none};
  }
  if (number > items_.size())
    return {.base = ~Address{0}};
  const std::size_t item = items_[number - 1];
  const std::uint32_t use = plan_.matches[item].object;
  return {use != Plan::none ? plan_.uses[use].entry : nullptr, plan_.clauses.items[item].base, use};
}

/// Null if another construct is in flight, which may not have told the mirror of its changes.
Mirror *Preloader::claim_mirror(Entry &entry, std::uint64_t &ticket) const {
  const unsigned own_references = std::ranges::count(plan_.uses, &entry, &Use::entry);
  const PresentTable::Lock lock(table_, PresentTable::shard_of(entry.host.begin));
  if (!entry.listed || entry.references != 1 + own_references)
    return nullptr;
  if (entry.mirror == nullptr)
    entry.mirror = new Mirror;
  ticket = entry.mirror.load()->begin_learning();
  return entry.mirror;
}

void Preloader::learn(WorkStream &work_stream, std::uint64_t trip_count) {
  // Other kernels may keep changing an object. Only a long loop gains more than a download costs.
  constexpr unsigned free_downloads = 4;
  constexpr std::uint64_t long_loop = 1U << 22U;
  unsigned last = 0;
  for (const contract::Preload &preload : kernel_->preloads) {
    if (std::exchange(last, preload.source) == preload.source)
      continue;
    const auto [entry, base, use] = find_source(preload.source);
    if (entry == nullptr || (use != Plan::none && plan_.uses[use].fresh))
      continue;
    const Mirror *known = entry->trusted_mirror();
    if (known != nullptr && known->is_known())
      continue;
    if (!entry->is_isolated() || entry->host.size > contract::largest_preloaded_object ||
        (known != nullptr && known->times_learnt() >= free_downloads && trip_count < long_loop))
      return;
    std::uint64_t ticket = 0;
    Mirror *mirror = claim_mirror(*entry, ticket);
    if (mirror == nullptr)
      return;
    std::vector<std::byte> bytes(entry->host.size);
    const Range device{entry->device, bytes.size()};
    Batch batch(device_.context());
    batch.add({device, device}, address_of(bytes.data()));
    device_.transfers().dev2host(work_stream, batch);
    work_stream.synchronize();
    mirror->learn(ticket, std::move(bytes));
  }
}

void Preloader::note_writes() {
  by_use_.assign(kernel_->preloaded != nullptr ? plan_.uses.size() : 0, ParameterUse{});
  for (std::size_t argument = 0; argument < items_.size(); ++argument) {
    const std::uint32_t object = plan_.matches[items_[argument]].object;
    if (object == Plan::none)
      continue;
    const ParameterUse use = use_of(argument + 1);
    if (!by_use_.empty())
      by_use_[object] = std::max(by_use_[object], use);
    Entry &entry = *plan_.uses[object].entry;
    if (use == ParameterUse::captured)
      entry.note_pointer();
    if (Mirror *mirror = entry.mirror; mirror != nullptr && use >= ParameterUse::written)
      mirror->forget();
  }
}

bool Preloader::read(const Source &source, const contract::Preload &preload, bool trusts_host,
                     std::uint64_t &value) const {
  value = 0;
  // The kernel can only be right if it never makes a load through a null pointer.
  if (source.entry == nullptr)
    return source.base == 0;
  const Entry &entry = *source.entry;
  const Range place{source.base + preload.offset, preload.size};
  if (!entry.host.contains(place) || !entry.is_isolated() ||
      (source.use != Plan::none && by_use_[source.use] >= ParameterUse::written))
    return false;
  if (source.use == Plan::none || !plan_.uses[source.use].fresh) {
    const Mirror *mirror = entry.trusted_mirror();
    return mirror != nullptr && mirror->read(place.begin - entry.host.begin,
                                             std::as_writable_bytes(std::span(&value, 1)).first(place.size));
  }
  const PresentTable::Lock lock(
      table_, plan_.uses[source.use].firstprivate ? 0 : PresentTable::shard_of(entry.host.begin));
  const auto attached = entry.attachments.lower_bound(place.begin - (sizeof(Address) - 1));
  if (attached != entry.attachments.end() && attached->first < place.end()) {
    value = attached->second;
    return place == Range{attached->first, sizeof(Address)};
  }
  // Memory that is only allocated may be filled by another thread's construct.
  if (!trusts_host || !plan_.uses[source.use].uploads || plan_.uses[source.use].visits != entry.visits)
    return false;
  std::memcpy(&value, pointer_to(place.begin), place.size);
  return true;
}

bool Preloader::append_values(std::vector<std::uint64_t> &arguments, bool trusts_host) {
  Source source;
  unsigned last = 0;
  for (const contract::Preload &preload : kernel_->preloads) {
    if (std::exchange(last, preload.source) != preload.source)
      source = find_source(preload.source);
    if (!read(source, preload, trusts_host, arguments.emplace_back()))
      return false;
  }
  attached_items_.assign(plan_.uses.size(), Plan::none);
  for (std::uint32_t item = 0; item < plan_.matches.size(); ++item)
    if (plan_.matches[item].holder != Plan::none)
      attached_items_[plan_.matches[item].holder] = item;
  return true;
}

const Entry *Preloader::find_target(std::size_t preload) const {
  const Source source = find_source(kernel_->preloads[preload].source);
  if (source.use == Plan::none || attached_items_[source.use] == Plan::none)
    return nullptr;
  const Address pointer = source.base + kernel_->preloads[preload].offset;
  for (std::size_t item = attached_items_[source.use] + 1; item-- > 0;)
    if (const auto [object, holder] = plan_.matches[item];
        holder == source.use && plan_.clauses.items[item].pointer == pointer)
      return object != Plan::none ? plan_.uses[object].entry : nullptr;
  return nullptr;
}

bool Preloader::is_needless(std::uint32_t use) const {
  return by_use_[use] == ParameterUse::preloaded && plan_.uses[use].fresh &&
         plan_.uses[use].entry->is_isolated();
}

} // namespace ferry
