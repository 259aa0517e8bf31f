// Where flang takes an array to start at 1, though it may not.
#include "compiler/flang/fir_builder.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/Support/Utils.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace ferry::fortran {
namespace {

Value find_lower_bound(FirBuilder &builder, Value array, unsigned axis) {
  if (array.getDefiningOp<hlfir::DeclareOp>()) {
    const hlfir::Entity variable(array.getDefiningOp<hlfir::DeclareOp>().getBase());
    return builder.as_index(hlfir::genLBound(builder.place, builder, variable, axis));
  }
  if (llvm::isa<fir::BaseBoxType>(array.getType()))
    return builder.make<fir::BoxDimsOp>(array, builder.index(axis)).getLowerBound();
  auto component = array.getDefiningOp<fir::CoordinateOp>();
  auto record =
      component ? llvm::dyn_cast<fir::RecordType>(fir::getFortranElementType(component.getRef().getType()))
                : fir::RecordType();
  if (!record || !component.getFieldIndices())
    return builder.index(1);
  const std::string &name = record.getTypeList()[component.getFieldIndices()->back()].first;
  const auto bounds = fir::getComponentLowerBoundsIfNonDefault(record, name, builder.getModule());
  return builder.index(bounds ? (*bounds)[axis] : 1);
}

/// On the way to a mapped component, as in `map(levels(k)%values)`, flang subtracts 1 from each subscript.
void repair_subscripts(Value address) {
  mlir::Operation *step = address.getDefiningOp();
  if (!llvm::isa_and_present<fir::CoordinateOp, fir::LoadOp>(step))
    return;
  const Value array = step->getOperand(0);
  repair_subscripts(array);
  for (const auto &[axis, subscript] : llvm::enumerate(step->getOperands().drop_front()))
    if (auto offset = subscript.getDefiningOp<arith::SubIOp>();
        offset && mlir::isConstantIntValue(offset.getRhs(), 1)) {
      FirBuilder builder(offset);
      offset.getRhsMutable().assign(find_lower_bound(builder, array, axis));
    }
}

/// The inline code for these adds the lower bounds twice.
template <class Shift> void rebase_operand(Shift shift) {
  const Value array = shift.getArray();
  if (!llvm::isa<fir::BaseBoxType>(array.getType()))
    return;
  FirBuilder builder(shift);
  const auto type = llvm::cast<fir::BaseBoxType>(array.getType());
  shift.getArrayMutable().assign(builder.make<fir::ReboxOp>(
      type.getBoxTypeWithNewAttr(fir::BaseBoxType::Attribute::None), array, Value(), Value()));
}

} // namespace

void respect_lower_bounds(mlir::ModuleOp module) {
  module.walk([](omp::MapInfoOp map) { repair_subscripts(map.getVarPtr()); });
  module.walk(rebase_operand<hlfir::CShiftOp>);
  module.walk(rebase_operand<hlfir::EOShiftOp>);
}

} // namespace ferry::fortran
