// The intrinsics that find or combine an array's elements, in the forms that flang does not write out.
#include "runtime/gpu/fortran/arrays.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {
namespace {

FERRY_INLINE double real_at(const Descriptor &array, u64 index) {
  if (array.is_integer())
    return static_cast<double>(integer_at(array, index));
  if (array.type != Descriptor::real_4 && array.type != Descriptor::real_8)
    fail("in GPU code this intrinsic takes only integers, logicals and reals of up to 8 bytes");
  return array.type == Descriptor::real_4 ? read<float>(array.element(index))
                                          : read<double>(array.element(index));
}

FERRY_INLINE bool is_chosen(const Descriptor *mask, u64 index) {
  return mask == nullptr || integer_at(*mask, index) != 0;
}

FERRY_INLINE void make_integers(Descriptor &result, i32 kind, u32 rank, auto extent) {
  make_result(result, static_cast<Descriptor::Type>(Descriptor::integer_1 + __builtin_ctz(kind)), kind, rank,
              extent);
}

/// `IsEqual` and `IsExtreme` say whether an element replaces the best one so far. `best` is that one's index,
/// or negative if there is none yet.
struct IsEqual {
  const Descriptor &array;
  const Descriptor &wanted;
  bool takes_last;

  bool operator()(u64 index, i64 best) const {
    if (best >= 0 && !takes_last)
      return false;
    if (array.type == Descriptor::character)
      return compare_strings(array.element(index), wanted.data, array.element_size, wanted.element_size) == 0;
    if (array.is_logical())
      return (integer_at(array, index) != 0) == (integer_at(wanted, 0) != 0);
    return array.is_integer() && wanted.is_integer() ? integer_at(array, index) == integer_at(wanted, 0)
                                                     : real_at(array, index) == real_at(wanted, 0);
  }
};

struct IsExtreme {
  const Descriptor &array;
  bool is_maximum;
  bool takes_last;

  template <class Number> bool beats(Number own, Number other) const {
    if (__builtin_isnan(static_cast<double>(other)))
      return takes_last || !__builtin_isnan(static_cast<double>(own));
    return own == other ? takes_last : is_maximum ? own > other : own < other;
  }
  bool operator()(u64 index, i64 best) const {
    if (best < 0)
      return true;
    if (array.type == Descriptor::character)
      return beats(
          compare_strings(array.element(index), array.element(best), array.element_size, array.element_size),
          0);
    return array.is_integer() ? beats(integer_at(array, index), integer_at(array, best))
                              : beats(real_at(array, index), real_at(array, best));
  }
};

template <class Test>
void locate(Descriptor &result, const Descriptor &array, i32 kind, const Descriptor *mask, Test is_better) {
  i64 best = -1;
  for (u64 index = 0, count = array.count(); index < count; ++index)
    if (is_chosen(mask, index) && is_better(index, best))
      best = index;
  make_integers(result, kind, 1, [&](u32) { return array.rank; });
  for (u32 axis = 0; axis < array.rank; ++axis)
    set_integer(result, axis, best < 0 ? 0 : Lines(array, axis + 1).place_of(best) + 1);
}

template <class Test>
void locate_in_lines(Descriptor &result, const Descriptor &array, i32 kind, i32 dimension,
                     const Descriptor *mask, Test is_better) {
  const Lines lines(array, dimension);
  make_integers(result, kind, array.rank - 1, [&](u32 axis) { return lines.other_extent(axis); });
  for (u64 line = 0, count = result.count(); line < count; ++line) {
    i64 best = -1;
    for (u64 place = 0; place < lines.length(); ++place)
      if (const u64 index = lines.index(line, place); is_chosen(mask, index) && is_better(index, best))
        best = index;
    set_integer(result, line, best < 0 ? 0 : lines.place_of(best) + 1);
  }
}

/// If the sum of squares may have overflowed or underflowed, it is computed again from scaled elements.
template <class Element> FERRY_INLINE double norm(u64 count, Element element) {
  double sum = 0;
  double largest = 0;
  for (u64 index = 0; index < count; ++index) {
    const double value = element(index);
    sum += value * value;
    largest = max(largest, __builtin_fabs(value));
  }
  if (largest == 0 || __builtin_isinf(largest) || (largest > 0x1p-400 && largest < 0x1p400))
    return __builtin_sqrt(sum);
  const double scale = largest > 1 ? 0x1p-600 : 0x1p600;
  sum = 0;
  for (u64 index = 0; index < count; ++index)
    sum += element(index) * scale * (element(index) * scale);
  return __builtin_sqrt(sum) / scale;
}

template <class Operation>
i64 combine_bits(const Descriptor &array, const Descriptor *mask, i64 total, Operation operation) {
  for (u64 index = 0, count = array.count(); index < count; ++index)
    if (is_chosen(mask, index))
      total = operation(total, integer_at(array, index));
  return total;
}

template <class Operation>
void combine_bits_in_lines(Descriptor &result, const Descriptor &array, i32 dimension, const Descriptor *mask,
                           i64 start, Operation operation) {
  const Lines lines(array, dimension);
  make_result(result, array, array.rank - 1, [&](u32 axis) { return lines.other_extent(axis); });
  for (u64 line = 0, count = result.count(); line < count; ++line) {
    i64 total = start;
    for (u64 place = 0; place < lines.length(); ++place)
      if (const u64 index = lines.index(line, place); is_chosen(mask, index))
        total = operation(total, integer_at(array, index));
    set_integer(result, line, total);
  }
}

FERRY_INLINE i64 flip_if_true(i64 total, i64 own) { return total ^ (own != 0 ? 1 : 0); }

} // namespace

