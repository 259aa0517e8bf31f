// Clang compiles a virtual function for the GPU only where GPU code constructs an object of its class. An
// object that the host has constructed needs it too: this finds those that GPU code may call, and has them
// compiled and marked.
#pragma once

#include "compiler/front_end/tree.h"

#include <clang/AST/ASTConsumer.h>

namespace ferry::front_end {

class VirtualFunctions {
public:
  void note_function(clang::FunctionDecl &function);
  void note_target_region(clang::Stmt &region) { pending_.push_back(&region); }
  /// At the end of the translation unit.
  void compile(clang::ASTContext &context, clang::ASTConsumer &code_generator);

private:
  void reach(const clang::FunctionDecl *function);
  void follow_calls();
  bool may_be_called(const clang::CXXMethodDecl &method) const;

  llvm::SmallVector<clang::CXXMethodDecl *> definitions_;
  /// GPU code whose calls have not been followed yet.
  llvm::SmallVector<clang::Stmt *> pending_;
  llvm::DenseSet<const clang::FunctionDecl *> reached_;
};

} // namespace ferry::front_end
