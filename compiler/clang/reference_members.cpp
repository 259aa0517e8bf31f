// When clang maps a member that is a reference, it tells the runtime that the reference lies at the start of
// its object. A further item says where it really is.
#include "compiler/clang/repairs.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {
namespace {

bool can_evaluate_before(clang::Expr &object, const clang::OMPClause &clause) {
  bool can = can_evaluate_outside(clause, &object);
  inspect(&object, [&can](const clang::Stmt &part) {
    can &= !llvm::isa<clang::ArraySectionExpr, clang::OpaqueValueExpr>(part);
  });
  return can;
}

} // namespace

void locate_reference_members(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                              Builder &builder) {
  if (llvm::isa<clang::OMPTargetExitDataDirective>(directive))
    return;
  MapItems items;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &part : clause->all_components()) {
      auto *member = llvm::dyn_cast<clang::MemberExpr>(part.getAssociatedExpression());
      const auto *field =
          member != nullptr ? llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
      if (field == nullptr || !field->getType()->isLValueReferenceType() ||
          !can_evaluate_before(*member->getBase(), *clause))
        continue;
      clang::Expr *object =
          member->isArrow() ? builder.number(member->getBase()) : builder.address_of(member->getBase());
      clang::Expr *offset =
          builder.number(context.toCharUnitsFromBits(context.getFieldOffset(field)).getQuantity());
      builder.add_pointee(items, member, builder.combine(object, clang::BO_Add, offset),
                          builder.number(std::int64_t{0}));
    }
  // The runtime knows these items by their direction and their lack of a size.
  add_implicit_map(context, directive, items, clang::OMPC_MAP_from);
}

} // namespace ferry::front_end
