// In the GPU's job, flang drops each procedure that is not marked for the device, and all its calls in
// silence. It marks only what a region or a marked procedure calls by name.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

bool is_device_code(mlir::Operation *operation) {
  auto procedure = operation->getParentOfType<omp::DeclareTargetInterface>();
  return operation->getParentOfType<omp::TargetOp>() || (procedure && procedure.isDeclareTarget());
}

bool mark_for_device(mlir::Operation *procedure) {
  auto symbol = llvm::cast<omp::DeclareTargetInterface>(procedure);
  if (symbol.isDeclareTarget())
    return false;
  symbol.setDeclareTarget(omp::DeclareTargetDeviceType::any, omp::DeclareTargetCaptureClause::to,
                          /*automap=*/false);
  return true;
}

// Flang makes an external procedure public if both the host and a kernel call it, which MLIR rejects.
void hide_declarations(mlir::ModuleOp module) {
  for (mlir::func::FuncOp procedure : module.getOps<mlir::func::FuncOp>())
    if (procedure.isDeclaration())
      procedure.setPrivate();
}

bool mark_passed_procedures(mlir::ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  bool has_marked = false;
  module.walk([&](fir::AddrOfOp address) {
    auto procedure = symbols.lookup<mlir::func::FuncOp>(address.getSymbol().getRootReference());
    if (procedure && is_device_code(address))
      has_marked |= mark_for_device(procedure);
  });
  return has_marked;
}

bool mark_callees_of_recipes(mlir::ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  llvm::SetVector<mlir::Operation *> recipes;
  module.walk([&](mlir::Operation *user) {
    if (!llvm::isa<omp::TargetOp>(user) && !is_device_code(user))
      return;
    user->getAttrDictionary().walk([&](mlir::SymbolRefAttr name) {
      mlir::Operation *named = symbols.lookup(name.getRootReference());
      if (llvm::isa_and_present<omp::PrivateClauseOp, omp::DeclareReductionOp, fir::LocalitySpecifierOp>(
              named))
        recipes.insert(named);
    });
  });
  bool has_marked = false;
  for (mlir::Operation *recipe : recipes)
    recipe->walk([&](fir::CallOp call) {
      if (call.getCallee())
        has_marked |= mark_for_device(symbols.lookup(call.getCallee()->getRootReference()));
    });
  return has_marked;
}

} // namespace ferry::fortran
