// Avoids the forms of loops that LLVM translates wrongly for the host.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

/// With a schedule, each team would run all of a combined loop, or only a part of its share. And a `linear`
/// variable would get the wrong thread's last value.
void drop_schedules(omp::WsloopOp loop) {
  if (auto distribute = llvm::dyn_cast<omp::DistributeOp>(loop->getParentOp())) {
    distribute.setDistScheduleStatic(false);
    distribute.getDistScheduleChunkSizeMutable().clear();
  } else if (loop.getLinearVars().empty()) {
    return;
  }
  loop.setScheduleKind(std::nullopt);
  loop.setScheduleMod(std::nullopt);
  loop.setScheduleSimd(false);
  loop.getScheduleChunkMutable().clear();
}

/// Under `simd`, each thread would give the variable its own last value.
void move_linear_clause(omp::SimdOp lanes) {
  auto loop = llvm::dyn_cast<omp::WsloopOp>(lanes->getParentOp());
  if (!loop || lanes.getLinearVars().empty() || !loop.getLinearVars().empty())
    return;
  loop.getLinearVarsMutable().assign(lanes.getLinearVars());
  loop.getLinearStepVarsMutable().assign(lanes.getLinearStepVars());
  loop.setLinearVarTypesAttr(lanes.getLinearVarTypesAttr());
  lanes.getLinearVarsMutable().clear();
  lanes.getLinearStepVarsMutable().clear();
  lanes.removeLinearVarTypesAttr();
}

} // namespace

void repair_host_loops(mlir::ModuleOp module) {
  module.walk(move_linear_clause);
  module.walk(drop_schedules);
}

} // namespace ferry::fortran
