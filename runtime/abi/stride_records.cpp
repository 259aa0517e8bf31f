// Clang's own description of a strided update, which a program has unless Ferry's front end has replaced it.
// The records leave out their own number and each dimension's step. Where those matter, the item's expression
// is the only other place that has them. If it does not, the update is ambiguous.
#include "plugin/drivers/strided.h"
#include "runtime/abi/stride_decoder.h"
#include "runtime/images/program.h"
#include "runtime/mapping/source_text.h"
#include "support/error.h"

#include <algorithm>
#include <bit>
#include <set>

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
  bool could_go_on(std::size_t count) const;
  std::size_t look_further(std::size_t count) const;
  std::string describe_lack(std::string_view lack, std::string_view consequence = "") const;
  void report_ambiguity(std::string_view lack) const;

  const StrideRecord *first_;
  /// The number of records or, if the innermost length is computed, the bytes of the innermost dimension.
  std::uint64_t size_;
  /// Clang keeps the sizes in a constant of the program, unless one is computed or a task has copied them.
  bool size_is_number_;
  /// A constant of the program, so its address identifies the library.
  const std::uint64_t *type_;
  const MapItem &item_;
  /// One for each dimension. Empty if the expression is not known.
  std::vector<Subscript> subscripts_;
};

RecordReader::RecordReader(const MapArrays &maps, std::size_t index, const MapItem &item)
    : first_(static_cast<const StrideRecord *>(maps.begins[index])), size_(maps.sizes[index]),
      size_is_number_(Program::instance().library_holding(address_of(maps.sizes)) != nullptr),
      type_(maps.types + index), item_(item), subscripts_(read_subscripts(item.name)) {
  if ((*type_ & map_member_of) != 0) throw Error(describe_lack("where in its struct to find"));
  // Plain indices before the first section have no records. Clang adds them to the base only if they lead to
  // a pointer with one section.
  const auto section = std::ranges::find_if(subscripts_, &Subscript::is_section);
  if (subscripts_.end() - section > 1 &&
      !std::ranges::all_of(subscripts_.begin(), section, &Subscript::is_zero))
    report_ambiguity("the leading index of");
  subscripts_.erase(subscripts_.begin(), section);
}

std::string RecordReader::describe_lack(std::string_view lack, std::string_view consequence) const {
  return fmt::format("the compiler does not say {} {}{}", lack,
                     quote_expression(item_.name, "a strided section"), consequence) +
         (is_nameless(item_.name) ? note("with -g or -gline-tables-only it says more") : "") +
         help("compile its file with this release's ferry-cc or ferry-c++, or use omp_target_memcpy_rect");
}

/// Programs that an earlier release's wrappers built must go on running, so they get one warning for each
/// ambiguous item. Any other program is refused.
void RecordReader::report_ambiguity(std::string_view lack) const {
  static std::mutex mutex;
  static auto &warned = *new std::set<std::pair<const void *, const void *>>; // guarded by mutex
  // The linker merges equal map types, so it takes the name too to tell two items apart.
  const std::pair<const void *, const void *> key(type_, item_.name);
  if (const std::lock_guard lock(mutex); warned.contains(key)) return;
  // This waits for the loader, under whose lock a constructor may come here too. So the mutex must be free.
  const auto library = Program::instance().library_holding(address_of(type_));
  if (library == nullptr || !library->is_linked_by_wrappers()) throw Error(describe_lack(lack));
  if (const std::lock_guard lock(mutex); !warned.insert(key).second) return;
  print_warning(describe_lack(lack, ", so the wrong elements may move"));
}

/// A dimension `[0:1]` looks like the closing record too, so the size must agree.
[[gnu::no_sanitize_address]] bool RecordReader::could_end_at(std::size_t count) const {
  const StrideRecord &last = first_[count - 1];
  return last.offset == 0 && last.count == 1 &&
         (size_ == count || (!size_is_number_ && size_ == first_[count - 2].count * last.stride));
}

/// Whether the size also fits another section, in which the last of `count` records is a dimension. It would
/// be the size of a part of that dimension's element, or count further records. Each dimension of an array is
/// taken to have two elements at least.
bool RecordReader::could_go_on(std::size_t count) const {
  const StrideRecord &last = first_[count - 1], &before = first_[count - 2];
  const bool could_be_part = size_ < last.stride || (size_ == last.stride && before.offset != 0),
             could_count_more = size_ > count && size_ - count <= std::bit_width(last.stride);
  return before.stride > last.stride && (could_be_part || could_count_more);
}

/// The last possible end among the records after `count` that would fit inside the one before. This reads one
/// record's worth of the caller's frame beyond the true end, so it is only for updates that were reported.
[[gnu::no_sanitize_address]] std::size_t RecordReader::look_further(std::size_t count) const {
  for (std::size_t next = count; next < most_records; ++next) {
    const std::uint64_t room = first_[count - 1].stride, stride = first_[next].stride;
    if (stride == 0 || stride > room || first_[next].offset >= room ||
        first_[next].count > divide_up(room, stride))
      break;
    if (could_end_at(next + 1)) count = next + 1;
  }
  return count;
}

std::span<const StrideRecord> RecordReader::records() const {
  for (std::size_t count = 2; count <= most_records; ++count) {
    if (!could_end_at(count) || (!size_is_number_ && count <= subscripts_.size())) continue;
    if (size_is_number_ || !subscripts_.empty() || !could_go_on(count)) return {first_, count};
    report_ambiguity("how many dimensions there are in");
    return {first_, look_further(count)};
  }
  fail("a strided update has at most {} dimensions", StridedCopy::max_rank);
}

std::size_t RecordReader::step_of(std::size_t dimension, std::size_t rank) const {
  const std::size_t step = subscripts_.size() == rank ? subscripts_[dimension].step.value_or(0) : 0;
  if (step != 0) return step;
  report_ambiguity("at which element to start");
  return 1;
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
    if (!is_innermost && offset != 0 && stride >= 2 * extent) element /= reader.step_of(dimension, rank);
    begin += offset * element;
    if (count != 0) extent += offset * element + (count - 1) * stride;
    add_outer_axis(shape, {count, stride, stride});
  }
  set_span(item, shape, begin);
}

} // namespace ferry::abi
