// A module's `declare reduction`: the constructs around the marker get a recipe that calls its two
// subroutines.
#include "compiler/flang/rewritten/steps.h"
#include "compiler/flang/storage.h"

#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

/// Takes away the call that comes before the marker, and returns its subroutine.
mlir::SymbolRefAttr take_callee(fir::CallOp marker) {
  for (mlir::Operation *earlier = marker->getPrevNode(); earlier != nullptr; earlier = earlier->getPrevNode())
    if (auto call = llvm::dyn_cast<fir::CallOp>(earlier); call && call.getNumOperands() == 2) {
      const mlir::SymbolRefAttr callee = call.getCalleeAttr();
      call.erase();
      return callee;
    }
  refuse(marker, "flang cannot compile this reduction", "reduce a scalar variable of the procedure");
}

/// The region gets its arguments as values, and yields what the subroutine leaves in its first argument.
void write_call(FirBuilder &builder, mlir::Region &region, mlir::Type type, unsigned argument_count,
                mlir::SymbolRefAttr subroutine) {
  mlir::Block *block = builder.createBlock(&region);
  for (unsigned count = 0; count < argument_count; ++count)
    block->addArgument(type, builder.place);
  const Value result = builder.make<fir::AllocaOp>(type);
  const Value source = builder.make<fir::AllocaOp>(type);
  builder.store(block->getArguments().front(), result);
  builder.store(block->getArguments().back(), source);
  builder.make<fir::CallOp>(subroutine, llvm::ArrayRef<mlir::Type>(), Values{result, source});
  builder.make<omp::YieldOp>(builder.load(result));
}

mlir::SymbolRefAttr make_recipe(fir::CallOp marker, mlir::Type type) {
  const mlir::SymbolRefAttr combine = take_callee(marker);
  const mlir::SymbolRefAttr initialize = take_callee(marker);
  FirBuilder builder(marker);
  const std::string name = (combine.getRootReference().getValue() + "_recipe").str();
  if (builder.getModule().lookupSymbol(name) == nullptr) {
    builder.setInsertionPointToStart(builder.getModule().getBody());
    auto recipe = builder.make<omp::DeclareReductionOp>(name, type, mlir::TypeAttr());
    write_call(builder, recipe.getInitializerRegion(), type, 1, initialize);
    write_call(builder, recipe.getReductionRegion(), type, 2, combine);
  }
  return mlir::SymbolRefAttr::get(builder.getContext(), name);
}

/// Returns the construct's copy, which its region then uses in place of the variable.
template <class Construct>
Value add_reduction(Construct construct, Value variable, mlir::SymbolRefAttr recipe) {
  auto arguments = llvm::cast<omp::BlockArgOpenMPOpInterface>(*construct);
  const unsigned count = construct.getReductionVars().size();
  mlir::Region &region = construct.getRegion();
  const Value own = region.insertArgument(arguments.getReductionBlockArgsStart() + count, variable.getType(),
                                          variable.getLoc());
  mlir::replaceAllUsesInRegionWith(variable, own, region);
  construct.getReductionVarsMutable().append(variable);
  construct.setReductionSymsAttr(with_element(construct.getReductionSymsAttr(), recipe));
  llvm::SmallVector<bool> is_by_reference(construct.getReductionByref().value_or(llvm::ArrayRef<bool>()));
  is_by_reference.resize(count + 1, false);
  construct.setReductionByref(is_by_reference);
  return own;
}

/// A construct's clause can name only a variable from outside it.
Value find_variable(fir::CallOp marker) {
  Value variable = marker.getArgOperands().front();
  if (auto declaration = variable.getDefiningOp<hlfir::DeclareOp>()) {
    declaration.getOriginalBase().replaceAllUsesWith(declaration.getBase());
    return declaration.getBase();
  }
  return llvm::isa<mlir::BlockArgument>(variable) ? variable : Value();
}

} // namespace

void add_declared_reduction(fir::CallOp marker) {
  const mlir::Type type = fir::unwrapRefType(marker.getArgOperands().front().getType());
  const bool is_plain = fir::isa_trivial(type) || (fir::isa_derived(type) && !has_allocatables(type));
  Value variable = is_plain ? find_variable(marker) : Value();
  if (!variable)
    refuse(marker,
           "flang cannot compile a declared reduction of an array, a string, a pointer or an allocatable",
           "reduce a plain scalar, which may have arrays as components");
  const mlir::SymbolRefAttr recipe = make_recipe(marker, type);
  const auto levels = read_constant<unsigned>(marker.getArgOperands().back());
  if ((levels & contract::teams_level) != 0)
    variable = add_reduction(marker->getParentOfType<omp::TeamsOp>(), variable, recipe);
  if ((levels & contract::parallel_level) != 0)
    add_reduction(marker->getParentOfType<omp::ParallelOp>(), variable, recipe);
  if ((levels & contract::loop_level) == 0)
    return;
  llvm::SmallVector<omp::LoopWrapperInterface> wrappers;
  marker->getParentOfType<omp::LoopNestOp>().gatherWrappers(wrappers);
  for (mlir::Operation *wrapper : wrappers)
    if (auto shared = llvm::dyn_cast<omp::WsloopOp>(wrapper))
      add_reduction(shared, variable, recipe);
    else if (auto generic = llvm::dyn_cast<omp::LoopOp>(wrapper))
      add_reduction(generic, variable, recipe);
}

} // namespace ferry::fortran
