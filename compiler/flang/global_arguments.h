// Device code has a copy of its own of each global, which nothing keeps up to date without `declare target`.
// A kernel's callees in the same file get such variables as further arguments instead, so that the kernel
// maps them like those that it names itself.
#pragma once

#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

class GlobalArguments {
public:
  explicit GlobalArguments(mlir::ModuleOp module);

  /// Gets a declaration from before the construct, and returns the variable's address for use in it.
  using Provider = llvm::function_ref<Value(hlfir::DeclareOp global, bool is_written)>;
  /// Has the calls in the construct go to copies of their procedures that take the globals.
  void pass_in(mlir::Operation *construct, Provider provide);
  /// Another file's kernel can call such a procedure, and would not map the variables.
  void warn_of_declared_procedures(mlir::ModuleOp module) const;

  /// By unique name, one declaration of each.
  using Globals = llvm::MapVector<mlir::StringAttr, hlfir::DeclareOp>;
  /// Those of its callees too.
  Globals list_globals(mlir::func::FuncOp procedure) const;
  /// The copy takes those after the procedure's own arguments.
  mlir::func::FuncOp find_copy(mlir::func::FuncOp procedure);

private:
  void note_declaration(hlfir::DeclareOp declaration);
  mlir::func::FuncOp find_callee(fir::CallOp call) const;
  void redirect(fir::CallOp call, llvm::function_ref<Value(hlfir::DeclareOp)> provide);

  mlir::SymbolTable symbols_;
  /// The declarations that each procedure uses itself.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<hlfir::DeclareOp>> used_;
  /// The variables that a procedure other than their owner uses.
  llvm::DenseSet<mlir::StringAttr> shared_;
  llvm::DenseSet<mlir::StringAttr> written_;
  llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> copies_;
};

} // namespace ferry::fortran
