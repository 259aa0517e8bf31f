// Clang's description of a non-contiguous section leaves out too much to locate its elements. So each item of
// a `target update` that may have gaps is replaced by a series of items; see runtime/abi/section_items.h.
#include "compiler/front_end/repairs.h"
#include "runtime/abi/section_items.h"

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
  if (!may_have_gaps || !llvm::all_of(llvm::drop_begin(dimensions), is_of_array)) dimensions.clear();
  return dimensions;
}

void add_section(clang::ASTContext &context, Builder &builder, MapItems &items, clang::Expr *item,
                 llvm::ArrayRef<clang::ArraySectionExpr *> dimensions, clang::Expr *mapper) {
  clang::Expr *base = dimensions.front()->getBase(), *start = builder.number(base), *pitch = nullptr;
  clang::QualType array = clang::ArraySectionExpr::getBaseOriginalType(base),
                  element = base->getType()->getPointeeType();
  llvm::SmallVector<std::pair<clang::Expr *, clang::Expr *>> strides_and_counts;
  for (clang::ArraySectionExpr *dimension : dimensions) {
    if (pitch != nullptr) array = std::exchange(element, context.getAsArrayType(element)->getElementType());
    const auto value = [&](clang::Expr *given, std::int64_t otherwise) {
      return builder.keep(given != nullptr ? builder.number(given) : builder.number(otherwise));
    };
    clang::Expr *lower = value(dimension->getLowerBound(), 0), *step = value(dimension->getStride(), 1),
                *count = value(dimension->getLength(), 1);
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
  for (const auto &[stride, count] : strides_and_counts) builder.add_bytes(items, item, stride, count);
}

template <class Clause>
clang::OMPClause *describe_items(clang::ASTContext &context, Clause &clause, Builder &builder) {
  MapItems items;
  bool changed = false;
  for (const auto &[item, mapper] :
       llvm::zip(llvm::make_range(clause.varlist_begin(), clause.varlist_end()), clause.mapperlists())) {
    if (const auto dimensions = list_dimensions(item); !dimensions.empty()) {
      add_section(context, builder, items, item, dimensions, mapper);
      changed = true;
      continue;
    }
    for (const auto &[variable, parts, ignored] : clause.component_lists())
      if (parts.front().getAssociatedExpression() == item->IgnoreParenImpCasts()) {
        items.add(item, const_cast<clang::ValueDecl *>(variable), MapItems::Components(parts), mapper);
        break;
      }
  }
  if (!changed) return &clause;
  return Clause::Create(context, {clause.getBeginLoc(), clause.getLParenLoc(), clause.getEndLoc()},
                        items.texts, items.variables, items.components, items.mappers,
#if LLVM_VERSION_MAJOR >= 22
                        nullptr,
#endif
                        clause.getMotionModifiers(), clause.getMotionModifiersLoc(),
                        clause.getMapperQualifierLoc(), clause.getMapperIdInfo());
}

} // namespace

void describe_strided_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder) {
  if (!llvm::isa<clang::OMPTargetUpdateDirective>(directive)) return;
  for (clang::OMPClause *&clause : directive.Data->getClauses())
    if (auto *to = llvm::dyn_cast<clang::OMPToClause>(clause))
      clause = describe_items(context, *to, builder);
    else if (auto *from = llvm::dyn_cast<clang::OMPFromClause>(clause))
      clause = describe_items(context, *from, builder);
}

} // namespace ferry::front_end
