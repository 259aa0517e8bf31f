// The counter of a `loop` construct is lastprivate. Flang turns a `loop` that one thread runs into a `simd`
// with a private counter, whose last value is then lost.
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

/// If the operation stores one of the nest's counters, the level of its loop.
std::optional<unsigned> find_stored_counter(mlir::Operation *operation, omp::LoopNestOp nest) {
  auto store = llvm::dyn_cast<LLVM::StoreOp>(operation);
  if (!store)
    return std::nullopt;
  Value value = store.getValue();
  if (auto cut = value.getDefiningOp<LLVM::TruncOp>())
    value = cut.getArg();
  if (!llvm::is_contained(nest.getIVs(), value))
    return std::nullopt;
  return llvm::cast<mlir::BlockArgument>(value).getArgNumber();
}

/// The counter's value after the loop's last iteration.
Value compute_end(Builder &builder, omp::LoopNestOp nest, unsigned level) {
  const Value first = nest.getLoopLowerBounds()[level];
  const Value step = nest.getLoopSteps()[level];
  const Value span = builder.add(builder.subtract(nest.getLoopUpperBounds()[level], first), step);
  const Value rounds =
      builder.make<LLVM::SMaxOp>(builder.make<LLVM::SDivOp>(span, step), builder.number_like(step, 0));
  return builder.add(first, builder.multiply(rounds, step));
}

/// A variable of the function, a construct's private copy, or a value that a kernel has been passed.
bool is_local_variable(Value variable) {
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(variable);
  if (!argument)
    return llvm::isa<LLVM::AllocaOp>(variable.getDefiningOp());
  auto construct = llvm::dyn_cast<omp::BlockArgOpenMPOpInterface>(argument.getOwner()->getParentOp());
  if (!construct)
    return false;
  for (const auto &[map, mapped] : llvm::zip(construct.getMapVars(), construct.getMapBlockArgs()))
    if (mapped == argument)
      return map.getDefiningOp<omp::MapInfoOp>().getMapCaptureType() == omp::VariableCaptureKind::ByCopy;
  return llvm::is_contained(construct.getPrivateBlockArgs(), argument);
}

bool is_never_read(Value variable) {
  return is_local_variable(variable) && llvm::all_of(variable.getUses(), [variable](mlir::OpOperand &use) {
           auto store = llvm::dyn_cast<LLVM::StoreOp>(use.getOwner());
           return store ? store.getValue() != variable : is_private_clause(use);
         });
}

void store_counters(omp::SimdOp simd) {
  auto nest = llvm::dyn_cast<omp::LoopNestOp>(simd.getRegion().front().front());
  if (!nest || simd.isComposite())
    return;
  Builder builder(simd->getNextNode());
  for (const auto &[original, own] : llvm::zip(
           simd.getPrivateVars(), llvm::cast<omp::BlockArgOpenMPOpInterface>(*simd).getPrivateBlockArgs())) {
    // A needless store could keep a kernel from its fast form.
    if (is_never_read(original))
      continue;
    for (mlir::Operation *user : own.getUsers())
      if (const std::optional<unsigned> level = find_stored_counter(user, nest))
        builder.store(builder.resize(compute_end(builder, nest, *level),
                                     user->getOperand(0).getType().getIntOrFloatBitWidth()),
                      original);
  }
}

} // namespace

void store_last_counters(mlir::ModuleOp module) { module.walk(store_counters); }

} // namespace ferry::fortran
