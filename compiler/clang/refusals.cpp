// Valid programs that clang would get wrong, and that Ferry does not repair.
#include "compiler/clang/directive_tokens.h"
#include "compiler/clang/repairs.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {
namespace {

void refuse_conditional_lastprivate(clang::ASTContext &context,
                                    const clang::OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLastprivateClause>())
    if (clause->getKind() == clang::OMPC_LASTPRIVATE_conditional && !can_run_in_order(directive))
      refuse(context, clause->getBeginLoc(),
             "in a target region, lastprivate(conditional) works only on a loop of one team, and not with "
             "firstprivate; find the last iteration that assigns with reduction(max) instead");
}

/// Clang's own check is among the false errors.
void refuse_scan_without_inscan(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  auto *loop = llvm::dyn_cast<clang::OMPLoopDirective>(&directive);
  const auto *body = loop != nullptr ? llvm::dyn_cast<clang::CompoundStmt>(loop->getBody()) : nullptr;
  if (body == nullptr ||
      llvm::any_of(directive.getClausesOfKind<clang::OMPReductionClause>(),
                   [](const auto *clause) { return clause->getModifier() == clang::OMPC_REDUCTION_inscan; }))
    return;
  for (const clang::Stmt *statement : body->body())
    if (llvm::isa<clang::OMPScanDirective>(statement))
      refuse(context, statement->getBeginLoc(), "'scan' needs a 'reduction(inscan, ...)' clause on its loop");
}

void refuse_first_and_lastprivate(clang::ASTContext &context, const clang::OMPExecutableDirective &target) {
  const auto first = variables_in<clang::OMPFirstprivateClause>(target);
  for (const clang::ValueDecl *variable : variables_in<clang::OMPLastprivateClause>(target))
    if (variable != nullptr && llvm::is_contained(first, variable))
      refuse(context, target.getBeginLoc(),
             "the last value of '" + variable->getName() +
                 "' would not reach the host, as it is also firstprivate; write 'target map(" +
                 variable->getName() + ")' as a directive of its own");
}

/// A scalar that `target` makes firstprivate should be shared by the region's threads, but clang copies it
/// for each team or thread. That matters only if the threads update it atomically, and also read it.
void refuse_shared_firstprivate(clang::ASTContext &context, clang::OMPExecutableDirective &target) {
  const clang::OpenMPDirectiveKind kind = target.getDirectiveKind();
  bool is_copied = clang::isOpenMPTeamsDirective(kind) || clang::isOpenMPParallelDirective(kind);
  llvm::SmallVector<const clang::OMPAtomicDirective *> atomics;
  llvm::SmallVector<const clang::ValueDecl *> made_private;
  llvm::DenseMap<const clang::ValueDecl *, int> other_uses;
  inspect(target.getRawStmt(), [&](clang::Stmt &statement) {
    if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement))
      ++other_uses[name->getDecl()];
    const auto *inner = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement);
    if (inner == nullptr)
      return;
    is_copied |= clang::isOpenMPTeamsDirective(inner->getDirectiveKind());
    for (const auto &more :
         {variables_in<clang::OMPPrivateClause>(*inner), variables_in<clang::OMPFirstprivateClause>(*inner),
          variables_in<clang::OMPReductionClause>(*inner)})
      made_private.append(more);
    const auto *atomic = llvm::dyn_cast<clang::OMPAtomicDirective>(inner);
    if (atomic == nullptr || atomic->hasClausesOfKind<clang::OMPReadClause>())
      return;
    atomics.push_back(atomic);
    if (atomic->getV() == nullptr)
      inspect(const_cast<clang::Stmt *>(atomic->getAssociatedStmt()), [&](clang::Stmt &part) {
        if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part))
          --other_uses[name->getDecl()];
      });
  });
  if (!is_copied)
    return;

  for (const auto *clause : target.getClausesOfKind<clang::OMPFirstprivateClause>())
    for (const clang::OMPAtomicDirective *atomic : atomics) {
      const clang::ValueDecl *variable = named_variable(atomic->getX());
      const auto is_it = [variable](const clang::Expr *item) { return named_variable(item) == variable; };
      if (clause->isImplicit() && std::any_of(clause->varlist_begin(), clause->varlist_end(), is_it) &&
          other_uses[variable] > 0 && !llvm::is_contained(made_private, variable))
        return refuse(context, atomic->getBeginLoc(),
                      "the threads would each update a copy of their own of '" + variable->getName() +
                          "', which is not mapped; add map(" + variable->getName() +
                          ") to the target directive");
    }
}

