// The changes to clang's syntax tree for which it has no public way, and what differs between its versions.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>

namespace ferry::compat {

llvm::MutableArrayRef<clang::OMPClause *> clauses_of(clang::OMPExecutableDirective &directive);
void set_clauses(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                 llvm::ArrayRef<clang::OMPClause *> clauses);
void set_region(clang::OMPExecutableDirective &directive, clang::CapturedStmt *region);
/// Also tells the region's declaration, which points at the body too.
void set_body(clang::CapturedStmt &region, clang::Stmt *body);
/// The expressions that give the loops' counters their values after the nest.
llvm::MutableArrayRef<clang::Expr *> final_values_of(clang::OMPLoopDirective &nest);

/// The test of whether the nest has any iteration.
void set_precondition(clang::OMPLoopDirective &nest, clang::Expr *condition);
void set_iteration_count(clang::OMPLoopDirective &nest, clang::Expr *count);

/// For what the OpenMP 6.0 of later versions adds: the clause's name, as the source has it.
inline llvm::StringRef name_of(const clang::OMPClause &clause) {
  return llvm::omp::getOpenMPClauseName(clause.getClauseKind());
}

template <class Reduction> bool reduces_private_variable(const Reduction &clause) {
  if constexpr (requires { clause.private_var_reduction_flags(); })
    return llvm::is_contained(clause.private_var_reduction_flags(), true);
  return false;
}

/// Whether `map(s.p[0:n])` has an item for the part of `s` that holds the pointer.
constexpr bool maps_part_of_struct = LLVM_VERSION_MAJOR < 22;

void allow_variable_length_arrays(clang::TargetInfo &target);
void allow_long_doubles(clang::TargetInfo &target);

/// Clang 19 replaces a `loop` construct with the one that it binds like.
bool is_loop_construct(const clang::OMPExecutableDirective &directive);

/// A `to` or `from` clause like `model`, with other items.
template <class Clause, class... Items>
Clause *with_items(clang::ASTContext &context, Clause &model, const Items &...items) {
  return Clause::Create(context, {model.getBeginLoc(), model.getLParenLoc(), model.getEndLoc()}, items...,
#if LLVM_VERSION_MAJOR >= 22
                        nullptr,
#endif
                        model.getMotionModifiers(), model.getMotionModifiersLoc(),
                        model.getMapperQualifierLoc(), model.getMapperIdInfo());
}

} // namespace ferry::compat
