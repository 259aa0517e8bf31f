#include "compiler/passes/analysis/solo_mode.h"

#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/analysis/thread_use.h"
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
  static constexpr std::array stacks{stack_entry, "__ferry_lane", "__ferry_combine_lanes"};
  return function.hasFnAttribute(attribute::runtime) &&
         (is_loop_entry(function) || name_starts_with_any(function, stacks) ||
          name_starts_with_any(function, loops) || name_starts_with_any(function, threads) ||
          name_starts_with_any(function, synchronization) || name_starts_with_any(function, reductions) ||
          name_starts_with_any(function, output));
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

bool ignores_block(llvm::Function &function) {
  if (!function.isDeclaration())
    return all_assembly_in(function, is_arithmetic_assembly) && list_shared_variables(function).empty();
  static constexpr std::array accesses{"llvm.nvvm.membar.", "llvm.nvvm.atomic.", "llvm.nvvm.ldg."};
  static constexpr std::array others{"malloc",         "free",
                                     "vprintf",        "__nvvm_reflect",
                                     "__ferry_fail",   "__ferry_thread_state",
                                     query::loop_form, query::first_iteration,
                                     kernel_start};
  return is_portable_intrinsic(function) || name_starts_with_any(function, accesses) ||
         llvm::is_contained(others, function.getName());
}

bool takes_heap_variables(const llvm::Function &function) {
  return function.getName() == "__ferry_push_thread_copies" ||
         function.getName() == pass_interface::private_allocation_entry;
}

bool allows_solo_mode(llvm::Function &kernel, const CallGraph &graph) {
  const auto is_of_runtime = [](const llvm::Function &function) {
    return function.hasFnAttribute(attribute::runtime);
  };
  const Functions reached = graph.reachable_from(kernel, is_of_runtime);
  const auto reaches = [&reached](llvm::StringRef start) {
    return llvm::any_of(
        reached, [start](const llvm::Function *function) { return function->getName().starts_with(start); });
  };
  // A thread may hold room on the heap while it waits for the others of its block, which wait for room.
  if (llvm::any_of(llvm::make_pointee_range(reached), needs_much_memory) ||
      (reaches(stack_entry) && reaches("__ferry_reduce_league")))
    return false;
  return llvm::all_of(graph.reachable_from(kernel, is_written_for_solo_mode), [](llvm::Function *function) {
    return is_written_for_solo_mode(*function) || is_loop_entry(*function) || ignores_block(*function);
  });
}

} // namespace ferry::passes
