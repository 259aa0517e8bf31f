#include "compiler/clang/device_code.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/Basic/Builtins.h>

namespace ferry::front_end {
namespace {

bool is_declared_for_device(const clang::ValueDecl &declaration) {
  const auto type = clang::OMPDeclareTargetDeclAttr::getDeviceType(&declaration);
  return type && *type != clang::OMPDeclareTargetDeclAttr::DT_Host;
}

bool is_indirect(const clang::FunctionDecl &function) {
  const auto attribute = clang::OMPDeclareTargetDeclAttr::getActiveAttr(&function);
  return attribute && (*attribute)->getIndirect();
}

/// The intrinsics' headers define them as functions for a part of the instruction set.
bool needs_target_instructions(const clang::FunctionDecl &function) {
  return function.getBuiltinID() >= clang::Builtin::FirstTSBuiltin || function.hasAttr<clang::TargetAttr>();
}

/// Clang copies a constant's value where it can, but that value may hold the addresses of others.
template <class Name> bool may_need_address(const Name &name) {
  return name.isNonOdrUse() == clang::NOUR_None ||
         (name.isNonOdrUse() == clang::NOUR_Constant && !name.getType()->isArithmeticType());
}

/// Whether its bytes are known when it is compiled, and never change.
bool is_plain_constant(const clang::VarDecl &variable) {
  clang::ASTContext &context = variable.getASTContext();
  return variable.hasInit() && !variable.isTemplated() && variable.getTLSKind() == clang::VarDecl::TLS_None &&
         !clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&variable) &&
         !variable.getType()->isReferenceType() && !variable.getType().isVolatileQualified() &&
         variable.getType().isConstantStorage(context, /*ExcludeCtor=*/true, /*ExcludeDtor=*/true) &&
         variable.needsDestruction(context) == clang::QualType::DK_none &&
         (!context.getLangOpts().CPlusPlus || variable.hasConstantInitialization());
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
    if (is_indirect(*function) &&
        (function->isInlined() || function->isTemplateInstantiation() || !function->isExternallyVisible()))
      indirect_functions_.push_back(function);
    if (is_declared_for_device(*function) && function->hasExternalFormalLinkage() && !function->isInlined() &&
        !function->isTemplateInstantiation()) {
      for (const clang::ParmVarDecl *parameter : function->parameters())
        borrowed_types_.push_back(parameter->getType());
      if (const auto *member = llvm::dyn_cast<clang::CXXMethodDecl>(function);
          member != nullptr && member->isImplicitObjectMemberFunction())
        borrowed_types_.push_back(member->getThisType());
    }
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
    for (const clang::CXXCtorInitializer *member : constructor->inits()) {
      pending_.push_back(member->getInit());
      fields_.insert(member->getAnyMember());
    }
}

void DeviceCode::reach_constant(clang::ValueDecl *declaration) {
  auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
  variable =
      variable != nullptr && variable->isFileVarDecl() ? variable->getInitializingDeclaration() : nullptr;
  if (variable != nullptr && is_plain_constant(*variable) && constants_.insert(variable))
    pending_.push_back(variable->getInit());
}

void DeviceCode::follow_calls() {
  while (!pending_.empty()) {
    clang::Stmt *code = pending_.pop_back_val();
    const auto *region = llvm::dyn_cast_or_null<clang::OMPExecutableDirective>(code);
    const clang::Stmt *body = region != nullptr ? region->getRawStmt() : code;
    if (body != nullptr && body->getSourceRange().isValid() && !llvm::isa<clang::Expr>(code))
      bodies_.push_back(body->getSourceRange());
    inspect(code, [this](clang::Stmt &statement) { examine(statement); });
  }
}

/// Clang keeps these expressions beside a directive's statement. They call an iterator's operators, and a
/// reduction's combiner and initializer.
void DeviceCode::reach_helpers(clang::OMPExecutableDirective &directive) {
  if (auto *loop = llvm::dyn_cast<clang::OMPLoopDirective>(&directive)) {
    pending_.append({loop->getPreInits(), loop->getPreCond(), loop->getLastIteration()});
    llvm::append_range(pending_, loop->updates());
  }
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (const clang::Expr *operation : clause->reduction_ops()) {
      const auto *call = llvm::dyn_cast_or_null<clang::CallExpr>(operation);
      const auto *callee =
          call != nullptr ? llvm::dyn_cast<clang::OpaqueValueExpr>(call->getCallee()) : nullptr;
      const auto *declared = llvm::dyn_cast_or_null<clang::OMPDeclareReductionDecl>(
          callee != nullptr ? named_variable(callee->getSourceExpr()) : nullptr);
      if (declared == nullptr) {
        pending_.push_back(const_cast<clang::Expr *>(operation));
        continue;
      }
      const clang::ValueDecl *own = named_variable(declared->getInitPriv());
      for (const clang::Expr *part : {declared->getCombiner(), declared->getInitializer(),
                                      own != nullptr ? llvm::cast<clang::VarDecl>(own)->getInit() : nullptr})
        pending_.push_back(const_cast<clang::Expr *>(part));
    }
}

void DeviceCode::examine(clang::Stmt &statement) {
  const auto note_type = [this](clang::QualType type) {
    const clang::RecordDecl *record =
        type.isNull() ? nullptr : type->getPointeeOrArrayElementType()->getAsRecordDecl();
    if (record != nullptr && record->getDefinition() != nullptr && !record->isDependentType())
      records_.insert(record->getDefinition());
  };
  uses_target_instructions_ |= llvm::isa<clang::AsmStmt>(statement);
  if (auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement)) {
    directives_.insert(directive);
    reach_helpers(*directive);
  }
  if (auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement)) {
    reach(name->getDecl()->getAsFunction());
    if (may_need_address(*name) && !name->refersToEnclosingVariableOrCapture())
      reach_constant(name->getDecl());
    // As in a pointer to a member.
    if (llvm::isa<clang::FieldDecl>(name->getDecl()))
      fields_.insert(name->getDecl());
    if (const auto *binding = llvm::dyn_cast<clang::BindingDecl>(name->getDecl()))
      pending_.push_back(binding->getBinding());
  }
  if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
    for (clang::Decl *declaration : declarations->decls())
      if (auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
          variable != nullptr && variable->isStaticLocal() && !variable->isTemplated() &&
          llvm::isa<clang::FunctionDecl>(variable->getDeclContext()))
        local_statics_.insert(variable);
  if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&statement)) {
    reach(construction->getConstructor());
    reach(construction->getConstructor()->getParent()->getDestructor());
  }
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&statement)) {
    reach(member->getMemberDecl()->getAsFunction());
    if (may_need_address(*member))
      reach_constant(member->getMemberDecl());
    note_type(member->getBase()->getType());
    fields_.insert(member->getMemberDecl());
  }
  if (const auto *list = llvm::dyn_cast<clang::InitListExpr>(&statement);
      list != nullptr && !list->getType().isNull())
    listed_records_.insert(list->getType()->getAsRecordDecl());
  if (const auto *cast = llvm::dyn_cast<clang::CastExpr>(&statement);
      cast != nullptr && llvm::is_contained({clang::CK_BitCast, clang::CK_LValueBitCast,
                                             clang::CK_IntegralToPointer, clang::CK_BaseToDerived},
                                            cast->getCastKind()))
    borrowed_types_.push_back(cast->getType());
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
