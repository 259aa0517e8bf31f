// A struct's members use their types' default mappers. Clang 19 and 22 overlook a member that is an array or
// lies in a base, and clang 19 overlooks the members of an array's elements. Both overlook the mapper of an
// implicit `this`. And both apply a base's mapper to a derived object, as if that were an array of bases.
#include "compiler/clang/member_mappers.h"

#include <clang/AST/ExprOpenMP.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/TypeSwitch.h>

namespace ferry::front_end {
namespace {

using Members = llvm::DenseSet<const clang::Decl *>;

Members list_named_members(clang::OMPDeclareMapperDecl &mapper) {
  Members named;
  for (clang::OMPClause *clause : mapper.clauselists())
    for (clang::Stmt *item : clause->children())
      inspect(item, [&named](clang::Stmt &part) {
        if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&part))
          named.insert(member->getMemberDecl());
      });
  return named;
}

bool is_section(const clang::Expr &item) {
  return llvm::isa<clang::ArraySectionExpr>(item.IgnoreParenImpCasts());
}

/// A section has no type of its own, so it gives that of its array or pointer.
clang::QualType type_of_item(const clang::Expr &item) {
  return is_section(item) ? clang::ArraySectionExpr::getBaseOriginalType(&item) : item.getType();
}

/// The mapper that clang has chosen for the item, if it is that of a base which is only part of the item.
clang::OMPDeclareMapperDecl *find_mapper_of_base(const clang::ASTContext &context, const clang::Expr &item,
                                                 const clang::Expr *chosen) {
  auto *mapper = llvm::dyn_cast_if_present<clang::OMPDeclareMapperDecl>(
      const_cast<clang::ValueDecl *>(named_variable(chosen)));
  const clang::Type *element = type_of_item(item).getNonReferenceType()->getPointeeOrArrayElementType();
  return mapper != nullptr && element->isRecordType() &&
                 context.getTypeSize(element) != context.getTypeSize(mapper->getType())
             ? mapper
             : nullptr;
}

/// `named` are the members that are mapped in any case. If the base's mapper names no other, it is dropped.
template <class Clause>
void drop_mappers_of_bases(clang::ASTContext &context, Clause &clause, const Members &named) {
  for (auto [item, chosen] :
       llvm::zip(llvm::make_range(clause.varlist_begin(), clause.varlist_end()), clause.mapperlists())) {
    clang::OMPDeclareMapperDecl *mapper = find_mapper_of_base(context, *item, chosen);
    if (mapper == nullptr)
      continue;
    chosen = nullptr;
    if (!llvm::set_is_subset(list_named_members(*mapper), named))
      refuse(context, item->getBeginLoc(),
             "clang would apply the mapper of the base '" +
                 mapper->getType().getAsString(context.getPrintingPolicy()) +
                 "' wrongly; give the derived class a 'declare mapper' that names the base's members too");
  }
}

} // namespace

void MemberMappers::note(clang::ASTContext &context, clang::OMPDeclareMapperDecl &mapper) {
  const Members named = list_named_members(mapper);
  bool maps_whole = false;
  for (clang::OMPClause *clause : mapper.clauselists()) {
    maps_whole |= llvm::any_of(clause->children(), llvm::IsaPred<clang::DeclRefExpr>);
    drop_mappers_of_bases(context, *llvm::cast<clang::OMPMapClause>(clause), named);
  }
  if (const clang::FieldDecl *member =
          maps_whole ? find_overlooked(context, mapper.getType(), /*is_overlooked=*/false) : nullptr;
      member != nullptr && !named.contains(member) && mapper.getLocation().isValid() && !mapper.isImplicit())
    refuse(context, mapper.getLocation(),
           "clang would not use the mapper of the member '" + member->getName() +
               "'; name that member in this mapper");
  if (mapper.getName() == "default" && !mapper.isImplicit() && mapper.getLocation().isValid())
    defaults_[mapper.getType()->getAsRecordDecl()] = &mapper;
}

