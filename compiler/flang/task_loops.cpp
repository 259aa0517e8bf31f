// LLVM computes a `taskloop`'s step outside the task and uses it inside, so flang 22 fails on any step but a
// constant. A loop with a step counts its iterations instead.
#include "compiler/flang/fir_builder.h"

#include <mlir/IR/Matchers.h>

namespace ferry::fortran {
namespace {

void count_iterations(omp::TaskloopOp construct, omp::LoopNestOp nest, unsigned depth) {
  const Value lower = nest.getLoopLowerBounds()[depth];
  const Value step = nest.getLoopSteps()[depth];
  const mlir::Type type = step.getType();
  FirBuilder outside(construct);
  const Value wide_step = outside.as_index(step);
  const Value span = outside.make<arith::SubIOp>(outside.as_index(nest.getLoopUpperBounds()[depth]),
                                                 outside.as_index(lower));
  const Value count = outside.make<arith::DivSIOp>(outside.make<arith::AddIOp>(span, wide_step), wide_step);
  const Value one = outside.cast(type, outside.index(1));
  nest.getLoopLowerBoundsMutable()[depth].set(one);
  nest.getLoopUpperBoundsMutable()[depth].set(outside.cast(type, count));
  nest.getLoopStepsMutable()[depth].set(one);

  FirBuilder inside(&nest.getRegion().front().front());
  Value number = nest.getIVs()[depth];
  auto earlier = inside.make<arith::SubIOp>(number, one);
  const Value counter = inside.make<arith::AddIOp>(lower, inside.make<arith::MulIOp>(earlier, step));
  number.replaceAllUsesExcept(counter, earlier);
}

} // namespace

void normalize_task_loops(mlir::ModuleOp module) {
  module.walk([](omp::TaskloopOp construct) {
    auto nest =
        llvm::cast<omp::LoopNestOp>(llvm::cast<omp::LoopWrapperInterface>(*construct).getWrappedLoop());
    for (unsigned depth = 0; depth < nest.getNumLoops(); ++depth)
      if (!mlir::matchPattern(without_conversions(nest.getLoopSteps()[depth]), mlir::m_One()))
        count_iterations(construct, nest, depth);
  });
}

} // namespace ferry::fortran
