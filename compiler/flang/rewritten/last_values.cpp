// `lastprivate` on `distribute` and `loop`: the last iteration assigns its private copy to the original.
#include "compiler/flang/rewritten/steps.h"
#include "compiler/flang/storage.h"

namespace ferry::fortran {
namespace {

hlfir::DeclareOp find_declaration_of(Value address) {
  mlir::Operation *source = address.getDefiningOp();
  while (source != nullptr && !llvm::isa<hlfir::DeclareOp>(source) && source->getNumOperands() != 0)
    source = source->getOperand(0).getDefiningOp();
  return llvm::dyn_cast_if_present<hlfir::DeclareOp>(source);
}

/// The variable that one of the loop's own constructs has made this private copy of. Null if it is no such
/// copy.
Value find_privatized(hlfir::DeclareOp copy, omp::LoopNestOp nest) {
  Value memory = copy.getMemref();
  while (memory.getDefiningOp() != nullptr && memory.getDefiningOp()->getNumOperands() != 0)
    memory = memory.getDefiningOp()->getOperand(0);
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(memory);
  auto construct =
      argument ? llvm::dyn_cast<omp::BlockArgOpenMPOpInterface>(argument.getOwner()->getParentOp()) : nullptr;
  auto parallel = llvm::dyn_cast_if_present<omp::ParallelOp>(construct.getOperation());
  llvm::SmallVector<omp::LoopWrapperInterface> wrappers;
  nest.gatherWrappers(wrappers);
  const bool is_own = parallel ? parallel.isComposite() && wrappers.back()->getParentOp() == parallel
                               : llvm::any_of(wrappers, [&](mlir::Operation *wrapper) {
                                   return wrapper == construct.getOperation();
                                 });
  if (is_own)
    for (const auto &[original, own] : llvm::zip(construct.getPrivateVars(), construct.getPrivateBlockArgs()))
      if (own == argument)
        return original;
  return {};
}

/// A composite construct may have a copy at each of its levels.
Value find_outermost(hlfir::DeclareOp copy, omp::LoopNestOp nest) {
  const Value original = find_privatized(copy, nest);
  const hlfir::DeclareOp declaration = original ? find_declaration_of(original) : hlfir::DeclareOp();
  const Value outer = declaration ? find_outermost(declaration, nest) : Value();
  return outer ? outer : original;
}

/// Only the nest itself may use a bound that the host has computed for the launch, so the marker repeats it.
Value find_bound(FirBuilder &builder, Value bound, Value in_marker) {
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(bound);
  if (!argument || !llvm::isa<omp::TargetOp>(argument.getOwner()->getParentOp()))
    return bound;
  return builder.cast(bound.getType(), builder.load(in_marker));
}

struct LoopLevel {
  Value counter;
  Value last;
  Value step;
};

llvm::SmallVector<LoopLevel> list_levels(FirBuilder &builder, omp::LoopNestOp nest,
                                         mlir::ValueRange in_marker) {
  llvm::SmallVector<LoopLevel> levels;
  for (const auto &[place, counter] : llvm::enumerate(nest.getIVs()))
    levels.push_back({counter, find_bound(builder, nest.getLoopUpperBounds()[place], in_marker[2 * place]),
                      find_bound(builder, nest.getLoopSteps()[place], in_marker[2 * place + 1])});
  return levels;
}

Value test_last_iteration(FirBuilder &builder, llvm::ArrayRef<LoopLevel> levels) {
  using Test = arith::CmpIPredicate;
  Value is_last = builder.createBool(builder.place, true);
  for (const auto &[counter, last, step] : levels) {
    const Value rounds_left = builder.make<arith::DivSIOp>(builder.make<arith::SubIOp>(last, counter), step);
    const Value zero = builder.createIntegerConstant(builder.place, step.getType(), 0);
    is_last = builder.make<arith::AndIOp>(is_last, builder.make<arith::CmpIOp>(Test::eq, rounds_left, zero));
  }
  return is_last;
}

/// If the variable is one of the loop's counters, its value after the loop. Otherwise null.
Value compute_final_counter(FirBuilder &builder, Value variable, omp::LoopNestOp nest,
                            llvm::ArrayRef<LoopLevel> levels) {
  for (mlir::Operation *user : variable.getUsers()) {
    auto assignment = llvm::dyn_cast<hlfir::AssignOp>(user);
    if (!assignment || assignment->getBlock() != &nest.getRegion().front())
      continue;
    for (const auto &[counter, last, step] : levels)
      if (without_conversions(assignment.getRhs()) == counter && assignment.getLhs() == variable)
        return builder.cast(assignment.getRhs().getType(), builder.make<arith::AddIOp>(counter, step));
  }
  return {};
}

void copy_out(FirBuilder &builder, hlfir::DeclareOp copy, Value original) {
  const Value own = copy.getBase();
  if (as_variable(copy).isPointer())
    return builder.store(builder.load(own), original);
  const Value value = has_mutable_descriptor(own.getType()) ? builder.load(own) : own;
  if (as_variable(copy).isAllocatable())
    builder.when(builder.genIsNotNullAddr(builder.place, builder.make<fir::BoxAddrOp>(value)),
                 [&] { builder.make<hlfir::AssignOp>(value, original, /*realloc=*/true); });
  else
    builder.make<hlfir::AssignOp>(value, has_mutable_descriptor(original.getType()) ? builder.load(original)
                                                                                    : original);
}

} // namespace

void store_last_value(fir::CallOp marker) {
  auto nest = marker->getParentOfType<omp::LoopNestOp>();
  hlfir::DeclareOp copy = find_declaration_of(marker.getArgOperands().front());
  const Value original = nest && copy ? find_outermost(copy, nest) : Value();
  if (!original || marker->getParentOp() != nest || marker.getNumOperands() <= 2 * nest.getIVs().size())
    refuse(marker, "flang cannot compile this 'lastprivate' clause",
           "store the value in a mapped variable in the last iteration");
  FirBuilder at_marker(marker);
  const llvm::SmallVector<LoopLevel> levels =
      list_levels(at_marker, nest, marker.getArgOperands().drop_front());
  for (mlir::Block &block : nest.getRegion()) {
    if (!llvm::isa<omp::YieldOp>(block.getTerminator()))
      continue;
    FirBuilder builder(block.getTerminator());
    builder.when(test_last_iteration(builder, levels), [&] {
      if (const Value counter = compute_final_counter(builder, copy.getBase(), nest, levels))
        builder.make<hlfir::AssignOp>(counter, original);
      else
        copy_out(builder, copy, original);
    });
  }
}

} // namespace ferry::fortran
