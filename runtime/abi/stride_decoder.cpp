#include "runtime/abi/stride_decoder.h"

#include "plugin/drivers/strided.h"
#include "runtime/abi/compiler_version.h"
#include "runtime/mapping/source_text.h"
#include "support/error.h"
#include "support/values.h"

#include <span>

namespace ferry::abi {
namespace {

/// Takes the last subscript off an expression such as "a[1:n:2][j]", and returns its step if that is a
/// number.
std::optional<std::size_t> take_step(std::string_view &expression) {
  if (!expression.ends_with(']')) return std::nullopt;
  int depth = 0, colons = 0;
  std::size_t last_colon = 0;
  for (std::size_t at = expression.size(); at-- != 0;) {
    const char c = expression[at];
    depth += (c == ']' || c == ')' ? 1 : 0) - (c == '[' || c == '(' ? 1 : 0);
    if (c == ':' && depth == 1 && colons++ == 0) last_colon = at;
    if (depth != 0) continue;
    const std::string_view step = expression.substr(last_colon + 1, expression.size() - last_colon - 2);
    expression = expression.substr(0, at);
    return colons == 2 ? parse_count(step) : 1;
  }
  return std::nullopt;
}

/// Finds the closing record, {0, 1, element size}. The size slot should say where it is, but when the
/// innermost length is not a constant it holds that dimension's bytes instead.
///
/// A `[0:1]` dimension looks like a closing record too, and can agree with the slot by chance. So the search
/// goes on while the records that follow could be dimensions inside it, which reads one record's worth of
/// the caller's stack frame beyond the last.
[[gnu::no_sanitize_address]] std::size_t count_records(const StrideRecord *records, std::uint64_t size_slot) {
  std::size_t found = 0;
  for (std::size_t index = 1; index <= StridedCopy::max_rank; ++index) {
    const std::uint64_t offset = records[index].offset, count = records[index].count,
                        stride = records[index].stride;
    if (found != 0) {
      const std::uint64_t room = records[found - 1].stride;
      if (stride == 0 || stride > room || offset >= room || count > divide_up(room, stride)) break;
    }
    if (offset == 0 && count == 1 &&
        (size_slot == index + 1 || size_slot == records[index - 1].count * stride))
      found = index + 1;
  }
  if (found == 0) fail("a strided update has at most {} dimensions", StridedCopy::max_rank);
  return found;
}

} // namespace

void decode_strides(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape) {
  if ((maps.types[index] & map_member_of) != 0)
    fail("a strided update of a struct member is not supported, since the compiler does not say where the "
         "member is; "
         "update it through a pointer to the member");
  const auto *first = static_cast<const StrideRecord *>(maps.begins[index]);
  const std::uint64_t size_slot = maps.sizes[index];
  // Its size slot always counts the records. They alone could not tell, as for bytes both closing records
  // agree.
  const bool byte_offsets = is_from_clang_23(address_of(maps.types));
  if (byte_offsets && (size_slot < 2 || size_slot > StridedCopy::max_rank + 1))
    fail("a strided update has at most {} dimensions", StridedCopy::max_rank);
  const std::span records(first, byte_offsets ? size_slot : count_records(first, size_slot));
  const std::size_t element_size = records.back().count * records.back().stride;
  const std::string text = read_expression(item.origin);
  std::string_view expression = text;

  shape = {};
  shape.row_bytes = element_size;
  Address begin = item.base;
  for (std::size_t dimension = records.size() - 1; dimension-- != 0;) {
    const auto [offset, count, stride] = records[dimension];
    // An offset counts elements of its dimension, whose size is the stride over a step that is not recorded.
    // Innermost, that size is known; further out, only the expression's text can tell a step other than 1.
    const std::size_t step = take_step(expression).value_or(1);
    const bool innermost = dimension + 2 == records.size();
    const std::size_t unit = innermost                         ? element_size
                             : step != 0 && stride % step == 0 ? stride / step
                                                               : stride;
    begin += byte_offsets ? offset : offset * unit;
    add_outer_axis(shape, {count, stride, stride});
  }
  shape.to = shape.from = begin;
  item.range = source_span(shape);
  item.flags.strided = true;
}

} // namespace ferry::abi
