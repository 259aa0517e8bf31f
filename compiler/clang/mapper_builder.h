#pragma once

#include "compiler/clang/tree.h"

#include <clang/AST/DeclOpenMP.h>

namespace ferry::front_end {

/// The program's own default mappers.
using DefaultMappers = llvm::DenseMap<const clang::RecordDecl *, clang::OMPDeclareMapperDecl *>;
using Members = llvm::DenseSet<const clang::Decl *>;

Members list_named_members(clang::OMPDeclareMapperDecl &mapper);

/// Builds the mappers that OpenMP implies for a struct whose members or bases have mappers.
class MapperBuilder {
public:
  MapperBuilder(clang::ASTContext &context, const DefaultMappers &defaults, clang::DeclContext &scope,
                clang::SourceLocation place)
      : context_(context), defaults_(defaults), scope_(scope), place_(place) {}

  /// The name of the mapper for a type's values or elements. Null if they need none.
  clang::Expr *find_or_build(clang::QualType type) const;
  /// Adds the members and bases of a mapper's variable that need a mapper, but for those that are named
  /// already.
  void add_members(MapItems &items, clang::DeclRefExpr &variable, const Members &named) const;

private:
  clang::OMPDeclareMapperDecl *find_default(clang::QualType type) const;
  clang::OMPDeclareMapperDecl *build(clang::QualType type) const;
  void add_members(MapItems &items, clang::Expr *object, const MapItems::Components &parts,
                   const Members &named) const;

  clang::ASTContext &context_;
  const DefaultMappers &defaults_;
  clang::DeclContext &scope_;
  const clang::SourceLocation place_;
};

} // namespace ferry::front_end
