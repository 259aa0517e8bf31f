// A `do concurrent` within another, or within a target region, becomes a `simd` whose every iteration runs
// one of the loop's. So it can be a free loop.
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

bool is_scalar_variable(Value variable) { return fir::isa_trivial(fir::unwrapRefType(variable.getType())); }

/// The link refuses a scalar whose copies it would have to merge.
bool needs_no_copies(Value variable, Locality locality) {
  return locality.kind == Locality::unused || locality.kind == Locality::read ||
         locality.kind == Locality::shared ||
         (is_scalar_variable(variable) && locality.kind != Locality::carried);
}

void wrap_in_simd(fir::DoConcurrentOp loop) {
  fir::DoConcurrentLoopOp nest = nest_of(loop);
  LoopInputs inputs;
  mlir::getUsedValuesDefinedAbove(loop.getRegion(), inputs.values);
  const LoopFacts facts = analyze_loop(loop, inputs);
  const auto bounds = nest->getOperands().take_front(nest.getNumControlOperands());
  if (!llvm::all_of(facts.localities,
                    [](const auto &entry) { return needs_no_copies(entry.first, entry.second); }) ||
      llvm::any_of(bounds, [loop](Value bound) { return is_inside(bound, loop); }))
    return;

  FirBuilder builder(loop);
  const mlir::Type counter = builder.getIntegerType(count_index_bits(nest));
  const unsigned count = facts.order.size();
  omp::LoopNestOperands levels;
  levels.collapseNumLoops = builder.getI64IntegerAttr(count);
  levels.loopInclusive = builder.getUnitAttr();
  for (const auto &[kind, list] :
       llvm::enumerate(std::array{&levels.loopLowerBounds, &levels.loopUpperBounds, &levels.loopSteps}))
    for (const unsigned index : facts.order)
      list->push_back(builder.cast(counter, bounds[kind * count + index]));
  omp::SimdOperands clauses;
  for (const Value input : inputs.values)
    if (const Locality locality = facts.localities.lookup(input); locality.kind == Locality::reduced) {
      clauses.reductionVars.push_back(input);
      clauses.reductionByref.push_back(false);
      clauses.reductionSyms.push_back(mlir::SymbolRefAttr::get(
          declare_reduction(builder, locality.combiner, fir::unwrapRefType(input.getType()))));
    }
  mlir::Block *body = builder.createBlock(&builder.make<omp::SimdOp>(clauses).getRegion());
  for (const Value variable : clauses.reductionVars)
    mlir::replaceAllUsesInRegionWith(variable, body->addArgument(variable.getType(), builder.place),
                                     loop.getRegion());
  body = builder.createBlock(&builder.make<omp::LoopNestOp>(levels).getRegion());
  for (const unsigned index : facts.order) {
    const Value own = builder.as_index(body->addArgument(counter, builder.place));
    nest->setOperand(index, own);
    nest->setOperand(count + index, own);
    nest->setOperand(2 * count + index, builder.index(1));
  }
  loop->moveBefore(builder.make<omp::YieldOp>());
}

} // namespace

unsigned count_index_bits(fir::DoConcurrentLoopOp nest) {
  unsigned bits = 32;
  for (const Value index : nest.getInductionVars())
    for (mlir::Operation *conversion : index.getUsers())
      bits = std::max(bits, llvm::isa<fir::ConvertOp>(conversion)
                                ? conversion->getResult(0).getType().getIntOrFloatBitWidth()
                                : 64);
  return bits;
}

void share_inner_loops(mlir::ModuleOp module) {
  llvm::SmallVector<fir::DoConcurrentOp> loops;
  module.walk<mlir::WalkOrder::PreOrder>([&loops](fir::DoConcurrentOp loop) {
    if (loop->getParentOfType<fir::DoConcurrentOp>() || loop->getParentOfType<omp::TeamsOp>())
      loops.push_back(loop);
  });
  llvm::for_each(loops, wrap_in_simd);
}

} // namespace ferry::fortran
