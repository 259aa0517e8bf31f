// Cuts PTX text into tokens.
#pragma once

#include <string>
#include <string_view>

namespace ferry::ptx {

/// A token is a word, a string with its quotes, or one other character. Words include dots, so a directive,
/// an opcode with its modifiers and a number are one each. The token at the end of the text is empty.
class Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) { advance(); }

  std::string_view peek() const { return token_; }
  /// Throws at the end of the text.
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// Whether a line break lies before the next token, or the text is at its end.
  bool at_new_line() const { return new_line_ || token_.empty(); }

  /// Throws an Error that gives the place.
  [[noreturn]] void refuse(const std::string &reason) const;

private:
  void skip_blanks();
  void advance();

  std::string_view text_;
  std::string_view token_;
  std::size_t position_ = 0;
  bool new_line_ = false;
};

} // namespace ferry::ptx
