// A Fortran source after flang's preprocessor, as a list of statements.
#pragma once

#include <list>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <optional>
#include <string>
#include <vector>

namespace ferry::compiler {

/// A statement or a directive, on one line and without comments.
struct Statement {
  std::string text;
  std::string file;
  unsigned line = 0;
};
using Source = std::list<Statement>;
using Place = Source::iterator;

/// Reads what `flang -E` prints.
Source read_source(llvm::StringRef preprocessed);
/// Free form, in which each statement keeps its file and line.
std::string write_source(const Source &source);

/// Adds statements before `place`, with the file and line of `model`.
void insert_statements(Source &source, Place place, const Statement &model,
                       const std::vector<std::string> &texts);

/// The pattern's groups, from the whole match on. Empty if it does not match. Case does not matter.
std::vector<std::string> match(llvm::StringRef pattern, llvm::StringRef text);
/// Whether the text has the name as a word that is no component.
bool mentions(llvm::StringRef text, const std::string &name);
/// The first place outside brackets and strings at which `accepts` takes the rest of the text.
std::size_t find_outermost(llvm::StringRef text, llvm::function_ref<bool(llvm::StringRef)> accepts);
/// Splits at a character outside brackets and strings, and trims the parts.
std::vector<std::string> split_outermost(llvm::StringRef text, char separator);
/// `text` starts with an opening bracket. Returns what lies in it, and leaves the rest in `text`.
std::string take_bracketed(llvm::StringRef &text);
/// In lower case, and without blanks.
std::string canonical(llvm::StringRef text);

/// Whether it is a `do` with a counter.
bool is_counted_loop(const Statement &statement);
/// These return the last statement of the construct that starts at `start`, or `end`.
Place find_loop_end(Place start, Place end);
Place find_block_end(Place start, Place end);

} // namespace ferry::compiler
