// Ferry's passes. Each is in the file of its name, and returns whether it may have changed the module. It
// throws an Error at code that it does not recognise. pipeline.cpp says when, and on which modules, they run.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

// host/: on the host's code.
bool hand_over_tasks(llvm::Module &module);
bool locate_fortran_constructs(llvm::Module &module);
bool register_vtables(llvm::Module &module);
bool request_unified_heap(llvm::Module &module);
bool stamp_object(llvm::Module &module);

// lowering/: from the front ends' code to kernels that call the GPU-side runtime.
bool add_copyprivate_sizes(llvm::Module &module);
bool announce_kernel_starts(llvm::Module &module);
bool check_compiled_stamps(llvm::Module &module);
bool check_front_end(llvm::Module &module);
bool choose_kernel_modes(llvm::Module &module);
bool fit_shared_memory(llvm::Module &module);
bool hoist_fixed_variables(llvm::Module &module);
bool import_library_variables(llvm::Module &module);
bool inline_region_callers(llvm::Module &module);
bool link_runtime(llvm::Module &module);
bool lower_parallel_regions(llvm::Module &module);
bool lower_reductions(llvm::Module &module);
bool mark_fortran_image(llvm::Module &module);
bool mark_free_loops(llvm::Module &module);
bool move_dynamic_variables_to_heap(llvm::Module &module);
bool name_kernels(llvm::Module &module);
bool pass_thread_state(llvm::Module &module);
bool place_task_records(llvm::Module &module);
bool prepare_fortran_calls(llvm::Module &module);
bool prepare_loops(llvm::Module &module);
bool refuse_uncomputed_statics(llvm::Module &module);
bool remove_worker_paths(llvm::Module &module);
bool resolve_first_iterations(llvm::Module &module);
bool resolve_free_loops(llvm::Module &module);
bool resolve_loop_queries(llvm::Module &module);
bool share_weak_variables(llvm::Module &module);
bool stamp_image(llvm::Module &module);
bool stamp_module(llvm::Module &module);

// library/: the C, C++ and Fortran libraries.
bool call_maths_library(llvm::Module &module);
bool choose_heap_blocks(llvm::Module &module);
bool export_virtual_functions(llvm::Module &module);
bool lock_wide_atomics(llvm::Module &module);
bool mark_virtual_functions(llvm::Module &module);
bool narrow_library_long_doubles(llvm::Module &module);
bool pool_heap_blocks(llvm::Module &module);
bool refuse_long_doubles(llvm::Module &module);
bool replace_type_tables(llvm::Module &module);
bool translate_indirect_calls(llvm::Module &module);
bool translate_vtable_loads(llvm::Module &module);
bool write_messages(llvm::Module &module);

// debug_info/: source lines.
bool attribute_to_user_lines(llvm::Module &module);
bool keep_line_directives_only(llvm::Module &module);
bool repair_line_scopes(llvm::Module &module);
bool request_kernel_reports(llvm::Module &module);

// optimize/: each may be switched off, and the result stays right.
bool align_arrays(llvm::Module &module);
bool allow_maths_inlining(llvm::Module &module);
bool approximate_fast_maths(llvm::Module &module);
bool assume_argument_memory(llvm::Module &module);
bool delay_maths_inlining(llvm::Module &module);
bool flatten_free_loops(llvm::Module &module);
bool flatten_interleaved_loops(llvm::Module &module);
bool hoist_launch_invariants(llvm::Module &module);
bool inline_stack_users(llvm::Module &module);
bool map_free_loops(llvm::Module &module);
bool mark_whole_program(llvm::Module &module);
bool move_waits(llvm::Module &module);
bool multiply_by_reciprocals(llvm::Module &module);
bool note_kernel_effects(llvm::Module &module);
bool note_reduction_results(llvm::Module &module);
bool preload_arguments(llvm::Module &module);
bool remove_early_exits(llvm::Module &module);
bool remove_needless_versions(llvm::Module &module);
bool specialize_kernels(llvm::Module &module);
bool unroll_thread_loops(llvm::Module &module);
bool use_native_atomics(llvm::Module &module);
bool widen_accesses(llvm::Module &module);

// workarounds/: each names the fault that it avoids, and the versions that have it.
bool align_equivalences(llvm::Module &module);
bool align_static_variables(llvm::Module &module);
bool choose_host_schedules(llvm::Module &module);
bool copy_task_values(llvm::Module &module);
bool define_constants(llvm::Module &module);
bool drop_concurrent_teams(llvm::Module &module);
bool drop_exported_vtables(llvm::Module &module);
bool drop_openmp_flag(llvm::Module &module);
bool drop_simd_hints(llvm::Module &module);
bool drop_teams_barriers(llvm::Module &module);
bool drop_toolkit_version(llvm::Module &module);
bool escape_symbol_names(llvm::Module &module);
bool expand_pointer_masks(llvm::Module &module);
bool export_private_variables(llvm::Module &module);
bool extend_comparison_results(llvm::Module &module);
bool fence_ordered_atomics(llvm::Module &module);
bool follow_link_variables(llvm::Module &module);
bool fork_serial_teams(llvm::Module &module);
bool hide_procedures(llvm::Module &module);
bool isolate_host_regions(llvm::Module &module);
bool join_reduction_items(llvm::Module &module);
bool keep_subnormal_sums(llvm::Module &module);
bool localize_dependence_lists(llvm::Module &module);
bool lock_team_reductions(llvm::Module &module);
bool narrow_host_teams(llvm::Module &module);
bool pass_objects_by_address(llvm::Module &module);
bool scope_alias_tags(llvm::Module &module);
bool serialize_nested_teams(llvm::Module &module);
bool size_complex_atomics(llvm::Module &module);
bool split_combined_loops(llvm::Module &module);
bool step_single_threads(llvm::Module &module);
bool stop_at_link_errors(llvm::Module &module);
bool use_task_copies(llvm::Module &module);
bool weaken_common_variables(llvm::Module &module);
bool mark_recursive_kernels(llvm::Module &module);
bool relax_spin_loops(llvm::Module &module);
bool repair_stack_atomics(llvm::Module &module);
bool separate_waiting_calls(llvm::Module &module);

} // namespace ferry::passes
