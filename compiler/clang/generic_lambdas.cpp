#include "compiler/clang/generic_lambdas.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>

namespace ferry::front_end {
namespace {

const clang::OMPExecutableDirective *find_target_region(clang::Stmt *body) {
  const clang::OMPExecutableDirective *found = nullptr;
  inspect(body, [&found](clang::Stmt &statement) {
    const auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement);
    if (directive != nullptr && clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
      found = directive;
  });
  return found;
}

} // namespace

void GenericLambdas::expose_instance(clang::ASTContext &context, clang::LambdaExpr &lambda) {
  if (!lambda.isGenericLambda() || find_target_region(lambda.getBody()) == nullptr)
    return;
  const clang::FunctionTemplateDecl *call = lambda.getDependentCallOperator();
  settled_.insert(call);
  // The body is the last child. The template keeps its own reference to it, for further instances.
  clang::Stmt *&body = *std::next(lambda.children().begin(), lambda.capture_size());
  body = clang::CompoundStmt::CreateEmpty(context, 0, /*HasFPFeatures=*/false);
  for (const clang::FunctionDecl *instance : call->specializations())
    if (find_target_region(instance->getBody()) != nullptr)
      body = instance->getBody();
}

void GenericLambdas::check_instance(clang::ASTContext &context, const clang::FunctionDecl &function) {
  const clang::OMPExecutableDirective *region =
      clang::isGenericLambdaCallOperatorSpecialization(llvm::dyn_cast<clang::CXXMethodDecl>(&function))
          ? find_target_region(function.getBody())
          : nullptr;
  if (region != nullptr && !settled_.insert(function.getPrimaryTemplate()).second)
    refuse(
        context, region->getBeginLoc(),
        "clang cannot compile a target region in a generic lambda that is called with several types, has a "
        "stated return type or is called from another function; move the region to a function template");
}

} // namespace ferry::front_end
