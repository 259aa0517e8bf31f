// LLVM finds the start of a section from extents, which flang gives as 1 for a single subscript, and takes
// every section to be contiguous. Here the start comes from the strides, and an update with gaps goes column
// by column.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

class Section {
public:
  Section(Builder &builder, omp::MapInfoOp map) : builder_(builder), map_(map), element_(map.getVarType()) {
    llvm::SmallVector<std::uint64_t> extents;
    while (auto array = llvm::dyn_cast<LLVM::LLVMArrayType>(element_)) {
      extents.push_back(array.getNumElements());
      element_ = array.getElementType();
    }
    has_fixed_shape = !extents.empty();
    // Any further extent is the length of a string.
    for (; extents.size() > map.getBounds().size(); extents.pop_back())
      element_ = LLVM::LLVMArrayType::get(element_, extents.back());
    size_ = builder.number(builder.size_of(element_));
    Value next_stride = size_;
    for (const auto &[axis, value] : llvm::enumerate(map.getBounds())) {
      auto bounds = value.getDefiningOp<omp::MapBoundsOp>();
      Value stride = next_stride;
      if (!has_fixed_shape && bounds.getStrideInBytes())
        stride = bounds.getStride();
      else if (!has_fixed_shape && map.getVarPtrPtr())
        stride = read_stride(axis);
      const Value count =
          builder.add(builder.subtract(bounds.getUpperBound(), bounds.getLowerBound()), builder.number(1));
      axes_.push_back({bounds.getLowerBound(), builder.make<LLVM::SMaxOp>(count, builder.number(0)), stride});
      next_stride = builder.multiply(stride, extents.empty() ? bounds.getExtent()
                                                             : builder.number(extents.pop_back_val()));
    }
  }

  /// Gives the map one range of elements, from the section's lowest to its highest. An assumed-shape array or
  /// a pointer may have gaps, or run backwards.
  void flatten() {
    const Value zero = builder_.number(0);
    Value lowest = start();
    Value highest = lowest;
    for (const Axis &axis : axes_) {
      const Value reach = builder_.multiply(builder_.subtract(axis.count, builder_.number(1)), axis.stride);
      lowest = builder_.add(lowest, builder_.make<LLVM::SMinOp>(reach, zero));
      highest = builder_.add(highest, builder_.make<LLVM::SMaxOp>(reach, zero));
    }
    const Value is_empty = builder_.compare(LLVM::ICmpPredicate::eq, count(axes_), zero);
    const Value bytes = builder_.add(builder_.subtract(highest, lowest), size_);
    map_.getBoundsMutable().assign(
        make_bounds(builder_.select(is_empty, zero, lowest), builder_.select(is_empty, zero, bytes)));
    map_.setVarType(builder_.getI8Type());
  }

