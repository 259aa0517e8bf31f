#include "runtime/images/vtables.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace ferry {
namespace {

using contract::Vtable;
using contract::VtableSpan;

constexpr std::size_t word_size = sizeof(Address);

Address find_function(const Vtables::Functions &functions, std::uint64_t key) {
  const auto found = functions.find(key);
  return found != functions.end() ? found->second : 0;
}

/// How many of the sorted vtables are to form one copy, with zeros between them. Joining them across a gap of
/// less than a page is safe, since no device memory can lie in it.
std::size_t count_neighbours(std::span<const Vtable> vtables) {
  constexpr std::size_t largest_gap = 4095;
  const auto last = std::ranges::adjacent_find(vtables, [](const Vtable &one, const Vtable &next) {
    return address_of(next.start) > address_of(one.start) + one.size + largest_gap;
  });
  return last == vtables.end() ? vtables.size() : last - vtables.begin() + 1;
}

VtableSpan copy_neighbours(std::span<const Vtable> vtables, const Vtables::Functions &functions,
                           const Vtables::Upload &upload) {
  const Address first = address_of(vtables.front().start) / word_size * word_size;
  const std::size_t size = address_of(vtables.back().start) + vtables.back().size - first;
  std::vector<Address> words(divide_up(size, word_size));
  for (const Vtable &vtable : vtables) {
    const std::size_t offset = address_of(vtable.start) - first;
    std::memcpy(reinterpret_cast<char *>(words.data()) + offset, vtable.start, vtable.size);
    for (std::size_t index = 0; vtable.keys != nullptr && index < vtable.size / word_size; ++index)
      if (vtable.keys[index] != 0)
        words[offset / word_size + index] = find_function(functions, vtable.keys[index]);
  }
  return {first, size, upload(words)};
}

} // namespace

Vtables &Vtables::instance() {
  static auto *const vtables = new Vtables;
  return *vtables;
}

void Vtables::add(std::span<const contract::Vtable> vtables) {
  const std::lock_guard lock(mutex_);
  lists_.push_back(vtables);
}

void Vtables::remove(std::span<const contract::Vtable> vtables) {
  const std::lock_guard lock(mutex_);
  std::erase_if(lists_, [&](const auto &list) { return list.data() == vtables.data(); });
}

std::vector<VtableSpan> Vtables::copy(const Functions &functions, const Upload &upload) const {
  std::vector<VtableSpan> spans;
  std::vector<Vtable> tables;
  std::unique_lock lock(mutex_);
  for (const Vtable &vtable : lists_ | std::views::join)
    if (vtable.size != 0)
      tables.push_back(vtable);
    else
      spans.push_back({address_of(vtable.start), 1, find_function(functions, vtable.key)});
  lock.unlock();
  std::ranges::sort(tables, {}, &Vtable::start);

  for (std::span<const Vtable> left = tables; !left.empty();) {
    const std::span neighbours = left.first(count_neighbours(left));
    const VtableSpan copy = spans.emplace_back(copy_neighbours(neighbours, functions, upload));
    for (const Vtable &table : neighbours)
      if (table.key != 0)
        spans.push_back({table.key, 1, copy.device + (address_of(table.start) - copy.host)});
    left = left.subspan(neighbours.size());
  }
  // Each file that uses a Fortran type registers it.
  std::ranges::sort(spans, {}, &VtableSpan::host);
  spans.erase(std::ranges::unique(spans, {}, &VtableSpan::host).begin(), spans.end());
  return spans;
}

} // namespace ferry
