// Makes each component that a clause names an item of its own. Flang makes it a member of its variable, and
// then confuses the elements of an array, and takes an array with its own bounds to have a descriptor.
//
// Components of one object must keep their distances on the device. So the object gets a *span*: an item that
// copies nothing, and reaches from its first named component into its last. The runtime gives items that
// overlap one mapping. What an allocatable or a pointer on the way describes is an object too.
#include "compiler/flang/kernel_arguments.h"
#include "compiler/flang/members.h"

#include <mlir/IR/OperationSupport.h>

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;

/// An attribute of a span's bounds, which flang keeps when it makes its maps anew.
constexpr const char *span_mark = "ferry.span";

bool is_of_pointer(omp::MapInfoOp map) { return fir::isPointerType(map.getVarPtr().getType()); }
bool is_of_descriptor(omp::MapInfoOp map) { return has_mutable_descriptor(map.getVarPtr().getType()); }

/// A procedure that allocates and maps its argument may have been given a component.
bool may_be_component(omp::MapInfoOp map) {
  auto variable = map.getVarPtr().getDefiningOp<hlfir::DeclareOp>();
  return variable && variable.getDummyScope() && is_of_descriptor(map);
}

/// Flang computes each item's address afresh, and nothing is stored between two items of a directive.
bool are_computed_alike(Value left, Value right) {
  if (left == right)
    return true;
  auto first = llvm::dyn_cast<mlir::OpResult>(left);
  auto second = llvm::dyn_cast<mlir::OpResult>(right);
  return first && second && first.getResultNumber() == second.getResultNumber() &&
         mlir::OperationEquivalence::isEquivalentTo(
             first.getOwner(), second.getOwner(),
             [](Value one, Value other) { return mlir::success(are_computed_alike(one, other)); }, nullptr,
             mlir::OperationEquivalence::IgnoreLocations);
}

/// The address of the component's descriptor whose data holds the address. Null if the variable itself does.
Value find_holder(Value address) {
  while (!address.getDefiningOp<hlfir::DeclareOp>() && address.getDefiningOp() != nullptr) {
    mlir::Operation *source = address.getDefiningOp();
    if (source->getNumOperands() == 0)
      break;
    address = source->getOperand(0);
    if (llvm::isa<fir::LoadOp>(source))
      return address.getDefiningOp<hlfir::DeclareOp>() ? Value() : address;
  }
  return {};
}

/// Where a component, or the section of it that the map names, starts in its object.
Value compute_start(FirBuilder &builder, omp::MapInfoOp map) {
  Value start = builder.as_index(map.getVarPtr());
  auto array = llvm::dyn_cast<fir::SequenceType>(fir::unwrapRefType(map.getVarPtr().getType()));
  if (!array)
    return start;
  Value stride = compute_size(builder, array.getEleTy());
  for (const auto &[bounds, extent] : llvm::zip(map.getBounds(), array.getShape())) {
    const Value first = builder.as_index(bounds.getDefiningOp<omp::MapBoundsOp>().getLowerBound());
    start = builder.make<arith::AddIOp>(start, builder.make<arith::MulIOp>(first, stride));
    stride = builder.make<arith::MulIOp>(stride, builder.index(extent));
  }
  return start;
}

class Spans {
public:
  Spans(mlir::Operation *construct, omp::MapInfoOp parent)
      : construct_(construct), parent_(parent), builder_(construct) {
    builder_.setInsertionPoint(parent);
    objects_.emplace_back();
  }

  void add(omp::MapInfoOp component) {
    deletes_ |= omp::bitEnumContainsAny(component.getMapType(), MapFlags::del);
    add_part(component.getVarPtr(), compute_start(builder_, component), component.getNameAttr());
  }

  /// Makes the parent the variable's span unless a clause names it too. Returns the other objects' spans.
  llvm::SmallVector<omp::MapInfoOp> finish() {
    const MapFlags flags = deletes_ ? MapFlags::del : MapFlags::storage;
    if (parent_.getPartialMap()) {
      parent_.setMapType(flags);
      parent_.removeMapperIdAttr();
      parent_.getBoundsMutable().assign(bound_parts(objects_.front(), parent_.getVarPtr()));
    }
    llvm::SmallVector<omp::MapInfoOp> spans;
    for (const Object &object : llvm::drop_begin(objects_)) {
      // No later map of the variable would bring the rest of what a pointer points at.
      const bool is_whole =
          fir::isPointerType(object.descriptor.getType()) && !llvm::isa<omp::TargetOp>(construct_);
      const bool copies = is_whole && !llvm::isa<omp::TargetExitDataOp>(construct_);
      const Value bounds =
          is_whole ? bound_target(object.descriptor) : bound_parts(object, object.descriptor);
      spans.push_back(make_map(builder_, object.descriptor, fir::unwrapRefType(object.descriptor.getType()),
                               copies ? MapFlags::to : flags, omp::VariableCaptureKind::ByRef, bounds,
                               object.name));
    }
    return spans;
  }

private:
  struct Object {
    /// Null for the variable.
    Value descriptor;
    mlir::StringAttr name;
    /// The lowest and the highest address at which a part starts.
    Value first;
    Value last;
  };

  void add_part(Value address, Value start, mlir::StringAttr name) {
    const Value descriptor = find_holder(address);
    auto object = !descriptor ? objects_.begin()
                              : std::find_if(objects_.begin() + 1, objects_.end(), [&](const Object &known) {
                                  return are_computed_alike(known.descriptor, descriptor);
                                });
    if (object == objects_.end()) {
      add_part(descriptor, builder_.as_index(descriptor), name);
      objects_.push_back({descriptor, name, start, start});
      return;
    }
    object->first = object->first ? builder_.make<arith::MinUIOp>(object->first, start) : start;
    object->last = object->last ? builder_.make<arith::MaxUIOp>(object->last, start) : start;
  }

