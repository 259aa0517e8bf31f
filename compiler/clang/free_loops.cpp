// Tells the passes which inner loops may run in any order. See include/contract/free_loops.h.
#include "include/contract/free_loops.h"
#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"

#include <llvm/Support/FormatVariadic.h>

namespace ferry::front_end {
namespace {

using contract::LaneOperator;
using contract::NumberKind;
namespace free_loop = contract::free_loop;

std::optional<LaneOperator> find_operator(const clang::OMPReductionClause &clause) {
  const clang::DeclarationName name = clause.getNameInfo().getName();
  switch (name.getCXXOverloadedOperator()) {
  case clang::OO_Plus:
  case clang::OO_Minus: return LaneOperator::add;
  case clang::OO_Star: return LaneOperator::multiply;
  case clang::OO_Amp: return LaneOperator::bit_and;
  case clang::OO_Pipe: return LaneOperator::bit_or;
  case clang::OO_Caret: return LaneOperator::bit_xor;
  default: break;
  }
  if (name.getAsString() == "min")
    return LaneOperator::minimum;
  return name.getAsString() == "max" ? std::optional(LaneOperator::maximum) : std::nullopt;
}

std::optional<NumberKind> find_kind(const clang::ASTContext &context, clang::QualType type) {
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float))
    return NumberKind::single_precision;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double))
    return NumberKind::double_precision;
  if (!type->isBuiltinType() || !type->isIntegerType() || type->isBooleanType() ||
      context.getTypeSize(type) > 64)
    return std::nullopt;
  return type->isSignedIntegerType() ? NumberKind::signed_integer : NumberKind::unsigned_integer;
}

bool can_total(const clang::ASTContext &context, const clang::OMPReductionClause &clause) {
  // A combiner that the program has declared is a call.
  const auto is_built_in = [](const clang::Expr *combiner) {
    return !llvm::isa<clang::CallExpr>(combiner->IgnoreImplicit());
  };
  return clause.getModifier() == clang::OMPC_REDUCTION_unknown && find_operator(clause) &&
         llvm::all_of(clause.reduction_ops(), is_built_in) &&
         llvm::all_of(clause.privates(),
                      [&](const clang::Expr *copy) { return find_kind(context, copy->getType()); });
}

bool allows_any_order(const clang::OMPExecutableDirective &directive) {
  return llvm::none_of(directive.clauses(), llvm::IsaPred<clang::OMPSafelenClause, clang::OMPOrderedClause>);
}

bool suits_lanes(const clang::ASTContext &context, const clang::OMPLoopDirective &loop) {
  const auto is_known = [&context](const clang::OMPClause *clause) {
    if (const auto *reduction = llvm::dyn_cast<clang::OMPReductionClause>(clause))
      return can_total(context, *reduction);
    return llvm::isa<clang::OMPCollapseClause, clang::OMPPrivateClause, clang::OMPFirstprivateClause,
                     clang::OMPSharedClause, clang::OMPDefaultClause, clang::OMPBindClause,
                     clang::OMPOrderClause, clang::OMPSimdlenClause, clang::OMPAlignedClause,
                     clang::OMPNontemporalClause, clang::OMPNowaitClause>(clause);
  };
  if (loop.getIterationVariable() == nullptr || loop.getLastIteration() == nullptr)
    return false;
  const std::optional<llvm::APSInt> last = loop.getLastIteration()->getIntegerConstantExpr(context);
  return (!last || *last >= free_loop::least_count - 1) && llvm::all_of(loop.clauses(), is_known);
}

bool is_inner_loop(clang::OpenMPDirectiveKind kind) {
  return llvm::is_contained({llvm::omp::OMPD_simd, llvm::omp::OMPD_loop, llvm::omp::OMPD_for,
                             llvm::omp::OMPD_for_simd, llvm::omp::OMPD_parallel_for,
                             llvm::omp::OMPD_parallel_for_simd, llvm::omp::OMPD_parallel_loop},
                            kind);
}

bool needs_no_region(const clang::OMPExecutableDirective &directive) {
  return directive.getDirectiveKind() == llvm::omp::OMPD_simd ||
         (compat::is_loop_construct(directive) &&
          !clang::isOpenMPParallelDirective(directive.getDirectiveKind()));
}

/// A loop may get a second annotation, with further flags.
void annotate_loop(clang::ASTContext &context, const clang::OMPLoopDirective &loop, unsigned flags) {
  if (!is_inner_loop(loop.getDirectiveKind()) || !suits_lanes(context, loop))
    return;
  const auto number = static_cast<std::uint64_t>(loop.getID(context));
  annotate(context, loop.getIterationVariable(),
           llvm::formatv("{0} {1} {2}", annotation::free_loop, number, flags).str());
  for (const auto *clause : loop.getClausesOfKind<clang::OMPReductionClause>())
    for (const clang::Expr *copy : clause->privates())
      annotate(context, copy,
               llvm::formatv("{0} {1} {2} {3}", annotation::lane_total, number,
                             static_cast<unsigned>(find_operator(*clause).value()),
                             static_cast<unsigned>(find_kind(context, copy->getType()).value()))
                   .str());
}

/// Follows only the statements that run at most once.
void mark_nest(clang::ASTContext &context, clang::Stmt *statement) {
  if (auto *loop = llvm::dyn_cast_if_present<clang::OMPLoopDirective>(statement)) {
    if (!allows_any_order(*loop))
      return;
    // A parallel region with a reduction keeps its threads.
    if (needs_no_region(*loop) || !loop->hasClausesOfKind<clang::OMPReductionClause>())
      annotate_loop(context, *loop,
                    free_loop::is_in_free_nest | (needs_no_region(*loop) ? 0U : free_loop::has_region));
    mark_nest(context, loop->getBody());
  } else if (llvm::isa_and_present<clang::OMPParallelDirective, clang::OMPTeamsDirective,
                                   clang::OMPTargetTeamsDirective>(statement)) {
    mark_nest(context, llvm::cast<clang::OMPExecutableDirective>(statement)->getRawStmt());
  } else if (llvm::isa_and_present<clang::CompoundStmt, clang::IfStmt>(statement) &&
             llvm::none_of(statement->children(), [](const clang::Stmt *part) {
               return llvm::isa_and_present<clang::LabelStmt>(part);
             })) {
    for (clang::Stmt *part : statement->children())
      mark_nest(context, part);
  }
}

} // namespace

void mark_free_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  if (clang::isOpenMPTeamsDirective(directive.getDirectiveKind()))
    mark_nest(context, &directive);
  else if (const auto *loop = llvm::dyn_cast<clang::OMPLoopDirective>(&directive);
           loop != nullptr && needs_no_region(*loop))
    annotate_loop(context, *loop, 0);
}

} // namespace ferry::front_end
