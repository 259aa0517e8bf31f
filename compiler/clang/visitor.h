#pragma once

#include "compiler/clang/compilation.h"
#include "compiler/clang/generic_lambdas.h"
#include "compiler/clang/unnamed_types.h"

#include <clang/AST/DeclOpenMP.h>

namespace ferry::front_end {

/// Finds the functions, variables, types and directives within a declaration, and has each repaired once.
class Visitor {
public:
  explicit Visitor(Compilation &compilation) : compilation_(compilation) {}

  void visit(clang::Decl &declaration);
  /// For the end of the file, before clang compiles what it has deferred.
  void finish();

private:
  void visit_instances(clang::FunctionTemplateDecl &call);
  void visit_mapper(clang::OMPDeclareMapperDecl &mapper);
  void visit_requirements(clang::OMPRequiresDecl &requirements);
  void visit_variable(clang::VarDecl &variable);
  void visit_initializer(clang::Expr *value);
  void visit_statement(clang::Stmt &statement);
  void visit_function(clang::FunctionDecl &function);
  void repair_lambda(clang::CXXMethodDecl &lambda);

  Compilation &compilation_;
  /// The functions and directives already visited. A lambda's body is reached twice, as it is also part of
  /// the function around it.
  llvm::DenseSet<const void *> seen_;
  GenericLambdas generic_lambdas_;
  /// The call operators of the generic lambdas whose later instances `finish` has yet to visit.
  llvm::SetVector<clang::FunctionTemplateDecl *> generic_calls_;
  UnnamedTypes unnamed_types_;
};

} // namespace ferry::front_end