FERRY_ENTRY void _FortranAFindloc(Descriptor &result, const Descriptor &array, const Descriptor &wanted,
                                  i32 kind, const char *, i32, const Descriptor *mask, bool back) {
  locate(result, array, kind, mask, IsEqual{array, wanted, back});
}
FERRY_ENTRY void _FortranAFindlocDim(Descriptor &result, const Descriptor &array, const Descriptor &wanted,
                                     i32 kind, i32 dimension, const char *, i32, const Descriptor *mask,
                                     bool back) {
  locate_in_lines(result, array, kind, dimension, mask, IsEqual{array, wanted, back});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_LOCATE(name, is_maximum)                                                                       \
  FERRY_ENTRY void name(Descriptor &result, const Descriptor &array, i32 kind, const char *, i32,            \
                        const Descriptor *mask, bool back) {                                                 \
    locate(result, array, kind, mask, IsExtreme{array, is_maximum, back});                                   \
  }
#define FERRY_LOCATE_IN_LINES(name, is_maximum)                                                              \
  FERRY_ENTRY void name(Descriptor &result, const Descriptor &array, i32 kind, i32 dimension, const char *,  \
                        i32, const Descriptor *mask, bool back) {                                            \
    locate_in_lines(result, array, kind, dimension, mask, IsExtreme{array, is_maximum, back});               \
  }
#define FERRY_EXTREME(name, is_maximum)                                                                      \
  FERRY_LOCATE(name##Integer1, is_maximum)                                                                   \
  FERRY_LOCATE(name##Integer2, is_maximum)                                                                   \
  FERRY_LOCATE(name##Integer4, is_maximum)                                                                   \
  FERRY_LOCATE(name##Integer8, is_maximum)                                                                   \
  FERRY_LOCATE(name##Real4, is_maximum)                                                                      \
  FERRY_LOCATE(name##Real8, is_maximum)                                                                      \
  FERRY_LOCATE_IN_LINES(name##Dim, is_maximum)
#define FERRY_BITS(name, start, operation)                                                                   \
  FERRY_ENTRY i64 name##8(const Descriptor &array, const char *, i32, i32, const Descriptor *mask) {         \
    return combine_bits(array, mask, start, [](i64 total, i64 own) { return total operation own; });         \
  }                                                                                                          \
  FERRY_ENTRY i32 name##4(const Descriptor &array, const char *, i32, i32, const Descriptor *mask) {         \
    return static_cast<i32>(name##8(array, nullptr, 0, 0, mask));                                            \
  }                                                                                                          \
  FERRY_ENTRY void name##Dim(Descriptor &result, const Descriptor &array, i32 dimension, const char *, i32,  \
                             const Descriptor *mask) {                                                       \
    combine_bits_in_lines(result, array, dimension, mask, start,                                             \
                          [](i64 total, i64 own) { return total operation own; });                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_EXTREME(_FortranAMaxloc, true)
FERRY_EXTREME(_FortranAMinloc, false)
FERRY_BITS(_FortranAIAll, -1, &)
FERRY_BITS(_FortranAIAny, 0, |)
FERRY_BITS(_FortranAIParity, 0, ^)

FERRY_ENTRY bool _FortranAParity(const Descriptor &array, const char *, i32, i32) {
  return combine_bits(array, nullptr, 0, flip_if_true) != 0;
}
FERRY_ENTRY void _FortranAParityDim(Descriptor &result, const Descriptor &array, i32 dimension, const char *,
                                    i32) {
  combine_bits_in_lines(result, array, dimension, nullptr, 0, flip_if_true);
}

FERRY_HOT_ENTRY float _FortranANorm2_4(const Descriptor &array, const char *, i32, i32) {
  return static_cast<float>(
      norm(array.count(), [&](u64 index) { return read<float>(array.element(index)); }));
}
FERRY_HOT_ENTRY double _FortranANorm2_8(const Descriptor &array, const char *, i32, i32) {
  return norm(array.count(), [&](u64 index) { return read<double>(array.element(index)); });
}
FERRY_ENTRY void _FortranANorm2Dim(Descriptor &result, const Descriptor &array, i32 dimension, const char *,
                                   i32) {
  const Lines lines(array, dimension);
  make_result(result, array, array.rank - 1, [&](u32 axis) { return lines.other_extent(axis); });
  for (u64 line = 0, count = result.count(); line < count; ++line) {
    const double size =
        norm(lines.length(), [&](u64 place) { return real_at(array, lines.index(line, place)); });
    if (array.type == Descriptor::real_4)
      reinterpret_cast<float *>(result.data)[line] = static_cast<float>(size);
    else
      reinterpret_cast<double *>(result.data)[line] = size;
  }
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
