#include "support/ptx/module.h"
#include "support/ptx/scanner.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace ferry::ptx {
namespace {

bool starts_with_digit(std::string_view word) { return !word.empty() && word[0] >= '0' && word[0] <= '9'; }

template <class Number, class... Base> bool read_whole(std::string_view word, Number &number, Base... base) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base...);
  return error == std::errc() && end == word.end();
}

/// LLVM writes quotes and backslashes with a backslash, and other bytes as three octal digits.
std::string unescaped(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    unsigned char code = 0;
    if (quoted[at] == '\\' && read_whole(quoted.substr(++at, 3), code, 8)) {
      text += static_cast<char>(code);
      at += 2;
    } else {
      text += quoted[at];
    }
  }
  return text;
}

class Parser {
public:
  explicit Parser(std::string_view text) : in_(text) {}

  Module read_module() {
    while (!in_.peek().empty()) {
      if (in_.accept(".version") || in_.accept(".target") || in_.accept(".address_size"))
        skip_line();
      else if (in_.accept(".file"))
        read_file();
      else if (in_.accept(".section"))
        skip_past("}");
      else if (in_.accept(".pragma"))
        skip_past(";");
      else if (in_.accept(".alias"))
        read_alias();
      else
        read_declaration();
    }
    return std::move(module_);
  }

private:
  void skip_line() {
    while (!in_.at_new_line())
      in_.take();
  }
  void skip_past(std::string_view token) {
    while (in_.take() != token)
      continue;
  }
  /// The next token without its dot; empty if it has none.
  std::string_view directive() const { return in_.peek().starts_with('.') ? in_.peek().substr(1) : ""; }

  void read_file() {
    std::string &path = module_.files[read_integer()];
    path = unescaped(in_.take());
    if (in_.peek().starts_with('"')) {
      const std::string name = unescaped(in_.take());
      path = name.starts_with('/') ? name : path + '/' + name;
    }
    skip_line();
  }

  void read_alias() {
    const std::string_view alias = in_.take();
    in_.expect(",");
    module_.aliases.emplace_back(alias, in_.take());
    in_.expect(";");
  }

  void read_declaration() {
    const Linkage linkage = in_.accept(".extern")                          ? Linkage::external
                            : in_.accept(".weak") || in_.accept(".common") ? Linkage::weak
                            : in_.accept(".visible")                       ? Linkage::visible
                                                                           : Linkage::internal;
    if (in_.peek() == ".func" || in_.peek() == ".entry")
      return read_function(linkage);
    read_variables([&](Variable variable) {
      variable.linkage = linkage;
      module_.variables.push_back(std::move(variable));
    });
  }

