// Flang maps an optional scalar even if it is absent, and its address is then null. Here its map gets bounds,
// as an optional array's has, which are empty in that case.
#include "compiler/flang/fir.h"
#include "compiler/flang/steps.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace ferry::fortran {

void bound_optional_scalars(mlir::ModuleOp module) {
  module.walk([](omp::MapInfoOp map) {
    const Value variable = map.getVarPtr();
    if (!has_any(variable.getDefiningOp(), VariableFlags::optional) || !fir::isa_trivial(map.getVarType()) ||
        map.getVarPtrPtr() || !map.getBounds().empty())
      return;
    Builder builder(map);
    const Value is_present = make_named(builder, "fir.is_present", variable, builder.getI1Type());
    const Value zero = builder.make<mlir::arith::ConstantIndexOp>(0);
    const Value one = builder.make<mlir::arith::ConstantIndexOp>(1);
    const Value count = builder.make<mlir::arith::SelectOp>(is_present, one, zero);
    const Value last = builder.make<mlir::arith::SubIOp>(count, one);
    map.getBoundsMutable().assign(builder.make<omp::MapBoundsOp>(
        builder.getType<omp::MapBoundsType>(), zero, last, count, one, /*stride_in_bytes=*/false, zero));
  });
}

} // namespace ferry::fortran
