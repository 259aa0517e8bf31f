// Flang has read the file as for the host, and so has put private arrays on the heap. A GPU's heap is slow
// and small, so they are moved to the stack where possible.
#include "compiler/flang/fir.h"
#include "compiler/flang/storage.h"
#include "include/contract/pass_interface.h"

#include <flang/Optimizer/Builder/Runtime/Derived.h>
#include <flang/Optimizer/Dialect/FIROps.h>

namespace ferry::fortran {
namespace {

llvm::SmallVector<mlir::Operation *> list_named(mlir::Operation *recipe, llvm::StringRef name) {
  llvm::SmallVector<mlir::Operation *> found;
  recipe->walk([&](mlir::Operation *operation) {
    if (is_named(operation, name))
      found.push_back(operation);
  });
  return found;
}

void move_to_stack(mlir::Operation *recipe) {
  for (mlir::Operation *allocation : list_named(recipe, "fir.allocmem")) {
    Builder builder(allocation);
    const mlir::Type address = allocation->getResult(0).getType();
    const Value variable = make_named(builder, "fir.alloca", allocation->getOperands(),
                                      fir::ReferenceType::get(fir::unwrapRefType(address)),
                                      allocation->getAttrDictionary().getValue());
    allocation->getResult(0).replaceAllUsesWith(make_named(builder, "fir.convert", variable, address));
    allocation->erase();
  }
  for (mlir::Operation *release : list_named(recipe, "fir.freemem"))
    release->erase();
}

/// Flang gives a private copy allocatable components of its own, and never frees them.
void free_components(omp::PrivateClauseOp recipe) {
  const mlir::Type type = recipe.getType();
  if (!has_allocatables(element_of(type)) || fir::isPointerType(type))
    return;
  FirBuilder builder(recipe);
  if (recipe.getDeallocRegion().empty()) {
    mlir::Region &start = recipe.getInitRegion().empty() ? recipe.getCopyRegion() : recipe.getInitRegion();
    if (start.empty())
      return;
    builder.createBlock(&recipe.getDeallocRegion(), {}, start.getArgument(0).getType(), builder.place);
    builder.make<omp::YieldOp>();
  }
  builder.setInsertionPointToStart(&recipe.getDeallocRegion().front());
  const Value copy = recipe.getDeallocMoldArg();
  fir::runtime::genDerivedTypeDestroy(
      builder, builder.place,
      has_mutable_descriptor(copy.getType()) ? builder.load(copy) : builder.createBox(builder.place, copy));
}

} // namespace

void move_private_arrays_to_stack(mlir::ModuleOp module) {
  for (const omp::DeclareReductionOp recipe : module.getOps<omp::DeclareReductionOp>())
    move_to_stack(recipe);
  for (fir::LocalitySpecifierOp recipe : module.getOps<fir::LocalitySpecifierOp>())
    if (!fir::isAllocatableType(recipe.getType()))
      move_to_stack(recipe);
  // The program may deallocate a private allocatable.
  for (omp::PrivateClauseOp recipe : llvm::to_vector(module.getOps<omp::PrivateClauseOp>())) {
    if (!fir::isAllocatableType(recipe.getType()))
      move_to_stack(recipe);
    free_components(recipe);
  }
}

void check_private_allocations(mlir::ModuleOp module) {
  for (omp::PrivateClauseOp recipe : llvm::to_vector(module.getOps<omp::PrivateClauseOp>()))
    recipe.walk([](LLVM::CallOp call) {
      if (call.getCallee() != "malloc")
        return;
      call.getResult().replaceAllUsesWith(Builder(call).call(
          pass_interface::private_allocation_entry, call.getResult().getType(), call.getArgOperands()));
      call.erase();
    });
}

} // namespace ferry::fortran
