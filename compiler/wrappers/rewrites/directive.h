#pragma once

#include "compiler/wrappers/rewrites/source.h"

namespace ferry::compiler {

/// A word of a directive's name, or a clause.
struct Clause {
  /// In lower case.
  std::string name;
  std::optional<std::string> argument;
};

/// Reads words with optional arguments in brackets, up to the first text that is none.
std::vector<Clause> read_clauses(llvm::StringRef &text);
/// A clause's items, without the modifiers before them.
std::vector<std::string> list_items(const Clause &clause);
std::string write_clauses(const std::vector<Clause> &clauses);

/// An OpenMP directive.
struct Directive {
  /// Empty if the statement is none.
  static std::optional<Directive> read(const Statement &statement);
  std::string text() const { return "!$omp" + write_clauses(clauses); }

  /// Whether its first words are these, which are separated by blanks.
  bool starts_with(llvm::StringRef words) const;
  bool has(llvm::StringRef name) const;
  bool has_loop() const;
  void remove(llvm::StringRef name);

  std::vector<Clause> clauses;
};

/// A combined construct maps the variables of the clauses that give results, which a rule has taken away.
void map_result(Directive &directive, const std::string &variable);
/// The largest number if the clause has no literal.
std::size_t count_collapsed_loops(const Directive &directive);
/// The first statement within all the loops that the directive at `place` collapses.
Place find_loop_body(Source &source, Place place, const Directive &directive);
/// Does nothing unless it has `simd`.
void limit_to_one_lane(Directive &directive);
/// The last statement of the target construct at `start`, or the end of the source.
Place find_target_end(Source &source, Place start, const Directive &directive);

} // namespace ferry::compiler
