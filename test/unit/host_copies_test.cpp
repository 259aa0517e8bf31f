// Properties of the copies that the host carries out itself, against naive models.
#include "plugin/drivers/common/strided.h"
#include "plugin/transfer/host_copy.h"
#include "test/unit/fixtures.h"

#include <rapidcheck.h>

namespace ferry::test {
namespace {

/// Checks the property on the same cases in every run, unless RC_PARAMS asks for others.
template <class Property> bool holds(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  return rc::check(property);
}

std::size_t pick(std::size_t least, std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// A section of two arrays, in offsets. Its axes often lie back to back, and so can be folded.
StridedCopy pick_section() {
  StridedCopy copy{pick(0, 9), pick(0, 9), pick(1, 17), pick(0, 4)};
  std::size_t to_extent = copy.row_bytes;
  std::size_t from_extent = copy.row_bytes;
  for (StridedCopy::Axis &axis : std::span(copy.axes, copy.rank)) {
    axis = {pick(1, 4), to_extent + pick(0, 1) * pick(0, 5), from_extent + pick(0, 1) * pick(0, 5)};
    to_extent = axis.count * axis.to_stride;
    from_extent = axis.count * axis.from_stride;
  }
  return copy;
}

TEST(Strided, FoldingAxesKeepsTheBytesAndTheirOrder) {
  EXPECT_TRUE(holds([] {
    const StridedCopy plain = pick_section();
    StridedCopy folded{plain.to, plain.from, plain.row_bytes};
    for (const StridedCopy::Axis &axis : std::span(plain.axes, plain.rank))
      add_outer_axis(folded, axis);
    const auto bytes = bytes_of(plain);
    return bytes_of(folded) == bytes && dense_size(folded) == bytes.size() &&
           destination_span(folded) == Range::between(bytes.front().first, bytes.back().first + 1) &&
           source_span(folded) == Range::between(bytes.front().second, bytes.back().second + 1);
  }));
}

TEST(Strided, AWindowMovesItsBytesDirectlyOrThroughADenseBuffer) {
  EXPECT_TRUE(holds([] {
    StridedCopy copy = pick_section();
    const auto bytes = bytes_of(copy);
    const std::size_t begin = pick(0, bytes.size());
    const Range window{begin, pick(0, bytes.size() - begin)};
    const Data source = random_data(source_span(copy).end(), 1);
    Data direct = random_data(destination_span(copy).end() + 16, 2);
    Data staged = direct;
    Data expected = direct;
    for (const auto &[to, from] : std::span(bytes).subspan(window.begin, window.size))
      expected[to] = source[from];

    copy.from += address_of(source.data());
    StridedCopy via_buffer = copy;
    copy.to += address_of(direct.data());
    copy_strided_on_host(copy, window);

    Data buffer(window.size);
    const Address start = address_of(buffer.data()) - window.begin;
    via_buffer.to += address_of(staged.data());
    copy_strided_on_host(with_dense_destination(via_buffer, start), window);
    copy_strided_on_host(with_dense_source(via_buffer, start), window);
    return direct == expected && staged == expected;
  }));
}

TEST(Strided, AContiguousSectionBecomesOneRowAndAnEmptyOneNone) {
  StridedCopy copy{.row_bytes = 8};
  add_outer_axis(copy, {10, 8, 8});
  add_outer_axis(copy, {1, 999, 77});
  add_outer_axis(copy, {3, 80, 80});
  EXPECT_EQ(copy.rank, 0U);
  EXPECT_EQ(copy.row_bytes, 240U);
  add_outer_axis(copy, {0, 500, 500});
  add_outer_axis(copy, {2, 9000, 9000});
  EXPECT_EQ(dense_size(copy), 0U);
}

TEST(Strided, RefusesWhatOverflows) {
  StridedCopy copy{.row_bytes = 8};
  EXPECT_TRUE(fails_with("address space", [&] { add_outer_axis(copy, {SIZE_MAX / 4, 16, 16}); }));
  add_outer_axis(copy, {5, SIZE_MAX / 2, 16});
  EXPECT_TRUE(fails_with("address space", [&] { destination_span(copy); }));
  EXPECT_EQ(source_span(copy).size, 72U);
  while (copy.rank < StridedCopy::max_rank)
    add_outer_axis(copy, {2, 1, 1});
  EXPECT_TRUE(fails_with("dimensions", [&] { add_outer_axis(copy, {2, 1, 1}); }));
}

TEST(StreamCopy, EqualsMemcpyAtAnyAlignmentAndSize) {
  const Data source = random_data(70 * kib, 1);
  const Data before = random_data(70 * kib, 2);
  EXPECT_TRUE(holds([&] {
    const std::size_t to = pick(0, 130);
    const std::size_t from = pick(0, 130);
    const std::size_t size = pick(0, 1) * pick(0, 16) * 4 * kib + pick(0, 200);
    Data actual = before;
    Data expected = before;
    stream_copy(address_of(&actual[to]), address_of(&source[from]), size);
    std::memcpy(&expected[to], &source[from], size);
    return actual == expected;
  }));
}

} // namespace
} // namespace ferry::test
