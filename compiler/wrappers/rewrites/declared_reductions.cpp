// Flang lowers few forms of `declare reduction`, and none through a `use` statement. So a module's directive
// becomes two generic subroutines, which combine and initialise. A clause becomes calls of those beside a
// marker, from which the plugin makes the reduction.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"
#include "support/base/text.h"
#include "support/os/files.h"

#include <filesystem>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

struct Generics {
  /// The identifier may be an operator.
  explicit Generics(const std::string &identifier) {
    std::string name;
    for (const char letter : canonical(identifier))
      name += llvm::isAlnum(letter) || letter == '_' ? std::string(1, letter) : fmt::format("_{:x}", letter);
    combine = "ferry_combine_" + name;
    initialize = "ferry_initialize_" + name;
  }

  std::string combine;
  std::string initialize;
};

/// The statement that starts the module or submodule around `place`, and the module's name.
std::optional<std::pair<Place, std::string>> find_module(Source &source, Place place) {
  while (place != source.begin() && match("^end *(sub)?module", (--place)->text).empty())
    if (const auto parts = match("^(module +([a-z0-9_]+)$|submodule *\\( *([a-z0-9_]+))", place->text);
        !parts.empty())
      return std::pair(place, canonical(parts[2] + parts[3]));
  return std::nullopt;
}

/// A module's `contains`, or else its end.
Place find_specification_end(Place module, Place end) {
  int interfaces = 0;
  for (auto place = module; place != end; ++place) {
    interfaces += match("^(abstract *)?interface( +[a-z]|$)", place->text).empty() ? 0 : 1;
    interfaces -= match("^end *interface", place->text).empty() ? 0 : 1;
    const bool has_bindings =
        std::next(place) != end &&
        !match("^(procedure|generic|final|private|end *type)", std::next(place)->text).empty();
    if (interfaces == 0 &&
        (canonical(place->text) == "contains" ? !has_bindings
                                              : !match("^end *((sub)?module.*)?$", place->text).empty()))
      return place;
  }
  return end;
}

/// A combiner or an initializer is an assignment, or a call without the word.
std::string as_statement(const std::string &text) {
  return split_outermost(text, '=').size() > 1 ? text : "call " + text;
}

bool is_intrinsic_type(const std::string &type) {
  return !match("^(integer|real|complex|logical|double *precision|double *complex|character) *([(*].*)?$",
                type)
              .empty();
}

/// A derived type gets its default initialisation as an `intent(out)` argument.
std::string write_initializer(const Directive &directive, const std::string &type) {
  const auto clause = std::ranges::find(directive.clauses, "initializer", &Clause::name);
  if (clause != directive.clauses.end())
    return as_statement(clause->argument.value_or(""));
  if (!is_intrinsic_type(type))
    return "continue";
  return canonical(type).starts_with("logical") ? "omp_priv = .false." : "omp_priv = 0";
}

/// Other units may name the reduction in `use` or `public`, so something must have its name.
bool needs_stand_in(Place module, Place end, const std::string &identifier) {
  const auto is_other_use = [&identifier](const Statement &statement) {
    return !Directive::read(statement) && match("^(public|private)", statement.text).empty() &&
           mentions(statement.text, identifier);
  };
  const auto last = std::find_if(
      module, end, [](const Statement &statement) { return !match("^end *module", statement.text).empty(); });
  return match("^([^a-z].*|max|min|iand|ior|ieor)$", identifier).empty() &&
         std::none_of(module, last, is_other_use);
}

/// Empty if there is none yet, or if it is one of flang's own.
std::string read_module_file(const Rewrite &rewrite, const std::string &module) {
  for (const std::string &folder : llvm::drop_begin(rewrite.module_folders))
    if (const std::string file = fmt::format("{}/{}.mod", folder, module); std::filesystem::exists(file))
      return read_file(file);
  return {};
}

/// The modules that the source reaches, also through others, and whose files define the generic subroutine.
std::vector<std::string> list_other_modules(const Rewrite &rewrite, const std::string &generic) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> reached;
  for (const Statement &statement : rewrite.source)
    if (const auto parts = match("^(use( *,[^:]*)?[ :]+|submodule *\\( *)([a-z0-9_]+)", statement.text);
        !parts.empty())
      reached.insert(canonical(parts[3]));
  std::vector<std::string> modules;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const std::string name = reached[next];
    const std::string text = read_module_file(rewrite, name);
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      if (line.starts_with("!need$"))
        reached.insert(line.rsplit(' ').second.str());
      else if (line == "interface " + generic)
        modules.push_back(name);
  }
  return modules;
}

/// The statements that make the generic subroutines known at `place`. Nothing if no module has them.
std::optional<std::vector<std::string>> write_uses(Rewrite &rewrite, Place place, const Generics &generics) {
  std::set<std::string> modules = rewrite.reduction_modules[generics.combine];
  for (const std::string &module : list_other_modules(rewrite, generics.combine))
    modules.insert(module);
  if (modules.empty())
    return std::nullopt;
  if (const auto own = find_module(rewrite.source, place))
    modules.erase(own->second);
  std::vector<std::string> uses;
  uses.reserve(modules.size());
  for (const std::string &module : modules)
    uses.push_back(fmt::format("use {}, only: {}, {}", module, generics.combine, generics.initialize));
  return uses;
}

