// A struct's members use their types' default mappers. Clang 19 and 22 overlook a member that is an array or
// lies in a base, the members of an update's item, and the mapper of an implicit `this`. They crash on some
// others, and apply a base's mapper to a derived object as if that were an array of bases. So their attempts
// are dropped, and such a struct gets a mapper of Ferry's making.
#include "compiler/clang/member_mappers.h"

#include <clang/AST/ExprOpenMP.h>
#include <llvm/ADT/TypeSwitch.h>

namespace ferry::front_end {
namespace {

/// Clang 22 makes mappers of its own for elements. They leave bases out, and are also chosen for derived
/// classes.
bool is_programs_own(const clang::Decl &mapper) {
  return !mapper.isImplicit() && mapper.getLocation().isValid();
}

/// That of the item's elements, if it has any.
clang::QualType type_of_values(const clang::ASTContext &context, const clang::Expr &item) {
  const bool is_section = llvm::isa<clang::ArraySectionExpr>(item.IgnoreParenImpCasts());
  const clang::QualType type =
      (is_section ? clang::ArraySectionExpr::getBaseOriginalType(&item) : item.getType())
          .getNonReferenceType();
  return context.getBaseElementType(is_section && type->isPointerType() ? type->getPointeeType() : type);
}

clang::OMPDeclareMapperDecl *find_programs_mapper(const clang::Expr *chosen) {
  auto *mapper = llvm::dyn_cast_if_present<clang::OMPDeclareMapperDecl>(
      const_cast<clang::ValueDecl *>(named_variable(chosen)));
  return mapper != nullptr && is_programs_own(*mapper) ? mapper : nullptr;
}

/// Clang adds an item without a source location for each member that it finds.
bool is_added_member(const clang::Expr *item) {
  const auto *member = llvm::dyn_cast<clang::MemberExpr>(item);
  return member != nullptr && member->getMemberLoc().isInvalid();
}

bool has_added_members(const clang::OMPClause *clause) {
  const auto *map = llvm::dyn_cast<clang::OMPMapClause>(clause);
  return map != nullptr && std::any_of(map->varlist_begin(), map->varlist_end(), is_added_member);
}

} // namespace

// A mapper from a precompiled header has not been noted, so those that clang has found count too.
template <class Clause> void MemberMappers::learn_from(Clause &clause) {
  for (const clang::Expr *chosen : clause.mapperlists())
    if (clang::OMPDeclareMapperDecl *mapper = find_programs_mapper(chosen))
      learn(*mapper);
}

void MemberMappers::learn(clang::OMPDeclareMapperDecl &mapper) {
  if (mapper.getName() == "default")
    defaults_[mapper.getType()->getAsRecordDecl()] = &mapper;
}

template <class Clause>
void MemberMappers::choose(clang::ASTContext &context, Clause &clause, const MapperBuilder &builder,
                           const clang::ValueDecl *whole) {
  learn_from(clause);
  if (defaults_.empty() && llvm::none_of(clause.mapperlists(), find_programs_mapper))
    return;
  for (auto [item, chosen] :
       llvm::zip(llvm::make_range(clause.varlist_begin(), clause.varlist_end()), clause.mapperlists())) {
    const clang::QualType type = type_of_values(context, *item);
    const clang::OMPDeclareMapperDecl *mapper = find_programs_mapper(chosen);
    if (mapper != nullptr &&
        (!type->isRecordType() || context.getTypeSize(type) == context.getTypeSize(mapper->getType())))
      continue;
    if (mapper != nullptr && mapper->getName() != "default")
      refuse(context, item->getBeginLoc(),
             "clang would apply the mapper of the base '" +
                 mapper->getType().getAsString(context.getPrintingPolicy()) +
                 "' wrongly; give the derived class a 'declare mapper' that names the base's members too");
    chosen = whole != nullptr && named_variable(item) == whole ? nullptr : builder.find_or_build(type);
  }
}

void MemberMappers::note(clang::ASTContext &context, clang::OMPDeclareMapperDecl &mapper) {
  if (mapper.getDeclContext()->isDependentContext() || !is_programs_own(mapper))
    return;
  for (clang::OMPClause *&clause : mapper.clauselists())
    if (has_added_members(clause)) {
      learn_from(*llvm::cast<clang::OMPMapClause>(clause));
      clause = make_implicit_map(context, {}, clang::OMPC_MAP_alloc);
    }
  const MapperBuilder builder(context, defaults_, *mapper.getDeclContext(), mapper.getLocation());
  const Members named = list_named_members(mapper);
  for (clang::OMPClause *&any : mapper.clauselists()) {
    auto &clause = *llvm::cast<clang::OMPMapClause>(any);
    choose(context, clause, builder, named_variable(mapper.getMapperVarRef()));
    MapItems items;
    for (const auto &[item, chosen] :
         llvm::zip(llvm::make_range(clause.varlist_begin(), clause.varlist_end()), clause.mapperlists())) {
      items.copy(clause, item, chosen);
      if (auto *whole = llvm::dyn_cast<clang::DeclRefExpr>(item); whole != nullptr && chosen == nullptr)
        builder.add_members(items, *whole, named);
    }
    if (items.texts.size() > clause.varlist_size())
      any = with_items(context, clause, items);
  }
  learn(mapper);
}

void MemberMappers::apply_to_this(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                  const Builder &builder, clang::FunctionDecl &function) const {
  if (defaults_.empty() || !clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  const auto find_this = [](clang::Stmt *within) {
    clang::CXXThisExpr *found = nullptr;
    inspect(within, [&found](clang::Stmt &part) {
      if (auto *self = llvm::dyn_cast<clang::CXXThisExpr>(&part))
        found = self;
    });
    return found;
  };
  // A clause that names the object, or a member, says what is mapped.
  for (clang::OMPClause *clause : directive.clauses())
    if (llvm::isa<clang::OMPMapClause>(clause) && !clause->isImplicit() &&
        llvm::any_of(clause->children(), find_this))
      return;
  auto &region = *llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt());
  for (const auto &[capture, self] : llvm::zip(region.captures(), region.capture_inits())) {
    const clang::SourceLocation place = directive.getBeginLoc();
    clang::Expr *mapper = capture.capturesThis() ? MapperBuilder(context, defaults_, function, place)
                                                       .find_or_build(self->getType()->getPointeeType())
                                                 : nullptr;
    if (mapper == nullptr)
      continue;
    auto *object = new (context)
        clang::ArraySubscriptExpr(self, builder.number(std::int64_t{0}), self->getType()->getPointeeType(),
                                  clang::VK_LValue, clang::OK_Ordinary, place);
    MapItems::Components parts;
    parts.emplace_back(object, nullptr, false);
    MapItems items;
    items.add(object, nullptr, parts, mapper);
    add_implicit_map(context, directive, items,
                     self->getType()->getPointeeType().isConstQualified() ? clang::OMPC_MAP_to
                                                                          : clang::OMPC_MAP_tofrom);
  }
}

void MemberMappers::apply_to_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                   clang::FunctionDecl &function) {
  llvm::SmallVector<clang::OMPClause *> kept;
  for (clang::OMPClause *clause : directive.clauses())
    if (has_added_members(clause))
      learn_from(*llvm::cast<clang::OMPMapClause>(clause));
    else
      kept.push_back(clause);
  if (kept.size() != directive.getNumClauses())
    compat::set_clauses(context, directive, kept);
  const MapperBuilder builder(context, defaults_, function, directive.getBeginLoc());
  for (clang::OMPClause *any : kept)
    llvm::TypeSwitch<clang::OMPClause *>(any)
        .Case<clang::OMPMapClause, clang::OMPToClause, clang::OMPFromClause>(
            [&](auto *clause) { choose(context, *clause, builder, nullptr); });
}

} // namespace ferry::front_end
