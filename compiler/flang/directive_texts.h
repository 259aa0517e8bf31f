// The text of a file's OpenMP directives, for the clauses of which flang leaves no trace in its module.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <map>
#include <mlir/IR/Operation.h>

namespace Fortran::parser {
class Parsing;
} // namespace Fortran::parser

namespace ferry::fortran {

/// Each is as flang's parser has seen it: in lower case, on one line, and with its macros expanded. Here it
/// also has no blanks and no sentinel.
class DirectiveTexts {
public:
  /// A file's name without its folder, and a line.
  using Place = std::pair<std::string, unsigned>;

  /// `rewritten` is the source if the wrapper has rewritten it, and may have notes of further clauses.
  DirectiveTexts(const Fortran::parser::Parsing &parsing, llvm::StringRef rewritten);

  /// The directives of the construct's line. A macro may have written several.
  llvm::StringRef of(mlir::Operation *construct) const;
  const std::map<Place, std::string> &all() const { return texts_; }

private:
  void add_noted_clauses(llvm::StringRef rewritten);

  std::map<Place, std::string> texts_;
};

} // namespace ferry::fortran
