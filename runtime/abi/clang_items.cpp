#include "runtime/abi/clang_items.h"

#include "runtime/mapping/source_text.h"

#include <cstring>

namespace ferry::abi {
namespace {

/// Whether an item has the form `s.inner.p`, `s->inner.p` or `s.pointers[i]`. One without a name may have.
bool may_be_nested_member(const char *name) {
  if (is_nameless(name))
    return true;
  const std::string_view expression(name + 1, strchrnul(name + 1, ';'));
  if (expression.ends_with(']'))
    return expression.find(':') == std::string_view::npos;
  const std::size_t last = expression.find_last_of(".>");
  return last != std::string_view::npos && expression[last] == '.' && expression.find_first_of(".>") != last;
}

} // namespace

bool is_added_pointer(const MapArrays &maps, std::size_t index) {
  const std::size_t next = index + 1;
  return !maps.is_from_fortran && next < maps.count && (maps.types[index] & map_member_of) != 0 &&
         maps.types[next] == (maps.types[index] | map_pointer_and_object) &&
         maps.types[next] != maps.types[index] && maps.bases[next] == maps.begins[index] &&
         maps.sizes[index] == sizeof(Address) && may_be_nested_member(maps.name(index));
}

bool spans_only_pointers(const MapArrays &maps, std::size_t index) {
  if (maps.is_from_fortran ||
      (maps.types[index] & (map_to | map_from | map_member_of | map_pointer_and_object | map_literal)) != 0)
    return false;
  bool has_members = false;
  for (std::size_t next = index + 1; next < maps.count; ++next) {
    const std::size_t parent = (maps.types[next] & map_member_of) >> member_of_shift;
    const bool is_pointer = (maps.types[next] & map_pointer_and_object) != 0;
    if (parent == index + 1 && !is_pointer && !is_added_pointer(maps, next))
      return false;
    if (parent != index + 1 && (parent != 0 || !is_pointer))
      break;
    has_members |= parent != 0;
  }
  return has_members;
}

bool marks_struct(const MapArrays &maps, std::size_t index) {
  return !maps.is_from_fortran && maps.types[index] == (map_implicit | map_to) && maps.sizes[index] == 0 &&
         index + 1 < maps.count && (maps.types[index + 1] & map_attach) != 0 &&
         maps.begins[index + 1] == maps.begins[index];
}

Range span_all_members(const MapArrays &maps, std::size_t index, Range given) {
  Range span = given.size <= PTRDIFF_MAX ? given : Range{};
  for (std::size_t next = index + 1; next < maps.count && maps.types[next] >> member_of_shift == index + 1;
       ++next) {
    const Range member =
        (maps.types[next] & map_pointer_and_object) != 0
            ? Range{address_of(maps.bases[next]), sizeof(Address)}
            : Range{address_of(maps.begins[next]), static_cast<std::size_t>(maps.sizes[next])};
    if (member.size != 0 && (maps.types[next] & (map_literal | map_strided)) == 0)
      span = span.size != 0 ? span.hull(member) : member;
  }
  return span.size != 0 ? span : given;
}

} // namespace ferry::abi
