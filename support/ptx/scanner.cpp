#include "support/ptx/scanner.h"

#include "support/base/error.h"

#include <algorithm>

namespace ferry::ptx {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

} // namespace

std::string_view Scanner::take() {
  if (token_.empty())
    refuse("the text ends too early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Scanner::accept(std::string_view token) {
  if (token_ != token)
    return false;
  advance();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token))
    refuse(fmt::format("expected '{}'", token));
}

void Scanner::refuse(const std::string &reason) const {
  fail("line {} of the PTX, at '{}': {}", 1 + std::ranges::count(text_.substr(0, position_), '\n'), token_,
       reason);
}

void Scanner::skip_blanks() {
  new_line_ = false;
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    std::size_t length = 1;
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else if (static_cast<unsigned char>(rest.front()) > ' ')
      return;
    new_line_ |= rest.front() == '\n';
    position_ += length;
  }
}

void Scanner::advance() {
  skip_blanks();
  const std::string_view rest = text_.substr(position_);
  std::size_t length = 1;
  if (rest.starts_with('"')) {
    while (length < rest.size() && rest[length] != '"')
      length += rest[length] == '\\' ? 2 : 1;
    ++length;
  } else if (!rest.empty() && is_word_character(rest.front())) {
    // A modifier may have parts, as in "shared::cta".
    while (length < rest.size() && (is_word_character(rest[length]) || rest.substr(length).starts_with("::")))
      length += rest[length] == ':' ? 2 : 1;
  }
  token_ = rest.substr(0, length);
  position_ += token_.size();
}

} // namespace ferry::ptx