  Value bound_parts(const Object &object, Value variable) {
    const Value origin = builder_.as_index(has_mutable_descriptor(variable.getType())
                                               ? builder_.make<fir::BoxAddrOp>(builder_.load(variable))
                                               : variable);
    // LLVM cannot start the map of a `declare target` variable elsewhere.
    const Value first = !object.descriptor && is_declared_for_device(variable) ? origin : object.first;
    const Value reach = builder_.make<arith::SubIOp>(object.last, first);
    return bound_span(builder_.make<arith::SubIOp>(first, origin),
                      builder_.make<arith::AddIOp>(reach, builder_.index(1)));
  }

  Value bound_target(Value pointer) {
    const Storage storage = take_apart(builder_, pointer, /*may_be_absent=*/false);
    return bound_span(storage.offset, storage.size);
  }

  Value bound_span(Value offset, Value size) {
    const Value bounds = bound_bytes(builder_, offset, size);
    bounds.getDefiningOp()->setDiscardableAttr(span_mark, builder_.getUnitAttr());
    return bounds;
  }

  mlir::Operation *construct_;
  omp::MapInfoOp parent_;
  FirBuilder builder_;
  /// The variable comes first, and each other object after the one that holds its descriptor.
  std::vector<Object> objects_;
  bool deletes_ = false;
};

void hide_bounds(omp::MapInfoOp component) {
  if (auto address = component.getVarPtr().getDefiningOp<fir::BoxAddrOp>())
    component.getVarPtrMutable().assign(FirBuilder(component).hide_origin(address.getType(), address));
}

/// In `map(s%p, s%p(1:n))`, the first item stands for the pointer alone, which the second maps too.
bool is_named_for_its_section(omp::MapInfoOp component, llvm::ArrayRef<omp::MapInfoOp> all) {
  const std::string section = component.getName().value_or("").str() + "(";
  return is_of_pointer(component) && llvm::any_of(all, [&](omp::MapInfoOp other) {
           return is_of_pointer(other) && other.getName().value_or("").starts_with(section) &&
                  are_computed_alike(component.getVarPtr(), other.getVarPtr());
         });
}

/// Returns the items that the construct gets beside the parent, or in its place if that is erased.
llvm::SmallVector<omp::MapInfoOp> separate_members(mlir::Operation *construct, omp::MapInfoOp parent) {
  const Members members(parent);
  const bool is_update = llvm::isa<omp::TargetUpdateOp>(construct);
  // Being `implicit` has the runtime map only such components' data, and attach it whenever the variable is
  // mapped too.
  const bool are_loose = !is_update && !llvm::isa<omp::TargetOp>(construct) && parent.getPartialMap() &&
                         llvm::all_of(members.named, is_of_descriptor) &&
                         llvm::none_of(members.intermediate, is_of_pointer);
  llvm::SmallVector<omp::MapInfoOp> items;
  if (!is_update && !are_loose) {
    Spans spans(construct, parent);
    for (const omp::MapInfoOp component : members.named)
      spans.add(component);
    items = spans.finish();
    parent.setPartialMap(false);
  }
  parent.getMembersMutable().clear();
  parent.removeMembersIndexAttr();
  llvm::SmallVector<omp::MapInfoOp> needless(members.intermediate);
  for (omp::MapInfoOp component : members.named) {
    hide_bounds(component);
    if (are_loose)
      component.setMapType(component.getMapType() | MapFlags::implicit);
    (is_named_for_its_section(component, members.named) ? needless : items).push_back(component);
  }
  for (omp::MapInfoOp map : needless)
    map.erase();
  return items;
}

void repair_construct(mlir::Operation *construct) {
  mlir::MutableOperandRange operands =
      llvm::cast<omp::MapClauseOwningOpInterface>(construct).getMapVarsMutable();
  auto target = llvm::dyn_cast<omp::TargetOp>(construct);
  Values items;
  llvm::SmallVector<omp::MapInfoOp> needless;
  for (const Value item : Values(mlir::OperandRange(operands))) {
    auto map = item.getDefiningOp<omp::MapInfoOp>();
    if (map.getMembers().empty()) {
      if (llvm::isa<omp::TargetEnterDataOp, omp::TargetExitDataOp>(construct) && may_be_component(map))
        map.setMapType(map.getMapType() | MapFlags::implicit);
      items.push_back(item);
      continue;
    }
    const llvm::SmallVector<omp::MapInfoOp> added = separate_members(construct, map);
    if (map.getPartialMap())
      needless.push_back(map);
    else
      items.push_back(item);
    for (omp::MapInfoOp other : added)
      if (target)
        append_map(target, other);
      else
        items.push_back(other);
  }
  if (!target)
    operands.assign(items);
  for (omp::MapInfoOp map : needless)
    map.erase();
}

} // namespace

bool is_span(omp::MapInfoOp map) {
  return map.getBounds().size() == 1 && map.getBounds().front().getDefiningOp()->hasAttr(span_mark);
}

void separate_component_maps(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation *> constructs;
  module.walk([&constructs](omp::MapClauseOwningOpInterface construct) {
    if (!llvm::isa<omp::DeclareMapperInfoOp>(construct))
      constructs.push_back(construct);
  });
  llvm::for_each(constructs, repair_construct);
}

} // namespace ferry::fortran
