// Clang takes a template within `begin declare variant` for a second definition, unless the selector names an
// extension of its own.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {

void allow_variant_templates(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                             clang::Token &token) {
  // A selector may have each set only once.
  if (token.isNot(clang::tok::r_paren) || !position.is_inside() || position.depth() != 0 ||
      !position.begins_with({"begin", "declare", "variant"}) || position.has("implementation") ||
      !preprocessor.getLangOpts().CPlusPlus ||
      preprocessor.getSourceManager().isInSystemHeader(token.getLocation()))
    return;
  TokenWriter writer(preprocessor, token.getLocation());
  writer.add({",", "implementation", "=", "{", "extension", "(", "allow_templates", ")", "}", ")"});
  token = writer.tokens.front();
  push_tokens(preprocessor, llvm::ArrayRef(writer.tokens).drop_front(), /*are_new=*/false);
}

} // namespace ferry::front_end
