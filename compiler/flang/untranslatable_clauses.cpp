// LLVM cannot translate some clauses, for each of which a stricter form is as right.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

template <class Loop> void drop_order(Loop loop) {
  loop.removeOrderAttr();
  loop.removeOrderModAttr();
}

/// An update that is no single instruction starts with a load, which LLVM gives the construct's order.
template <class Atomic> void strengthen_release(Atomic atomic) {
  using Order = omp::ClauseMemoryOrderKind;
  if (atomic.getMemoryOrder() == Order::Release || atomic.getMemoryOrder() == Order::Acq_rel)
    atomic.setMemoryOrder(Order::Seq_cst);
}

} // namespace

void drop_untranslatable_clauses(mlir::ModuleOp module) {
  module.walk(drop_order<omp::WsloopOp>);
  module.walk(drop_order<omp::DistributeOp>);
  module.walk(strengthen_release<omp::AtomicUpdateOp>);
  module.walk(strengthen_release<omp::AtomicCaptureOp>);
}

} // namespace ferry::fortran
