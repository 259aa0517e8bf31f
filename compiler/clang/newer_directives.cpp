// Clang 22 accepts parts of OpenMP 6.0 for which it generates nothing, or crashes.
#include "compiler/clang/directive_tokens.h"
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

// All memory is then the host's, which unified shared memory provides.
void implement_self_maps(clang::ASTContext &context, clang::OMPRequiresDecl &requirements) {
  for (clang::OMPClause *&clause : requirements.clauselists())
    if (compat::name_of(*clause) == "self_maps")
      clause = new (context) clang::OMPUnifiedSharedMemoryClause(clause->getBeginLoc(), clause->getEndLoc());
}

void refuse_self_maps(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const clang::OpenMPMapModifierKind modifier : clause->getMapTypeModifiers())
      if (llvm::StringRef(clang::getOpenMPSimpleClauseTypeName(llvm::omp::OMPC_map, modifier)) == "self")
        refuse(context, clause->getBeginLoc(),
               "a 'self' map needs a device that shares the host's memory; add 'requires self_maps'");
}

void refuse_private_reductions(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    if (compat::reduces_private_variable(*clause))
      refuse(context, clause->getBeginLoc(),
             "clang does not carry out a reduction of a private variable on a GPU; reduce a shared one");
}

// Clang takes any condition as true. To wait is right whatever its value.
void obey_nowait_condition(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const auto *clause = directive.getSingleClause<clang::OMPNowaitClause>();
  if (clause == nullptr || clause->children().empty())
    return;
  const auto *condition = llvm::cast<clang::Expr>(*clause->children().begin());
  if (bool holds = false;
      condition->isValueDependent() || (condition->EvaluateAsBooleanCondition(holds, context) && holds))
    return;
  drop_nowait(context, directive);
}

void refuse_groupprivate(clang::ASTContext &context, const clang::Decl &declaration) {
  if (llvm::StringRef(declaration.getDeclKindName()) == "OMPGroupPrivate")
    refuse(context, declaration.getLocation(),
           "clang does not carry out 'groupprivate'; declare the variable in the teams region, and pass it "
           "to functions");
}

void refuse_large_groupprivate(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) {
  constexpr std::int64_t shared_memory = 48 * 1024;
  for (const clang::OMPClause *clause : directive.clauses()) {
    if (compat::name_of(*clause) != "dyn_groupprivate")
      continue;
    const auto size = llvm::cast<clang::Expr>(*clause->children().begin())->getIntegerConstantExpr(context);
    if (size && *size > shared_memory)
      refuse(context, clause->getBeginLoc(),
             "clang has no fallback for 'dyn_groupprivate' beyond the 48 KiB of shared memory; use a "
             "variable of the teams region");
  }
}

// The parser crashes at a taskgraph. Replaying its tasks is optional, and what remains is a taskgroup.
void replace_taskgraph(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                       clang::Token &token) {
  if (!position.has_reached({"taskgraph"}))
    return;
  preprocessor.CreateString("taskgroup", token, token.getLocation(), token.getLocation());
  token.setIdentifierInfo(preprocessor.getIdentifierInfo("taskgroup"));
}

} // namespace ferry::front_end
