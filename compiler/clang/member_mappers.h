#pragma once

#include "compiler/clang/tree.h"

#include <clang/AST/DeclOpenMP.h>

namespace ferry::front_end {

/// Deals with the maps in which clang would leave out a default mapper.
class MemberMappers {
public:
  /// Refuses a mapper that would leave out the mapper of a member.
  void note(clang::ASTContext &context, clang::OMPDeclareMapperDecl &mapper);
  /// A region that uses `this` maps the object implicitly, and so by its mapper.
  void apply_to_this(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                     const Builder &builder) const;
  /// Refuses a map that would leave out the mapper of a member, or misuse that of a base.
  void check(clang::ASTContext &context, clang::OMPExecutableDirective &directive) const;

private:
  /// `is_overlooked` says that clang does not look at the members of this value.
  const clang::FieldDecl *find_overlooked(const clang::ASTContext &context, clang::QualType type,
                                          bool is_overlooked) const;

  /// The program's own default mappers.
  llvm::DenseMap<const clang::RecordDecl *, clang::OMPDeclareMapperDecl *> defaults_;
};

} // namespace ferry::front_end
