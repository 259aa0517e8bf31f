// A variable that is `lastprivate` or `linear` on a combined target construct is also mapped `tofrom`. Clang
// passes a scalar to the kernel by value instead, so that the result stays there. What a region captures by
// reference, it maps.
#include "compiler/front_end/repairs.h"

namespace ferry::front_end {
namespace {

void capture_by_reference(clang::ASTContext &context, clang::CapturedStmt &region,
                          llvm::ArrayRef<const clang::ValueDecl *> variables) {
  for (auto &&[capture, value, field] :
       llvm::zip(region.captures(), region.capture_inits(), region.getCapturedRecordDecl()->fields())) {
    if (!capture.capturesVariableByCopy() || !llvm::is_contained(variables, capture.getCapturedVar()))
      continue;
    capture.VarAndKind.setInt(clang::CapturedStmt::VCK_ByRef);
    value = value->IgnoreImpCasts();
    field->setType(context.getLValueReferenceType(field->getType()));
  }
}

} // namespace

void map_last_values(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind())) return;
  auto variables = variables_in<clang::OMPLastprivateClause>(directive);
  variables.append(variables_in<clang::OMPLinearClause>(directive));
  // Each construct that the directive combines has a region of its own.
  for (auto *region = llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt()); region != nullptr;
       region = llvm::dyn_cast<clang::CapturedStmt>(region->getCapturedStmt()))
    capture_by_reference(context, *region, variables);
}

} // namespace ferry::front_end