  Operand read_number() {
    using Kind = Operand::Kind;
    const bool negative = in_.accept("-");
    std::string_view word = in_.peek();
    Operand number{Kind::integer};
    const char form = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | ' ') : '\0';
    bool valid = false;
    if (form == 'f' || form == 'd') {
      number.kind = form == 'f' ? Kind::single_float : Kind::double_float;
      valid = read_whole(word.substr(2), number.value, 16);
    } else if (double real = 0; word.find('.') != std::string_view::npos) {
      valid = read_whole(word, real);
      number = {Kind::double_float, {}, std::bit_cast<std::uint64_t>(real)};
    } else {
      if (word.ends_with('U'))
        word.remove_suffix(1);
      valid = form == 'x' || form == 'b' ? read_whole(word.substr(2), number.value, form == 'x' ? 16 : 2)
                                         : read_whole(word, number.value, word.starts_with('0') ? 8 : 10);
    }
    if (!valid)
      in_.refuse("expected a number");
    in_.take();
    if (negative && number.kind == Kind::integer)
      number.value = -number.value;
    else if (negative)
      number.value ^= std::uint64_t{1} << (number.kind == Kind::single_float ? 31U : 63U);
    return number;
  }
  std::uint64_t read_integer() { return read_number().value; }
  std::uint64_t read_offset() { return in_.accept("+") || in_.peek() == "-" ? read_integer() : 0; }

  /// All that comes before a variable's name.
  Variable read_attributes() {
    const std::optional<Space> space = parse_space(directive());
    if (!space)
      in_.refuse("this is not a declaration that Ferry knows");
    in_.take();
    Variable variable{.space = *space, .alignment = 0};
    for (bool of_pointee = false; !directive().empty();) {
      const std::string_view word = in_.take().substr(1);
      if (word == "align") {
        const std::size_t alignment = read_integer();
        if (!of_pointee)
          variable.alignment = alignment;
      } else if (word == "attribute") {
        skip_past(")");
      } else if (word == "v2" || word == "v4") {
        variable.vector_size = word[1] - '0';
      } else if (const std::optional<Type> type = parse_type(word)) {
        variable.type = *type;
      } else {
        of_pointee = true;
      }
    }
    variable.size = std::size_t{variable.type.bytes()} * variable.vector_size;
    variable.alignment = std::max<std::size_t>({variable.alignment, variable.size, 1});
    return variable;
  }

  Variable read_declarator(Variable variable) {
    variable.name = in_.take();
    if (in_.accept("<")) {
      variable.count = read_integer();
      in_.expect(">");
    }
    while (in_.accept("[")) {
      variable.size *= in_.peek() == "]" ? 0 : read_integer();
      in_.expect("]");
    }
    if (in_.accept("="))
      read_initial_value(variable);
    variable.size = std::max(variable.size, variable.initial_bytes.size());
    return variable;
  }

  template <class Add> void read_variables(Add add) {
    const Variable model = read_attributes();
    do
      add(read_declarator(model));
    while (in_.accept(","));
    in_.expect(";");
  }

  void read_initial_value(Variable &variable) {
    // Only the order of the elements matters, and not how braces group them.
    for (int depth = 0;;) {
      while (in_.accept("{"))
        ++depth;
      if (in_.peek() != "}")
        read_element(variable);
      while (in_.accept("}"))
        --depth;
      if (depth <= 0)
        return;
      in_.expect(",");
    }
  }

  void read_element(Variable &variable) {
    const unsigned size = std::min(variable.type.bytes(), 8U);
    Operand number{Operand::Kind::integer};
    const bool has_number = starts_with_digit(in_.peek()) || in_.peek() == "-";
    if (has_number)
      number = read_number();
    // "0xFF00(address)" is one byte of an address.
    if (!has_number || in_.accept("(")) {
      const bool generic = in_.accept("generic");
      if (generic)
        in_.expect("(");
      const std::string_view symbol = in_.take();
      if (generic)
        in_.expect(")");
      const unsigned shift = has_number ? std::countr_zero(number.value) % 64 : 0;
      variable.relocations.push_back({variable.initial_bytes.size(), symbol, read_offset(), shift, size});
      if (has_number)
        in_.expect(")");
      number.value = 0;
    } else if (number.kind == Operand::Kind::double_float && size == sizeof(float)) {
      number.value = std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(number.value)));
    }
    variable.initial_bytes.append(reinterpret_cast<const char *>(&number.value), size);
  }

  void read_parameters(Function &function, std::vector<std::string_view> &names) {
    if (!in_.accept("("))
      return;
    while (!in_.accept(")")) {
      Variable parameter = read_declarator(read_attributes());
      names.push_back(parameter.name);
      function.scopes.front().variables.emplace(parameter.name, std::move(parameter));
      in_.accept(",");
    }
  }

  void read_function(Linkage linkage) {
    Function function{.linkage = linkage, .is_kernel = in_.take() == ".entry", .scopes = {{}}};
    read_parameters(function, function.results);
    function.name = in_.take();
    read_parameters(function, function.parameters);
    while (!directive().empty()) {
      const std::string_view name = in_.take();
      if (name == ".pragma")
        skip_past(";");
      std::uint64_t product = 1;
      for (; starts_with_digit(in_.peek()); in_.accept(","))
        product *= read_integer();
      if (name == ".maxntid")
        function.max_threads = product;
      if (name == ".reqntid")
        function.required_threads = product;
    }
    if (in_.accept(";"))
      return;
    read_body(function);
    module_.functions.push_back(std::move(function));
  }

  void read_body(Function &function) {
    in_.expect("{");
    Line line;
    for (unsigned scope = 0;;) {
      if (in_.accept("{")) {
        function.scopes.push_back({.parent = scope});
        scope = function.scopes.size() - 1;
      } else if (in_.accept("}")) {
        if (scope == 0)
          return;
        scope = function.scopes[scope].parent;
      } else if (in_.accept(".loc")) {
        // The optimiser gives line 0 to an instruction that it has merged from several lines.
        const Line stated{static_cast<unsigned>(read_integer()), static_cast<unsigned>(read_integer())};
        if (stated.number != 0)
          line = stated;
        skip_line();
      } else if (in_.accept(".pragma")) {
        skip_past(";");
      } else if (!directive().empty()) {
        read_variables([&](Variable variable) {
          function.scopes[scope].variables.emplace(variable.name, std::move(variable));
        });
      } else if (!in_.accept(";")) {
        read_statement(function, {.scope = scope, .line = line});
      }
    }
  }

  void read_statement(Function &function, Instruction instruction) {
    if (in_.accept("@"))
      instruction.guard = read_simple_operand();
    instruction.opcode = in_.take();
    if (in_.accept(":"))
      return read_labelled(function, instruction.scope, instruction.opcode);
    while (!in_.accept(";")) {
      instruction.operands.push_back(read_operand());
      in_.accept(",");
    }
    function.instructions.push_back(std::move(instruction));
  }

  void read_labelled(Function &function, unsigned scope, std::string_view label) {
    if (in_.accept(".callprototype") || in_.accept(".calltargets"))
      return skip_past(";");
    if (!in_.accept(".branchtargets")) {
      function.scopes[scope].labels[label] = function.instructions.size();
      return;
    }
    do
      function.scopes[scope].branch_tables[label].push_back(in_.take());
    while (in_.accept(","));
    in_.expect(";");
  }

  Operand read_simple_operand() {
    if (starts_with_digit(in_.peek()) || in_.peek() == "-")
      return read_number();
    Operand operand{.negated = in_.accept("!")};
    operand.name = in_.take();
    operand.value = read_offset();
    return operand;
  }

  Operand read_operand() {
    if (in_.accept("[")) {
      Operand address = read_simple_operand();
      address.kind = Operand::Kind::address;
      // Only the instructions for textures have more.
      skip_past("]");
      return address;
    }
    Operand list{Operand::Kind::list};
    if (const char *end = in_.accept("{") ? "}" : in_.accept("(") ? ")" : nullptr) {
      for (; !in_.accept(end); in_.accept(","))
        list.parts.push_back(read_simple_operand());
      if (!in_.accept("|"))
        return list;
    } else {
      list.parts.push_back(read_simple_operand());
      if (!in_.accept("|"))
        return std::move(list.parts.front());
    }
    list.parts.push_back(read_simple_operand());
    return list;
  }

  Scanner in_;
  Module module_;
};

} // namespace

const Variable *Function::find_variable(std::string_view wanted, unsigned scope) const {
  const std::string_view stem = wanted.substr(0, wanted.find_last_not_of("0123456789") + 1);
  std::size_t index = SIZE_MAX;
  read_whole(wanted.substr(stem.size()), index);
  for (;; scope = scopes[scope].parent) {
    const auto &variables = scopes[scope].variables;
    if (const auto one = variables.find(wanted); one != variables.end() && one->second.count == 0)
      return &one->second;
    if (const auto many = variables.find(stem); many != variables.end() && index < many->second.count)
      return &many->second;
    if (scope == 0)
      return nullptr;
  }
}

Module parse(std::string_view text) { return Parser(text).read_module(); }

} // namespace ferry::ptx
