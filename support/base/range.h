#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ferry {

/// A host or device address. Device addresses cannot be dereferenced, so both kinds are kept as integers.
using Address = std::uintptr_t;

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = kib * kib;
constexpr std::size_t gib = mib * kib;

inline Address address_of(const volatile void *pointer) { return reinterpret_cast<Address>(pointer); }
template <class T = void> T *pointer_to(Address address) { return reinterpret_cast<T *>(address); }

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr std::size_t round_up(std::size_t value, std::size_t step) { return divide_up(value, step) * step; }

/// The least offset, not below `from`, that leaves the same remainder as `model`. `modulus` is a power of 2.
constexpr std::size_t next_congruent(std::size_t from, Address model, std::size_t modulus) {
  return from + ((model - from) & (modulus - 1));
}

/// A half-open range of bytes. `wraps` and `contains` are safe for any values.
struct Range {
  Address begin = 0;
  std::size_t size = 0;

  static constexpr Range between(Address from, Address to) { return {from, to > from ? to - from : 0}; }

  constexpr Address end() const { return begin + size; }
  constexpr bool wraps() const { return end() < begin; }
  constexpr bool contains(Address address) const { return address - begin < size; }
  constexpr bool contains(Range inner) const {
    return inner.begin >= begin && inner.size <= size && inner.begin - begin <= size - inner.size;
  }
  constexpr bool overlaps(Range other) const { return begin < other.end() && other.begin < end(); }
  /// 0 for an address in the range, and 1 for the byte just before or just after it.
  constexpr std::size_t distance_to(Address address) const {
    return address < begin ? begin - address : contains(address) ? 0 : address - end() + 1;
  }
  constexpr Range intersection(Range other) const {
    return between(std::max(begin, other.begin), std::min(end(), other.end()));
  }
  constexpr Range hull(Range other) const {
    return between(std::min(begin, other.begin), std::max(end(), other.end()));
  }
  constexpr bool operator==(const Range &) const = default;
};

} // namespace ferry
