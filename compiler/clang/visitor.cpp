#include "compiler/clang/visitor.h"

#include "compiler/clang/repairs.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>

namespace ferry::front_end {

void Visitor::visit(clang::Decl &declaration) {
  if (declaration.isTemplated() || compilation_.compiler.getDiagnostics().hasErrorOccurred())
    return;
  refuse_groupprivate(compilation_.context(), declaration);
  if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration))
    unnamed_types_.give_name(*record, compilation_.identities);
  if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
    visit_function(*function);
  else if (auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
    visit_variable(*variable);
  else if (auto *mapper = llvm::dyn_cast<clang::OMPDeclareMapperDecl>(&declaration))
    visit_mapper(*mapper);
  else if (auto *requirements = llvm::dyn_cast<clang::OMPRequiresDecl>(&declaration))
    visit_requirements(*requirements);
  else if (const auto *with_friend = llvm::dyn_cast<clang::FriendDecl>(&declaration);
           with_friend != nullptr && with_friend->getFriendDecl() != nullptr)
    visit(*with_friend->getFriendDecl());
  else if (const auto *scope = llvm::dyn_cast<clang::DeclContext>(&declaration))
    for (clang::Decl *member : llvm::to_vector(scope->decls()))
      visit(*member);
}

// Clang does not hand over a lambda that it has instantiated for an unevaluated operand, as in `decltype`. It
// still compiles the instance if something calls it.
void Visitor::visit_instances(clang::FunctionTemplateDecl &call) {
  for (clang::FunctionDecl *instance : llvm::to_vector(call.specializations()))
    visit(*instance);
}

void Visitor::finish() {
  // A visit may find further lambdas.
  while (!generic_calls_.empty())
    visit_instances(*generic_calls_.pop_back_val());
}

void Visitor::visit_mapper(clang::OMPDeclareMapperDecl &mapper) {
  refuse_miscompiled(compilation_.context(), mapper);
  compilation_.member_mappers.note(compilation_.context(), mapper);
}

void Visitor::visit_requirements(clang::OMPRequiresDecl &requirements) {
  implement_self_maps(compilation_.context(), requirements);
  if (llvm::any_of(requirements.clauselists(), llvm::IsaPred<clang::OMPUnifiedSharedMemoryClause>))
    compilation_.note_unified_memory();
}

void Visitor::visit_variable(clang::VarDecl &variable) {
  if (variable.hasGlobalStorage())
    compilation_.device_code.note_variable(variable);
  visit_initializer(variable.getInit());
}

void Visitor::visit_initializer(clang::Expr *value) {
  inspect(value, [this](clang::Stmt &statement) { visit_statement(statement); });
}

void Visitor::visit_statement(clang::Stmt &statement) {
  if (compilation_.is_for_gpu)
    compilation_.object_parameters.note_arguments(statement);
  if (auto *argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&statement))
    visit_initializer(argument->getExpr());
  if (auto *member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&statement))
    visit_initializer(member->getExpr());
  if (auto *lambda = llvm::dyn_cast<clang::LambdaExpr>(&statement)) {
    if (lambda->isGenericLambda()) {
      generic_calls_.insert(lambda->getDependentCallOperator());
      visit_instances(*lambda->getDependentCallOperator());
    }
    generic_lambdas_.expose_instance(compilation_.context(), *lambda);
    unnamed_types_.give_name(*lambda->getLambdaClass(), compilation_.identities);
    visit(*lambda->getCallOperator());
  }
  if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
    for (clang::Decl *local : declarations->decls()) {
      refuse_groupprivate(compilation_.context(), *local);
      if (llvm::isa<clang::CXXRecordDecl, clang::OMPDeclareMapperDecl>(local))
        visit(*local);
    }
}

void Visitor::visit_function(clang::FunctionDecl &function) {
  if (compilation_.is_for_gpu)
    compilation_.object_parameters.note_function(function);
  if (!function.doesThisDeclarationHaveABody() || !seen_.insert(&function).second)
    return;
  generic_lambdas_.check_instance(compilation_.context(), function);
  compilation_.device_code.note_function(function);
  if (compilation_.is_for_gpu)
    compilation_.cuda_names->hide(compilation_.compiler.getSema(), function);
  if (compilation_.is_for_ferrys_gpu_runtime())
    leave_allocation_to_runtime(function);
  if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *member : constructor->inits())
      visit_initializer(member->getInit());
  if (compilation_.is_for_device) {
    define_outer_statics(compilation_.context(), function);
    define_within_class(function);
  }
  clang::Stmt *body = function.getBody();
  walk(body, [&](clang::Stmt *&statement) {
    visit_statement(*statement);
    if (compilation_.is_for_gpu)
      fold_long_literal(compilation_.context(), statement);
    if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
      drop_allocators(compilation_.context(), *declarations, compilation_.is_for_gpu);
    auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement);
    if (directive == nullptr || !seen_.insert(directive).second)
      return;
    statement = repair_directive(compilation_, *directive, function);
    if (clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
      locate_at_functor(compilation_.context(), *directive, function);
  });
  if (!compilation_.is_for_device && clang::isLambdaCallOperator(&function))
    repair_lambda(llvm::cast<clang::CXXMethodDecl>(function));
}

// An inner lambda is repaired before the one around it.
void Visitor::repair_lambda(clang::CXXMethodDecl &lambda) {
  clang::Stmt *body = lambda.getBody();
  walk(body, [&](clang::Stmt *&statement) {
    auto *region = llvm::dyn_cast<clang::OMPTargetDataDirective>(statement);
    if (region != nullptr && seen_.insert(region->getAssociatedStmt()).second)
      seen_.insert(statement = wrap_data_regions(compilation_.context(), *region, lambda));
  });
}

} // namespace ferry::front_end
