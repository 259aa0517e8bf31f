#include "compiler/flang/data_clauses.h"

namespace ferry::fortran {
namespace {

template <class Recipe>
llvm::SmallVector<Recipe> list_recipes(mlir::Operation *construct, llvm::StringRef clause) {
  llvm::SmallVector<Recipe> recipes;
  if (const auto names = construct->getAttrOfType<mlir::ArrayAttr>(clause))
    for (const mlir::SymbolRefAttr name : names.getAsRange<mlir::SymbolRefAttr>())
      recipes.push_back(mlir::SymbolTable::lookupNearestSymbolFrom<Recipe>(construct, name));
  return recipes;
}

} // namespace

DataClauses::DataClauses(Builder &builder, mlir::Operation *construct)
    : builder_(builder), reductions_(builder, llvm::isa<omp::TeamsOp>(construct)) {
  auto clauses = llvm::cast<omp::BlockArgOpenMPOpInterface>(construct);
  for (const auto &[recipe, original, in_body] :
       llvm::zip_equal(list_recipes<omp::PrivateClauseOp>(construct, "private_syms"),
                       clauses.getPrivateVars(), clauses.getPrivateBlockArgs()))
    privatize(recipe, original, in_body);
  // No thread may write a `lastprivate` value before all have read their `firstprivate` values.
  if (construct->hasAttr("private_needs_barrier") && llvm::isa<omp::WsloopOp, omp::SectionsOp>(construct))
    builder.call("__ferry_team_barrier", {});

  // One thread runs the whole of such a construct, and so can reduce into the original variable directly.
  const bool is_serial = llvm::isa<omp::SimdOp, omp::TaskloopOp>(construct);
  for (const auto &[recipe, original, in_body] :
       llvm::zip_equal(list_recipes<omp::DeclareReductionOp>(construct, "reduction_syms"),
                       clauses.getReductionVars(), clauses.getReductionBlockArgs()))
    in_body.replaceAllUsesWith(is_serial ? original : reductions_.add(recipe, original));
  for (const auto &[original, in_body] :
       llvm::zip_equal(clauses.getInReductionVars(), clauses.getInReductionBlockArgs()))
    in_body.replaceAllUsesWith(original);
}

void DataClauses::privatize(omp::PrivateClauseOp recipe, Value original, mlir::BlockArgument in_body) {
  Value own = builder_.variable(recipe.getType());
  // A string of run-time length is not passed by the address of its variable, but as that variable's value.
  if (in_body.getType() != own.getType())
    own = builder_.load(in_body.getType(), own);
  if (!recipe.getInitRegion().empty())
    own = builder_.copy_here(recipe.getInitRegion(), {original, own}).front();
  if (!recipe.getCopyRegion().empty())
    builder_.copy_here(recipe.getCopyRegion(), {original, own});
  in_body.replaceAllUsesWith(own);
  privates_.emplace_back(recipe, own);
}

void DataClauses::finish() {
  reductions_.finish();
  for (auto [recipe, own] : privates_)
    if (!recipe.getDeallocRegion().empty())
      builder_.copy_here(recipe.getDeallocRegion(), own);
}

} // namespace ferry::fortran
