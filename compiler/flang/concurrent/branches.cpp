// Recovers a `do concurrent` that flang has written as plain branches. It would otherwise run on the host,
// and miss the data that is on the device.
#include "compiler/flang/concurrent/steps.h"

#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Dominance.h>
#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

/// The blocks of one index. The first ends in `count = trips; index = first; goto header`, the header tests
/// the count, and the latch ends in `count -= 1; index += step; goto header`.
struct Level {
  fir::StoreOp count;
  fir::StoreOp start;
  mlir::cf::CondBranchOp test;
  mlir::Operation *increment;
  Value step;
};

/// Only the index of a `do concurrent` is declared on a variable that has no unique name.
bool is_concurrent_index(Value variable) {
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  auto memory = declaration ? declaration.getMemref().getDefiningOp<fir::AllocaOp>() : fir::AllocaOp();
  return memory && memory.getBindcName() && !memory.getUniqName();
}

std::optional<Level> match_level(mlir::Block &entry) {
  auto jump = llvm::dyn_cast<mlir::cf::BranchOp>(entry.getTerminator());
  auto start = jump ? llvm::dyn_cast_if_present<fir::StoreOp>(jump->getPrevNode()) : fir::StoreOp();
  auto count = start ? llvm::dyn_cast_if_present<fir::StoreOp>(start->getPrevNode()) : fir::StoreOp();
  auto trips = count ? count.getValue().getDefiningOp<arith::DivSIOp>() : arith::DivSIOp();
  if (!trips || !is_concurrent_index(start.getMemref()))
    return std::nullopt;
  Level level{count, start, llvm::dyn_cast<mlir::cf::CondBranchOp>(jump.getDest()->getTerminator()), nullptr,
              trips.getRhs()};
  for (mlir::Block *latch : jump.getDest()->getPredecessors()) {
    auto store = llvm::dyn_cast_if_present<fir::StoreOp>(latch->getTerminator()->getPrevNode());

    if (latch == &entry || !store || store.getMemref() != start.getMemref())
      continue;

    for (fir::LoadOp load : latch->getOps<fir::LoadOp>())
      if (load.getMemref() == count.getMemref())
        level.increment = load;
  }
  return level.test && level.increment != nullptr ? std::optional(level) : std::nullopt;
}

/// The levels of one statement have its location.
llvm::SmallVector<Level> match_levels(mlir::Block &entry) {
  llvm::SmallVector<Level> levels;
  std::optional<Level> next = match_level(entry);
  while (next && (levels.empty() || next->start.getLoc() == levels.front().start.getLoc())) {
    levels.push_back(*next);
    next = match_level(*next->test.getTrueDest());
  }
  return levels;
}

fir::DoConcurrentLoopOp write_empty_loop(FirBuilder &builder, llvm::MutableArrayRef<Level> levels) {
  Values firsts;
  Values lasts;
  Values steps;
  for (Level &level : levels) {
    firsts.push_back(builder.as_index(level.start.getValue()));
    steps.push_back(builder.as_index(level.step));
    const Value rounds =
        builder.make<arith::SubIOp>(builder.as_index(level.count.getValue()), builder.index(1));
    lasts.push_back(
        builder.make<arith::AddIOp>(firsts.back(), builder.make<arith::MulIOp>(rounds, steps.back())));
  }
  auto loop = builder.make<fir::DoConcurrentOp>();
  loop->setDiscardableAttr(restored_mark, builder.getUnitAttr());
  builder.createBlock(&loop.getRegion());
  for (Level &level : levels) {
    mlir::Operation *declaration = level.start.getMemref().getDefiningOp();
    for (mlir::Operation *part : {declaration->getOperand(0).getDefiningOp(), declaration})
      part->moveBefore(builder.getBlock(), builder.getBlock()->end());
  }
  auto nest = builder.make<fir::DoConcurrentLoopOp>(
      firsts, lasts, steps, LLVM::LoopAnnotationAttr(), Values(), mlir::ArrayAttr(), Values(),
      mlir::DenseBoolArrayAttr(), mlir::ArrayAttr(), mlir::ArrayAttr());
  builder.createBlock(&nest.getRegion());
  for (Level &level : levels) {
    const Value index = nest.getRegion().addArgument(builder.getIndexType(), builder.place);
    builder.store(builder.cast(level.start.getValue().getType(), index), level.start.getMemref());
  }
  return nest;
}

void restore_loop(mlir::Block &entry, llvm::MutableArrayRef<Level> levels) {
  mlir::Region &function = *entry.getParent();
  const mlir::DominanceInfo dominance;
  mlir::Block *first = levels.back().test.getTrueDest();
  llvm::SmallVector<mlir::Block *> body{first};
  llvm::SmallVector<mlir::Block *> control;
  for (mlir::Block &block : function) {
    if (&block == first || !dominance.isReachableFromEntry(&block))
      continue;
    if (dominance.dominates(first, &block))
      body.push_back(&block);
    else if (dominance.dominates(levels.front().test.getTrueDest(), &block))
      control.push_back(&block);
  }
  control.push_back(levels.front().test->getBlock());
  // An inner level's trip count does not depend on the outer indices.
  for (Level &level : levels.drop_front())
    while (&level.count->getBlock()->front() != level.count)
      level.count->getBlock()->front().moveBefore(levels.front().count);

  FirBuilder builder(levels.front().count);
  write_empty_loop(builder, levels);
  mlir::Region &inside = builder.make<mlir::scf::ExecuteRegionOp>(mlir::TypeRange()).getRegion();
  mlir::Block *latch = levels.back().increment->getBlock();
  control.push_back(latch->splitBlock(levels.back().increment));
  builder.setInsertionPointToEnd(latch);
  builder.make<mlir::scf::YieldOp>();
  for (mlir::Block *block : body) {
    inside.getBlocks().splice(inside.end(), function.getBlocks(), block);
    // In an OpenMP construct, flang ends the construct after a `stop`.
    if (mlir::Operation *end = block->getTerminator(); llvm::isa<omp::TerminatorOp, omp::YieldOp>(end)) {
      builder.setInsertionPoint(end);
      builder.make<fir::UnreachableOp>();
      end->erase();
    }
  }
  entry.getTerminator()->setSuccessor(levels.front().test.getFalseDest(), 0);
  levels.front().start.erase();
  for (mlir::Block *block : control)
    block->dropAllReferences();
  for (mlir::Block *block : control)
    block->erase();
}

bool restore_one_loop(mlir::Region &region) {
  for (mlir::Block &block : region)
    if (llvm::SmallVector<Level> levels = match_levels(block); !levels.empty()) {
      restore_loop(block, levels);
      return true;
    }
  return false;
}

} // namespace

void restore_concurrent_loops(mlir::func::FuncOp function) {
  function.getContext()->getOrLoadDialect<mlir::scf::SCFDialect>();
  // Statements that no branch reaches would still name the blocks that move.
  mlir::IRRewriter rewriter(function.getContext());
  (void)mlir::eraseUnreachableBlocks(rewriter, function->getRegions());
  llvm::SmallVector<mlir::Region *> regions;
  function.walk([&regions](mlir::Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      regions.push_back(region);
  });
  for (mlir::Region *region : regions)
    while (restore_one_loop(*region)) {
    }
}

} // namespace ferry::fortran
