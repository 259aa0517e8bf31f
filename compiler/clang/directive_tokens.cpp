#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {

void DirectivePosition::advance(const clang::Token &token) {
  if (token.isOneOf(clang::tok::annot_pragma_openmp, clang::tok::annot_attr_openmp)) {
    words_.clear();
    tokens_after_end_ = 0;
  } else if (!is_inside() || token.is(clang::tok::annot_pragma_openmp_end)) {
    ++tokens_after_end_;
  } else if (token.is(clang::tok::identifier)) {
    words_.push_back(token.getIdentifierInfo()->getName());
  } else {
    const char *punctuator = clang::tok::getPunctuatorSpelling(token.getKind());
    words_.emplace_back(punctuator != nullptr ? punctuator : "");
  }
}

bool DirectivePosition::begins_with(llvm::ArrayRef<llvm::StringRef> words) const {
  return llvm::ArrayRef(words_).take_front(words.size()) == words;
}

void TokenWriter::add(llvm::ArrayRef<llvm::StringRef> pieces) {
  static const llvm::StringMap<clang::tok::TokenKind> others{
      {"(", clang::tok::l_paren},  {")", clang::tok::r_paren}, {"[", clang::tok::l_square},
      {"]", clang::tok::r_square}, {"&&", clang::tok::ampamp}, {"=", clang::tok::equal},
      {";", clang::tok::semi},     {":", clang::tok::colon},   {"0", clang::tok::numeric_constant},
      {",", clang::tok::comma},    {"{", clang::tok::l_brace}, {"}", clang::tok::r_brace}};
  for (const llvm::StringRef piece : pieces) {
    clang::IdentifierInfo *word = others.contains(piece) ? nullptr : preprocessor_.getIdentifierInfo(piece);
    clang::Token &token = tokens.emplace_back();
    token.startToken();
    token.setKind(word != nullptr ? word->getTokenID() : others.lookup(piece));
    preprocessor_.CreateString(piece, token, place_, place_);
    if (word != nullptr)
      token.setIdentifierInfo(word);
  }
}

void push_tokens(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> tokens, bool are_new) {
  auto copy =
      std::make_unique<clang::Token[]>(tokens.size()); // NOLINT(modernize-avoid-c-arrays): clang's type
  llvm::copy(tokens, copy.get());
  preprocessor.EnterTokenStream(std::move(copy), tokens.size(), /*DisableMacroExpansion=*/true, !are_new);
}

} // namespace ferry::front_end
