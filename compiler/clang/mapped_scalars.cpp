// OpenMP maps a variable that is `lastprivate` or `linear` on a combined target construct, and one that
// `defaultmap(present)` covers. Clang passes such a scalar to the kernel by value. In the first case the
// result never reaches the host, and in the second, version 19 passes the device address as the value. So the
// scalar is captured by reference here, which makes clang map it.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

void capture_by_reference(clang::ASTContext &context, clang::CapturedStmt &region,
                          llvm::ArrayRef<const clang::ValueDecl *> variables) {
  for (auto &&[capture, value, field] :
       llvm::zip(region.captures(), region.capture_inits(), region.getCapturedRecordDecl()->fields())) {
    if (!capture.capturesVariableByCopy() || !llvm::is_contained(variables, capture.getCapturedVar()))
      continue;
    capture = {capture.getLocation(), clang::CapturedStmt::VCK_ByRef, capture.getCapturedVar()};
    value = value->IgnoreImpCasts();
    field->setType(context.getLValueReferenceType(field->getType()));
  }
}

} // namespace

void map_scalars(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  auto variables = variables_in<clang::OMPLastprivateClause>(directive);
  variables.append(variables_in<clang::OMPLinearClause>(directive));
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    if (clause->isImplicit() &&
        llvm::is_contained(clause->getMapTypeModifiers(), clang::OMPC_MAP_MODIFIER_present))
      for (const clang::Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end()))
        variables.push_back(named_variable(item));
  // Each construct that the directive combines has a region of its own.
  for (auto *region = llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt()); region != nullptr;
       region = llvm::dyn_cast<clang::CapturedStmt>(region->getCapturedStmt()))
    capture_by_reference(context, *region, variables);
}

} // namespace ferry::front_end
