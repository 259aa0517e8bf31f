#include "compiler/clang/mapper_builder.h"

#include "compiler/clang/captures.h"

#include <llvm/ADT/SetOperations.h>

namespace ferry::front_end {

using Component = MapItems::Components::value_type;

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

clang::OMPDeclareMapperDecl *MapperBuilder::find_default(clang::QualType type) const {
  clang::OMPDeclareMapperDecl *mapper =
      defaults_.lookup(context_.getBaseElementType(type)->getAsRecordDecl());
  if (mapper == nullptr)
    return nullptr;
  const clang::DeclContext *home = mapper->getDeclContext();
  return !home->isFunctionOrMethod() || home->Encloses(&scope_) ? mapper : nullptr;
}

clang::Expr *MapperBuilder::find_or_build(clang::QualType type) const {
  clang::OMPDeclareMapperDecl *mapper = find_default(type);
  if (mapper == nullptr)
    mapper = build(context_.getBaseElementType(type).getUnqualifiedType());
  if (mapper == nullptr)
    return nullptr;
  return clang::DeclRefExpr::Create(context_, {}, {}, mapper, /*RefersToEnclosingVariableOrCapture=*/false,
                                    place_, mapper->getType(), clang::VK_LValue);
}

clang::OMPDeclareMapperDecl *MapperBuilder::build(clang::QualType type) const {
  clang::IdentifierInfo &name = context_.Idents.get("value");
  auto *variable = clang::VarDecl::Create(context_, &scope_, place_, place_, &name, type,
                                          context_.getTrivialTypeSourceInfo(type), clang::SC_Auto);
  clang::DeclRefExpr *whole = name_variable(*variable, /*is_captured=*/false, place_);
  MapItems items;
  items.add(whole, variable, {Component(whole, variable, false)});
  add_members(items, *whole, {});
  if (items.texts.size() == 1)
    return nullptr;
  auto *mapper = clang::OMPDeclareMapperDecl::Create(
      context_, &scope_, place_, &context_.Idents.get("default"), type, &name,
      make_implicit_map(context_, items, clang::OMPC_MAP_tofrom), nullptr);
  variable->setDeclContext(mapper);
  mapper->setMapperVarRef(whole);
  return mapper;
}

void MapperBuilder::add_members(MapItems &items, clang::DeclRefExpr &variable, const Members &named) const {
  add_members(items, &variable, {Component(&variable, variable.getDecl(), false)}, named);
}

void MapperBuilder::add_members(MapItems &items, clang::Expr *object, const MapItems::Components &parts,
                                const Members &named) const {
  clang::RecordDecl *record = object->getType()->getAsRecordDecl();
  record = record != nullptr ? record->getDefinition() : nullptr;
  if (record == nullptr || record->isUnion())
    return;
  if (auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(record))
    for (clang::CXXBaseSpecifier &base : derived->bases()) {
      const clang::CXXCastPath path{&base};
      clang::Expr *part = clang::ImplicitCastExpr::Create(
          context_, base.getType(), clang::CK_UncheckedDerivedToBase, object, &path, clang::VK_LValue, {});
      clang::OMPDeclareMapperDecl *mapper = find_default(base.getType());
      if (mapper == nullptr) {
        add_members(items, part, parts, named);
      } else if (!llvm::set_is_subset(list_named_members(*mapper), named)) {
        MapItems::Components base_parts = parts;
        base_parts.front() = Component(part, parts.front().getAssociatedDeclaration(), false);
        items.add(part, parts.back().getAssociatedDeclaration(), base_parts, find_or_build(base.getType()));
      }
    }
  for (clang::FieldDecl *field : record->fields()) {
    const clang::QualType type = field->getType();
    if (!context_.getBaseElementType(type)->isRecordType() || type->isIncompleteArrayType())
      continue;
    clang::Expr *member = clang::MemberExpr::CreateImplicit(context_, object, /*IsArrow=*/false, field, type,
                                                            clang::VK_LValue, clang::OK_Ordinary);
    MapItems::Components member_parts = parts;
    member_parts.insert(member_parts.begin(), Component(member, field, false));
    if (!type->isArrayType() && find_default(type) == nullptr)
      add_members(items, member, member_parts, named);
    else if (clang::Expr *mapper = named.contains(field) ? nullptr : find_or_build(type))
      items.add(member, parts.back().getAssociatedDeclaration(), member_parts, mapper);
  }
}

} // namespace ferry::front_end
