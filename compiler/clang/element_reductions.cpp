// Clang redirects an array's name to the private copy of only one of the array's items in a reduction. If all
// the copies lie as their originals do, that one name serves for each. The pass join_reduction_items sees to
// it.
#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"
#include "include/contract/attributes.h"

#include <clang/AST/ExprOpenMP.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FormatVariadic.h>

namespace ferry::front_end {
namespace {

struct Part {
  const clang::Expr *item;
  const clang::Expr *copy;
  /// In bytes from the array's start. Empty unless it is a constant.
  std::optional<std::int64_t> offset = 0;
};

/// Returns the array, and adds the item's subscripts to the part's offset.
const clang::ValueDecl *find_array(const clang::ASTContext &context, const clang::Expr *item, Part &part) {
  item = item->IgnoreParenImpCasts();
  const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(item);
  const auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(item);
  if (element == nullptr && section == nullptr)
    return named_variable(item);
  const clang::Expr *base = element != nullptr ? element->getBase() : section->getBase();
  const clang::Expr *index = element != nullptr ? element->getIdx() : section->getLowerBound();
  const clang::QualType type(
      clang::ArraySectionExpr::getBaseOriginalType(base)->getPointeeOrArrayElementType(), 0);
  const clang::ArrayType *array = context.getAsArrayType(clang::ArraySectionExpr::getBaseOriginalType(base));
  const clang::QualType step = array != nullptr
                                   ? array->getElementType()
                                   : clang::ArraySectionExpr::getBaseOriginalType(base)->getPointeeType();
  const auto place = index != nullptr ? index->getIntegerConstantExpr(context) : llvm::APSInt::get(0);
  if (part.offset && place && !step->isVariablyModifiedType() && !type->isPointerType())
    *part.offset += place->getExtValue() * context.getTypeSizeInChars(step).getQuantity();
  else
    part.offset.reset();
  return find_array(context, base, part);
}

bool is_near_start(const clang::ASTContext &context, const Part &part) {
  const clang::QualType type = part.copy->getType();
  return part.offset && *part.offset >= 0 && !type->isVariablyModifiedType() &&
         static_cast<std::uint64_t>(*part.offset + context.getTypeSizeInChars(type).getQuantity()) <=
             passes::largest_stack_variable;
}

} // namespace

void mark_element_reductions(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  llvm::MapVector<const clang::ValueDecl *, llvm::SmallVector<Part>> arrays;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (const auto &[item, copy] :
         llvm::zip(llvm::make_range(clause->varlist_begin(), clause->varlist_end()), clause->privates())) {
      Part part{item, copy};
      if (const clang::ValueDecl *array = copy != nullptr ? find_array(context, item, part) : nullptr)
        arrays[array].push_back(part);
    }
  for (const auto &[array, parts] : arrays) {
    if (parts.size() == 1)
      continue;
    for (const Part &part : parts)
      if (is_near_start(context, part) && !clang::isOpenMPTaskLoopDirective(directive.getDirectiveKind()))
        annotate(context, part.copy,
                 llvm::formatv("{0} {1} {2}", annotation::array_part,
                               static_cast<std::uint64_t>(parts[0].copy->getID(context)), *part.offset)
                     .str());
      else
        refuse(context, part.item->getBeginLoc(),
               "clang would reduce only one of the parts of '" + array->getName() +
                   "'; name one section that has them all, or use a variable for each");
  }
}

} // namespace ferry::front_end
