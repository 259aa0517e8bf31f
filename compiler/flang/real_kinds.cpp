// At run time, flang's `selected_real_kind` offers kinds that the compiler itself may refuse. Configure
// scripts such as HDF5's then fail.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

void offer_only_enabled_kinds(mlir::ModuleOp module) {
  module.walk([](fir::CallOp call) {
    if (!call.getCallee() || call.getCallee()->getRootReference() != "_FortranASelectedRealKind")
      return;
    FirBuilder builder(call);
    call.getArgsMutable().append(
        builder.createIntegerConstant(builder.place, builder.getI32Type(), FERRY_REAL_KIND_BITS));
    mlir::func::FuncOp masked =
        builder.createFunction(builder.place, "_FortranASelectedRealKindMasked", call.getFunctionType());
    masked->setAttr(fir::FIROpsDialect::getFirRuntimeAttrName(), builder.getUnitAttr());
    call.setCalleeAttr(mlir::SymbolRefAttr::get(masked));
  });
}

} // namespace ferry::fortran
