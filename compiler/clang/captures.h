// Gives a region other captures, and so its outlined function other arguments.
#pragma once

#include "compiler/clang/tree.h"

namespace ferry::front_end {

class Captures {
public:
  explicit Captures(clang::ASTContext &context);

  void copy(clang::CapturedStmt &region, std::size_t place);
  void add_by_value(clang::DeclRefExpr &variable);
  void add_by_reference(clang::DeclRefExpr &variable);
  /// Returns what takes the region's place.
  clang::CapturedStmt *replace_in(clang::CapturedStmt &region);

private:
  void add_field(clang::QualType type, const clang::FieldDecl *model);

  clang::ASTContext &context_;
  clang::RecordDecl *record_;
  llvm::SmallVector<clang::CapturedStmt::Capture> captures_;
  llvm::SmallVector<clang::Expr *> values_;
};

clang::DeclRefExpr *name_variable(clang::VarDecl &variable, bool is_captured, clang::SourceLocation place);

/// Has the directive's region, and those that are combined in it, capture the variable. A kernel takes a
/// scalar by value, as OpenMP's default is.
void add_capture(clang::OMPExecutableDirective &directive, clang::VarDecl &variable);

/// Replaces the region that `kernel_region_of` returns.
void set_kernel_region(clang::OMPExecutableDirective &target, clang::CapturedStmt *region);

} // namespace ferry::front_end
