#include "plugin/drivers/common/strided.h"

#include "support/base/error.h"

#include <cstring>
#include <span>

namespace ferry {
namespace {

using Axis = StridedCopy::Axis;

Range span_of(const StridedCopy &copy, Address start, unsigned long Axis::*stride) {
  Range span{start, copy.row_bytes};
  for (const Axis &axis : std::span(copy.axes, copy.rank)) {
    std::size_t reach = 0;
    if (__builtin_mul_overflow(axis.count - 1, axis.*stride, &reach) ||
        __builtin_add_overflow(span.size, reach, &span.size))
      fail("the strided range at {:#x} is larger than the address space", start);
  }
  return span;
}

void make_dense(StridedCopy &copy, unsigned long Axis::*stride) {
  std::size_t size = copy.row_bytes;
  for (Axis &axis : std::span(copy.axes, copy.rank)) {
    axis.*stride = size;
    size *= axis.count;
  }
}

} // namespace

void add_outer_axis(StridedCopy &copy, Axis axis) {
  if (axis.count == 1)
    return;
  if (axis.count == 0 || copy.row_bytes == 0) {
    copy.row_bytes = copy.rank = 0;
    return;
  }
  std::size_t total = 0;
  if (__builtin_mul_overflow(dense_size(copy), axis.count, &total))
    fail("the strided copy has more bytes than the address space");

  if (copy.rank == 0 && axis.to_stride == copy.row_bytes && axis.from_stride == copy.row_bytes) {
    copy.row_bytes = total;
    return;
  }
  if (copy.rank != 0) {
    Axis &inner = copy.axes[copy.rank - 1];
    if (axis.to_stride == inner.count * inner.to_stride &&
        axis.from_stride == inner.count * inner.from_stride) {
      inner.count *= axis.count;
      return;
    }
  }
  if (copy.rank == StridedCopy::max_rank)
    fail("a strided copy has at most {} dimensions", StridedCopy::max_rank);
  copy.axes[copy.rank++] = axis;
}

std::size_t dense_size(const StridedCopy &copy) {
  std::size_t size = copy.row_bytes;
  for (const Axis &axis : std::span(copy.axes, copy.rank))
    size *= axis.count;
  return size;
}

Range destination_span(const StridedCopy &copy) { return span_of(copy, copy.to, &Axis::to_stride); }
Range source_span(const StridedCopy &copy) { return span_of(copy, copy.from, &Axis::from_stride); }

StridedCopy with_dense_destination(StridedCopy copy, Address start) {
  copy.to = start;
  make_dense(copy, &Axis::to_stride);
  return copy;
}

StridedCopy with_dense_source(StridedCopy copy, Address start) {
  copy.from = start;
  make_dense(copy, &Axis::from_stride);
  return copy;
}

void copy_strided_on_host(const StridedCopy &copy, Range window) {
  for_each_row(copy, window, [](Address to, Address from, std::size_t size) {
    // Single elements are the slowest case. Without a call for each, many cache misses overlap.
    switch (size) {
    case 4: std::memcpy(pointer_to(to), pointer_to(from), 4); break;
    case 8: std::memcpy(pointer_to(to), pointer_to(from), 8); break;
    case 16: std::memcpy(pointer_to(to), pointer_to(from), 16); break;
    default: std::memmove(pointer_to(to), pointer_to(from), size);
    }
  });
}

} // namespace ferry
