// The counter of a `loop` construct is lastprivate. Flang turns a `loop` that one thread runs into a `simd`
// with a private counter, whose last value is then lost.
#include "compiler/fortran/steps.h"

namespace ferry::fortran {
namespace {

/// The counter's value after the loop's last iteration.
Value compute_end(Builder &builder, omp::LoopNestOp nest, unsigned level) {
  const Value first = nest.getLoopLowerBounds()[level], step = nest.getLoopSteps()[level];
  const Value span = builder.add(builder.subtract(nest.getLoopUpperBounds()[level], first), step);
  const Value rounds =
      builder.make<LLVM::SMaxOp>(builder.make<LLVM::SDivOp>(span, step), builder.number_like(step, 0));
  return builder.add(first, builder.multiply(rounds, step));
}

void store_counters(omp::SimdOp simd) {
  auto nest = llvm::dyn_cast<omp::LoopNestOp>(simd.getRegion().front().front());
  if (!nest || simd.isComposite()) return;
  Builder builder(simd->getNextNode());
  for (const auto &[original, own] : llvm::zip(
           simd.getPrivateVars(), llvm::cast<omp::BlockArgOpenMPOpInterface>(*simd).getPrivateBlockArgs())) {
    // A needless store could keep a kernel from its fast form.
    if (llvm::none_of(original.getUsers(), llvm::IsaPred<LLVM::LoadOp, LLVM::CallOp>)) continue;
    for (mlir::Operation *user : own.getUsers())
      if (const std::optional<unsigned> level = find_stored_counter(user, nest))
        builder.store(builder.resize(compute_end(builder, nest, *level),
                                     user->getOperand(0).getType().getIntOrFloatBitWidth()),
                      original);
  }
}

} // namespace

std::optional<unsigned> find_stored_counter(mlir::Operation *operation, omp::LoopNestOp nest) {
  auto store = llvm::dyn_cast<LLVM::StoreOp>(operation);
  if (!store) return std::nullopt;
  Value value = store.getValue();
  if (auto cut = value.getDefiningOp<LLVM::TruncOp>()) value = cut.getArg();
  if (!llvm::is_contained(nest.getIVs(), value)) return std::nullopt;
  return llvm::cast<mlir::BlockArgument>(value).getArgNumber();
}

void store_last_counters(mlir::ModuleOp module) { module.walk(store_counters); }

} // namespace ferry::fortran
