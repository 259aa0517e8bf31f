#include "compiler/front_end/virtual_functions.h"

#include "compiler/annotations.h"

#include <clang/AST/Attr.h>

namespace ferry::front_end {
namespace {

bool is_declared_for_device(const clang::FunctionDecl &function) {
  const auto type = clang::OMPDeclareTargetDeclAttr::getDeviceType(&function);
  return type && *type != clang::OMPDeclareTargetDeclAttr::DT_Host;
}

} // namespace

void VirtualFunctions::note_function(clang::FunctionDecl &function) {
  auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  // The device cannot free an object of the host's.
  if (method != nullptr && method->isVirtual() && !llvm::isa<clang::CXXDestructorDecl>(method))
    definitions_.push_back(method);
  if (is_declared_for_device(function)) reach(&function);
}

void VirtualFunctions::reach(const clang::FunctionDecl *function) {
  if (function == nullptr || !reached_.insert(function->getCanonicalDecl()).second) return;
  pending_.push_back(function->getBody());
  if (const auto *constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(function->getDefinition()))
    for (const clang::CXXCtorInitializer *member : constructor->inits())
      pending_.push_back(member->getInit());
}

void VirtualFunctions::follow_calls() {
  while (!pending_.empty())
    inspect(pending_.pop_back_val(), [this](clang::Stmt &statement) {
      if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement))
        reach(name->getDecl()->getAsFunction());
      if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&statement))
        reach(member->getMemberDecl()->getAsFunction());
      if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&statement))
        reach(construction->getConstructor());
    });
}

bool VirtualFunctions::may_be_called(const clang::CXXMethodDecl &method) const {
  return reached_.contains(method.getCanonicalDecl()) || is_declared_for_device(method) ||
         llvm::any_of(method.getCanonicalDecl()->overridden_methods(),
                      [this](const clang::CXXMethodDecl *base) { return may_be_called(*base); });
}

void VirtualFunctions::compile(clang::ASTContext &context, clang::ASTConsumer &code_generator) {
  for (bool found = !definitions_.empty(); std::exchange(found, false);) {
    follow_calls();
    for (clang::CXXMethodDecl *&method : definitions_) {
      if (method == nullptr || !may_be_called(*method)) continue;
      reach(method);
      method->addAttr(clang::UsedAttr::CreateImplicit(context));
      method->addAttr(clang::AnnotateAttr::CreateImplicit(context, annotation::virtual_function, nullptr, 0));
      if (!clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(method))
        method->addAttr(clang::OMPDeclareTargetDeclAttr::CreateImplicit(
            context, clang::OMPDeclareTargetDeclAttr::MT_To, clang::OMPDeclareTargetDeclAttr::DT_Any, nullptr,
            /*Indirect=*/false, /*Level=*/0));
      code_generator.HandleTopLevelDecl(clang::DeclGroupRef(std::exchange(method, nullptr)));
      found = true;
    }
  }
}

} // namespace ferry::front_end
