#include "compiler/clang/device_code.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

namespace ferry::front_end {
namespace {

bool is_declared_for_device(const clang::ValueDecl &declaration) {
  const auto type = clang::OMPDeclareTargetDeclAttr::getDeviceType(&declaration);
  return type && *type != clang::OMPDeclareTargetDeclAttr::DT_Host;
}

/// The intrinsics' headers define them as functions for a part of the instruction set.
bool needs_target_instructions(const clang::FunctionDecl &function) {
  return function.getBuiltinID() >= clang::Builtin::FirstTSBuiltin || function.hasAttr<clang::TargetAttr>();
}

} // namespace

void DeviceCode::complete() {
  llvm::erase_if(variables_,
                 [](const clang::VarDecl *variable) { return !is_declared_for_device(*variable); });
  llvm::append_range(pending_, regions_);
  for (clang::VarDecl *variable : variables_)
    pending_.push_back(variable->getInit());
  llvm::SmallVector<clang::CXXMethodDecl *> uncalled;
  for (clang::FunctionDecl *function : functions_) {
    if (is_declared_for_device(*function))
      reach(function);
    auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(function);
    // The device cannot free an object of the host's.
    if (method != nullptr && method->isVirtual() && !llvm::isa<clang::CXXDestructorDecl>(method))
      uncalled.push_back(method);
  }
  do {
    follow_calls();
    for (clang::CXXMethodDecl *&method : uncalled) {
      if (method == nullptr || !may_be_called(*method))
        continue;
      reach(method);
      virtual_functions_.push_back(std::exchange(method, nullptr));
    }
  } while (!pending_.empty());
}

void DeviceCode::reach(const clang::FunctionDecl *function) {
  if (function == nullptr || !reached_.insert(function->getCanonicalDecl()).second)
    return;
  uses_target_instructions_ |= needs_target_instructions(*function);
  pending_.push_back(function->getBody());
  if (const auto *constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(function->getDefinition()))
    for (const clang::CXXCtorInitializer *member : constructor->inits())
      pending_.push_back(member->getInit());
}

void DeviceCode::follow_calls() {
  while (!pending_.empty())
    inspect(pending_.pop_back_val(), [this](clang::Stmt &statement) { examine(statement); });
}

void DeviceCode::examine(clang::Stmt &statement) {
  const auto note_type = [this](clang::QualType type) {
    const clang::RecordDecl *record =
        type.isNull() ? nullptr : type->getPointeeOrArrayElementType()->getAsRecordDecl();
    if (record != nullptr && record->getDefinition() != nullptr && !record->isDependentType())
      records_.insert(record->getDefinition());
  };
  uses_target_instructions_ |= llvm::isa<clang::AsmStmt>(statement);
  if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement))
    reach(name->getDecl()->getAsFunction());
  if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&statement)) {
    reach(construction->getConstructor());
    reach(construction->getConstructor()->getParent()->getDestructor());
  }
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&statement)) {
    reach(member->getMemberDecl()->getAsFunction());
    note_type(member->getBase()->getType());
  }
  if (const auto *size = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&statement))
    note_type(size->getTypeOfArgument());
  // A pointer that is only passed on needs no layout, but its arithmetic does.
  const auto *expression = llvm::dyn_cast<clang::Expr>(&statement);
  if (expression != nullptr && !expression->getType().isNull() &&
      (!expression->getType()->isPointerType() ||
       llvm::isa<clang::BinaryOperator, clang::UnaryOperator>(expression)))
    note_type(expression->getType());
}

bool DeviceCode::may_be_called(const clang::CXXMethodDecl &method) const {
  return reached_.contains(method.getCanonicalDecl()) ||
         llvm::any_of(method.getCanonicalDecl()->overridden_methods(),
                      [this](const clang::CXXMethodDecl *base) { return may_be_called(*base); });
}

} // namespace ferry::front_end
