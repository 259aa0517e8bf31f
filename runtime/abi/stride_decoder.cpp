#include "runtime/abi/stride_decoder.h"

#include "include/contract/section_items.h"
#include "plugin/drivers/common/strided.h"
#include "runtime/mapping/source_text.h"
#include "support/base/error.h"

namespace ferry::abi {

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
      fail("{} has a negative length or step", quote_expression(item.name, "a section"));
    const auto bytes = static_cast<std::size_t>(stride);
    add_outer_axis(shape, {static_cast<std::size_t>(maps.sizes[place]), bytes, bytes});
  }
  item.base = item.range.begin;
  set_span(item, shape, item.range.begin);
}

void set_span(MapItem &item, StridedCopy &shape, Address begin) {
  shape.to = shape.from = begin;
  item.range = source_span(shape);
  item.flags.strided = true;
}

} // namespace ferry::abi
