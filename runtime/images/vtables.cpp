#include "runtime/images/vtables.h"

#include <algorithm>

namespace ferry {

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

std::vector<Vtables::Copy> Vtables::copy(const std::unordered_map<std::uint64_t, Address> &functions) const {
  // GPU code searches the copies one by one, so a library's vtables should form one copy. Joining them across
  // a gap of less than a page is safe, since no device memory can lie in it.
  constexpr std::size_t largest_gap = 4095 / sizeof(Address);
  const std::lock_guard lock(mutex_);
  std::vector<contract::Vtable> all;
  for (const auto &list : lists_)
    all.insert(all.end(), list.begin(), list.end());
  std::ranges::sort(all, {}, &contract::Vtable::words);

  std::vector<Copy> copies;
  for (const auto &[words, count, keys] : all) {
    const auto place = [&, start = address_of(words)] {
      return (start - copies.back().host) / sizeof(Address);
    };
    if (copies.empty() || place() > copies.back().words.size() + largest_gap)
      copies.push_back({address_of(words), {}});
    std::vector<Address> &copied = copies.back().words;
    copied.resize(std::max(copied.size(), place() + count));
    for (std::size_t index = 0; index < count; ++index) {
      const auto function = functions.find(keys[index]);
      copied[place() + index] = keys[index] == 0              ? words[index]
                                : function != functions.end() ? function->second
                                                              : 0;
    }
  }
  return copies;
}

} // namespace ferry
