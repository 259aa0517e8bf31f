// Flang allocates a temporary, such as the count of an inner loop that has jumps, in the nearest construct
// that will become a function. A `loop` is none, so its temporaries are the team's, and the threads among
// which flang later divides the loop would share them.
#include "compiler/flang/fir_builder.h"

#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

void move_temporaries_in(omp::LoopOp loop) {
  auto nest = llvm::cast<omp::LoopNestOp>(llvm::cast<omp::LoopWrapperInterface>(*loop).getWrappedLoop());
  const auto is_in_body = [nest](mlir::Operation *user) { return nest->isProperAncestor(user); };
  llvm::SetVector<Value> outside;
  mlir::getUsedValuesDefinedAbove(nest.getRegion(), outside);
  // A variable of the program has a declaration beside its memory, which is a use outside the loop.
  for (const Value value : outside)
    if (auto memory = value.getDefiningOp<fir::AllocaOp>();
        memory && llvm::all_of(memory->getUsers(), is_in_body))
      memory->moveBefore(&nest.getRegion().front().front());
}

} // namespace

void localize_loop_temporaries(mlir::ModuleOp module) { module.walk(move_temporaries_in); }

} // namespace ferry::fortran