const clang::FieldDecl *MemberMappers::find_overlooked(const clang::ASTContext &context, clang::QualType type,
                                                       bool is_overlooked) const {
  const clang::RecordDecl *record = context.getBaseElementType(type)->getAsRecordDecl();
  if (record == nullptr || record->getDefinition() == nullptr || defaults_.contains(record))
    return nullptr;
  if (const auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(record->getDefinition()))
    for (const clang::CXXBaseSpecifier &base : derived->bases()) {
      if (const clang::FieldDecl *inner = find_overlooked(context, base.getType(), /*is_overlooked=*/true))
        return inner;
      // The mapper that clang 22 makes for such elements leaves their bases out.
      is_overlooked |= type->isArrayType() && !base.getType()->getAsCXXRecordDecl()->isEmpty();
    }
  for (const clang::FieldDecl *field : record->getDefinition()->fields()) {
    const bool is_lost = is_overlooked || field->getType()->isArrayType();
    if (is_lost && defaults_.contains(context.getBaseElementType(field->getType())->getAsRecordDecl()))
      return field;
    if (const clang::FieldDecl *inner = find_overlooked(context, field->getType(), is_lost))
      return inner;
  }
  return nullptr;
}

void MemberMappers::apply_to_this(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                  const Builder &builder) const {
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
    clang::OMPDeclareMapperDecl *mapper =
        capture.capturesThis() ? defaults_.lookup(self->getType()->getPointeeCXXRecordDecl()) : nullptr;
    if (mapper == nullptr)
      continue;
    const clang::SourceLocation place = directive.getBeginLoc();
    auto *object = new (context)
        clang::ArraySubscriptExpr(self, builder.number(std::int64_t{0}), self->getType()->getPointeeType(),
                                  clang::VK_LValue, clang::OK_Ordinary, place);
    MapItems::Components parts;
    parts.emplace_back(object, nullptr, false);
    MapItems items;
    items.add(object, nullptr, parts,
              clang::DeclRefExpr::Create(context, {}, {}, mapper,
                                         /*RefersToEnclosingVariableOrCapture=*/false, place,
                                         mapper->getType(), clang::VK_LValue));
    add_implicit_map(context, directive, items,
                     self->getType()->getPointeeType().isConstQualified() ? clang::OMPC_MAP_to
                                                                          : clang::OMPC_MAP_tofrom);
  }
}

void MemberMappers::check(clang::ASTContext &context, clang::OMPExecutableDirective &directive) const {
  for (clang::OMPClause *clause : directive.clauses())
    llvm::TypeSwitch<clang::OMPClause *>(clause)
        .Case<clang::OMPMapClause, clang::OMPToClause, clang::OMPFromClause>(
            [&context](auto *items) { drop_mappers_of_bases(context, *items, {}); });
  if (defaults_.empty())
    return;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[item, mapper] :
         llvm::zip(llvm::make_range(clause->varlist_begin(), clause->varlist_end()), clause->mapperlists())) {
      const clang::QualType type = type_of_item(*item);
      const auto *named = llvm::dyn_cast_if_present<clang::OMPDeclareMapperDecl>(named_variable(mapper));
      if (named != nullptr && named->getName() != "default")
        continue;
      const clang::QualType elements =
          is_section(*item) && type->isPointerType()
              ? context.getIncompleteArrayType(type->getPointeeType(), clang::ArraySizeModifier::Normal, 0)
              : type;
      const clang::FieldDecl *member =
          find_overlooked(context, elements, !compat::applies_mappers_in_elements && type->isArrayType());
      if (member != nullptr)
        refuse(context, clause->isImplicit() ? directive.getBeginLoc() : item->getBeginLoc(),
               "clang would not use the mapper of the member '" + member->getName() + "'; give '" +
                   context.getBaseElementType(elements).getAsString(context.getPrintingPolicy()) +
                   "' a 'declare mapper' that names the member");
    }
}

} // namespace ferry::front_end
