// The plugin's entry: the list of passes, and the points of LLVM's pipelines at which they run.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialized_kernel.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR < 22
#include <llvm/Passes/PassPlugin.h>
#else
#include <llvm/Plugins/PassPlugin.h>
#endif

namespace ferry::passes {
namespace {

enum Stage : unsigned {
  compile_start = 1,
  compile_end = 2,
  /// The start of the link or, without LTO, of each compilation.
  lowering = 4,
  /// The end of the link or, without LTO, of each compilation.
  last = 8,
};

bool is_for_gpu(const llvm::Module &module) { return llvm::Triple(module.getTargetTriple()).isNVPTX(); }
bool is_for_ferrys_runtime(const llvm::Module &module) { return is_for_gpu(module) && !uses_llvm_runtime(); }
bool is_clang_for_ferrys_runtime(const llvm::Module &module) {
  return is_for_ferrys_runtime(module) && !is_from_flang(module);
}
bool is_for_device(const llvm::Module &module) {
  return is_for_gpu(module) || module.getModuleFlag("openmp-device") != nullptr;
}
bool is_for_host(const llvm::Module &module) { return !is_for_device(module) && !uses_llvm_runtime(); }
bool is_fortran_for_gpu(const llvm::Module &module) { return is_for_gpu(module) && is_from_flang(module); }
bool is_fortran_for_host(const llvm::Module &module) { return is_for_host(module) && is_from_flang(module); }
bool is_clang_for_host(const llvm::Module &module) { return is_for_host(module) && !is_from_flang(module); }

struct Entry {
  const char *name;
  unsigned stages;
  bool (*applies_to)(const llvm::Module &);
  bool (*run)(llvm::Module &);
  /// LLVM's passes that follow this one.
  const char *then = nullptr;
  /// LLVM's function passes that follow this one on the kernels' specialized versions.
  const char *then_specialized = nullptr;
};

// Objects of earlier releases have been through none of the first passes, so the link repeats those it can.
constexpr std::array pipeline{
    Entry{"ferry-toolkit-version", compile_start, is_for_gpu, drop_toolkit_version},
    Entry{"ferry-fortran-locations", compile_start, is_fortran_for_host, locate_fortran_constructs},
    Entry{"ferry-c-constructs", compile_start, is_clang_for_host, mark_c_constructs},
    Entry{"ferry-host-tasks", compile_start, is_for_host, hand_over_tasks},
    Entry{"ferry-unified-memory", compile_start, is_for_host, request_unified_heap},
    Entry{"ferry-serial-teams", compile_start, is_fortran_for_host, fork_serial_teams},
    Entry{"ferry-simd-hints", compile_start, is_for_device, drop_simd_hints},
    Entry{"ferry-computed-statics", compile_start, is_for_device, refuse_uncomputed_statics},
    Entry{"ferry-library-long-doubles", compile_start, is_for_gpu, narrow_library_long_doubles},
    Entry{"ferry-exported-vtables", compile_start, is_clang_for_ferrys_runtime, drop_exported_vtables},
    Entry{"ferry-virtual-functions", compile_start, is_clang_for_ferrys_runtime, mark_virtual_functions},
    // After the virtual functions, whose keys come from the names that the host has.
    Entry{"ferry-symbol-names", compile_start, is_for_ferrys_runtime, make_names_plain},
    Entry{"ferry-fortran-calls", compile_start, is_fortran_for_gpu, prepare_fortran_calls},
    Entry{"ferry-static-alignment", compile_start, is_fortran_for_gpu, align_static_variables},
    Entry{"ferry-fixed-variables", compile_start | compile_end, is_fortran_for_gpu, hoist_fixed_variables},
    Entry{"ferry-fast-maths", compile_start, is_for_ferrys_runtime, approximate_fast_maths},
    Entry{"ferry-maths-calls", compile_start, is_clang_for_ferrys_runtime, delay_maths_inlining},
    Entry{"ferry-globalization", compile_start | lowering, is_for_ferrys_runtime, undo_globalization},
    Entry{"ferry-loops", compile_start, is_clang_for_ferrys_runtime, prepare_loops},
    Entry{"ferry-interleaved-loops", compile_start, is_clang_for_ferrys_runtime, rewrite_interleaved_loops},
    Entry{"ferry-reductions", compile_start, is_clang_for_ferrys_runtime, rewrite_reductions},
    Entry{"ferry-copyprivate", compile_start, is_clang_for_ferrys_runtime, add_copyprivate_sizes},
    Entry{"ferry-tasks", compile_start | lowering, is_for_ferrys_runtime, place_task_records},
    Entry{"ferry-regions", compile_start | lowering, is_for_ferrys_runtime, make_regions_calls},
    // After the reductions, whose items would otherwise be packed with gaps.
    Entry{"ferry-array-alignment", compile_start, is_for_ferrys_runtime, align_arrays},
    Entry{"ferry-dynamic-variables", compile_start, is_clang_for_ferrys_runtime,
          move_dynamic_variables_to_heap},

    Entry{"ferry-vtables", compile_end, is_for_host, register_vtables},
    // Only the optimiser finds which of Fortran's variables have a fixed size.
    Entry{"ferry-dynamic-variables", compile_end, is_fortran_for_gpu, move_dynamic_variables_to_heap},
    Entry{"ferry-fortran-mark", compile_end, is_fortran_for_gpu, mark_fortran_image},
    Entry{"ferry-line-directives", compile_end, is_fortran_for_gpu, keep_line_directives_only},

    Entry{"ferry-worker-paths", lowering, is_for_ferrys_runtime, remove_worker_paths, "globaldce"},
    Entry{"ferry-messages", lowering, is_for_ferrys_runtime, write_messages},
    Entry{"ferry-vtable-loads", lowering, is_for_ferrys_runtime, translate_vtable_loads},
    Entry{"ferry-maths-inlining", lowering, is_for_ferrys_runtime, allow_maths_inlining},
    // Until here the optimiser can still fold the intrinsics, and may make new ones.
    Entry{"ferry-maths", lowering, is_for_ferrys_runtime, call_maths_library},
    Entry{"ferry-wide-atomics", lowering, is_for_ferrys_runtime, lock_wide_atomics},
    Entry{"ferry-heap-blocks", lowering, is_for_ferrys_runtime, choose_heap_blocks},
    // The attributes say which arguments a region only reads.
    Entry{"ferry-runtime", lowering, is_for_ferrys_runtime, link_runtime,
          "function(sroa),cgscc(function-attrs)"},
    Entry{"ferry-virtual-exports", lowering, is_for_ferrys_runtime, export_virtual_functions, "globaldce"},
    Entry{"ferry-region-inlining", lowering, is_for_ferrys_runtime, inline_region_callers, "function(sroa)"},
    Entry{"ferry-kernel-modes", lowering, is_for_ferrys_runtime, choose_kernel_modes},
    // Inlining turns the runtime's calls through pointers into direct ones, which can pass the state on.
    Entry{"ferry-runtime", lowering, is_for_ferrys_runtime, link_runtime, "always-inline,globaldce"},
    Entry{"ferry-thread-state", lowering, is_for_ferrys_runtime, pass_thread_state},
    Entry{"ferry-runtime", lowering, is_for_ferrys_runtime, link_runtime,
          "always-inline,function(sroa,early-cse,sccp,simplifycfg,sroa,instcombine<no-verify-fixpoint>,"
          "simplifycfg),globaldce"},
    Entry{"ferry-shared-memory", lowering, is_for_ferrys_runtime, fit_shared_memory},
    Entry{"ferry-runtime", lowering, is_for_ferrys_runtime, link_runtime, "always-inline"},
    // The runtime has messages of its own.
    Entry{"ferry-messages", lowering, is_for_ferrys_runtime, write_messages},
    Entry{"ferry-runtime", lowering, is_for_ferrys_runtime, link_runtime},

    // LLVM's passes remove the loops that the specialized version no longer needs, so that
    // ferry-argument-memory does not count loads which follow a store only through those loops.
    Entry{"ferry-specialization", lowering, is_for_ferrys_runtime, specialize_kernels, nullptr,
          "instsimplify,simplifycfg,sccp,simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,adce,"
          "simplifycfg,loop(loop-rotate),simplifycfg"},
    Entry{"ferry-early-exits", lowering, is_for_ferrys_runtime, remove_early_exits, nullptr, "simplifycfg"},
    Entry{"ferry-argument-memory", lowering, is_for_ferrys_runtime, assume_argument_memory, nullptr,
          "infer-alignment,loop-mssa(licm),gvn"},
    Entry{"ferry-thread-loops", lowering, is_for_ferrys_runtime, unroll_thread_loops},
    Entry{"ferry-reciprocals", lowering, is_for_ferrys_runtime, pass_reciprocals},
    Entry{"ferry-needless-versions", lowering, is_for_ferrys_runtime, remove_needless_versions},

    // Inlining has brought more divisions into the kernels.
    Entry{"ferry-reciprocals", last, is_for_ferrys_runtime, pass_reciprocals, nullptr, "early-cse"},
    // After the optimiser has unrolled the loops, whose iterations access the neighbouring elements.
    Entry{"ferry-wide-accesses", last, is_for_ferrys_runtime, widen_accesses},
    Entry{"ferry-formulas", last, is_for_ferrys_runtime, pass_formulas, nullptr, "early-cse,adce"},
    // Before any access becomes assembly, which hides its address.
    Entry{"ferry-kernel-effects", last, is_for_ferrys_runtime, note_kernel_effects},
    Entry{"ferry-native-atomics", last, is_for_ferrys_runtime, use_native_atomics},
    Entry{"ferry-kernel-reports", compile_end | last, is_for_ferrys_runtime, request_kernel_reports},
    Entry{"ferry-whole-program", last, is_for_ferrys_runtime, mark_whole_program},
    Entry{"ferry-stack-atomics", last, is_for_gpu, repair_stack_atomics},
    Entry{"ferry-spin-loops", last, is_for_gpu, relax_spin_loops},
    Entry{"ferry-waiting-calls", last, is_for_gpu, separate_waiting_calls},
    Entry{"ferry-atomic-orderings", last, is_for_gpu, spell_out_orderings},
    Entry{"ferry-line-scopes", compile_end | last, is_for_gpu, repair_line_scopes},
    Entry{"ferry-user-lines", compile_end | last, is_for_gpu, attribute_to_user_lines},
    Entry{"ferry-long-doubles", last, is_for_gpu, refuse_long_doubles},
};

class Pass : public llvm::PassInfoMixin<Pass> {
public:
  explicit Pass(const Entry &entry) : entry_(entry) {}

