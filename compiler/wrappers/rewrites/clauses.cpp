// The rules that need only the directive itself.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"
#include "support/base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace ferry::compiler {
namespace {

bool is_only_a_hint(const Directive &directive) {
  const auto starts_with = [&directive](const char *words) { return directive.starts_with(words); };
  return llvm::any_of(
             std::array{"declare simd", "nothing", "assume", "assumes", "end assume", "unroll", "end unroll"},
             starts_with) ||
         (starts_with("allocate") && !directive.has("align"));
}

/// With one of these allocators, a private variable is as it would be without.
bool has_no_effect(const Clause &clause) {
  const std::string argument = canonical(clause.argument.value_or(""));
  if (clause.name == "uses_allocators")
    return !match("^(omp_[a-z_]+_alloc,?)+$", argument).empty();
  if (clause.name == "allocate" && clause.argument)
    return argument.find("align(") == std::string::npos;
  // Under `defaultmap(none)`, which only asks for a check, flang also rejects private variables.
  return clause.name == "affinity" ||
         (clause.name == "defaultmap" && (argument == "firstprivate:scalar" || argument.starts_with("none")));
}

/// Whether the text ends within quotes.
bool is_in_string(llvm::StringRef start) { return start.count('"') % 2 != 0 || start.count('\'') % 2 != 0; }

} // namespace

void drop_hints(Rewrite & /*rewrite*/, Place /*place*/, Directive &directive) {
  if (is_only_a_hint(directive))
    directive.clauses.clear();
  if (!directive.starts_with("allocate") && !directive.starts_with("allocators"))
    std::erase_if(directive.clauses, has_no_effect);
  if (directive.has("loop"))
    directive.remove("order");
  if (directive.has("taskloop") && !directive.has("linear"))
    for (const char *name : {"simd", "safelen", "simdlen", "aligned", "nontemporal", "order"})
      directive.remove(name);
}

/// Flang cannot parse this construct, and `parallel do` is one way to run it.
void replace_parallel_loop(Rewrite & /*rewrite*/, Place /*place*/, Directive &directive) {
  if (!directive.starts_with("parallel loop") && !directive.starts_with("end parallel loop"))
    return;
  std::ranges::find(directive.clauses, "loop", &Clause::name)->name = "do";
  directive.remove("bind");
}

/// A loop's construct needs no end, and other compilers take one whose words differ from the directive's.
void drop_misnamed_end(Rewrite &rewrite, Place place, Directive &directive) {
  if (directive.starts_with("end") && directive.has_loop() &&
      !rewrite.find_errors(place, "Misplaced OpenMP end-directive").empty())
    directive.clauses.clear();
}

/// Flang refuses what OpenMP 5.2 has only deprecated, and the `tofrom` that it allows in `enter` and `exit
/// data`.
void modernize_clauses(Rewrite &rewrite, Place place, Directive &directive) {
  const std::set<std::string> arrays =
      rewrite.find_complaints(place, "IS_DEVICE_PTR clause must be of type C_PTR");
  std::vector<Clause> added;
  for (Clause &clause : directive.clauses) {
    const std::string argument = clause.argument.value_or("");
    if (const auto parts = match("^ *- *(:.*)", argument);
        clause.name.ends_with("reduction") && !parts.empty())
      clause.argument = "+" + parts[1];
    if (const auto parts = match("^(.*[^a-z0-9_])?tofrom( *[:,].*)", argument);
        clause.name == "map" && !parts.empty() && (directive.has("enter") || directive.has("exit")))
      clause.argument = parts[1] + (directive.has("enter") ? "to" : "from") + parts[2];
    if (clause.name != "is_device_ptr" || arrays.empty())
      continue;
    for (const std::string &item : split_outermost(argument, ','))
      added.push_back({arrays.contains(canonical(item)) ? "has_device_addr" : "is_device_ptr", item});
  }
  if (!added.empty())
    directive.remove("is_device_ptr");
  llvm::append_range(directive.clauses, added);
}

/// Flang's `omp_lib` lacks these constants of OpenMP 5.2.
void replace_device_constants(Rewrite &rewrite) {
  for (const auto &[name, value] :
       {std::pair{"omp_initial_device", "(-1)"}, {"omp_invalid_device", "(-2)"}}) {
    const auto defines_it = [name](const Statement &statement) {
      return !match(fmt::format("^(integer|parameter).*{} *=", name), statement.text).empty();
    };
    if (llvm::any_of(rewrite.source, defines_it))
      continue;
    const std::string pattern = fmt::format("^(.*[^a-z0-9_%]){}([^a-z0-9_].*)?$", name);
    for (Statement &statement : rewrite.source) {
      // A list of `use` gets a name that the module has, and flang refuses a negative constant in `device`.
      const bool is_host = llvm::StringRef(name).contains("initial");
      std::string replacement = value;
      if (!match("^use[ ,:]", statement.text).empty())
        replacement = "omp_get_initial_device";
      else if (is_host && Directive::read(statement))
        replacement = "omp_get_initial_device()";
      for (auto parts = match(pattern, statement.text); !parts.empty();
           parts = match(pattern, statement.text)) {
        if (is_in_string(parts[1]))
          break;
        statement.text = parts[1] + replacement + parts[2];
      }
    }
  }
}

