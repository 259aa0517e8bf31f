// Clang's own description of a strided update, which a program has unless Ferry's front end has replaced it.
// The records leave out their own number and each dimension's step. Where those matter, the item's expression
// is the only other place that has them. If it does not, the update is ambiguous, and is refused.
#include "plugin/drivers/common/strided.h"
#include "runtime/abi/stride_decoder.h"
#include "runtime/images/program.h"
#include "runtime/mapping/source_text.h"
#include "support/base/error.h"

#include <algorithm>
#include <bit>

namespace ferry::abi {
namespace {

constexpr std::size_t most_records = StridedCopy::max_rank + 1;

class RecordReader {
public:
  RecordReader(const MapArrays &maps, std::size_t index, const MapItem &item);

  /// One for each dimension, outermost first, and then {0, 1, element size}.
  std::span<const StrideRecord> records() const;
  /// The step of one of `rank` dimensions.
  std::size_t step_of(std::size_t dimension, std::size_t rank) const;

private:
  bool could_end_at(std::size_t count) const;
  bool fits_more_dimensions(std::size_t count) const;
  /// `problem` has `{}` for the item's expression.
  [[noreturn]] void refuse(fmt::format_string<std::string> problem) const;

  const StrideRecord *first_;
  /// The number of records or, if the innermost length is computed, the bytes of the innermost dimension.
  std::uint64_t size_;
  /// Clang keeps the sizes in a constant of the program, unless one is computed or a task has copied them.
  bool size_is_number_;
  const MapItem &item_;
  /// One for each dimension. Empty if the expression is not known.
  std::vector<Subscript> subscripts_;
};

RecordReader::RecordReader(const MapArrays &maps, std::size_t index, const MapItem &item)
    : first_(static_cast<const StrideRecord *>(maps.begins[index])), size_(maps.sizes[index]),
      size_is_number_(Program::instance().library_holding(address_of(maps.sizes)) != nullptr), item_(item),
      subscripts_(read_subscripts(item.name)) {
  if ((maps.types[index] & map_member_of) != 0)
    refuse("the compiler does not say where in its struct to find {}");
  // Plain indices before the first section have no records. Clang adds them to the base only if they lead to
  // a pointer with one section.
  const auto section = std::ranges::find_if(subscripts_, &Subscript::is_section);
  if (subscripts_.end() - section > 1 &&
      !std::ranges::all_of(subscripts_.begin(), section, &Subscript::is_zero))
    refuse("the compiler does not say the leading index of {}");
  subscripts_.erase(subscripts_.begin(), section);
}

void RecordReader::refuse(fmt::format_string<std::string> problem) const {
  throw Error(fmt::format(problem, quote_expression(item_.name, "a strided section")) +
              (is_nameless(item_.name) ? note("with -g or -gline-tables-only it says more") : "") +
              help("compile its file with ferry-cc or ferry-c++ and Ferry's device runtime, or use "
                   "omp_target_memcpy_rect"));
}

/// A dimension `[0:1]` looks like the closing record too, so the size must agree.
[[gnu::no_sanitize_address]] bool RecordReader::could_end_at(std::size_t count) const {
  const StrideRecord &last = first_[count - 1];
  return last.offset == 0 && last.count == 1 &&
         (size_ == count || (!size_is_number_ && size_ == first_[count - 2].count * last.stride));
}

/// Whether the last of `count` records could also be a dimension `[0:1]` of a section with more dimensions.
/// `size_` would then be the bytes of a further dimension inside it, or the number of that section's records.
/// Each dimension of an array is taken to have two elements at least.
bool RecordReader::fits_more_dimensions(std::size_t count) const {
  const StrideRecord &last = first_[count - 1];
  const StrideRecord &before = first_[count - 2];
  const bool could_be_part = size_ < last.stride || (size_ == last.stride && before.offset != 0);
  const bool could_count_more =
      size_ > count && std::cmp_less_equal(size_ - count, std::bit_width(last.stride));
  return before.stride > last.stride && (could_be_part || could_count_more);
}

std::span<const StrideRecord> RecordReader::records() const {
  for (std::size_t count = 2; count <= most_records; ++count) {
    if (!could_end_at(count) || (!size_is_number_ && count <= subscripts_.size()))
      continue;
    if (size_is_number_ || !subscripts_.empty() || !fits_more_dimensions(count))
      return {first_, count};
    refuse("the compiler does not say how many dimensions there are in {}");
  }
  fail("a strided update has at most {} dimensions", StridedCopy::max_rank);
}

std::size_t RecordReader::step_of(std::size_t dimension, std::size_t rank) const {
  const std::size_t step = subscripts_.size() == rank ? subscripts_[dimension].step.value_or(0) : 0;
  if (step == 0)
    refuse("the compiler does not say at which element to start {}");
  return step;
}

} // namespace

void decode_stride_records(const MapArrays &maps, std::size_t index, MapItem &item, StridedCopy &shape) {
  const RecordReader reader(maps, index, item);
  const std::span records = reader.records();
  const std::size_t rank = records.size() - 1;
  shape = {};
  shape.row_bytes = records.back().stride;
  Address begin = item.base;
  // A lower bound on the size of an element of the next dimension outwards.
  std::size_t extent = shape.row_bytes;
  for (std::size_t dimension = rank; dimension-- != 0;) {
    const auto [offset, count, stride] = records[dimension];
    // An offset counts elements of its dimension. Their size is the stride divided by the step.
    const bool is_innermost = dimension + 1 == rank;
    std::size_t element = is_innermost ? records.back().stride : stride;
    if (!is_innermost && offset != 0 && stride >= 2 * extent)
      element /= reader.step_of(dimension, rank);
    begin += offset * element;
    if (count != 0)
      extent += offset * element + (count - 1) * stride;
    add_outer_axis(shape, {count, stride, stride});
  }
  set_span(item, shape, begin);
}

} // namespace ferry::abi