/// Which of the directive's constructs reduce. A `simd` loop runs in order instead.
unsigned list_levels(const Directive &directive) {
  const bool shares_loop = directive.has("do") || directive.has("loop");
  return (directive.has("teams") ? contract::teams_level : 0U) | (shares_loop ? contract::loop_level : 0U) |
         (directive.has("parallel") && !shares_loop ? contract::parallel_level : 0U);
}

void mark_reduction(Rewrite &rewrite, Place place, Directive &directive, const std::string &variable,
                    const Generics &generics, const std::vector<std::string> &uses) {
  // A block that came first would be taken for all of the construct.
  std::vector<std::string> statements{"continue", "block"};
  llvm::append_range(statements, uses);
  statements.push_back(fmt::format("call {0}({1}, {1})", generics.initialize, variable));
  statements.push_back(fmt::format("call {0}({1}, {1})", generics.combine, variable));
  llvm::append_range(statements,
                     rewrite.call_marker(contract::marker::reduction,
                                         fmt::format("{}, {}", variable, list_levels(directive))));
  statements.emplace_back("end block");
  auto body = directive.has_loop() ? find_loop_body(rewrite.source, place, directive) : std::next(place);
  if (!directive.has_loop() && find_block_end(body, rewrite.source.end()) != rewrite.source.end())
    body = std::next(body);
  insert_statements(rewrite.source, body, *place, statements);
  limit_to_one_lane(directive);
  map_result(directive, variable);
  if (directive.has("default"))
    directive.clauses.push_back({"shared", variable});
}

} // namespace

void define_module_reduction(Rewrite &rewrite, Place place, Directive &directive) {
  const auto module =
      directive.starts_with("declare reduction") ? find_module(rewrite.source, place) : std::nullopt;
  if (!module)
    return;
  auto end = find_specification_end(module->first, rewrite.source.end());
  const std::vector<std::string> parts = split_outermost(directive.clauses[1].argument.value_or(""), ':');
  const auto is_here = [place](const Statement &statement) { return &statement == &*place; };
  if (parts.size() != 3 || end == rewrite.source.end() || std::none_of(module->first, end, is_here))
    return;
  if (canonical(end->text) != "contains")
    end = rewrite.source.insert(end, {"contains", end->file, end->line});

  const Generics generics(parts[0]);
  if (rewrite.reduction_modules[generics.combine].insert(module->second).second) {
    if (needs_stand_in(module->first, rewrite.source.end(), parts[0]))
      insert_statements(rewrite.source, place, *place,
                        {fmt::format("integer, parameter :: {} = 0", parts[0])});
    if (!canonical(module->first->text).starts_with("submodule"))
      insert_statements(rewrite.source, place, *place,
                        {fmt::format("public :: {}, {}", generics.combine, generics.initialize)});
  }
  for (const std::string &listed : split_outermost(parts[1], ',')) {
    const bool is_complete = is_intrinsic_type(listed) || canonical(listed).starts_with("type(");
    const std::string type = is_complete ? listed : fmt::format("type({})", listed);
    const auto define = [&](const std::string &generic, const char *result, const char *intent,
                            const char *source, const std::string &statement) {
      const std::string name = fmt::format("ferry_{}_{}", module->second, ++rewrite.markers);
      insert_statements(rewrite.source, place, *place,
                        {"interface " + generic, "module procedure " + name, "end interface"});
      insert_statements(rewrite.source, std::next(end), *place,
                        {fmt::format("impure elemental subroutine {}({}, {})", name, result, source),
                         fmt::format("{}, intent({}) :: {}", type, intent, result),
                         fmt::format("{}, intent(in) :: {}", type, source), "!$omp declare target", statement,
                         "end subroutine"});
    };
    define(generics.combine, "omp_out", "inout", "omp_in", as_statement(parts[2]));
    define(generics.initialize, "omp_priv", "out", "omp_orig", write_initializer(directive, listed));
  }
  directive.clauses.clear();
}

void mark_module_reductions(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.has("reduction") || directive.has("declare") || directive.has("sections") ||
      directive.has("taskloop"))
    return;
  const bool has_unknown_name = !rewrite.find_errors(place, "Invalid reduction").empty();
  const std::set<std::string> misfits =
      rewrite.find_complaints(place, "is incompatible with the reduction operator");
  if (!has_unknown_name && misfits.empty())
    return;
  std::vector<Clause> kept;
  const std::vector<Clause> clauses = directive.clauses;
  std::erase_if(directive.clauses, [](const Clause &clause) { return clause.name == "reduction"; });
  for (const Clause &clause : clauses) {
    if (clause.name != "reduction")
      continue;
    const std::string identifier = split_outermost(clause.argument.value_or(""), ':').front();
    const bool is_intrinsic =
        !match("^([-+*]|max|min|iand|ior|ieor|\\.(and|or|n?eqv)\\.)$", identifier).empty();
    const Generics generics(identifier);
    for (const std::string &variable : list_items(clause)) {
      const bool is_declared = misfits.contains(canonical(variable)) || (has_unknown_name && !is_intrinsic);
      if (const auto uses = is_declared ? write_uses(rewrite, place, generics) : std::nullopt)
        mark_reduction(rewrite, place, directive, variable, generics, *uses);
      else
        kept.push_back({"reduction", fmt::format("{}: {}", identifier, variable)});
    }
  }
  llvm::append_range(directive.clauses, kept);
}

} // namespace ferry::compiler
