#include "compiler/passes/pipeline.h"

#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"

namespace ferry::passes {
namespace {

bool is_any(const llvm::Module & /*module*/) { return true; }
bool is_for_host(const llvm::Module &module) { return !is_for_device(module); }
bool is_for_ferrys_library(const llvm::Module &module) { return is_for_host(module) && !uses_llvm_runtime(); }
bool is_for_ferrys_runtime(const llvm::Module &module) { return is_for_gpu(module) && !uses_llvm_runtime(); }
bool is_clang_for_ferrys_runtime(const llvm::Module &module) {
  return is_for_ferrys_runtime(module) && !is_from_flang(module);
}
bool is_in_gpu_link(const llvm::Module &module) { return is_for_gpu(module) && !is_built_without_lto(); }
bool is_for_processor(const llvm::Module &module) { return !is_for_gpu(module); }
bool is_for_cpu_device(const llvm::Module &module) { return is_for_device(module) && !is_for_gpu(module); }
bool is_clang_for_processor(const llvm::Module &module) {
  return !is_for_gpu(module) && !is_from_flang(module);
}
bool is_clang_for_host(const llvm::Module &module) { return is_for_host(module) && !is_from_flang(module); }
bool is_fortran_for_gpu(const llvm::Module &module) { return is_for_gpu(module) && is_from_flang(module); }
bool is_fortran_for_host(const llvm::Module &module) { return is_for_host(module) && is_from_flang(module); }
bool is_fortran_with_device_code(const llvm::Module &module) {
  return is_fortran_for_host(module) && read_unit(module).value().has_device_code;
}
bool is_other_for_ferrys_library(const llvm::Module &module) {
  return is_for_ferrys_library(module) && !is_fortran_with_device_code(module);
}

#define FERRY_REQUIRED(function)                                                                             \
  Pass { function, #function, false }
#define FERRY_OPTIONAL(function)                                                                             \
  Pass { function, #function, true }

constexpr std::array entries{
    // Before the carrier goes.
    Entry{FERRY_REQUIRED(pass_objects_by_address), compile_start, is_for_gpu},
    Entry{FERRY_REQUIRED(check_front_end), compile_start, is_any},
    Entry{FERRY_REQUIRED(mark_recursive_kernels), compile_start, is_for_gpu},
    Entry{FERRY_REQUIRED(name_kernels), compile_start, is_any},
    Entry{FERRY_REQUIRED(define_constants), compile_start, is_for_device},
    Entry{FERRY_REQUIRED(export_private_variables), compile_start, is_any},
    // The CPU image's link runs no passes.
    Entry{FERRY_REQUIRED(share_weak_variables), compile_start, is_for_cpu_device},
    // Before the common blocks lose their linkage.
    Entry{FERRY_REQUIRED(align_equivalences), compile_start, is_from_flang},
    Entry{FERRY_REQUIRED(weaken_common_variables), compile_start, is_for_gpu},
    Entry{FERRY_REQUIRED(drop_toolkit_version), compile_start, is_for_gpu},
    Entry{FERRY_REQUIRED(extend_comparison_results), compile_start, is_any},
    Entry{FERRY_REQUIRED(size_complex_atomics), compile_start, is_from_flang},
    Entry{FERRY_REQUIRED(scope_alias_tags), compile_start, is_from_flang},
    Entry{FERRY_REQUIRED(locate_fortran_constructs), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(use_task_copies), compile_start, is_clang_for_host},
    Entry{FERRY_REQUIRED(copy_task_values), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(localize_dependence_lists), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(hand_over_tasks), compile_start, is_for_ferrys_library},
    // The optimiser would drop the table of a type whose bindings only GPU code still looks up.
    Entry{FERRY_REQUIRED(register_vtables), compile_start, is_fortran_with_device_code},
    Entry{FERRY_REQUIRED(request_unified_heap), compile_start, is_for_ferrys_library},
    Entry{FERRY_REQUIRED(fork_serial_teams), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(lock_team_reductions), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(split_combined_loops), compile_start, is_fortran_for_host},
    // After the loops have been split, which then ask for their teams.
    Entry{FERRY_REQUIRED(drop_concurrent_teams), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(drop_teams_barriers), compile_start, is_fortran_for_host},
    Entry{FERRY_REQUIRED(choose_host_schedules), compile_start, is_for_processor},
    Entry{FERRY_REQUIRED(step_single_threads), compile_start, is_clang_for_processor},
    // After the barriers that need no other thread have gone.
    Entry{FERRY_REQUIRED(narrow_host_teams), compile_start, is_for_processor},
    Entry{FERRY_REQUIRED(isolate_host_regions), compile_start, is_for_host},
    Entry{FERRY_REQUIRED(serialize_nested_teams), compile_start, is_for_host},
    Entry{FERRY_REQUIRED(refuse_uncomputed_statics), compile_start, is_for_device},
    Entry{FERRY_REQUIRED(narrow_library_long_doubles), compile_start, is_for_gpu},
    Entry{FERRY_REQUIRED(drop_exported_vtables), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(mark_virtual_functions), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(hide_procedures), compile_start, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(follow_link_variables), compile_start, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(replace_type_tables), compile_start, is_fortran_for_gpu},
    // After the virtual functions, whose keys come from the names that the host has.
    Entry{FERRY_REQUIRED(escape_symbol_names), compile_start, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(prepare_fortran_calls), compile_start, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(align_static_variables), compile_start, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(hoist_fixed_variables), compile_start | compile_end, is_fortran_for_gpu},
    Entry{FERRY_OPTIONAL(approximate_fast_maths), compile_start, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(delay_maths_inlining), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(mark_free_loops), compile_start, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(prepare_loops), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(flatten_interleaved_loops), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(lower_reductions), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(join_reduction_items), compile_start, is_any},
    Entry{FERRY_REQUIRED(add_copyprivate_sizes), compile_start, is_clang_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(place_task_records), compile_start, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(lower_parallel_regions), compile_start, is_for_ferrys_runtime},
    // After the reductions, whose items would otherwise be packed with gaps.
    Entry{FERRY_OPTIONAL(align_arrays), compile_start, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(move_dynamic_variables_to_heap), compile_start, is_clang_for_ferrys_runtime},

    Entry{FERRY_REQUIRED(drop_simd_hints), compile_middle, is_any},

    // After inlining, which brings constructs together.
    Entry{FERRY_OPTIONAL(move_waits), compile_end, is_for_ferrys_library},
    Entry{FERRY_REQUIRED(register_vtables), compile_end, is_other_for_ferrys_library},
    // Only the optimiser finds which of Fortran's variables have a fixed size.
    Entry{FERRY_REQUIRED(move_dynamic_variables_to_heap), compile_end, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(mark_fortran_image), compile_end, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(keep_line_directives_only), compile_end, is_fortran_for_gpu},
    Entry{FERRY_REQUIRED(stamp_object), compile_end, is_for_host},
    Entry{FERRY_REQUIRED(stamp_module), compile_end, is_any},
    Entry{FERRY_REQUIRED(drop_openmp_flag), compile_end, is_for_processor},

    Entry{FERRY_REQUIRED(stop_at_link_errors), lowering, is_in_gpu_link},
    Entry{FERRY_REQUIRED(check_compiled_stamps), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(remove_worker_paths), lowering, is_for_ferrys_runtime, "globaldce"},
    Entry{FERRY_REQUIRED(import_library_variables), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(share_weak_variables), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(write_messages), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(translate_vtable_loads), lowering, is_for_ferrys_runtime},
    // After the vtables, whose loads are found from the calls.
    Entry{FERRY_REQUIRED(translate_indirect_calls), lowering, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(allow_maths_inlining), lowering, is_for_ferrys_runtime},
    // Until here the optimiser can still fold the intrinsics, and may make new ones.
    Entry{FERRY_REQUIRED(call_maths_library), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(lock_wide_atomics), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(choose_heap_blocks), lowering, is_for_ferrys_runtime},
    // The attributes say which arguments a region only reads.
    Entry{FERRY_REQUIRED(link_runtime), lowering, is_for_ferrys_runtime,
          "function(sroa),cgscc(function-attrs)"},
    Entry{FERRY_REQUIRED(export_virtual_functions), lowering, is_for_ferrys_runtime, "globaldce"},
    Entry{FERRY_OPTIONAL(map_free_loops), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(resolve_free_loops), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(inline_region_callers), lowering, is_for_ferrys_runtime, "function(sroa)"},
    Entry{FERRY_OPTIONAL(note_reduction_results), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(choose_kernel_modes), lowering, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(inline_stack_users), lowering, is_for_ferrys_runtime},
    // Inlining turns the runtime's calls through pointers into direct ones, which can pass the state on.
    Entry{FERRY_REQUIRED(link_runtime), lowering, is_for_ferrys_runtime, "always-inline,globaldce"},
    Entry{FERRY_REQUIRED(pass_thread_state), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(link_runtime), lowering, is_for_ferrys_runtime,
          "always-inline,function(sroa,early-cse,sccp,simplifycfg,sroa,instcombine<no-verify-fixpoint>,"
          "simplifycfg),globaldce"},
    Entry{FERRY_REQUIRED(fit_shared_memory), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(link_runtime), lowering, is_for_ferrys_runtime, "always-inline"},
    // The runtime has messages of its own.
    Entry{FERRY_REQUIRED(write_messages), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(link_runtime), lowering, is_for_ferrys_runtime},

    Entry{FERRY_OPTIONAL(preload_arguments), lowering, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(specialize_kernels), lowering, is_for_ferrys_runtime},
    // LLVM's passes remove the loops that the specialized version no longer needs, so that
    // assume_argument_memory does not count loads which follow a store only through those loops.
    Entry{FERRY_REQUIRED(resolve_loop_queries), lowering, is_for_ferrys_runtime, nullptr,
          "instsimplify,simplifycfg,sccp,simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,adce,"
          "simplifycfg,loop(loop-rotate),simplifycfg"},
    Entry{FERRY_OPTIONAL(flatten_free_loops), lowering, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(resolve_first_iterations), lowering, is_for_ferrys_runtime, nullptr,
          "simplifycfg,instsimplify,adce"},
    Entry{FERRY_OPTIONAL(remove_early_exits), lowering, is_for_ferrys_runtime, nullptr, "simplifycfg"},
    Entry{FERRY_OPTIONAL(assume_argument_memory), lowering, is_for_ferrys_runtime, nullptr,
          "infer-alignment,loop-mssa(licm),gvn"},
    Entry{FERRY_OPTIONAL(unroll_thread_loops), lowering, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(multiply_by_reciprocals), lowering, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(remove_needless_versions), lowering, is_for_ferrys_runtime},

    // Inlining has brought more divisions into the kernels.
    Entry{FERRY_OPTIONAL(multiply_by_reciprocals), last, is_for_ferrys_runtime, nullptr, "early-cse"},
    // After the optimiser has unrolled the loops, whose iterations access the neighbouring elements.
    Entry{FERRY_OPTIONAL(widen_accesses), last, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(hoist_launch_invariants), last, is_for_ferrys_runtime, nullptr, "early-cse,adce"},
    // Before any access becomes assembly, which hides its address.
    Entry{FERRY_OPTIONAL(note_kernel_effects), last, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(use_native_atomics), last, is_for_ferrys_runtime},
    // After the effects have been noted, since its store is none of the program's.
    Entry{FERRY_REQUIRED(announce_kernel_starts), last, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(pool_heap_blocks), last, is_for_ferrys_runtime, "globaldce"},
    Entry{FERRY_REQUIRED(link_runtime), last, is_for_ferrys_runtime, "always-inline"},
    Entry{FERRY_REQUIRED(request_kernel_reports), compile_end | last, is_for_ferrys_runtime},
    Entry{FERRY_OPTIONAL(mark_whole_program), last, is_for_ferrys_runtime},
    Entry{FERRY_REQUIRED(expand_pointer_masks), last, is_for_gpu},
    Entry{FERRY_REQUIRED(repair_stack_atomics), last, is_for_gpu},
    Entry{FERRY_REQUIRED(relax_spin_loops), last, is_for_gpu},
    // After the spin loops, since its own loops wait for no other thread.
    Entry{FERRY_REQUIRED(keep_subnormal_sums), last, is_for_gpu},
    Entry{FERRY_REQUIRED(separate_waiting_calls), last, is_for_gpu},
    Entry{FERRY_REQUIRED(fence_ordered_atomics), last, is_for_gpu},
    Entry{FERRY_REQUIRED(repair_line_scopes), compile_end | last, is_for_gpu},
    Entry{FERRY_REQUIRED(attribute_to_user_lines), compile_end | last, is_for_gpu},
    Entry{FERRY_REQUIRED(refuse_long_doubles), last, is_for_gpu},
    Entry{FERRY_REQUIRED(stamp_image), last, is_for_ferrys_runtime},
};

} // namespace

std::string Pass::name() const {
  std::string text = std::string("ferry-") + function_name;
  std::ranges::replace(text, '_', '-');
  return text;
}

llvm::ArrayRef<Entry> pipeline() { return entries; }

} // namespace ferry::passes
