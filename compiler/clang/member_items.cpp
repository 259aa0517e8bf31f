// Clang misreads two kinds of item that name members.
#include "compiler/clang/host_agreement.h"
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

// Clang does not see that a clause has named an inherited member, and maps it `tofrom` as well.
void drop_repeated_members(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  llvm::DenseSet<const clang::ValueDecl *> named;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[variable, parts, mapper] : clause->component_lists())
      if (const clang::Expr *start = parts.back().getAssociatedExpression();
          !clause->isImplicit() && (parts.size() == 1 || start->getType()->isArrayType()))
        named.insert(find_own_member(start));
  named.erase(nullptr);
  for (clang::OMPClause *&any : compat::clauses_of(directive)) {
    auto *clause = llvm::dyn_cast<clang::OMPMapClause>(any);
    if (clause == nullptr || !clause->isImplicit())
      continue;
    MapItems items;
    bool are_all_copied = true;
    for (const auto &[item, mapper] :
         llvm::zip(llvm::make_range(clause->varlist_begin(), clause->varlist_end()), clause->mapperlists()))
      if (!named.contains(find_own_member(item)))
        are_all_copied &= items.copy(*clause, item, mapper);
    if (are_all_copied && items.texts.size() != clause->varlist_size())
      any = with_items(context, *clause, items);
  }
}

// For `map(p[i].m)` and `map((*p).m)` the host passes the pointer's value, but the kernel expects its
// address.
void capture_pointers_by_value(clang::OMPExecutableDirective &target) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()))
    return;
  llvm::DenseSet<const clang::Decl *> followed;
  llvm::DenseSet<const clang::Decl *> mapped;
  for (const auto *clause : target.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[variable, parts, mapper] : clause->component_lists())
      if (variable != nullptr && variable->getType()->isPointerType())
        (parts.size() > 1 ? followed : mapped).insert(variable->getCanonicalDecl());
  clang::CapturedStmt &region = kernel_region_of(target);
  for (auto &&[capture, field] : llvm::zip(region.captures(), region.getCapturedRecordDecl()->fields())) {
    const clang::Decl *variable =
        capture.capturesVariable() ? capture.getCapturedVar()->getCanonicalDecl() : nullptr;
    if (!followed.contains(variable) || mapped.contains(variable))
      continue;
    capture = {capture.getLocation(), clang::CapturedStmt::VCK_ByCopy, capture.getCapturedVar()};
    field->setType(field->getType().getNonReferenceType());
  }
}

} // namespace ferry::front_end
