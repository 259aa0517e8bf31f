// In a target region, clang looks at each member to see whether it needs an implicit map. If the object is a
// call's result, it rightly finds none, but reports a bad `map` clause. So that error is off outside
// directives.
#include "compiler/clang/directive_tokens.h"

#include <clang/Basic/DiagnosticSema.h>

namespace ferry::front_end {

void MembersOfResults::watch(clang::DiagnosticsEngine &diagnostics, const DirectivePosition &position,
                             const clang::Token &token) {
  // The end of a directive that is an attribute does not show, so the error stays until the next pragma.
  const bool is_attribute = token.is(clang::tok::identifier) && token.getIdentifierInfo()->isStr("omp");
  if (position.is_inside() || is_attribute)
    follows_pragma_ = position.is_inside();
  // A macro may have a directive too, and all its tokens have one place in the file.
  const bool ignores =
      follows_pragma_ && position.tokens_after_end() >= 2 && (is_ignoring_ || token.getLocation().isFileID());
  if (std::exchange(is_ignoring_, ignores) == ignores)
    return;
  diagnostics.setSeverity(clang::diag::err_omp_non_lvalue_in_map_or_motion_clauses,
                          is_ignoring_ ? clang::diag::Severity::Ignored : clang::diag::Severity::Error,
                          diagnostics.getSourceManager().getExpansionLoc(token.getLocation()));
}

} // namespace ferry::front_end
