// A lambda, or a local class, can use a static variable of the enclosing function. Clang initialises the
// variable only where it compiles the declaration, and for a device it may never compile the enclosing
// function. So the function that uses the variable repeats the declaration. If the initial value is not a
// constant, a pass checks that the device has the code that computes it.
#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"

#include <llvm/ADT/SetVector.h>

namespace ferry::front_end {

void define_outer_statics(clang::ASTContext &context, clang::FunctionDecl &function) {
  auto *body = llvm::dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
  if (body == nullptr || function.getParentFunctionOrMethod() == nullptr)
    return;
  llvm::SetVector<clang::VarDecl *> variables;
  llvm::SetVector<clang::VarDecl *> followed;
  Builder builder(context, function, body->getBeginLoc());
  bool uses_computed = false;
  const std::function<void(clang::Stmt &)> note_use = [&](clang::Stmt &statement) {
    auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
    auto *variable = name != nullptr ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || !variable->hasInit() || function.Encloses(variable->getDeclContext()))
      return;
    // A constant that the lambda does not capture may be a reference to a static variable.
    if (name->isNonOdrUse() == clang::NOUR_Constant && followed.insert(variable))
      inspect(variable->getInit(), note_use);
    if (!variable->isStaticLocal())
      return;
    if (variable->getInit()->isConstantInitializer(context, variable->getType()->isReferenceType())) {
      variables.insert(variable);
    } else if (name->isNonOdrUse() == clang::NOUR_None && !variable->hasConstantInitialization()) {
      annotate(context, builder.keep(builder.address_of(name)), annotation::computed_static);
      uses_computed = true;
    }
  };
  inspect(body, note_use);
  if (variables.empty() && !uses_computed)
    return;

  llvm::SmallVector<clang::Stmt *> statements;
  for (clang::VarDecl *variable : variables)
    statements.push_back(new (context) clang::DeclStmt(clang::DeclGroupRef(variable), body->getBeginLoc(),
                                                       body->getBeginLoc()));
  statements.push_back(builder.declare_before(body));
  function.setBody(
      clang::CompoundStmt::Create(context, statements, {}, body->getBeginLoc(), body->getEndLoc()));
}

} // namespace ferry::front_end
