// Finds the inner loops whose iterations may run in any order, and notes their flags for loops.cpp. See
// include/contract/free_loops.h.
#include "include/contract/free_loops.h"
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/steps.h"
#include "include/contract/fortran_host.h"

namespace ferry::fortran {
namespace {

namespace free_loop = contract::free_loop;

bool allows_any_order(mlir::Operation *construct) {
  if (auto simd = llvm::dyn_cast<omp::SimdOp>(construct))
    return !simd.getSafelen();
  if (auto shared = llvm::dyn_cast<omp::WsloopOp>(construct))
    return !shared.getOrdered();
  return llvm::isa<omp::LoopNestOp, omp::DistributeOp, omp::LoopOp, omp::ParallelOp, fir::IfOp,
                   fir::DoConcurrentOp, fir::DoConcurrentLoopOp>(construct);
}

/// A region with several blocks may hide a loop.
bool is_in_free_nest(omp::LoopNestOp nest) {
  for (mlir::Region *region = nest->getParentRegion(); region->hasOneBlock();
       region = region->getParentRegion()) {
    mlir::Operation *parent = region->getParentOp();
    if (auto function = llvm::dyn_cast<mlir::func::FuncOp>(parent))
      return function.getName().starts_with(contract::concurrent_body_prefix);
    if (llvm::isa<omp::TeamsOp>(parent))
      return true;
    if (!allows_any_order(parent))
      return false;
  }
  return false;
}

/// The values that the loop computes from its counters, also by way of scalar variables.
llvm::DenseSet<Value> list_varying(omp::LoopNestOp nest) {
  llvm::SetVector<Value> varying(nest.getIVs().begin(), nest.getIVs().end());
  for (std::size_t next = 0; next < varying.size(); ++next)
    for (mlir::OpOperand &use : varying[next].getUses()) {
      mlir::Operation *user = use.getOwner();
      if (!nest->isAncestor(user) || llvm::isa<hlfir::DesignateOp>(user))
        continue;
      if (llvm::isa<fir::StoreOp, hlfir::AssignOp>(user) && use.getOperandNumber() == 0)
        varying.insert(find_whole(user->getOperand(1)));
      if (llvm::isa<fir::DoConcurrentLoopOp>(user))
        varying.insert_range(user->getRegion(0).getArguments());
      varying.insert_range(user->getResults());
    }
  return {varying.begin(), varying.end()};
}

/// Whether its counters appear more often in later subscripts than in first ones.
bool is_strided(omp::LoopNestOp nest) {
  const llvm::DenseSet<Value> varying = list_varying(nest);
  int balance = 0;
  nest.walk([&](hlfir::DesignateOp element) {
    const auto varies = [&varying](Value subscript) { return varying.contains(subscript); };
    if (llvm::any_of(element.getIndices(), varies))
      balance += varies(element.getIndices().front()) ? 1 : -1;
  });
  return balance < 0;
}

void note_flags(omp::LoopNestOp nest) {
  llvm::SmallVector<omp::LoopWrapperInterface> wrappers;
  nest.gatherWrappers(wrappers);
  if (!llvm::all_of(wrappers, allows_any_order) ||
      llvm::any_of(wrappers, [](mlir::Operation *wrapper) { return llvm::isa<omp::DistributeOp>(wrapper); }))
    return;
  const bool has_region = llvm::isa<omp::WsloopOp>(wrappers.back()) && find_enclosing<omp::ParallelOp>(nest);
  const unsigned flags = (is_in_free_nest(nest) ? free_loop::is_in_free_nest : 0U) |
                         (has_region ? free_loop::has_region : 0U) |
                         (is_strided(nest) ? free_loop::is_strided : 0U);
  if (!has_region || (flags & free_loop::is_in_free_nest) != 0)
    nest->setDiscardableAttr(free_loop_mark, mlir::Builder(nest).getI32IntegerAttr(flags));
}

} // namespace

void find_free_loops(mlir::ModuleOp module) { module.walk(note_flags); }

} // namespace ferry::fortran