  void add_following_passes(llvm::PassBuilder &builder) {
    if (entry_.then != nullptr) llvm::cantFail(builder.parsePassPipeline(then_, entry_.then));
    if (entry_.then_specialized != nullptr)
      llvm::cantFail(builder.parsePassPipeline(then_specialized_, entry_.then_specialized));
  }

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (!entry_.applies_to(module)) return llvm::PreservedAnalyses::all();
    const bool changed = entry_.run(module);
    if (prints_ir()) {
      llvm::errs() << "; *** IR after " << entry_.name << (changed ? " ***\n" : ": no change ***\n");
      if (changed) module.print(llvm::errs(), nullptr);
    }
    if (changed) analyses.invalidate(module, llvm::PreservedAnalyses::none());
    then_.run(module, analyses);
    auto &of_functions = analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    for (llvm::Function *kernel : list_specialized_kernels(module))
      then_specialized_.run(*kernel, of_functions);
    return changed || !then_.isEmpty() || !then_specialized_.isEmpty() ? llvm::PreservedAnalyses::none()
                                                                       : llvm::PreservedAnalyses::all();
  }
  /// Makes the pass run at -O0 too.
  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming): LLVM's name

private:
  const Entry &entry_;
  llvm::ModulePassManager then_;
  llvm::FunctionPassManager then_specialized_;
};

