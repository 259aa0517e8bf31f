// Clang's description of a non-contiguous section leaves out too much to locate its elements. So each item of
// a `target update` that may have gaps is replaced by a series of items; see
// include/contract/section_items.h.
#include "compiler/clang/repairs.h"
#include "include/contract/section_items.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {
namespace {

/// The item's dimensions, outermost first. Empty unless they belong to one array, and may leave gaps.
llvm::SmallVector<clang::ArraySectionExpr *> list_dimensions(clang::Expr *item) {
  llvm::SmallVector<clang::ArraySectionExpr *> dimensions;
  while (auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(item->IgnoreParens())) {
    dimensions.insert(dimensions.begin(), section);
    item = section->getBase();
  }
  const auto is_of_array = [](const clang::ArraySectionExpr *section) {
    return clang::ArraySectionExpr::getBaseOriginalType(section->getBase())->isArrayType();
  };
  const bool may_have_gaps =
      dimensions.size() > 1 || (dimensions.size() == 1 && dimensions[0]->getStride() != nullptr);
  if (!may_have_gaps || !llvm::all_of(llvm::drop_begin(dimensions), is_of_array))
    dimensions.clear();
  return dimensions;
}

void add_section(clang::ASTContext &context, Builder &builder, MapItems &items, clang::Expr *item,
                 llvm::ArrayRef<clang::ArraySectionExpr *> dimensions, clang::Expr *mapper) {
  clang::Expr *base = dimensions.front()->getBase();
  clang::Expr *start = builder.number(base);
  clang::Expr *pitch = nullptr;
  clang::QualType array = clang::ArraySectionExpr::getBaseOriginalType(base);
  clang::QualType element = base->getType()->getPointeeType();
  llvm::SmallVector<std::pair<clang::Expr *, clang::Expr *>> strides_and_counts;
  for (clang::ArraySectionExpr *dimension : dimensions) {
    if (pitch != nullptr)
      array = std::exchange(element, context.getAsArrayType(element)->getElementType());
    const auto value = [&](clang::Expr *given, std::int64_t otherwise) {
      return builder.keep(given != nullptr ? builder.number(given) : builder.number(otherwise));
    };
    clang::Expr *lower = value(dimension->getLowerBound(), 0);
    clang::Expr *step = value(dimension->getStride(), 1);
    clang::Expr *count = value(dimension->getLength(), 1);
    pitch = builder.keep(builder.size_of(element));
    if (dimension->getLength() == nullptr && dimension->getColonLocFirst().isValid()) {
      // Without a length, the section runs to the array's end.
      clang::Expr *rest = builder.combine(builder.combine(builder.size_of(array), clang::BO_Div, pitch),
                                          clang::BO_Sub, lower);
      count = builder.combine(
          builder.combine(builder.combine(rest, clang::BO_Add, step), clang::BO_Sub, builder.number(1)),
          clang::BO_Div, step);
    }
    start = builder.combine(start, clang::BO_Add, builder.combine(lower, clang::BO_Mul, pitch));
    strides_and_counts.emplace_back(builder.combine(step, clang::BO_Mul, pitch), count);
  }
  strides_and_counts.emplace_back(builder.number(1), pitch);

  builder.add_bytes(items, item, start,
                    builder.number(abi::section_mark + static_cast<std::int64_t>(strides_and_counts.size())),
                    mapper);
  for (const auto &[stride, count] : strides_and_counts)
    builder.add_bytes(items, item, stride, count);
}

template <class Clause>
clang::OMPClause *describe_items(clang::ASTContext &context, Clause &clause, Builder &builder) {
  MapItems items;
  bool changed = false;
  const clang::Expr *lost_item = nullptr;
  for (const auto &[item, mapper] :
       llvm::zip(llvm::make_range(clause.varlist_begin(), clause.varlist_end()), clause.mapperlists())) {
    if (const auto dimensions = list_dimensions(item); !dimensions.empty()) {
      add_section(context, builder, items, item, dimensions, mapper);
      changed = true;
      continue;
    }
    if (!items.copy(clause, item, mapper))
      lost_item = item;
  }
  if (!changed)
    return &clause;
  if (lost_item != nullptr)
    refuse(context, lost_item->getBeginLoc(),
           "Ferry cannot keep this item beside a section with gaps; give it a clause of its own");
  return with_items(context, clause, items);
}

/// Whether the section is known to cover all of its dimension.
bool is_whole_dimension(const clang::ASTContext &context, const clang::ArraySectionExpr &section) {
  const auto equals = [&context](const clang::Expr *given, std::int64_t value) {
    const auto constant =
        given != nullptr ? given->getIntegerConstantExpr(context) : llvm::APSInt::get(value);
    return constant && *constant == value;
  };
  const clang::ConstantArrayType *array =
      context.getAsConstantArrayType(clang::ArraySectionExpr::getBaseOriginalType(section.getBase()));
  return equals(section.getLowerBound(), 0) && equals(section.getStride(), 1) &&
         section.getColonLocFirst().isValid() &&
         (section.getLength() == nullptr ||
          (array != nullptr && equals(section.getLength(), array->getSExtSize())));
}

/// Clang describes an item rightly if it is contiguous, or if clang knows that it is not and its sections
/// start at the array itself.
template <class Clause> void refuse_misdescribed(clang::ASTContext &context, const Clause &clause) {
  for (const auto &[variable, parts, mapper] : clause.component_lists()) {
    clang::Expr *item = parts.front().getAssociatedExpression();
    const auto dimensions = list_dimensions(item);
    if (dimensions.empty())
      continue;
    const bool has_records = llvm::any_of(parts, [](const auto &part) { return part.isNonContiguous(); });
    const clang::Expr *base = dimensions.front()->getBase();
    const bool follows_index = llvm::isa<clang::ArraySubscriptExpr>(base->IgnoreParenImpCasts()) &&
                               clang::ArraySectionExpr::getBaseOriginalType(base)->isArrayType();
    const bool is_contiguous =
        dimensions.front()->getStride() == nullptr &&
        llvm::all_of(llvm::drop_begin(dimensions), [&](const clang::ArraySectionExpr *inner) {
          return is_whole_dimension(context, *inner);
        });
    if (has_records ? follows_index : !is_contiguous)
      refuse(context, item->getBeginLoc(),
             "clang would move the wrong elements of this section; build without --llvm-device-runtime, or "
             "use omp_target_memcpy_rect");
  }
}

} // namespace

void refuse_misdescribed_sections(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  for (const auto *to : directive.getClausesOfKind<clang::OMPToClause>())
    refuse_misdescribed(context, *to);
  for (const auto *from : directive.getClausesOfKind<clang::OMPFromClause>())
    refuse_misdescribed(context, *from);
}

void describe_strided_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder) {
  if (!llvm::isa<clang::OMPTargetUpdateDirective>(directive))
    return;
  builder.obey_condition(directive);
  for (clang::OMPClause *&clause : compat::clauses_of(directive))
    if (auto *to = llvm::dyn_cast<clang::OMPToClause>(clause))
      clause = describe_items(context, *to, builder);
    else if (auto *from = llvm::dyn_cast<clang::OMPFromClause>(clause))
      clause = describe_items(context, *from, builder);
}

} // namespace ferry::front_end