/// A region would get the device's own variable in place of the private copy around it.
/// declared_variables.cpp repairs that, but not in a template or within a class's definition.
void refuse_private_globals(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  auto copies = variables_in<clang::OMPPrivateClause>(directive);
  for (const auto &more : {variables_in<clang::OMPFirstprivateClause>(directive),
                           variables_in<clang::OMPLastprivateClause>(directive),
                           variables_in<clang::OMPReductionClause>(directive)})
    copies.append(more);
  llvm::erase_if(copies, [](const clang::ValueDecl *variable) {
    return variable == nullptr || !clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable);
  });
  if (copies.empty() || !directive.hasAssociatedStmt())
    return;
  inspect(directive.getRawStmt(), [&](clang::Stmt &statement) {
    auto *target = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement);
    if (target == nullptr || !clang::isOpenMPTargetExecutionDirective(target->getDirectiveKind()))
      return;
    inspect(target->getRawStmt(), [&](clang::Stmt &part) {
      const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part);
      if (name == nullptr || !llvm::is_contained(copies, name->getDecl()) ||
          name->refersToEnclosingVariableOrCapture() ||
          llvm::is_contained(variables_in<clang::OMPPrivateClause>(*target), name->getDecl()))
        return;
      llvm::erase(copies, name->getDecl());
      refuse(context, name->getLocation(),
             "clang would give this region the 'declare target' variable '" + name->getDecl()->getName() +
                 "', and not the thread's private copy; use a local variable for that copy");
    });
  });
}

/// Such a pointer is private to the region, but clang gives it the object's own.
void refuse_changed_device_members(clang::ASTContext &context, clang::OMPExecutableDirective &target) {
  llvm::SmallVector<const clang::ValueDecl *> members;
  for (const auto *clause : target.getClausesOfKind<clang::OMPIsDevicePtrClause>())
    for (const clang::Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end()))
      members.push_back(find_own_member(item));
  inspect(members.empty() ? nullptr : target.getRawStmt(), [&](clang::Stmt &statement) {
    const clang::ValueDecl *changed = nullptr;
    if (const auto *step = llvm::dyn_cast<clang::UnaryOperator>(&statement);
        step != nullptr && step->isIncrementDecrementOp())
      changed = find_own_member(step->getSubExpr());
    if (const auto *store = llvm::dyn_cast<clang::BinaryOperator>(&statement);
        store != nullptr && store->isAssignmentOp())
      changed = find_own_member(store->getLHS());
    if (changed != nullptr && llvm::is_contained(members, changed))
      refuse(context, statement.getBeginLoc(),
             "clang would change the host's '" + changed->getName() +
                 "' too, though 'is_device_ptr' makes it private; change a local copy of it");
  });
}

/// For these, clang writes atomics on one bit, and then cannot read its own code.
void refuse_atomic_bools(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) {
  const auto *atomic = llvm::dyn_cast<clang::OMPAtomicDirective>(&directive);
  if (atomic != nullptr && atomic->hasClausesOfKind<clang::OMPCompareClause>() && atomic->getX() != nullptr &&
      atomic->getX()->getType()->isBooleanType())
    refuse(context, atomic->getBeginLoc(), "clang cannot compile 'atomic compare' of a bool; use a char");
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (const auto &[item, copy] :
         llvm::zip(llvm::make_range(clause->varlist_begin(), clause->varlist_end()), clause->privates()))
      if (copy != nullptr && llvm::isa<clang::ArraySectionExpr>(item->IgnoreParens()) &&
          context.getBaseElementType(copy->getType())->isBooleanType())
        refuse(context, item->getBeginLoc(), "clang cannot reduce a section of bools; use chars");
}

/// Clang accepts the `iterator` modifier, but then moves only one item, with no value for the iterator.
template <class Clause> void refuse_iterator(clang::ASTContext &context, const clang::OMPClause *any) {
  if constexpr (requires(Clause &clause) { clause.getIteratorModifier(); })
    if (const auto *clause = llvm::dyn_cast<Clause>(any);
        clause != nullptr && const_cast<Clause *>(clause)->getIteratorModifier() != nullptr)
      refuse(context, clause->getBeginLoc(),
             "clang does not carry out 'iterator' in this clause; write a section, or a loop of directives");
}

} // namespace

void refuse_miscompiled(clang::ASTContext &context, const clang::OMPDeclareMapperDecl &mapper) {
  for (const clang::OMPClause *clause : mapper.clauselists())
    refuse_iterator<clang::OMPMapClause>(context, clause);
}

/// Clang reads `target_device` in a metadirective, and matches it against the compilation's own device. The
/// syntax tree has only the chosen variant, so this looks at the tokens.
void refuse_ignored_selector(clang::ASTContext &context, const DirectivePosition &position,
                             const clang::Token &token) {
  if (position.is_inside() && position.begins_with({"metadirective"}) && token.is(clang::tok::equal) &&
      position.word(1) == "target_device")
    refuse(context, token.getLocation(),
           "clang does not carry out 'target_device' in a metadirective; choose with an if statement, or "
           "with 'device' inside the target region");
}

void refuse_miscompiled(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  for (const clang::OMPClause *clause : directive.clauses()) {
    refuse_iterator<clang::OMPMapClause>(context, clause);
    refuse_iterator<clang::OMPToClause>(context, clause);
    refuse_iterator<clang::OMPFromClause>(context, clause);
  }
  refuse_atomic_bools(context, directive);
  refuse_scan_without_inscan(context, directive);
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return refuse_private_globals(context, directive);
  refuse_large_groupprivate(context, directive);
  refuse_first_and_lastprivate(context, directive);
  refuse_shared_firstprivate(context, directive);
  refuse_changed_device_members(context, directive);
  inspect(&directive, [&](clang::Stmt &statement) {
    if (const auto *inner = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement))
      refuse_conditional_lastprivate(context, *inner);
  });
}

} // namespace ferry::front_end
