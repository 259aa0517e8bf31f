// Reads the strings in which a compiler names constructs, variables and kernels. They are read only for a
// report, or for a strided update that has clang's own records, so other constructs pay nothing for them.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

/// Whatever is not known is empty or 0.
struct SourcePlace {
  std::string file;
  std::string function;
  unsigned line = 0;

  /// "main.c:12", else "main, line 12", else empty.
  std::string describe() const;
};

/// `location` is ";file;function;line;column;;" and `kernel` a kernel's symbol. Either may be null.
SourcePlace read_place(const char *location, const char *kernel = nullptr);

/// The expression of a map item, as the program wrote it. `name` may be null, or a variable's symbol.
std::string read_expression(const char *name);

/// One pair of brackets in an expression.
struct Subscript {
  /// False for a plain index.
  bool is_section = false;
  /// 1 if it is left out, and nothing unless it is a number.
  std::optional<std::size_t> step = 1;
  /// Whether it is "[0]".
  bool is_zero = false;

  bool operator==(const Subscript &) const = default;
};

/// The subscripts at the end of a map item's expression, from left to right. Empty if the expression is not
/// known, or has others before them.
std::vector<Subscript> read_subscripts(const char *name);

/// A quick test for the commonest ways in which `read_expression` finds nothing.
inline bool is_nameless(const char *name) {
  return name == nullptr || std::strncmp(name, ";unknown;", 9) == 0 || std::strncmp(name, ";.ferry", 7) == 0;
}

/// "'a[0:n]'", or else `unnamed`.
std::string quote_expression(const char *name, const std::string &unnamed);

/// A line of help on how to get names and lines, if `location` lacks them.
std::string advise_debug_information(const char *location);

/// The function, demangled, and the line that a kernel's symbol holds.
SourcePlace read_kernel_symbol(const char *symbol);

} // namespace ferry