/// Without a map type, flang takes a variable named `self` or `present` for the modifier of that name.
void state_map_types(Rewrite & /*rewrite*/, Place /*place*/, Directive &directive) {
  const char *direction = directive.has("enter") ? "to: " : directive.has("exit") ? "from: " : "tofrom: ";
  for (Clause &clause : directive.clauses)
    if (clause.name == "map" && clause.argument && split_outermost(*clause.argument, ':').size() == 1 &&
        !match("^(self|present|close|always|to|from|alloc|release|delete|storage)",
               canonical(*clause.argument))
             .empty())
      clause.argument = direction + *clause.argument;
}

/// OpenMP defines `taskwait` with `depend` as an empty task, which is undeferred unless it has `nowait`.
void wait_in_task(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("taskwait") || !directive.has("depend"))
    return;
  directive.clauses.front().name = "task";
  if (!directive.has("nowait"))
    directive.clauses.push_back({"if", ".false."});
  directive.remove("nowait");
  insert_statements(rewrite.source, std::next(place), *place, {"!$omp end task"});
}

/// All memory is then the host's, which unified shared memory provides.
void implement_self_maps(Rewrite & /*rewrite*/, Place /*place*/, Directive &directive) {
  if (!directive.starts_with("requires") || !directive.has("self_maps"))
    return;
  if (directive.has("unified_shared_memory"))
    directive.remove("self_maps");
  else
    std::ranges::find(directive.clauses, "self_maps", &Clause::name)->name = "unified_shared_memory";
}

/// Flang takes a function that has no interface for a variable. Only its definition needs the directive.
void drop_external_names(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("declare target") ||
      rewrite.find_errors(place, "A variable that appears in a DECLARE TARGET").empty())
    return;
  const auto is_external = [&rewrite](const std::string &name) {
    const std::string pattern = "^(.*,)?external(.*[:,])?" + llvm::Regex::escape(canonical(name)) + "(,|$)";
    return llvm::any_of(rewrite.source, [&pattern](const Statement &statement) {
      return !match(pattern, canonical(statement.text)).empty();
    });
  };
  bool has_names = false;
  for (Clause &clause : directive.clauses) {
    if (!clause.argument || clause.name == "device_type" || clause.name == "indirect")
      continue;
    std::vector<std::string> names = split_outermost(*clause.argument, ',');
    std::erase_if(names, is_external);
    clause.argument = join(names, ", ");
    has_names |= !names.empty();
  }
  std::erase_if(directive.clauses,
                [has_names](const Clause &clause) { return !has_names || clause.argument == ""; });
}

/// Flang wants them before all the file's device constructs, also those of other program units.
void hoist_requirements(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("requires") || directive.has("atomic_default_mem_order") ||
      !llvm::StringRef(rewrite.messages).contains("found lexically after device construct"))
    return;
  // The subroutine is never called. Its name must differ from that in any other file.
  const std::string name =
      "ferry_requirements_" + std::to_string(llvm::xxh3_64bits(write_source(rewrite.source)));
  insert_statements(rewrite.source, rewrite.source.begin(), *place,
                    {"subroutine " + name, directive.text(), "end subroutine"});
  directive.clauses.clear();
}

/// Flang takes only one `defaultmap` on most constructs. The plugin applies those for all but scalars.
void note_default_maps(Rewrite &rewrite, Place place, Directive &directive) {
  if (rewrite.find_errors(place, "At most one DEFAULTMAP").empty())
    return;
  const auto is_for_plugin = [](const Clause &clause) {
    return clause.name == "defaultmap" &&
           !match("^(alloc|storage|to|from|tofrom|present|default):(aggregate|allocatable|pointer)$",
                  canonical(clause.argument.value_or("")))
                .empty();
  };
  for (const Clause &clause : llvm::make_filter_range(directive.clauses, is_for_plugin))
    rewrite.notes.push_back(fmt::format("{} defaultmap({}) {} {}", contract::note::clause,
                                        canonical(clause.argument.value_or("")), place->line, place->file));
  std::erase_if(directive.clauses, is_for_plugin);
}

void note_indirect(Rewrite &rewrite, Place /*place*/, Directive &directive) {
  if (!directive.starts_with("declare target") || !directive.has("indirect"))
    return;
  rewrite.notes.emplace_back(contract::note::indirect);
  directive.remove("indirect");
}

} // namespace ferry::compiler
