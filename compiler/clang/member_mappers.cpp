// A struct's members use their types' default mappers. Clang 19 and 22 overlook a member that is an array or
// lies in a base, and clang 19 overlooks the members of an array's elements.
#include "compiler/clang/member_mappers.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {

void MemberMappers::note(clang::OMPDeclareMapperDecl &mapper) {
  if (mapper.getName() == "default" && !mapper.isImplicit() && mapper.getLocation().isValid())
    defaults_.insert(mapper.getType()->getAsRecordDecl());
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

void MemberMappers::check(clang::ASTContext &context, const clang::OMPExecutableDirective &directive) const {
  if (defaults_.empty())
    return;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[item, mapper] :
         llvm::zip(llvm::make_range(clause->varlist_begin(), clause->varlist_end()), clause->mapperlists())) {
      const bool is_section = llvm::isa<clang::ArraySectionExpr>(item->IgnoreParenImpCasts());
      const clang::QualType type =
          is_section ? clang::ArraySectionExpr::getBaseOriginalType(item) : item->getType();
      const auto *named = llvm::dyn_cast_if_present<clang::OMPDeclareMapperDecl>(named_variable(mapper));
      if (named != nullptr && named->getName() != "default")
        continue;
      const clang::QualType elements =
          is_section && type->isPointerType()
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
