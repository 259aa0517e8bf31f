// Flang takes an array's columns to follow each other, which those of a pointer or an assumed-shape array
// need not. And it maps one byte for each element of an array of strings whose length is not a constant. Here
// a map gets the descriptor's strides, and the characters become its first dimension.
#include "compiler/flang/kernel_arguments.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/Dominance.h>

namespace ferry::fortran {
namespace {

/// The variable whose data lies at the address, if a descriptor describes it. Otherwise null.
Value find_described(Value address) {
  mlir::Operation *source = address.getDefiningOp();
  if (auto guard = llvm::dyn_cast_if_present<fir::IfOp>(source))
    return find_described(guard.getThenRegion().front().getTerminator()->getOperand(0));
  if (auto field = llvm::isa_and_present<fir::LoadOp>(source)
                       ? source->getOperand(0).getDefiningOp<fir::BoxOffsetOp>()
                       : fir::BoxOffsetOp())
    return field.getBoxRef();
  const bool is_declared = llvm::isa_and_present<hlfir::DeclareOp>(source);
  if (!is_declared && !llvm::isa_and_present<fir::BoxAddrOp>(source))
    return {};
  const Value variable = is_declared ? source->getResult(0) : source->getOperand(0);
  return llvm::isa<fir::BaseBoxType>(variable.getType()) ? variable : Value();
}

void state_true_strides(omp::MapInfoOp map) {
  const bool has_own_descriptor = map.getVarPtrPtr() && has_mutable_descriptor(map.getVarPtr().getType());
  Value variable = has_own_descriptor ? map.getVarPtr() : find_described(map.getVarPtr());
  const mlir::Type pointee = fir::unwrapRefType(map.getVarPtr().getType());
  if (!variable && llvm::isa<fir::SequenceType>(pointee) && fir::isa_char(element_of(pointee)) &&
      !fir::hasDynamicSize(pointee))
    variable = map.getVarPtr();
  if (!variable || map.getBounds().empty() || is_span(map) ||
      hlfir::Entity(variable).getRank() != static_cast<int>(map.getBounds().size()) ||
      !mlir::DominanceInfo().properlyDominates(variable, map))
    return;
  const bool has_strings = fir::isa_char(fir::unwrapSequenceType(map.getVarType()));
  if (!has_strings && has_contiguous_elements(variable))
    return;
  FirBuilder builder(map);
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  const Storage storage = take_apart(builder, variable, declaration && as_variable(declaration).isOptional());
  const Value one = builder.index(1);
  Values all;
  const auto add_bounds = [&](Value lower, Value upper, Value extent, Value stride) {
    all.push_back(builder.make<omp::MapBoundsOp>(builder.getType<omp::MapBoundsType>(), lower, upper, extent,
                                                 stride, /*stride_in_bytes=*/true, one));
  };
  if (has_strings)
    add_bounds(builder.index(0), builder.make<arith::SubIOp>(storage.element_size, one), storage.element_size,
               one);
  map.setVarType(has_strings ? builder.getI8Type() : fir::unwrapSequenceType(map.getVarType()));
  Value stride = storage.element_size;
  for (const auto &[axis, given] : llvm::enumerate(map.getBounds())) {
    auto bounds = given.getDefiningOp<omp::MapBoundsOp>();
    add_bounds(bounds.getLowerBound(), bounds.getUpperBound(), storage.extents[axis],
               storage.strides.empty() ? stride : storage.strides[axis]);
    stride = builder.make<arith::MulIOp>(stride, storage.extents[axis]);
  }
  map.getBoundsMutable().assign(all);
  map->setDiscardableAttr(strides_mark, builder.getUnitAttr());
}

/// A component has no bounds if it is named whole, and of an array of strings flang would then map only the
/// first.
void bound_whole_strings(omp::MapInfoOp map) {
  auto array = llvm::dyn_cast<fir::SequenceType>(map.getVarType());
  if (!array || !fir::isa_char(array.getEleTy()) || fir::hasDynamicSize(array) || !map.getBounds().empty())
    return;
  FirBuilder builder(map);
  const Value size = builder.index(find_fixed_size(builder.getModule(), array).value());
  map.getBoundsMutable().assign(bound_bytes(builder, builder.index(0), size));
  map.setVarType(builder.getI8Type());
}

} // namespace

void state_strides(mlir::ModuleOp module) {
  module.walk(state_true_strides);
  module.walk(bound_whole_strings);
}

} // namespace ferry::fortran
