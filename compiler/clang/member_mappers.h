#pragma once

#include "compiler/clang/mapper_builder.h"

namespace ferry::front_end {

/// Applies the default mappers that clang would leave out.
class MemberMappers {
public:
  /// Adds the members with mappers that a mapper of the whole value lacks.
  void note(clang::ASTContext &context, clang::OMPDeclareMapperDecl &mapper);
  /// A region that uses `this` maps the object implicitly, and so by its mapper.
  void apply_to_this(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                     const Builder &builder, clang::FunctionDecl &function) const;
  /// Gives an item a mapper if it needs one for its members or bases.
  void apply_to_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                      clang::FunctionDecl &function);

private:
  void learn(clang::OMPDeclareMapperDecl &mapper);
  template <class Clause> void learn_from(Clause &clause);
  /// `whole` is the variable of the mapper that has the clause, if one has.
  template <class Clause>
  void choose(clang::ASTContext &context, Clause &clause, const MapperBuilder &builder,
              const clang::ValueDecl *whole);

  DefaultMappers defaults_;
};

} // namespace ferry::front_end
