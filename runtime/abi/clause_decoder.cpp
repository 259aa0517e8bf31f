// MEMBER_OF is not used to relate items: it is 16 bits wide, which a mapper over an array overflows. Members
// find their parent by address instead.
#include "runtime/abi/clause_decoder.h"

#include "plugin/drivers/common/strided.h"
#include "runtime/abi/clang_items.h"
#include "runtime/abi/fortran_descriptors.h"
#include "runtime/abi/stride_decoder.h"
#include "runtime/mapping/source_text.h"

#include <algorithm>
#include <ranges>

namespace ferry::abi {
namespace {

/// The handle that mappers get.
struct Decoder {
  Clauses &clauses;
  ConstructKind kind;
  /// The item whose mapper is running, and how many components it has had.
  MapFlags outer{};
  Range outer_range{};
  std::int64_t components = 0;
  /// The latest item that `spans_only_pointers`, or descriptor of a component.
  PointerSpan span{};
  /// The place and the value of each member that is a reference.
  std::vector<std::pair<Address, Address>> references{};
  /// Where the structs start whose members' arrays the construct maps, in a program of clang 22's.
  std::vector<Address> structs{};

  MapItem decode(const void *base, const void *begin, std::int64_t size, std::uint64_t type,
                 const char *name) const;
  void add(const MapArrays &maps, std::size_t index);
  void spare_descriptor(const MapArrays &maps, std::size_t index, MapItem &item);
  void span_members(const MapArrays &maps, std::size_t index, MapItem &item);
  void add_section(const MapArrays &maps, std::size_t index, std::size_t following);
  void run_mapper(Mapper mapper, const MapItem &item, void *base, Range range, std::uint64_t type);
  void add_attachment(const void *pointer, const void *pointee, std::int64_t size, std::uint64_t type,
                      const char *name);
  void add_component(const void *base, const void *begin, std::int64_t size, std::uint64_t type,
                     const char *name);
};

/// Gives each pointer that the construct attaches the struct that it is a member of.
void add_pointer_spans(std::span<const Address> structs, Clauses &clauses) {
  for (std::size_t index = 0; index < clauses.items.size(); ++index) {
    const MapItem &item = clauses.items[index];
    Address start = 0;
    for (const Address candidate : structs)
      if (candidate <= item.pointer)
        start = std::max(start, candidate);
    // A plain pointer may lie anywhere.
    const bool is_member =
        is_nameless(item.name) || std::strpbrk(read_expression(item.name).c_str(), ".>") != nullptr;
    if (item.flags.attach_only && start != 0 && is_member)
      clauses.pointer_spans.push_back({index, {item.pointer, sizeof(Address)}, start});
  }
}

MapItem Decoder::decode(const void *base, const void *begin, std::int64_t size, std::uint64_t type,
                        const char *name) const {
  const auto has = [type](std::uint64_t bits) { return (type & bits) != 0; };
  MapItem item{.range = {address_of(begin), static_cast<std::size_t>(size)},
               .base = address_of(base),
               .name = name,
               .flags = {.to = has(map_to),
                         .from = has(map_from),
                         .always = has(map_always),
                         .deletes = has(map_delete),
                         .present = has(map_present),
                         .close = has(map_close),
                         .hold = has(map_hold),
                         .implicit = has(map_implicit),
                         .parameter = has(map_parameter),
                         .returned = has(map_return),
                         .firstprivate = has(map_private),
                         .uncounted = has(map_return) && size == 0}};
  if (has(map_literal) && has(map_pointer_and_object)) {
    // A lambda's capture: the base is its field, and the begin is what it should point at. For `this`
    // both are the field.
    item.pointer = item.base;
    item.base = begin == base ? *static_cast<const Address *>(base) : item.range.begin;
    item.range = {item.base, 0};
    item.flags.captured = item.flags.uncounted = true;
  } else if (has(map_literal)) {
    item.base = item.range.begin;
    item.flags.literal = true;
  } else if (has(map_pointer_and_object)) {
    // On exit a pointer may have been freed or overwritten since it was mapped, and its value is not needed.
    item.pointer = std::exchange(
        item.base, kind == ConstructKind::exit_data ? item.range.begin : *static_cast<const Address *>(base));
    // A kernel parameter or a returned pointer is passed by value, and needs no storage on the device.
    item.flags.maps_pointer = !has(map_member_of | map_parameter | map_return);
  }
  return item;
}

void Decoder::add_attachment(const void *pointer, const void *pointee, std::int64_t size, std::uint64_t type,
                             const char *name) {
  if (kind == ConstructKind::exit_data || kind == ConstructKind::update)
    return;
  if (size != sizeof(Address) || (type & (map_private | map_parameter)) != 0)
    fail("an attach map of {} bytes with the type {:#x} is not supported", size, type);
  const bool is_member = !clauses.items.empty() && clauses.items.back().flags.attach_if_new &&
                         clauses.items.back().range.begin == address_of(pointee);
  clauses.items.push_back({.range = {address_of(pointee), 0},
                           .base = *static_cast<const Address *>(pointer),
                           .pointer = address_of(pointer),
                           .name = name,
                           .flags = {.uncounted = true, .attach_only = true, .attach_if_new = is_member}});
}

void Decoder::run_mapper(Mapper mapper, const MapItem &item, void *base, Range range, std::uint64_t type) {
  outer = item.flags;
  outer_range = range;
  components = 0;
  mapper(this, base, pointer_to(range.begin), static_cast<std::int64_t>(range.size),
         static_cast<std::int64_t>(type), item.name);
}

void Decoder::add_section(const MapArrays &maps, std::size_t index, std::size_t following) {
  const std::uint64_t type = maps.types[index];
  MapItem item = decode(maps.bases[index], maps.begins[index], 0, type, maps.name(index));
  StridedCopy shape;
  decode_section_items(maps, index, following, item, shape);
  if (const Mapper mapper = maps.mapper(index))
    return for_each_row(shape, {0, dense_size(shape)}, [&](Address row, Address, std::size_t size) {
      run_mapper(mapper, item, pointer_to(row), {row, size}, type);
    });
  item.flags.strided = shape.rank != 0;
  if (item.flags.strided)
    clauses.shapes.push_back(shape);
  clauses.items.push_back(item);
}

/// A Fortran array is present if its data is. A construct that only moves data maps a component's descriptor
/// only as a part of its variable, and until then it is a loose pointer.
void Decoder::spare_descriptor(const MapArrays &maps, std::size_t index, MapItem &item) {
  const Range descriptor = descriptor_of_item(maps, index);
  if (descriptor.size == 0)
    return;
  const bool is_data = item.pointer != 0;
  item.flags.present = item.flags.present && is_data;
  if (kind == ConstructKind::target || !is_of_component(maps, index))
    return;
  span = {.range = descriptor, .base = descriptor.begin};
  item.flags.implicit = false;
  item.flags.if_present = !is_data;
  item.flags.uncounted = !is_data;
}

/// For a class that has a base, clang 22 asks for all of the object. Only its named members must be mapped.
void Decoder::span_members(const MapArrays &maps, std::size_t index, MapItem &item) {
  const Range members = span_all_members(maps, index, {});
  item.range = span_all_members(maps, index, item.range);
  if (kind != ConstructKind::target || item.flags.implicit || members.size == 0 || members == item.range)
    return;
  item.flags.implicit = true;
  clauses.items.push_back({.range = members, .base = item.base, .name = item.name, .flags = {}});
}

void Decoder::add(const MapArrays &maps, std::size_t index) {
  const char *name = maps.name(index);
  const std::uint64_t type = maps.types[index];
  if ((type & map_attach) != 0)
    return add_attachment(maps.bases[index], maps.begins[index], maps.sizes[index], type, name);
  if (is_added_pointer(maps, index))
    return;
  MapItem item = decode(maps.bases[index], maps.begins[index], maps.sizes[index], type, name);
  const Mapper mapper = maps.mapper(index);
  // Flang maps an optional argument even if it is absent.
  if (maps.is_from_fortran && maps.bases[index] == nullptr)
    item.range = {};
  // See host_loops.h. The kernel does not use it.
  if (maps.is_from_fortran && item.flags.implicit && item.flags.close && item.range.size == 0)
    item = {.flags = {.parameter = item.flags.parameter, .literal = true}};
  item.flags.descriptor = kind == ConstructKind::target && item.flags.always && is_in_descriptor(maps, index);
  if ((kind != ConstructKind::target || item.flags.present) && !item.flags.returned)
    spare_descriptor(maps, index, item);
  // See compiler/clang/member_pointers.cpp. Clang 22 follows the item with one that attaches the pointer.
  if (!maps.is_from_fortran && (type & ~map_pointer_and_object) == map_implicit && item.range.size == 0) {
    item.flags = {
        .implicit = true, .uncounted = true, .attach_only = item.pointer != 0, .attach_if_new = true};
  }

  // See compiler/clang/reference_members.cpp. Clang 22 gives the reference's place in the item that follows.
  if (!maps.is_from_fortran && (type & ~map_pointer_and_object) == (map_implicit | map_from) &&
      item.range.size == 0) {
    const bool has_place = item.pointer != 0 || index + 1 == maps.count;
    references.emplace_back(has_place ? item.pointer : address_of(maps.bases[index + 1]), item.range.begin);
    item = {.flags = {.literal = true}};
  }
  if (!maps.is_from_fortran && (type & (map_to | map_from | map_literal | map_pointer_and_object)) == 0 &&
      item.range.size != 0)
    span_members(maps, index, item);
  if (spans_only_pointers(maps, index)) {
    span = {.range = item.range, .base = item.base};
    item.flags.present = false;
    // A kernel needs a place for the pointers. Any other construct must leave the struct's count alone.
    if (kind != ConstructKind::target && !item.flags.returned)
      return;
  }

  // Flang gives a polymorphic object the size of its declared type, which may be 0. The mapper knows better.
  const bool is_described = maps.is_from_fortran && item.pointer != 0 && item.range.begin != 0;
  if ((type & map_strided) != 0) {
    if (mapper != nullptr)
      fail("a strided update with a user-defined mapper needs ferry-cc or ferry-c++");
    decode_stride_records(maps, index, item, clauses.shapes.emplace_back());
  } else if (mapper != nullptr && !item.flags.literal && !item.flags.firstprivate &&
             (item.range.size != 0 || is_described)) {
    if (item.range.size > PTRDIFF_MAX)
      fail("{} wraps around the address space; is its length negative?", item.describe());
    run_mapper(mapper, item, maps.bases[index], item.range, type);
    // The mapper's components do the mapping. The item remains only to look up its device address.
    item.range.size = 0;
    item.flags = {.parameter = outer.parameter, .returned = outer.returned, .uncounted = true};
  } else if (item.flags.returned && kind == ConstructKind::enter_data) {
    if (const Range descriptor = returned_descriptor(maps, index); descriptor.size != 0) {
      // The descriptor's stand-in needs the device address of the array's data, and not of the descriptor.
      item.flags.returned = false;
      clauses.items.push_back(item);
      const Address data = described_data(descriptor);
      item = {.range = {data, 0}, .base = data, .name = name, .flags = {.returned = true, .uncounted = true}};
    }
  }
  if (kind == ConstructKind::enter_data && span.range.contains(item.pointer))
    clauses.pointer_spans.push_back({clauses.items.size(), span.range, span.base});
  clauses.items.push_back(item);
}

void Decoder::add_component(const void *base, const void *begin, std::int64_t size, std::uint64_t type,
                            const char *name) {
  ++components;
  if ((type & map_attach) != 0)
    return add_attachment(base, begin, size, type, name);
  MapItem item = decode(base, begin, size, type, name);
  MapFlags &flags = item.flags;
  flags.parameter = flags.returned = false;
  // The compiler hands only `to` and `from` down to the components, but the modifiers apply to them too.
  flags.always = flags.always || outer.always;
  flags.deletes = flags.deletes || outer.deletes;
  flags.close = flags.close || outer.close;
  flags.hold = flags.hold || outer.hold;
  flags.present = flags.present || (outer.present && item.pointer == 0 && outer_range.contains(item.range));
  // The compiler marks the component for a whole array as implicit, whatever the program said.
  flags.implicit = outer.implicit;
  clauses.items.push_back(item);
}

} // namespace

void decode_clauses(const MapArrays &maps, ConstructKind kind, Clauses &clauses) {
  clauses.clear();
  Decoder decoder{clauses, kind};
  for (std::size_t index = 0; index < maps.count; ++index) {
    const std::size_t following = kind == ConstructKind::update ? count_section_items(maps, index) : 0;
    if (following != 0)
      decoder.add_section(maps, index, following);
    else if (kind != ConstructKind::target && marks_struct(maps, index))
      decoder.structs.push_back(address_of(maps.begins[index++]));
    else
      decoder.add(maps, index);
    index += following;
  }
  if (kind == ConstructKind::enter_data && !decoder.structs.empty())
    add_pointer_spans(decoder.structs, clauses);
  for (const auto &[place, value] : decoder.references)
    for (MapItem &item : clauses.items)
      if (item.pointer != 0 && item.pointer < place && item.range.begin == value && item.base != value) {
        item.pointer = place;
        item.base = value;
      }
}

void drop_stale_attachments(Clauses &clauses) {
  std::vector<MapItem> &items = clauses.items;
  for (std::size_t index = items.size(); index-- != 0;) {
    const MapItem &attachment = items[index];
    if (!attachment.flags.attach_only)
      continue;
    auto sections = items | std::views::filter([&](const MapItem &item) {
                      return !item.flags.attach_only && item.range.begin == attachment.range.begin;
                    });
    if (!sections.empty() && std::ranges::count(sections, attachment.base, &MapItem::base) == 0)
      items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

void push_descriptor(void *handle, Range descriptor, std::uint64_t type, const char *name) {
  Decoder &decoder = *static_cast<Decoder *>(handle);
  if (decoder.kind == ConstructKind::update)
    return;
  const void *place = pointer_to(descriptor.begin);
  decoder.add_component(place, place, static_cast<std::int64_t>(descriptor.size), type, name);
  decoder.clauses.items.back().flags.if_present = true;
}

FERRY_EXPORT std::int64_t __tgt_mapper_num_components(void *handle) noexcept {
  return static_cast<Decoder *>(handle)->components;
}

FERRY_EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, std::int64_t size,
                                              std::int64_t type, const char *name) noexcept try {
  static_cast<Decoder *>(handle)->add_component(base, begin, size, type, name);
} catch (const std::exception &error) {
  die(fmt::format("cannot expand a user-defined mapper: {}", error.what()));
}

} // namespace ferry::abi
