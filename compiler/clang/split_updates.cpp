// Clang refuses a `target update` that has two parts of one array or struct, as in `to(u[0:n], u[last:n])` or
// `to(b[i].x, b[i].y)`, which OpenMP allows. Such a directive becomes several, each with all the other
// clauses.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {
namespace {

using Tokens = llvm::ArrayRef<clang::Token>;
namespace tok = clang::tok;

/// The number of tokens before the first of these kinds that is outside brackets, or else of all.
std::size_t count_until(Tokens tokens, llvm::ArrayRef<tok::TokenKind> kinds) {
  int depth = 0;
  for (const auto &[place, token] : llvm::enumerate(tokens)) {
    if (depth == 0 && llvm::is_contained(kinds, token.getKind()))
      return place;
    depth += token.isOneOf(tok::l_paren, tok::l_square) ? 1 : 0;
    depth -= token.isOneOf(tok::r_paren, tok::r_square) ? 1 : 0;
  }
  return tokens.size();
}

struct Item {
  /// From the clause's name up to its first item.
  Tokens opening;
  Tokens text;
  /// Which of the directives gets it.
  unsigned round = 0;
};

/// The item up to its first subscript. Clang also crashes on two members of `(*p)`.
Tokens find_base(Tokens item) {
  if (!item.empty() && item[0].is(tok::l_paren))
    return item.take_front(1 + count_until(item.drop_front(), tok::r_paren));
  if (item.size() > 2 && item[0].is(tok::kw_this) && item[1].is(tok::arrow))
    item = item.drop_front(2);
  return item.take_front(count_until(item, tok::l_square));
}

bool may_conflict(Tokens left, Tokens right) {
  return llvm::all_of(llvm::zip(find_base(left), find_base(right)), [](const auto &pair) {
    const auto &[one, other] = pair;
    return one.getKind() == other.getKind() &&
           (one.isNot(tok::identifier) || one.getIdentifierInfo() == other.getIdentifierInfo());
  });
}

class Clauses {
public:
  explicit Clauses(Tokens tokens) {
    while (!tokens.empty()) {
      const bool has_argument = tokens.size() > 1 && tokens[1].is(tok::l_paren);
      const Tokens clause =
          tokens.take_front(has_argument ? count_until(tokens.drop_front(2), tok::r_paren) + 3 : 1);
      tokens = tokens.drop_front(clause.size());
      const llvm::StringRef name =
          clause[0].is(tok::identifier) ? clause[0].getIdentifierInfo()->getName() : "";
      if (has_argument && clause.back().is(tok::r_paren) && (name == "to" || name == "from"))
        add_items(clause.drop_back());
      else if (clause[0].isNot(tok::comma))
        llvm::append_range(others_, clause);
    }
  }

  unsigned count_rounds() const { return rounds_; }

  void write(unsigned round, TokenWriter &writer) const {
    llvm::append_range(writer.tokens, others_);
    for (const Item &item : items_) {
      if (item.round != round)
        continue;
      llvm::append_range(writer.tokens, item.opening);
      llvm::append_range(writer.tokens, item.text);
      writer.add({")"});
    }
  }

private:
  void add_items(Tokens clause) {
    const std::size_t colon = 2 + count_until(clause.drop_front(2), tok::colon);
    const Tokens opening = clause.take_front(colon < clause.size() ? colon + 1 : 2);
    for (Tokens rest = clause.drop_front(opening.size()); !rest.empty();) {
      Item item{opening, rest.take_front(count_until(rest, tok::comma))};
      rest = rest.drop_front(std::min(item.text.size() + 1, rest.size()));
      for (const Item &earlier : items_)
        if (may_conflict(earlier.text, item.text))
          item.round = std::max(item.round, earlier.round + 1);
      rounds_ = std::max(rounds_, item.round + 1);
      items_.push_back(item);
    }
  }

  llvm::SmallVector<clang::Token> others_;
  llvm::SmallVector<Item> items_;
  unsigned rounds_ = 1;
};

} // namespace

void SplitUpdates::watch(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                         const clang::Token &token) {
  if (token.isOneOf(tok::annot_pragma_openmp, tok::annot_attr_openmp))
    start_ = token;
  if (!position.has_reached({"target", "update"}) || start_.isNot(tok::annot_pragma_openmp) ||
      preprocessor.isBacktrackEnabled())
    return;
  llvm::SmallVector<clang::Token> ahead;
  is_reading_ahead_ = true;
  do
    preprocessor.Lex(ahead.emplace_back());
  while (!ahead.back().isAnnotation() && ahead.back().isNot(tok::eof));
  is_reading_ahead_ = false;

  const Clauses clauses(Tokens(ahead).drop_back());
  if (clauses.count_rounds() == 1 || ahead.back().isNot(tok::annot_pragma_openmp_end))
    return push_tokens(preprocessor, ahead, /*are_new=*/true);
  TokenWriter writer(preprocessor, token.getLocation());
  for (unsigned round = 0; round < clauses.count_rounds(); ++round) {
    if (round != 0) {
      writer.tokens.push_back(start_);
      writer.add({"target", "update"});
    }
    clauses.write(round, writer);
    writer.tokens.push_back(ahead.back());
  }
  push_tokens(preprocessor, writer.tokens, /*are_new=*/true);
}

} // namespace ferry::front_end
