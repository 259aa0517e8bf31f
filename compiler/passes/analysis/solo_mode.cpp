#include "compiler/passes/analysis/solo_mode.h"

#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {
namespace {

/// The runtime's entry points that use the grid, and know of solo mode.
bool is_written_for_solo_mode(const llvm::Function &function) {
  static constexpr std::array loops{"__kmpc_distribute_static_", "__kmpc_for_static_",
                                    "__kmpc_dispatch_",          "__kmpc_ordered",
                                    "__kmpc_end_ordered",        "__kmpc_doacross_"};
  static constexpr std::array threads{
      "__kmpc_global_thread_num",   "__kmpc_get_hardware_", "omp_get_thread_",
      "omp_get_num_threads",        "omp_get_max_threads",  "omp_get_ancestor_",
      "omp_get_teams_thread_limit", "omp_get_num_procs",    "omp_get_wtime"};
  static constexpr std::array synchronization{"__kmpc_barrier",
                                              "__kmpc_cancel_barrier",
                                              "__ferry_team_barrier",
                                              "__kmpc_masked",
                                              "__kmpc_master",
                                              "__kmpc_single",
                                              "__ferry_copyprivate",
                                              "__kmpc_critical",
                                              "__kmpc_syncwarp",
                                              "__kmpc_warp_active_thread_mask",
                                              "omp_set_lock",
                                              "omp_set_nest_lock",
                                              "omp_test_nest_lock",
                                              "__ferry_lock_address",
                                              "__atomic_"};
  static constexpr std::array reductions{"__ferry_reduce_", "__ferry_leads_team", "__ferry_begin_thread_turn",
                                         "__ferry_end_thread_turn"};
  static constexpr std::array output{"__ferry_begin_message", "__ferry_end_message", "__ferry_print_message",
                                     "__ferry_stop_kernel", "_FortranAio"};
  return function.hasFnAttribute(attribute::runtime) &&
         (name_starts_with_any(function, loops) || name_starts_with_any(function, threads) ||
          name_starts_with_any(function, synchronization) || name_starts_with_any(function, reductions) ||
          name_starts_with_any(function, output));
}

/// Looks at the function alone, and not at its callees.
bool ignores_block(llvm::Function &function) {
  if (!function.isDeclaration())
    return all_assembly_in(function, is_arithmetic_assembly) && list_shared_variables(function).empty();
  static constexpr std::array accesses{"llvm.nvvm.membar.", "llvm.nvvm.atomic.", "llvm.nvvm.ldg."};
  static constexpr std::array others{"malloc",         "free",         "vprintf",
                                     "__nvvm_reflect", "__ferry_fail", "__ferry_thread_state",
                                     query::loop_form, kernel_start};
  return is_portable_intrinsic(function) || name_starts_with_any(function, accesses) ||
         llvm::is_contained(others, function.getName());
}

/// The heap, or the stacks, would have to serve about a hundred times as many teams at once.
bool needs_much_memory(llvm::Function &function) {
  const auto is_large = [](const llvm::AllocaInst *variable) {
    return size_of(*variable) > largest_stack_variable;
  };
  return takes_heap_variables(function) || is_allocation_function(function) ||
         (!function.hasFnAttribute(attribute::runtime) &&
          llvm::any_of(list_all<llvm::AllocaInst>(function), is_large));
}

} // namespace

bool takes_heap_variables(const llvm::Function &function) {
  return function.getName() == "__ferry_push_variable" ||
         function.getName() == "__ferry_push_thread_copies" ||
         function.getName() == pass_interface::private_allocation_entry;
}

bool allows_solo_mode(llvm::Function &kernel, const CallGraph &graph) {
  const auto is_of_runtime = [](const llvm::Function &function) {
    return function.hasFnAttribute(attribute::runtime);
  };
  for (llvm::Function *function : graph.reachable_from(kernel, is_of_runtime))
    if (needs_much_memory(*function))
      return false;
  return llvm::all_of(graph.reachable_from(kernel, is_written_for_solo_mode), [](llvm::Function *function) {
    return is_written_for_solo_mode(*function) || ignores_block(*function);
  });
}

} // namespace ferry::passes
