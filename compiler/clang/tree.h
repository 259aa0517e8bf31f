// Walking clang's syntax tree, and building the few kinds of node that the repairs add to it.
#pragma once

#include "compiler/compat/clang.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>

namespace ferry::front_end {

/// Calls `visit` for a statement and all within it, the inner ones first. `visit` may replace its argument.
void walk(clang::Stmt *&statement, llvm::function_ref<void(clang::Stmt *&)> visit);
/// The same for a visitor that replaces nothing.
void inspect(clang::Stmt *statement, llvm::function_ref<void(clang::Stmt &)> visit);

/// Null unless the expression is just a variable's name.
const clang::ValueDecl *named_variable(const clang::Expr *expression);
/// Null unless the item is just a member of `this`.
const clang::ValueDecl *find_own_member(const clang::Expr *item);
/// The expressions of an implicit clause are the region's own, whose variables cannot be used outside it.
bool can_evaluate_outside(const clang::OMPClause &clause, clang::Expr *item);
/// The variables in all of a directive's clauses of one kind.
template <class Clause>
llvm::SmallVector<const clang::ValueDecl *> variables_in(const clang::OMPExecutableDirective &directive) {
  llvm::SmallVector<const clang::ValueDecl *> variables;
  for (const Clause *clause : directive.getClausesOfKind<Clause>())
    for (const clang::Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end()))
      variables.push_back(named_variable(item));
  return variables;
}

/// `*pointer`, as the name of an item.
clang::Expr *name_object(clang::ASTContext &context, clang::Expr *pointer, clang::SourceLocation place);

void drop_nowait(clang::ASTContext &context, clang::OMPExecutableDirective &directive);

void annotate(clang::ASTContext &context, const clang::Expr *variable, llvm::StringRef annotation);

/// Has the function's code generated, also for a device, though nothing calls it.
void compile_function(clang::FunctionDecl &function, clang::ASTConsumer &code_generator);

/// Makes the compilation fail.
void refuse(clang::ASTContext &context, clang::SourceLocation place, const llvm::Twine &message);

/// The steps of a clause's item, from the whole expression to its variable.
using Parts = clang::OMPClauseMappableExprCommon::MappableExprComponentListRef;

/// The items of a `map` clause, or of the `to` or `from` clause of an update.
struct MapItems {
  using Components = clang::OMPClauseMappableExprCommon::MappableExprComponentList;

  /// Messages name the item by `text`. The components go from the whole expression to its variable.
  void add(clang::Expr *text, clang::ValueDecl *variable, Components parts, clang::Expr *mapper = nullptr);
  /// Adds one of a clause's items as it is. False if the clause has no components for it.
  template <class Clause> bool copy(Clause &clause, clang::Expr *item, clang::Expr *mapper) {
    for (const auto &[variable, parts, ignored] : clause.component_lists())
      if (parts.front().getAssociatedExpression() == item->IgnoreParenImpCasts()) {
        add(item, const_cast<clang::ValueDecl *>(variable), Components(parts), mapper);
        return true;
      }
    return false;
  }

  llvm::SmallVector<clang::Expr *> texts;
  llvm::SmallVector<clang::Expr *> mappers;
  llvm::SmallVector<clang::ValueDecl *> variables;
  llvm::SmallVector<Components, 4> components;
};

/// A clause like `model`, with other items.
clang::OMPMapClause *with_items(clang::ASTContext &context, clang::OMPMapClause &model,
                                const MapItems &items);
template <class Motion> Motion *with_items(clang::ASTContext &context, Motion &model, const MapItems &items) {
  return compat::with_items(context, model, items.texts, items.variables, items.components, items.mappers);
}

/// An implicit map may name more than is mapped.
clang::OMPClause *make_implicit_map(clang::ASTContext &context, const MapItems &items,
                                    clang::OpenMPMapClauseKind type);
/// Does nothing without items.
void add_implicit_map(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                      const MapItems &items, clang::OpenMPMapClauseKind type);

/// Builds expressions for a directive's clauses, and the variables that they need, which go just before it.
class Builder {
public:
  Builder(clang::ASTContext &context, clang::FunctionDecl &function, clang::SourceLocation place)
      : context_(context), function_(function), place_(place) {}

  /// Numbers and addresses are all of type `long`.
  clang::Expr *number(std::int64_t value) const;
  clang::Expr *number(clang::Expr *integer_or_pointer) const;
  clang::Expr *address_of(clang::Expr *object) const;
  clang::Expr *size_of(clang::QualType type) const;
  clang::Expr *combine(clang::Expr *left, clang::BinaryOperatorKind operation, clang::Expr *right) const;
  clang::Expr *select(clang::Expr *condition, clang::Expr *yes, clang::Expr *no) const;
  /// `left` if the comparison holds, and otherwise `right`.
  clang::Expr *choose(clang::Expr *left, clang::BinaryOperatorKind comparison, clang::Expr *right) const;
  /// The pointer that is stored at an address.
  clang::Expr *load_address(clang::Expr *address) const;
  /// Stores the value in a new variable, so that it is evaluated once however often the result is used.
  clang::Expr *keep(clang::Expr *value);

  /// Adds an item for which the runtime gets exactly this start and size.
  void add_bytes(MapItems &items, clang::Expr *text, clang::Expr *start, clang::Expr *size,
                 clang::Expr *mapper = nullptr);
  /// The same for bytes at an offset from the address that the program indexes from.
  void add_part(MapItems &items, clang::Expr *text, clang::Expr *base, clang::Expr *offset, clang::Expr *size,
                clang::Expr *mapper = nullptr);
  /// Adds an item for what the pointer at `place` points at. The runtime attaches the pointer to that item.
  void add_pointee(MapItems &items, clang::Expr *text, clang::Expr *place, clang::Expr *size);

  /// From now on, values are computed only if the directive's `if` clause holds.
  void obey_condition(clang::OMPExecutableDirective &directive) { guarded_ = &directive; }

  /// A block with the new variables and then `directive`.
  clang::Stmt *declare_before(clang::Stmt *directive);

private:
  clang::Expr *cast(clang::Expr *value, clang::QualType type, clang::CastKind kind) const;
  clang::Expr *read(clang::Expr *object) const;
  clang::DeclRefExpr *declare(clang::Expr *value);
  clang::Expr *guard(clang::Expr *value);
  clang::Expr *section(clang::Expr *pointer, clang::Expr *first, clang::Expr *length) const;

  clang::ASTContext &context_;
  clang::FunctionDecl &function_;
  const clang::SourceLocation place_;
  llvm::SmallVector<clang::Stmt *> declarations_;
  /// The directive whose condition has yet to be evaluated, and then its value.
  clang::OMPExecutableDirective *guarded_ = nullptr;
  clang::Expr *condition_ = nullptr;
};

} // namespace ferry::front_end
