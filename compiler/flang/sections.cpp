// LLVM finds the start of a section from extents, which flang gives as 1 for a single subscript, and takes
// every section to be contiguous. Here the start comes from the strides, and an update with gaps gets the
// items of include/contract/section_items.h.
#include "compiler/flang/steps.h"
#include "include/contract/section_items.h"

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
    Value bytes = size_;
    for (const Axis &axis : axes_)
      bytes =
          builder_.add(bytes, builder_.make<LLVM::SMaxOp>(reach(axis), builder_.subtract(zero, reach(axis))));
    const Value is_empty = builder_.compare(LLVM::ICmpPredicate::eq, count(), zero);
    map_.getBoundsMutable().assign(
        make_bounds(builder_.select(is_empty, zero, lowest()), builder_.select(is_empty, zero, bytes)));
    map_.setVarType(builder_.getI8Type());
  }

  /// Returns the items for an update. The map may be a member of another, and so stays, but is left empty.
  Values describe_for_update() {
    const Value zero = builder_.number(0);
    const Value data =
        map_.getVarPtrPtr() ? builder_.load(builder_.pointer_type(), map_.getVarPtrPtr()) : map_.getVarPtr();
    const Value is_absent = builder_.compare(LLVM::ICmpPredicate::eq, data, builder_.null());
    Values items{make_item(builder_.element(builder_.getI8Type(), data, lowest()),
                           builder_.number(abi::section_mark + static_cast<std::int64_t>(axes_.size()) + 1))};
    const auto add_axis = [&](Value stride, Value count) {
      items.push_back(make_item(builder_.make<LLVM::IntToPtrOp>(builder_.pointer_type(), stride), count));
      items.back().getDefiningOp<omp::MapInfoOp>().removeMapperIdAttr();
    };
    for (const Axis &axis : llvm::reverse(axes_))
      add_axis(builder_.make<LLVM::SMaxOp>(axis.stride, builder_.subtract(zero, axis.stride)),
               builder_.select(is_absent, zero, axis.count));
    add_axis(builder_.number(1), size_);
    const mlir::OpBuilder::InsertionGuard guard(builder_);
    builder_.setInsertionPoint(map_);
    map_.getBoundsMutable().assign(make_bounds(builder_.number(0), builder_.number(0)));
    return items;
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

  /// From the first element to the last. It is negative if the axis runs backwards.
  Value reach(const Axis &axis) {
    return builder_.multiply(builder_.subtract(axis.count, builder_.number(1)), axis.stride);
  }

  /// The offset of the element that has the lowest address.
  Value lowest() {
    Value bytes = builder_.number(0);
    for (const Axis &axis : axes_)
      bytes = builder_.add(bytes, builder_.add(builder_.multiply(axis.first, axis.stride),
                                               builder_.make<LLVM::SMinOp>(reach(axis), builder_.number(0))));
    return bytes;
  }

  Value count() {
    Value product = builder_.number(1);
    for (const Axis &axis : axes_)
      product = builder_.multiply(product, axis.count);
    return product;
  }

  Value make_item(Value begin, Value size) {
    const Value bounds = make_bounds(builder_.number(0), size);
    auto item = llvm::cast<omp::MapInfoOp>(builder_.clone(*map_));
    item.getVarPtrMutable().assign(begin);
    item.getVarPtrPtrMutable().clear();
    item.getBoundsMutable().assign(bounds);
    item.setVarType(builder_.getI8Type());
    return item;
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

void repair_update(omp::TargetUpdateOp update) {
  Builder builder(update);
  Values items;
  for (const Value value : update.getMapVars()) {
    auto map = value.getDefiningOp<omp::MapInfoOp>();
    if (may_have_gaps(map))
      llvm::append_range(items, Section(builder, map).describe_for_update());
    items.push_back(value);
  }
  update.getMapVarsMutable().assign(items);
}

} // namespace

void repair_sections(mlir::ModuleOp module) {
  module.walk(repair_update);
  module.walk([](omp::MapInfoOp map) {
    if (!may_have_gaps(map) || llvm::any_of(map->getUsers(), llvm::IsaPred<omp::TargetUpdateOp>))
      return;
    Builder builder(map);
    if (Section section(builder, map); !section.has_fixed_shape)
      section.flatten();
  });
}

} // namespace ferry::fortran
