#include "compiler/compat/clang.h"

#include "compiler/compat/private_access.h"

#include <clang/Basic/TargetInfo.h>

namespace ferry::compat {
namespace {

using ChildrenField = clang::OMPChildren *clang::OMPExecutableDirective::*;
using SizeFunction = std::size_t (*)(unsigned, bool, unsigned);
using CreateFunction = clang::OMPChildren *(*)(void *, llvm::ArrayRef<clang::OMPClause *>, clang::Stmt *,
                                               unsigned);
using BodySetter = void (clang::CapturedStmt::*)(clang::Stmt *);
using FinalsGetter = llvm::MutableArrayRef<clang::Expr *> (clang::OMPLoopDirective::*)();
using ExpressionSetter = void (clang::OMPLoopDirective::*)(clang::Expr *);
using TargetFlag = bool clang::TargetInfo::*;

FERRY_EXPOSE(children_field, ChildrenField, clang::OMPExecutableDirective::Data)
FERRY_EXPOSE(size_of_children, SizeFunction, clang::OMPChildren::size)
FERRY_EXPOSE(create_children, CreateFunction, clang::OMPChildren::Create)
FERRY_EXPOSE(body_setter, BodySetter, clang::CapturedStmt::setCapturedStmt)
FERRY_EXPOSE(finals_getter, FinalsGetter, clang::OMPLoopDirective::getFinals)
FERRY_EXPOSE(precondition_setter, ExpressionSetter, clang::OMPLoopDirective::setPreCond)
FERRY_EXPOSE(iteration_count_setter, ExpressionSetter, clang::OMPLoopDirective::setNumIterations)
FERRY_EXPOSE(variable_length_flag, TargetFlag, clang::TargetInfo::VLASupported)
FERRY_EXPOSE(float128_flag, TargetFlag, clang::TargetInfo::HasFloat128)

} // namespace

llvm::MutableArrayRef<clang::OMPClause *> clauses_of(clang::OMPExecutableDirective &directive) {
  // A directive that takes no clauses, such as `barrier`, has no list of them.
  clang::OMPChildren *children = directive.*children_field();
  return children == nullptr ? llvm::MutableArrayRef<clang::OMPClause *>() : children->getClauses();
}

void set_clauses(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                 llvm::ArrayRef<clang::OMPClause *> clauses) {
  clang::OMPChildren *&children = directive.*children_field();
  clang::OMPChildren &old = *children;
  const std::size_t size = size_of_children()(clauses.size(), old.hasAssociatedStmt(), old.getNumChildren());
  children =
      create_children()(context.Allocate(size, alignof(void *)), clauses,
                        old.hasAssociatedStmt() ? old.getAssociatedStmt() : nullptr, old.getNumChildren());
  llvm::copy(old.getChildren(), children->getChildren().begin());
}

void set_region(clang::OMPExecutableDirective &directive, clang::CapturedStmt *region) {
  (directive.*children_field())->setAssociatedStmt(region);
}

void set_body(clang::CapturedStmt &region, clang::Stmt *body) {
  (region.*body_setter())(body);
  region.getCapturedDecl()->setBody(body);
}

llvm::MutableArrayRef<clang::Expr *> final_values_of(clang::OMPLoopDirective &nest) {
  return (nest.*finals_getter())();
}

void set_precondition(clang::OMPLoopDirective &nest, clang::Expr *condition) {
  (nest.*precondition_setter())(condition);
}

void set_iteration_count(clang::OMPLoopDirective &nest, clang::Expr *count) {
  (nest.*iteration_count_setter())(count);
}

void allow_variable_length_arrays(clang::TargetInfo &target) { target.*variable_length_flag() = true; }

void allow_long_doubles(clang::TargetInfo &target) { target.*float128_flag() = true; }

bool is_loop_construct(const clang::OMPExecutableDirective &directive) {
#if LLVM_VERSION_MAJOR < 20
  if (directive.getMappedDirective() == llvm::omp::OMPD_loop)
    return true;
#endif
  return clang::isOpenMPGenericLoopDirective(directive.getDirectiveKind());
}

} // namespace ferry::compat
