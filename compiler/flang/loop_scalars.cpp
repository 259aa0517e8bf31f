// A scalar that no clause names is shared by the threads of a team. NVHPC and Cray give each thread a copy if
// a loop assigns it, and production codes leave `private` out for that reason. So does Ferry, where no
// program that is free of races can tell.
#include "compiler/flang/accesses.h"

#include <mlir/IR/Dominance.h>

namespace ferry::fortran {
namespace {

template <class Wrapper> bool is_wrapped_by(omp::LoopNestOp nest) {
  llvm::SmallVector<omp::LoopWrapperInterface> wrappers;
  nest.gatherWrappers(wrappers);
  return llvm::any_of(wrappers, [](mlir::Operation *wrapper) { return llvm::isa<Wrapper>(wrapper); });
}

/// The outermost loop whose iterations the threads of a team share, or null.
omp::LoopNestOp find_thread_loop(mlir::Operation *access) {
  omp::LoopNestOp found;
  for (auto nest = find_enclosing<omp::LoopNestOp>(access); nest;
       nest = find_enclosing<omp::LoopNestOp>(nest))
    if (is_wrapped_by<omp::WsloopOp>(nest))
      found = nest;
  return found;
}

bool is_synchronized(const Access &access) {
  return access.kind == Access::atomic || find_enclosing<omp::CriticalOp>(access.operation) ||
         find_enclosing<omp::OrderedRegionOp>(access.operation);
}

/// With any number of teams, and nothing around the loop, no iteration can count on another's value.
bool is_all_of_open_league(omp::LoopNestOp nest) {
  auto teams = find_enclosing<omp::TeamsOp>(nest);
  return teams && !teams.getNumTeamsUpper() && !teams.getIfExpr() && is_wrapped_by<omp::DistributeOp>(nest);
}

bool starts_by_writing(llvm::ArrayRef<Access> accesses) {
  const mlir::DominanceInfo dominance;
  return accesses.front().kind == Access::write && llvm::all_of(accesses, [&](const Access &access) {
           return dominance.dominates(accesses.front().operation, access.operation);
         });
}

void give_copy(omp::LoopNestOp nest, hlfir::DeclareOp shared) {
  const auto uses = list_uses_in(shared.getBase(), nest);
  const auto uses_of_storage = list_uses_in(shared.getOriginalBase(), nest);
  FirBuilder builder(nest);
  builder.setInsertionPointToStart(&nest.getRegion().front());
  const mlir::Type address = shared.getBase().getType();
  const Value copy = builder.variable(fir::unwrapRefType(address));
  builder.store(builder.load(shared.getBase()), copy);
  mlir::IRMapping parts;
  parts.map(shared.getMemref(), builder.createConvertWithVolatileCast(builder.place, address, copy));
  auto own = llvm::cast<hlfir::DeclareOp>(builder.clone(*shared, parts));
  for (mlir::OpOperand *use : llvm::concat<mlir::OpOperand *const>(uses, uses_of_storage))
    use->set(own.getBase());
}

} // namespace

void privatize_in_loops(mlir::Operation *declaration) {
  auto shared = llvm::cast<hlfir::DeclareOp>(declaration);
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<Access>> by_loop;
  for (const Access &access : list_accesses(shared.getMemref(), shared->getParentOfType<omp::TargetOp>())) {
    const omp::LoopNestOp nest = find_thread_loop(access.operation);
    if (!nest || is_synchronized(access))
      return;
    by_loop[nest].push_back(access);
  }
  const auto is_read = [](const Access &access) { return access.kind == Access::read; };
  for (const auto &[nest, accesses] : by_loop)
    if (llvm::all_of(accesses, is_read) ||
        !(is_all_of_open_league(llvm::cast<omp::LoopNestOp>(nest)) || starts_by_writing(accesses)))
      return;
  for (const auto &[nest, accesses] : by_loop)
    give_copy(llvm::cast<omp::LoopNestOp>(nest), shared);
}

} // namespace ferry::fortran
