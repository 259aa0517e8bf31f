#include "compiler/wrappers/rewrites/rewrite.h"

#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"

#include <filesystem>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {

std::vector<std::string> Rewrite::call_marker(const char *marker, const std::string &arguments) {
  const std::string name = marker + std::to_string(++markers);
  return {"block", "external " + name, fmt::format("call {}({})", name, arguments), "end block"};
}

std::vector<std::string> Rewrite::find_errors(Place statement, llvm::StringRef text) const {
  const auto is_on_later_line = [statement](const Statement &next) {
    return next.file != statement->file || next.line != statement->line;
  };
  const auto next = std::find_if(Source::const_iterator(statement), source.end(), is_on_later_line);
  const unsigned end = next != source.end() && next->file == statement->file ? next->line : UINT_MAX;
  std::vector<std::string> errors;
  for (const llvm::StringRef message : llvm::split(messages, '\n')) {
    const std::vector<std::string> parts = message.contains(text)
                                               ? match("^(.*):([0-9]+):[0-9]+: error: (.*)", message)
                                               : std::vector<std::string>();
    unsigned line = 0;
    if (!parts.empty() && llvm::to_integer(parts[2], line) && line >= statement->line && line < end &&
        std::filesystem::path(parts[1]).filename() == std::filesystem::path(statement->file).filename())
      errors.push_back(parts[3]);
  }
  return errors;
}

std::set<std::string> Rewrite::find_complaints(Place statement, llvm::StringRef text) const {
  std::set<std::string> names;
  for (const std::string &error : find_errors(statement, text))
    if (const std::vector<std::string> parts = match("^[^']*'([a-z0-9_]+)'", error); !parts.empty())
      names.insert(parts[1]);
  return names;
}

std::string rewrite_fortran(const std::string &preprocessed, const std::string &messages,
                            const std::vector<std::string> &module_folders) {
  Rewrite rewrite{read_source(preprocessed), messages, module_folders};
  const std::string before = write_source(rewrite.source);
  replace_device_constants(rewrite);
  for (auto place = rewrite.source.begin(); place != rewrite.source.end(); ++place) {
    std::optional<Directive> directive = Directive::read(*place);
    if (!directive) {
      repair_concurrent_loop(rewrite, place);
      continue;
    }
    const std::string original = directive->text();
    for (const auto rule : {resolve_metadirective,
                            drop_hints,
                            replace_parallel_loop,
                            drop_misnamed_end,
                            modernize_clauses,
                            state_map_types,
                            wait_in_task,
                            implement_self_maps,
                            drop_external_names,
                            hoist_requirements,
                            note_indirect,
                            note_default_maps,
                            note_variant,
                            distribute_loop_with_copies,
                            name_cycled_loop,
                            uncollapse_dependent_loops,
                            mark_last_values,
                            run_loop_in_order,
                            define_module_reduction,
                            mark_module_reductions,
                            mark_atomic_compare,
                            map_updated_items,
                            name_stepped_sections,
                            hide_outer_sharing})
      rule(rewrite, place, *directive);
    if (directive->text() != original)
      place->text = directive->clauses.empty() ? "" : directive->text();
  }
  std::string after = write_source(rewrite.source);
  if (after == before)
    return {};
  for (const std::string &note : rewrite.notes)
    after += contract::note_prefix + note + '\n';
  return after;
}

} // namespace ferry::compiler
