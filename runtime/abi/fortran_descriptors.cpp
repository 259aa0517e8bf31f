#include "runtime/abi/fortran_descriptors.h"

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace ferry::abi {
namespace {

class StandIns {
public:
  /// Never destroyed, since a data region may end during exit.
  static StandIns &instance() {
    static auto &all = *new StandIns;
    return all;
  }

  void *keep(std::vector<Address> words) {
    void *address = words.data();
    const std::scoped_lock lock(mutex_);
    live_.emplace(address, std::move(words));
    return address;
  }

  void drop(void *address) {
    const std::scoped_lock lock(mutex_);
    live_.erase(address);
  }

private:
  std::mutex mutex_;
  std::map<void *, std::vector<Address>> live_; // guarded by mutex_
};

/// Flang maps a descriptor either whole, as `always, to`, or in pieces that are members of the whole.
bool has_descriptor_type(std::uint64_t type) {
  constexpr std::uint64_t whole = map_return | map_always | map_to;
  return type == whole || ((type & map_member_of) != 0 && (type & map_return) != 0);
}

/// Other variables may have a descriptor's map type. A descriptor is known by the version that the
/// standard puts in each, and by having room for as many dimensions as its rank says.
bool is_descriptor(const FortranDescriptor &head, std::size_t size) {
  const std::size_t plain_size = sizeof head + head.rank * FortranDescriptor::dimension_size;
  return head.version == FortranDescriptor::flang_version && size >= plain_size;
}

/// The descriptor that the item is, or is a piece of. Empty if there is none.
Range find_descriptor(const MapArrays &maps, std::size_t index) {
  const Address base = address_of(maps.bases[index]);
  const std::size_t member_of = (maps.types[index] & map_member_of) >> member_of_shift;
  const std::size_t whole = member_of != 0 ? member_of - 1 : index;
  if (base == 0 || whole > index || address_of(maps.begins[whole]) != base)
    return {};
  const auto size = static_cast<std::size_t>(maps.sizes[whole]);
  if (size < sizeof(FortranDescriptor))
    return {};
  FortranDescriptor head{};
  std::memcpy(&head, maps.bases[index], sizeof head);
  return is_descriptor(head, size) ? Range{base, size} : Range{};
}

} // namespace

Range returned_descriptor(const MapArrays &maps, std::size_t index) {
  return maps.is_from_fortran && has_descriptor_type(maps.types[index]) ? find_descriptor(maps, index)
                                                                        : Range{};
}

bool is_in_descriptor(const MapArrays &maps, std::size_t index) {
  return maps.is_from_fortran &&
         (maps.types[index] & (map_pointer_and_object | map_literal | map_from)) == 0 &&
         find_descriptor(maps, index).size != 0;
}

Range descriptor_of_item(const MapArrays &maps, std::size_t index) {
  return maps.is_from_fortran ? find_descriptor(maps, index) : Range{};
}

bool is_of_component(const MapArrays &maps, std::size_t index) {
  const bool is_whole = (maps.types[index] & map_member_of) == 0;
  const std::size_t member = is_whole ? index + 1 : index;
  return member < maps.count && (maps.types[member] & map_member_of) != 0 &&
         (maps.types[member] & map_implicit) != 0;
}

Address described_data(Range descriptor) {
  return address_of(static_cast<const FortranDescriptor *>(pointer_to(descriptor.begin))->data);
}

void *make_stand_in(Range descriptor, Address device_data) {
  std::vector<Address> words(divide_up(descriptor.size, sizeof(Address)));
  std::memcpy(words.data(), pointer_to(descriptor.begin), descriptor.size);
  words.front() = device_data;
  return StandIns::instance().keep(std::move(words));
}

void pass_device_addresses(Clauses &clauses, const Memory &memory) {
  for (MapItem &item : clauses.items) {
    const std::optional<Allocation> allocation =
        item.flags.implicit && !item.flags.literal ? memory.find(item.range.begin) : std::nullopt;
    if (allocation && allocation->kind == MemoryKind::device)
      item = {.base = item.base,
              .name = item.name,
              .flags = {.parameter = item.flags.parameter, .literal = true}};
  }
}

// The end of a data region passes the same arrays as its beginning, so the bases still hold the stand-ins.
void drop_stand_ins(const MapArrays &maps) {
  for (std::size_t index = 0; index < maps.count; ++index)
    if (has_descriptor_type(maps.types[index]))
      StandIns::instance().drop(maps.bases[index]);
}

} // namespace ferry::abi
