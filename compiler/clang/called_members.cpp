// In a member function, OpenMP maps the whole object. If a region or its clauses name some members, clang
// maps only those, and a member function that the region calls would find the others undefined.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

enum class Use : std::uint8_t { none, reads, writes };

/// What the region may do through `this`, other than with the members that it names.
Use classify_whole_use(clang::OMPExecutableDirective &target) {
  llvm::DenseMap<const clang::Expr *, Use> uses;
  const auto limit = [&uses](const clang::Expr *object, Use most) {
    if (const auto found = uses.find(object->IgnoreParenImpCasts()); found != uses.end())
      found->second = std::min(found->second, most);
  };
  inspect(target.getRawStmt(), [&](clang::Stmt &statement) {
    const auto *expression = llvm::dyn_cast<clang::Expr>(&statement);
    if (llvm::isa<clang::CXXThisExpr>(statement))
      uses[expression] = Use::writes;
    if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&statement)) {
      const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(member->getMemberDecl());
      if (method == nullptr || method->isStatic())
        limit(member->getBase(), Use::none);
    } else if (expression != nullptr && expression->getType()->isPointerType() &&
               expression->getType()->getPointeeType().isConstQualified()) {
      limit(expression, Use::reads);
    }
  });
  Use most = Use::none;
  for (const auto &[self, use] : uses)
    most = std::max(most, use);
  return most;
}

bool is_mapped_only_by_members(const clang::OMPExecutableDirective &target) {
  bool has_member = false;
  for (const auto *clause : target.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[variable, parts, mapper] : clause->component_lists()) {
      bool starts_at_this = false;
      inspect(parts.back().getAssociatedExpression(), [&starts_at_this](clang::Stmt &part) {
        starts_at_this |= llvm::isa<clang::CXXThisExpr>(part);
      });
      if (starts_at_this && find_own_member(parts.back().getAssociatedExpression()) == nullptr)
        return false;
      has_member |= starts_at_this;
    }
  return has_member;
}

} // namespace

void map_whole_object(clang::ASTContext &context, clang::OMPExecutableDirective &target, Builder &builder) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()) ||
      !is_mapped_only_by_members(target))
    return;
  const Use use = classify_whole_use(target);
  auto &region = *llvm::cast<clang::CapturedStmt>(target.getAssociatedStmt());
  for (const auto &[capture, self] : llvm::zip(region.captures(), region.capture_inits())) {
    if (use == Use::none || !capture.capturesThis())
      continue;
    const clang::QualType type = self->getType()->getPointeeType();
    MapItems items;
    builder.add_bytes(items, name_object(context, self->getType(), target.getBeginLoc()),
                      builder.number(self), builder.size_of(type));
    const bool may_change = use == Use::writes || type->getAsCXXRecordDecl()->hasMutableFields();
    add_implicit_map(context, target, items, may_change ? clang::OMPC_MAP_tofrom : clang::OMPC_MAP_to);
  }
}

} // namespace ferry::front_end
