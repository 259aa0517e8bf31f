// A parsed PTX module. All its names point into the text that it was read from.
#pragma once

#include "support/ptx/types.h"

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace ferry::ptx {

enum class Linkage : std::uint8_t { internal, external, weak, visible };

struct Operand {
  enum class Kind : std::uint8_t {
    /// A register, variable, function or label, plus `value`. "_" stands for a result that is not wanted.
    name,
    integer,
    /// `value` has the bits.
    single_float,
    double_float,
    /// `[name+value]`; the name may be empty.
    address,
    /// `{a, b}`, `(a, b)` or `a|b`.
    list,
  };

  Kind kind = Kind::name;
  std::string_view name;
  std::uint64_t value = 0;
  /// `!p`
  bool negated = false;
  std::vector<Operand> parts;
};

/// The line is 0 where it is not known. The file is a key of `Module::files`.
struct Line {
  unsigned file = 0;
  unsigned number = 0;
};

struct Instruction {
  /// With its modifiers: "ld.global.u32".
  std::string_view opcode;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  /// An index of `Function::scopes`.
  unsigned scope = 0;
  Line line;
};

/// Bytes of an initial value that are, or are part of, another symbol's address.
struct Relocation {
  std::size_t offset = 0;
  std::string_view symbol;
  std::uint64_t addend = 0;
  /// The address is shifted right by this many bits, and cut to `size` bytes.
  unsigned shift = 0;
  unsigned size = 8;
};

struct Variable {
  std::string_view name;
  Space space = Space::registers;
  Linkage linkage = Linkage::internal;
  Type type;
  /// The number of components in each element: 4 for `.v4 .f32`.
  unsigned vector_size = 1;
  std::size_t size = 0;
  std::size_t alignment = 1;
  /// The number of registers that a form such as `%r<5>` declares; 0 for any other variable.
  std::size_t count = 0;
  /// The start of the initial value. Any further bytes are 0.
  std::string initial_bytes;
  std::vector<Relocation> relocations;
};

/// The names that a pair of braces declares.
struct Scope {
  unsigned parent = 0;
  std::map<std::string_view, Variable> variables;
  /// The index of the instruction that follows each label.
  std::unordered_map<std::string_view, std::size_t> labels;
  std::unordered_map<std::string_view, std::vector<std::string_view>> branch_tables;
};

struct Function {
  std::string_view name;
  Linkage linkage = Linkage::internal;
  bool is_kernel = false;
  /// These name variables of scope 0.
  std::vector<std::string_view> results;
  std::vector<std::string_view> parameters;
  /// From `.maxntid` and `.reqntid`; 0 if there is none.
  std::uint64_t max_threads = 0;
  std::uint64_t required_threads = 0;
  std::vector<Scope> scopes;
  std::vector<Instruction> instructions;

  /// The variable that `wanted` means in that scope, or null. `%r3` finds `%r<5>`.
  const Variable *find_variable(std::string_view wanted, unsigned scope) const;
};

struct Module {
  /// Only the functions that have a body.
  std::vector<Function> functions;
  std::vector<Variable> variables;
  /// Each alias, and the function that it names.
  std::vector<std::pair<std::string_view, std::string_view>> aliases;
  std::map<unsigned, std::string> files;
};

/// Throws an Error, with the line of the text, at anything that it cannot read.
Module parse(std::string_view text);

} // namespace ferry::ptx
