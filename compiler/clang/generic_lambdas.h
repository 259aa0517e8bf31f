#pragma once

#include "compiler/clang/tree.h"

namespace ferry::front_end {

/// Clang names a lambda's kernels after the function around it, and a device finds them in that function's
/// body. For a generic lambda it finds only the template there, on which it crashes.
class GenericLambdas {
public:
  /// Call it when the function around the lambda is complete. Puts the instance in the template's place.
  void expose_instance(clang::ASTContext &context, clang::LambdaExpr &lambda);
  /// Refuses an instance whose kernels a device would not find, or could not tell from another's.
  void check_instance(clang::ASTContext &context, const clang::FunctionDecl &function);

private:
  /// The call operators that have had their one instance, or the chance of it.
  llvm::DenseSet<const clang::FunctionTemplateDecl *> settled_;
};

} // namespace ferry::front_end
