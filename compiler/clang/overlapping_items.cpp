// Clang crashes if a target construct maps a reference to a struct, and also a part of that struct. The whole
// struct's item becomes one of plain bytes.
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

} // namespace

void separate_overlapping_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                Builder &builder) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return;
  for (clang::OMPClause *&clause : compat::clauses_of(directive)) {
    auto *map = llvm::dyn_cast<clang::OMPMapClause>(clause);
    if (map == nullptr || map->isImplicit())
      continue;
    MapItems items;
    bool changed = false;
    for (const auto &[item, mapper] :
         llvm::zip(llvm::make_range(map->varlist_begin(), map->varlist_end()), map->mapperlists())) {
      const clang::ValueDecl *whole = named_variable(item);
      if (whole != nullptr && whole->getType()->isReferenceType() && item->getType()->isRecordType() &&
          is_mapped_in_part(directive, whole)) {
        builder.add_bytes(items, item, builder.address_of(item), builder.size_of(item->getType()), mapper);
        changed = true;
      } else {
        items.copy(*map, item, mapper);
      }
    }
    if (changed && items.texts.size() == map->varlist_size())
      clause = clang::OMPMapClause::Create(
          context, {map->getBeginLoc(), map->getLParenLoc(), map->getEndLoc()}, items.texts, items.variables,
          items.components, items.mappers, nullptr, map->getMapTypeModifiers(), map->getMapTypeModifiersLoc(),
          map->getMapperQualifierLoc(), map->getMapperIdInfo(), map->getMapType(), map->isImplicitMapType(),
          map->getMapLoc());
  }
}

} // namespace ferry::front_end
