// Clang crashes on `*this` as an item of a clause, and finds no mapper for `this[0:1]`. `this[0]` means the
// same as both.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {
namespace {

bool ends_item(const clang::Token &token) {
  return token.isOneOf(clang::tok::comma, clang::tok::r_paren, clang::tok::annot_pragma_openmp_end,
                       clang::tok::eod, clang::tok::eof);
}

} // namespace

void replace_whole_this(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                        clang::Token &token) {
  const bool starts_item = position.word(1) == "(" || position.word(1) == ":" || position.word(1) == ",";
  if (!position.is_inside() || !position.begins_with({"target"}) ||
      !token.isOneOf(clang::tok::star, clang::tok::kw_this) || !starts_item || position.depth() != 1 ||
      preprocessor.isBacktrackEnabled())
    return;
  constexpr std::size_t most_tokens = 6;
  std::string item = preprocessor.getSpelling(token);
  llvm::SmallVector<clang::Token, most_tokens> ahead;
  for (;;) {
    preprocessor.Lex(ahead.emplace_back());
    if (ends_item(ahead.back()) || ahead.back().isAnnotation() || ahead.size() == most_tokens)
      break;
    item += preprocessor.getSpelling(ahead.back());
  }
  if (ends_item(ahead.back()) && (item == "*this" || item == "this[0:1]" || item == "this[:1]")) {
    if (token.is(clang::tok::star))
      token = ahead.front();
    TokenWriter writer(preprocessor, token.getLocation());
    writer.add({"[", "0", "]"});
    writer.tokens.push_back(ahead.back());
    ahead = std::move(writer.tokens);
  }
  push_tokens(preprocessor, ahead, /*are_new=*/false);
}

} // namespace ferry::front_end
