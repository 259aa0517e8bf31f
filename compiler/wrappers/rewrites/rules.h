// The rewrites. Each leaves alone what it does not recognise, so that flang's own error stands.
#pragma once

#include "compiler/wrappers/rewrites/directive.h"

#include <map>
#include <set>

namespace ferry::compiler {

/// What all the rules work on.
struct Rewrite {
  /// A call of one of include/contract/fortran_rewrites.h's markers, as statements.
  std::vector<std::string> call_marker(const char *marker, const std::string &arguments);
  /// Flang's errors about the statement that have this text, without their places.
  std::vector<std::string> find_errors(Place statement, llvm::StringRef text) const;
  /// The names that it has quoted in those.
  std::set<std::string> find_complaints(Place statement, llvm::StringRef text) const;

  Source source;
  /// All that flang has printed about the file so far.
  std::string messages;
  /// Where flang writes module files, and then where it looks for them.
  std::vector<std::string> module_folders;
  /// By the generic subroutine that combines, the source's modules so far that define it.
  std::map<std::string, std::set<std::string>> reduction_modules;
  std::vector<std::string> notes;
  unsigned markers = 0;
};

// A rule may change the directive, and add statements. To drop the directive, it clears the clauses.
void resolve_metadirective(Rewrite &rewrite, Place place, Directive &directive);
void drop_hints(Rewrite &rewrite, Place place, Directive &directive);
void replace_parallel_loop(Rewrite &rewrite, Place place, Directive &directive);
void drop_misnamed_end(Rewrite &rewrite, Place place, Directive &directive);
void modernize_clauses(Rewrite &rewrite, Place place, Directive &directive);
void state_map_types(Rewrite &rewrite, Place place, Directive &directive);
void implement_self_maps(Rewrite &rewrite, Place place, Directive &directive);
void drop_external_names(Rewrite &rewrite, Place place, Directive &directive);
void hoist_requirements(Rewrite &rewrite, Place place, Directive &directive);
void note_indirect(Rewrite &rewrite, Place place, Directive &directive);
void note_default_maps(Rewrite &rewrite, Place place, Directive &directive);
void note_variant(Rewrite &rewrite, Place place, Directive &directive);
void uncollapse_dependent_loops(Rewrite &rewrite, Place place, Directive &directive);
void mark_last_values(Rewrite &rewrite, Place place, Directive &directive);
void run_loop_in_order(Rewrite &rewrite, Place place, Directive &directive);
void define_module_reduction(Rewrite &rewrite, Place place, Directive &directive);
void mark_module_reductions(Rewrite &rewrite, Place place, Directive &directive);
void mark_atomic_compare(Rewrite &rewrite, Place place, Directive &directive);
void distribute_loop_with_copies(Rewrite &rewrite, Place place, Directive &directive);
void name_cycled_loop(Rewrite &rewrite, Place place, Directive &directive);
void name_stepped_sections(Rewrite &rewrite, Place place, Directive &directive);
void map_updated_items(Rewrite &rewrite, Place place, Directive &directive);
void wait_in_task(Rewrite &rewrite, Place place, Directive &directive);
void hide_outer_sharing(Rewrite &rewrite, Place place, Directive &directive);

/// For the whole source.
void replace_device_constants(Rewrite &rewrite);
/// For any statement that is no directive.
void repair_concurrent_loop(Rewrite &rewrite, Place place);

} // namespace ferry::compiler
