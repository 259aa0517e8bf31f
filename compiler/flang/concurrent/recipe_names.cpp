// Flang gives the recipe of a `reduce` or `local` the name that OpenMP's like clause gets. With both in one
// file, it makes a further recipe of that name at each change between the two, and the module is invalid.
#include "compiler/flang/steps.h"

#include <llvm/ADT/StringSet.h>

namespace ferry::fortran {
namespace {

mlir::StringAttr own_name(mlir::StringAttr name) {
  return mlir::StringAttr::get(name.getContext(), name.getValue() + ".concurrent");
}

mlir::ArrayAttr own_names(mlir::ArrayAttr references) {
  llvm::SmallVector<mlir::Attribute> renamed;
  for (const auto reference : references.getAsRange<mlir::SymbolRefAttr>())
    renamed.push_back(mlir::SymbolRefAttr::get(own_name(reference.getRootReference())));
  return mlir::ArrayAttr::get(references.getContext(), renamed);
}

} // namespace

void separate_recipe_names(mlir::ModuleOp module) {
  module.walk([](fir::DoConcurrentLoopOp loop) {
    if (const mlir::ArrayAttr recipes = loop.getLocalSymsAttr())
      loop.setLocalSymsAttr(own_names(recipes));
    if (const mlir::ArrayAttr recipes = loop.getReduceSymsAttr())
      loop.setReduceSymsAttr(own_names(recipes));
  });
  llvm::StringSet<> names;
  for (mlir::Operation &recipe : llvm::make_early_inc_range(module.getOps())) {
    if (llvm::isa<fir::DeclareReductionOp, fir::LocalitySpecifierOp>(recipe))
      mlir::SymbolTable::setSymbolName(&recipe, own_name(mlir::SymbolTable::getSymbolName(&recipe)));
    else if (!llvm::isa<omp::DeclareReductionOp, omp::PrivateClauseOp>(recipe))
      continue;
    if (!names.insert(mlir::SymbolTable::getSymbolName(&recipe)).second)
      recipe.erase();
  }
}

} // namespace ferry::fortran
