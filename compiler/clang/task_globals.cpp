// A target region captures the globals and static variables that it names, but clang 19 and 22 leave out what
// a `task` in it names. The task would use a variable of the device's own, which no map reaches.
#include "compiler/clang/captures.h"
#include "compiler/clang/host_agreement.h"
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

/// Null unless the statement names such a variable.
clang::VarDecl *find_uncaptured(clang::Stmt &statement, const clang::CapturedStmt &kernel) {
  auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
  auto *variable = name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || !variable->hasGlobalStorage() || name->refersToEnclosingVariableOrCapture() ||
      name->isNonOdrUse() != clang::NOUR_None || variable->getTLSKind() != clang::VarDecl::TLS_None)
    return nullptr;
  const bool is_regions_own = kernel.getCapturedDecl()->Encloses(variable->getDeclContext());
  return is_regions_own || clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable) ? nullptr
                                                                                                 : variable;
}

class TaskGlobals {
public:
  explicit TaskGlobals(clang::OMPExecutableDirective &target) : target_(target) {}

  /// A lambda's body is a function of its own, which captures no global anywhere.
  void visit(clang::Stmt *&statement) {
    if (statement == nullptr || llvm::isa<clang::LambdaExpr>(statement))
      return;
    if (auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement))
      return visit_directive(*directive);
    if (clang::VarDecl *variable = find_uncaptured(*statement, kernel_region_of(target_));
        variable != nullptr && llvm::any_of(around_, llvm::IsaPred<clang::OMPTaskDirective>)) {
      for (clang::OMPExecutableDirective *directive : around_)
        add_capture(*directive, *variable);
      statement = name_variable(*variable, /*is_captured=*/true, statement->getBeginLoc());
    }
    for (clang::Stmt *&child : statement->children())
      visit(child);
  }

  void visit_body(clang::OMPExecutableDirective &directive) {
    clang::Stmt *body = directive.getRawStmt();
    const bool has_region = llvm::isa<clang::CapturedStmt>(directive.getAssociatedStmt());
    if (has_region)
      around_.push_back(&directive);
    // A body that is only a name has no effect, so it needs no replacement.
    visit(body);
    if (has_region)
      around_.pop_back();
  }

private:
  void visit_directive(clang::OMPExecutableDirective &directive) {
    for (clang::OMPClause *clause : directive.clauses())
      if (!llvm::isa<clang::OMPSharedClause, clang::OMPDependClause>(clause))
        for (clang::Stmt *&part : clause->children())
          visit(part);
    if (directive.hasAssociatedStmt())
      visit_body(directive);
  }

  clang::OMPExecutableDirective &target_;
  /// The directives with regions around the statement, from the target construct on.
  llvm::SmallVector<clang::OMPExecutableDirective *> around_;
};

} // namespace

void capture_task_globals(clang::OMPExecutableDirective &target) {
  if (clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()))
    TaskGlobals(target).visit_body(target);
}

} // namespace ferry::front_end