/// The other parameters of LLVM's callbacks differ between its versions.
auto add_passes(llvm::PassBuilder &builder, unsigned with_lto, unsigned without_lto) {
  return [=, &builder](llvm::ModulePassManager &manager, auto...) {
    for (const Entry &entry : pipeline) {
      if ((entry.stages & (is_built_without_lto() ? without_lto : with_lto)) == 0) continue;
      Pass pass(entry);
      pass.add_following_passes(builder);
      manager.addPass(std::move(pass));
    }
  };
}

/// Keeps three of LLVM's passes from GPU code.
/// - The OpenMP optimiser gets ordinary programs wrong, and Ferry's passes do that job.
/// - Speculative execution moves a call out of its condition together with the promise of a defined result,
///   which later passes then take as proof of the condition.
/// - The loop vectoriser packs bytes into words that the GPU can only unpack again.
bool lets_pass_run(llvm::StringRef pass,
                   llvm::Any unit) { // NOLINT(performance-unnecessary-value-param): LLVM's type
  if (pass == "LoopVectorizePass" || pass == "SpeculativeExecutionPass")
    return !is_for_ferrys_runtime(*llvm::any_cast<const llvm::Function *>(unit)->getParent());
  if (!pass.starts_with("OpenMPOpt")) return true;
  if (const auto *const *module = llvm::any_cast<const llvm::Module *>(&unit))
    return !is_for_ferrys_runtime(**module);
  const auto *functions = llvm::any_cast<const llvm::LazyCallGraph::SCC *>(unit);
  return !is_for_ferrys_runtime(*functions->begin()->getFunction().getParent());
}

/// For `opt -passes=NAME`.
bool add_named_pass(llvm::StringRef name, llvm::ModulePassManager &manager,
                    llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*nested*/) {
  const auto *entry = llvm::find_if(pipeline, [name](const Entry &listed) { return name == listed.name; });
  if (entry != pipeline.end()) manager.addPass(Pass(*entry));
  return entry != pipeline.end();
}

void register_passes(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(add_passes(builder, compile_start, compile_start | lowering));
  builder.registerOptimizerLastEPCallback(add_passes(builder, compile_end, compile_end | last));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(add_passes(builder, lowering, lowering));
  builder.registerFullLinkTimeOptimizationLastEPCallback(add_passes(builder, last, last));
  if (llvm::PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->registerShouldRunOptionalPassCallback(lets_pass_run);
  builder.registerPipelineParsingCallback(add_named_pass);
}

} // namespace
} // namespace ferry::passes

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Ferry", LLVM_VERSION_STRING, ferry::passes::register_passes};
}
