// `map(s->p[0:n])` does not map the struct, but clang 19 maps a part of it, and programs rely on that. The
// runtime gives them the same under later versions (runtime/mapping/loose_pointers.h), for which it must know
// where the struct starts.
#include "compiler/clang/repairs.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {
namespace {

/// For `s->inner.p[0:n]`, the expression `s->inner`. Null if the item is not the array of a variable's
/// member.
clang::MemberExpr *find_outermost_member(clang::Expr *item) {
  auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(item->IgnoreParenImpCasts());
  auto *member = section != nullptr
                     ? llvm::dyn_cast<clang::MemberExpr>(section->getBase()->IgnoreParenImpCasts())
                     : nullptr;
  if (member == nullptr || !member->getType()->isPointerType())
    return nullptr;
  while (auto *outer = member->isArrow()
                           ? nullptr
                           : llvm::dyn_cast<clang::MemberExpr>(member->getBase()->IgnoreParenImpCasts()))
    member = outer;
  return llvm::isa<clang::DeclRefExpr, clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member
             : nullptr;
}

} // namespace

void locate_loose_pointers(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                           Builder &builder) {
  if (compat::maps_part_of_struct ||
      !llvm::isa<clang::OMPTargetEnterDataDirective, clang::OMPTargetDataDirective>(directive))
    return;
  MapItems items;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const clang::Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end())) {
      clang::MemberExpr *member =
          clause->isImplicit() ? nullptr : find_outermost_member(const_cast<clang::Expr *>(item));
      if (member == nullptr)
        continue;
      clang::Expr *start =
          member->isArrow() ? builder.number(member->getBase()) : builder.address_of(member->getBase());
      builder.add_bytes(items, member, start, builder.number(std::int64_t{0}));
    }
  // The runtime knows these items by their direction and their lack of a size.
  add_implicit_map(context, directive, items, clang::OMPC_MAP_to);
}

} // namespace ferry::front_end
