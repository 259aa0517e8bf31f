// In a reduction's item, such as `counts[0:size]`, clang takes a global for the device's own variable, which
// exists only under `declare target`. Here it is the one that the region has captured.
#include "compiler/clang/captures.h"
#include "compiler/clang/host_agreement.h"
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

/// Calls `visit` for each name of such a global in the sections and elements that the statement reduces.
void visit_globals(clang::Stmt &statement, llvm::function_ref<void(clang::Stmt *&, clang::VarDecl &)> visit) {
  const auto visit_name = [visit](clang::Stmt *&part) {
    auto *name = llvm::dyn_cast<clang::DeclRefExpr>(part);
    auto *variable = name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable != nullptr && variable->isFileVarDecl() && name->isNonOdrUse() == clang::NOUR_None &&
        !clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
      visit(part, *variable);
  };
  inspect(&statement, [&](clang::Stmt &inner) {
    if (auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(&inner))
      for (clang::OMPClause *clause :
           llvm::make_filter_range(directive->clauses(), llvm::IsaPred<clang::OMPReductionClause>))
        for (clang::Stmt *&item : clause->children())
          if (!llvm::isa<clang::DeclRefExpr>(item))
            walk(item, visit_name);
  });
}

} // namespace

void capture_reduction_globals(clang::OMPExecutableDirective &target) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()))
    return;
  inspect(&target, [](clang::Stmt &statement) {
    auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement);
    if (directive == nullptr || !directive->hasAssociatedStmt() ||
        !llvm::isa<clang::CapturedStmt>(directive->getAssociatedStmt()))
      return;
    visit_globals(*directive, [&](clang::Stmt *&, clang::VarDecl &variable) {
      if (variable.getType()->isIntegerType())
        add_capture(*directive, variable);
    });
  });
}

// The host evaluates the same expressions outside the region, for the implicit map.
void use_captured_reduction_globals(clang::OMPExecutableDirective &target) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()))
    return;
  visit_globals(target, [&target](clang::Stmt *&use, clang::VarDecl &variable) {
    if (kernel_region_of(target).capturesVariable(&variable))
      use = name_variable(variable, /*is_captured=*/true, use->getBeginLoc());
  });
}

} // namespace ferry::front_end
