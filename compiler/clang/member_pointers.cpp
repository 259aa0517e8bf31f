// In a member function, a region's pointer members point into the mapped arrays, as plain pointers do. Clang
// maps the object and leaves them with the host's values.
#include "compiler/clang/repairs.h"

#include <set>

namespace ferry::front_end {
namespace {

using Path = std::vector<const clang::ValueDecl *>;

/// The members from `this` to the expression. Empty if it lies elsewhere.
Path find_path(const clang::Expr *expression) {
  Path path;
  for (const auto *member = llvm::dyn_cast<clang::MemberExpr>(expression); member != nullptr;) {
    const auto *field = llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field == nullptr || field->getType()->isReferenceType() || field->getParent()->isUnion())
      return {};
    path.push_back(field);
    const clang::Expr *base = member->getBase()->IgnoreParenImpCasts();
    if (llvm::isa<clang::CXXThisExpr>(base))
      return path;
    member = member->isArrow() ? nullptr : llvm::dyn_cast<clang::MemberExpr>(base);
  }
  return {};
}

} // namespace

void attach_member_pointers(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  // A clause that names a pointer itself says what becomes of it.
  llvm::DenseSet<const clang::Decl *> named;
  for (clang::OMPClause *clause : directive.clauses())
    for (clang::Stmt *item : clause->children())
      inspect(clause->isImplicit() ? nullptr : item, [&named](clang::Stmt &part) {
        if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&part))
          named.insert(member->getMemberDecl());
      });
  std::set<Path> seen;
  MapItems items;
  inspect(directive.getRawStmt(), [&](clang::Stmt &statement) {
    auto *member = llvm::dyn_cast<clang::MemberExpr>(&statement);
    if (member == nullptr || !member->getType()->isObjectPointerType() ||
        member->isNonOdrUse() != clang::NOUR_None || named.contains(member->getMemberDecl()))
      return;
    if (const Path path = find_path(member); !path.empty() && seen.insert(path).second)
      builder.add_pointee(items, member, builder.address_of(member), builder.number(std::int64_t{0}));
  });
  // The runtime knows these items by their lack of a direction.
  add_implicit_map(context, directive, items, clang::OMPC_MAP_alloc);
}

} // namespace ferry::front_end
