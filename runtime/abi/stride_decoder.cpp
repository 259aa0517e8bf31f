#include "runtime/abi/stride_decoder.h"

#include "plugin/drivers/strided.h"
#include "runtime/abi/section_items.h"
#include "runtime/images/program.h"
#include "runtime/mapping/source_text.h"
#include "support/error.h"

#include <algorithm>

namespace ferry::abi {
namespace {

[[noreturn]] void refuse_section(const MapItem &item, std::string_view lack) {
  throw Error(
      fmt::format("the compiler does not say {} {}", lack,
                  quote_expression(item.origin, "a strided section")) +
      help("compile its file with this release's ferry-cc or ferry-c++, or use omp_target_memcpy_rect"));
}

/// The records end with {0, 1, element size}, but a dimension `[0:1]` looks the same. The item's size is the
/// number of records or, if the innermost length is not a constant, the bytes of the innermost dimension.
std::size_t count_records(const MapArrays &maps, std::size_t index, const MapItem &item) {
  const auto *records = static_cast<const StrideRecord *>(maps.begins[index]);
  const std::uint64_t size = maps.sizes[index];
  // Clang keeps the sizes in a constant of the program unless one of them is computed.
  const bool is_number = Program::instance().contains(address_of(maps.sizes));
  for (std::size_t count = 2; count <= StridedCopy::max_rank + 1; ++count) {
    const StrideRecord &last = records[count - 1];
    if (last.offset != 0 || last.count != 1) continue;
    // If `last` were really a dimension, those within it would be whole, so the section would be the same.
    if (!is_number && size == records[count - 2].count * last.stride) return count;
    if (size != count) continue;
    if (!is_number && size <= last.stride) refuse_section(item, "how many dimensions there are in");
    return count;
  }
  fail("a strided update has at most {} dimensions", StridedCopy::max_rank);
}

/// A section with a step has two colons in one pair of brackets. If its text is not known, it may have one.
bool may_have_step(const MapItem &item) {
  const std::string text = read_expression(item.origin);
  std::vector<int> colons{0};
  for (const char c : text) {
    if (c == '[') colons.push_back(0);
    if (c == ']' && colons.size() > 1) colons.pop_back();
    if (c == ':' && ++colons.back() > 1) return true;
  }
  return text.empty();
}

void set_span(MapItem &item, StridedCopy &shape, Address begin) {
  shape.to = shape.from = begin;
  item.range = source_span(shape);
  item.flags.strided = true;
}

} // namespace

std::size_t count_section_items(const MapArrays &maps, std::size_t index) {
  const std::uint64_t count = static_cast<std::uint64_t>(maps.sizes[index]) - section_mark;
  return count <= most_section_items && count < maps.count - index ? count : 0;
}

void decode_section_items(const MapArrays &maps, std::size_t index, std::size_t count, MapItem &item,
                          StridedCopy &shape) {
  shape = {};
  shape.row_bytes = 1;
  for (std::size_t place = index + count; place != index; --place) {
    const auto stride = static_cast<std::int64_t>(address_of(maps.begins[place]));
    if (stride < 0 || maps.sizes[place] < 0)
      fail("{} has a negative length or step", quote_expression(item.origin, "a section"));
    const auto bytes = static_cast<std::size_t>(stride);
    add_outer_axis(shape, {static_cast<std::size_t>(maps.sizes[place]), bytes, bytes});
  }
  item.base = item.range.begin;
  set_span(item, shape, item.range.begin);
}

void decode_stride_records(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape) {
  if ((maps.types[index] & map_member_of) != 0) refuse_section(item, "where in its struct to find");
  const std::span records(static_cast<const StrideRecord *>(maps.begins[index]),
                          count_records(maps, index, item));
  shape = {};
  shape.row_bytes = records.back().stride;
  Address begin = item.base;
  // A lower bound on the size of an element of the next dimension outwards.
  std::size_t extent = shape.row_bytes;
  for (std::size_t dimension = records.size() - 1; dimension-- != 0;) {
    // An offset counts elements of its dimension. Their size is the stride divided by an unrecorded step.
    const auto [offset, count, stride] = records[dimension];
    const bool is_innermost = dimension + 2 == records.size();
    if (!is_innermost && offset != 0 && stride >= 2 * extent && may_have_step(item))
      refuse_section(item, "at which element to start");
    const std::size_t start = offset * (is_innermost ? records.back().stride : stride);
    begin += start;
    if (count != 0) extent += start + (count - 1) * stride;
    add_outer_axis(shape, {count, stride, stride});
  }
  set_span(item, shape, begin);
}

} // namespace ferry::abi
