#pragma once

#include "compiler/clang/tree.h"

#include <clang/AST/DeclOpenMP.h>

namespace ferry::front_end {

/// Refuses a map for which clang would leave out the default mapper of a member.
class MemberMappers {
public:
  void note(clang::OMPDeclareMapperDecl &mapper);
  void check(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) const;

private:
  /// `is_overlooked` says that clang does not look at the members of this value.
  const clang::FieldDecl *find_overlooked(const clang::ASTContext &context, clang::QualType type,
                                          bool is_overlooked) const;

  /// The types that have a default mapper of the program's.
  llvm::DenseSet<const clang::RecordDecl *> defaults_;
};

} // namespace ferry::front_end
