#include "compiler/passes/analysis/thread_use.h"

#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/analysis/solo_mode.h"
#include "compiler/passes/ir.h"
#include "include/contract/free_loops.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {
namespace {

/// These use the thread's state, but give every thread the same service.
bool is_service(const llvm::Function &function) {
  static constexpr std::array names{"__ferry_begin_message", "__ferry_end_message",  "__ferry_print_message",
                                    "__ferry_stop_kernel",   "_FortranAio",          "__ferry_push_variable",
                                    "__ferry_heap_mark",     "__ferry_pop_variables"};
  return function.hasFnAttribute(attribute::runtime) && name_starts_with_any(function, names);
}

} // namespace

bool is_loop_entry(const llvm::Function &function) {
  namespace free_loop = contract::free_loop;
  static constexpr std::array names{"__kmpc_distribute_static_",
                                    "__kmpc_for_static_",
                                    "__kmpc_global_thread_num",
                                    "__kmpc_get_hardware_num_threads_in_block",
                                    "__kmpc_barrier",
                                    "__kmpc_reduction_get_fixed_buffer",
                                    "__ferry_team_barrier",
                                    "__ferry_begin_region",
                                    "__ferry_begin_chunk",
                                    "__ferry_end_region",
                                    "__ferry_begin_combined_loop",
                                    pass_interface::combined_loop_entry,
                                    pass_interface::loop_thread_entry,
                                    "__ferry_reduce_region",
                                    "__ferry_reduce_league",
                                    "__ferry_leads_team",
                                    query::loop_form,
                                    kernel_start,
                                    free_loop::enter,
                                    free_loop::step,
                                    free_loop::total,
                                    free_loop::leave};
  // The reductions of large arrays have longer names.
  return name_starts_with_any(function, names) && !function.getName().ends_with("_array") &&
         !function.getName().ends_with("_descriptor");
}

bool ignores_threads(llvm::Function &function, const CallGraph &graph, bool allows_loops) {
  const auto is_known = [](const llvm::Function &callee) {
    return is_service(callee) || is_loop_entry(callee);
  };
  return llvm::all_of(graph.reachable_from(function, is_known), [&](llvm::Function *callee) {
    if (is_known(*callee))
      return allows_loops || is_service(*callee);
    return callee->getName() != "__ferry_thread_state" && !graph.makes_foreign_call(*callee) &&
           ignores_block(*callee);
  });
}

} // namespace ferry::passes
