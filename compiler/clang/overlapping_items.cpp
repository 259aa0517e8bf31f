// Clang crashes if a target construct maps a reference to a struct, and also a part of that struct. If the
// part lies in an array, it leaves the rest of that array out. The whole struct's item becomes one of plain
// bytes.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

bool is_mapped_in_part(const clang::OMPExecutableDirective &target, const clang::ValueDecl *variable) {
  for (const auto *clause : target.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[named, parts, mapper] : clause->component_lists())
      if (named == variable && parts.size() > 1)
        return true;
  return false;
}

/// A list of parts runs from the item back to its variable.
bool leads_into_array(Parts whole, Parts inner) {
  const auto is_same = [](const auto &left, const auto &right) {
    return left.getAssociatedDeclaration() == right.getAssociatedDeclaration();
  };
  const auto is_array = [](const auto &part) {
    return part.getAssociatedExpression()->getType()->isArrayType();
  };
  return inner.size() > whole.size() && llvm::equal(whole, inner.take_back(whole.size()), is_same) &&
         llvm::any_of(inner.drop_back(whole.size()).drop_front(), is_array);
}

bool has_array_mapped_in_part(const clang::OMPExecutableDirective &target, const clang::Expr *item) {
  llvm::SmallVector<Parts> items;
  for (const auto *clause : target.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[named, parts, mapper] : clause->component_lists())
      items.push_back(parts);
  return llvm::any_of(items, [&](Parts whole) {
    return whole.front().getAssociatedExpression() == item &&
           llvm::any_of(items, [whole](Parts inner) { return leads_into_array(whole, inner); });
  });
}

/// The item of an implicit clause is an expression from inside the region. This one is valid before it.
clang::Expr *from_outside(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                          clang::DeclRefExpr &item) {
  const clang::DeclContext *around =
      llvm::cast<clang::CapturedStmt>(target.getAssociatedStmt())->getCapturedDecl()->getParent();
  const bool is_captured =
      item.refersToEnclosingVariableOrCapture() && item.getDecl()->getDeclContext() != around;
  return clang::DeclRefExpr::Create(context, {}, {}, item.getDecl(), is_captured, item.getLocation(),
                                    item.getType(), clang::VK_LValue);
}

/// For a member that has a mapper, clang adds an item that it evaluates before the region, from such an
/// expression.
void repair_member_item(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                        clang::Expr *item) {
  while (auto *member = llvm::dyn_cast<clang::MemberExpr>(item))
    item = member->getBase();
  auto *object = llvm::dyn_cast<clang::OpaqueValueExpr>(item);
  auto *name =
      object != nullptr ? llvm::dyn_cast_if_present<clang::DeclRefExpr>(object->getSourceExpr()) : nullptr;
  // The clause's lists of components point at this node, so it is replaced where it lies.
  if (name != nullptr)
    new (object) clang::OpaqueValueExpr(name->getLocation(), name->getType(), clang::VK_LValue,
                                        clang::OK_Ordinary, from_outside(context, target, *name));
}

} // namespace

void separate_overlapping_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                Builder &builder) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  for (clang::OMPClause *&clause : compat::clauses_of(directive)) {
    auto *map = llvm::dyn_cast<clang::OMPMapClause>(clause);
    if (map == nullptr)
      continue;
    MapItems items;
    bool changed = false;
    for (const auto &[item, mapper] :
         llvm::zip(llvm::make_range(map->varlist_begin(), map->varlist_end()), map->mapperlists())) {
      repair_member_item(context, directive, item);
      const clang::ValueDecl *whole = named_variable(item);
      const bool is_reference_with_part =
          whole != nullptr && whole->getType()->isReferenceType() && is_mapped_in_part(directive, whole);
      if (item->getType()->isRecordType() &&
          (is_reference_with_part || (!map->isImplicit() && has_array_mapped_in_part(directive, item)))) {
        auto *name = llvm::dyn_cast<clang::DeclRefExpr>(item);
        clang::Expr *object =
            map->isImplicit() && name != nullptr ? from_outside(context, directive, *name) : item;
        builder.add_bytes(items, item, builder.address_of(object), builder.size_of(item->getType()), mapper);
        changed = true;
      } else {
        items.copy(*map, item, mapper);
      }
    }
    if (changed && items.texts.size() == map->varlist_size())
      clause = with_items(context, *map, items);
  }
}

} // namespace ferry::front_end
