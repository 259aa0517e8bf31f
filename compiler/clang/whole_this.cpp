// Clang crashes on `*this` as an item of a clause. `this[0:1]` means the same.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {

void replace_whole_this(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                        clang::Token &token) {
  const bool starts_item = position.word(1) == "(" || position.word(1) == ":" || position.word(1) == ",";
  if (!position.is_inside() || !position.begins_with({"target"}) || !token.is(clang::tok::star) ||
      !starts_item || position.depth() != 1 || preprocessor.isBacktrackEnabled())
    return;
  llvm::SmallVector<clang::Token, 2> ahead(1);
  preprocessor.Lex(ahead.back());
  if (ahead.back().is(clang::tok::kw_this))
    preprocessor.Lex(ahead.emplace_back());
  if (ahead.size() == 2 && ahead.back().isOneOf(clang::tok::comma, clang::tok::r_paren)) {
    TokenWriter writer(preprocessor, ahead.front().getLocation());
    writer.add({"[", "0", ":", "1", "]"});
    token = ahead.front();
    writer.tokens.push_back(ahead.back());
    ahead = std::move(writer.tokens);
  }
  push_tokens(preprocessor, ahead, /*are_new=*/false);
}

} // namespace ferry::front_end
