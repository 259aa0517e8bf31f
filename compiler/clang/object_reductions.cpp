// Tells the passes which items of a reduction must not be moved between threads as bytes.
#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"

namespace ferry::front_end {

void mark_object_reductions(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (const clang::Expr *copy : clause->privates())
      if (copy != nullptr && !context.getBaseElementType(copy->getType()).isTriviallyCopyableType(context))
        annotate(context, copy, annotation::object);
}

} // namespace ferry::front_end