  /// Adds an update for each contiguous piece of the section, and leaves the original map empty.
  void update_in_pieces(omp::TargetUpdateOp update) {
    const Value one = builder_.number(1);
    const Value zero = builder_.number(0);
    Value is_contiguous = builder_.number(1, 1);
    Value covered = size_;
    for (const Axis &axis : axes_) {
      is_contiguous = builder_.make<LLVM::AndOp>(
          is_contiguous,
          builder_.make<LLVM::OrOp>(builder_.compare(LLVM::ICmpPredicate::eq, axis.stride, covered),
                                    builder_.compare(LLVM::ICmpPredicate::eq, axis.count, one)));
      covered = builder_.multiply(covered, axis.count);
    }
    // A piece is a column or, if that has gaps too, an element.
    llvm::SmallVector<Axis> outer = axes_;
    const Value has_dense_columns = builder_.compare(LLVM::ICmpPredicate::eq, axes_[0].stride, size_);
    outer[0].count = builder_.select(has_dense_columns, one, axes_[0].count);
    const Value data =
        map_.getVarPtrPtr() ? builder_.load(builder_.pointer_type(), map_.getVarPtrPtr()) : map_.getVarPtr();
    const Value length =
        builder_.select(is_contiguous, count(axes_), builder_.select(has_dense_columns, axes_[0].count, one));
    const Value pieces = builder_.select(builder_.compare(LLVM::ICmpPredicate::eq, count(axes_), zero), zero,
                                         builder_.select(is_contiguous, one, count(outer)));
    builder_.count(zero, pieces, one, [&](Value rest) {
      Value offset = start();
      for (const Axis &axis : outer) {
        offset = builder_.add(offset,
                              builder_.multiply(builder_.make<LLVM::URemOp>(rest, axis.count), axis.stride));
        rest = builder_.make<LLVM::UDivOp>(rest, axis.count);
      }
      const Value address = builder_.element(builder_.getI8Type(), data, offset);
      const Value bounds = make_bounds(zero, length);
      auto piece = llvm::cast<omp::MapInfoOp>(builder_.clone(*map_));
      piece.getVarPtrMutable().assign(address);
      piece.getVarPtrPtrMutable().clear();
      piece.getBoundsMutable().assign(bounds);
      piece.setVarType(element_);
      auto copy = llvm::cast<omp::TargetUpdateOp>(builder_.clone(*update));
      copy.getMapVarsMutable().assign(piece.getResult());
      copy.setNowait(false);
    });
    builder_.setInsertionPoint(map_);
    map_.getBoundsMutable().assign(make_bounds(builder_.number(0), builder_.number(0)));
  }

  bool has_fixed_shape;

private:
  struct Axis {
    /// `first` counts from 0, and `stride` is in bytes.
    Value first;
    Value count;
    Value stride;
  };

  /// Reads from the array's descriptor. The map points at its first field, the address of the data.
  Value read_stride(unsigned axis) {
    constexpr unsigned head_words = 3;
    constexpr unsigned words_for_each_axis = 3;
    constexpr unsigned stride_word = 2;
    const mlir::Type word = builder_.getI64Type();
    return builder_.load(
        word, builder_.element(word, map_.getVarPtrPtr(),
                               builder_.number(head_words + axis * words_for_each_axis + stride_word)));
  }

  Value start() {
    Value bytes = builder_.number(0);
    for (const Axis &axis : axes_)
      bytes = builder_.add(bytes, builder_.multiply(axis.first, axis.stride));
    return bytes;
  }

  Value count(llvm::ArrayRef<Axis> axes) {
    Value product = builder_.number(1);
    for (const Axis &axis : axes)
      product = builder_.multiply(product, axis.count);
    return product;
  }

  Value make_bounds(Value first, Value length) {
    const Value one = builder_.number(1);
    return builder_.make<omp::MapBoundsOp>(builder_.getType<omp::MapBoundsType>(), first,
                                           builder_.subtract(builder_.add(first, length), one), length, one,
                                           /*stride_in_bytes=*/false, one);
  }

  Builder &builder_;
  omp::MapInfoOp map_;
  mlir::Type element_;
  Value size_;
  llvm::SmallVector<Axis> axes_;
};

bool may_have_gaps(omp::MapInfoOp map) {
  return map.getMembers().empty() &&
         (map.getBounds().size() > 1 || (map->hasAttr(strides_mark) && !map.getBounds().empty()));
}

} // namespace

void repair_sections(mlir::ModuleOp module) {
  llvm::SmallVector<omp::TargetUpdateOp> updates;
  module.walk([&updates](omp::TargetUpdateOp update) { updates.push_back(update); });
  for (omp::TargetUpdateOp update : updates)
    for (const Value value : Values(update.getMapVars()))
      if (auto map = value.getDefiningOp<omp::MapInfoOp>(); may_have_gaps(map)) {
        Builder builder(update);
        Section(builder, map).update_in_pieces(update);
      }
  module.walk([](omp::MapInfoOp map) {
    if (!may_have_gaps(map) || llvm::any_of(map->getUsers(), llvm::IsaPred<omp::TargetUpdateOp>))
      return;
    Builder builder(map);
    if (Section section(builder, map); !section.has_fixed_shape)
      section.flatten();
  });
}

} // namespace ferry::fortran
