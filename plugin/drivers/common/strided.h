// Building, measuring and carrying out strided copies on the host.
#pragma once

#include "plugin/drivers/common/copy_shapes.h"
#include "support/base/range.h"

#include <array>

namespace ferry {

/// Adds an axis outside the existing ones, folding it into them where the bytes are contiguous on both
/// sides. Throws if the rank would pass the limit.
void add_outer_axis(StridedCopy &copy, StridedCopy::Axis axis);

/// The number of bytes that move.
std::size_t dense_size(const StridedCopy &copy);

/// From the first to the last byte of each side. Throws if that overflows.
Range destination_span(const StridedCopy &copy);
Range source_span(const StridedCopy &copy);

/// The same copy with one side replaced by a dense buffer whose byte 0 is at `start`.
StridedCopy with_dense_destination(StridedCopy copy, Address start);
StridedCopy with_dense_source(StridedCopy copy, Address start);

/// Calls `visit(to, from, size)` for each row, or part of one, in `window` of the dense order.
template <class Visit> void for_each_row(const StridedCopy &copy, Range window, Visit visit) {
  if (window.size == 0)
    return;
  std::array<std::size_t, StridedCopy::max_rank> index; // NOLINT: only `rank` elements are used
  Address to = copy.to;
  Address from = copy.from;
  for (std::size_t axis = 0, row = window.begin / copy.row_bytes; axis < copy.rank; ++axis) {
    index[axis] = row % copy.axes[axis].count;
    row /= copy.axes[axis].count;
    to += index[axis] * copy.axes[axis].to_stride;
    from += index[axis] * copy.axes[axis].from_stride;
  }
  for (std::size_t skip = window.begin % copy.row_bytes, left = window.size; left != 0; skip = 0) {
    const std::size_t size = std::min(copy.row_bytes - skip, left);
    visit(to + skip, from + skip, size);
    left -= size;
    for (std::size_t axis = 0; axis < copy.rank; ++axis) {
      const StridedCopy::Axis &step = copy.axes[axis];
      to += step.to_stride;
      from += step.from_stride;
      if (++index[axis] < step.count)
        break;
      index[axis] = 0;
      to -= step.count * step.to_stride;
      from -= step.count * step.from_stride;
    }
  }
}

/// Copies `window` of the dense order with the calling thread. Both sides are host-addressable.
void copy_strided_on_host(const StridedCopy &copy, Range window);

} // namespace ferry
