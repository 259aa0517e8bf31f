// Flang reaches a variable of an `equivalence` through a pointer, and gives its private copy only the room of
// that.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {
namespace {

template <class Recipe> void size_copy(Recipe recipe) {
  if (const auto pointer = llvm::dyn_cast<fir::PointerType>(recipe.getType()))
    recipe.setType(pointer.getEleTy());
}

} // namespace

void size_equivalenced_copies(mlir::ModuleOp module) {
  module.walk(size_copy<omp::PrivateClauseOp>);
  module.walk(size_copy<fir::LocalitySpecifierOp>);
}

} // namespace ferry::fortran
