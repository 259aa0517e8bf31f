// The plugin's entry: the list of passes, and the points of LLVM's pipelines at which they run.
#include "compiler/passes/passes.h"
#include "support/values.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR < 22
#include <llvm/Passes/PassPlugin.h>
#else
#include <llvm/Plugins/PassPlugin.h>
#endif

namespace ferry::passes {
namespace {

/// A program that is built without LTO has no `link_end`, so what must come last runs at both ends.
enum Stage : unsigned { compile_start = 1, compile_end = 2, link_end = 4 };

bool is_for_gpu(const llvm::Module &module) { return llvm::Triple(module.getTargetTriple()).isNVPTX(); }

bool is_fortran_for_gpu(const llvm::Module &module) {
  const llvm::NamedMDNode *producers = module.getNamedMetadata("llvm.ident");
  const auto is_flang = [](const llvm::MDNode *producer) {
    return llvm::cast<llvm::MDString>(producer->getOperand(0))->getString().contains("flang version");
  };
  return is_for_gpu(module) && producers != nullptr && llvm::any_of(producers->operands(), is_flang);
}

struct Entry {
  const char *name;
  unsigned stages;
  bool (*applies_to)(const llvm::Module &);
  bool (*run)(llvm::Module &);
};

constexpr std::array pipeline{
    Entry{"ferry-simd-hints", compile_start, is_for_gpu, drop_simd_hints},
    Entry{"ferry-fortran-kernels", compile_end, is_fortran_for_gpu, mark_fortran_kernels},
    // Until here the optimiser can still fold the intrinsics, and may make new ones.
    Entry{"ferry-fortran-maths", compile_end, is_fortran_for_gpu, call_fortran_maths},
    Entry{"ferry-fortran-tasks", compile_end, is_fortran_for_gpu, mark_fortran_tasks},
    Entry{"ferry-line-directives", compile_end, is_fortran_for_gpu, keep_line_directives_only},
    Entry{"ferry-line-scopes", compile_end | link_end, is_for_gpu, repair_line_scopes},
    Entry{"ferry-user-lines", compile_end | link_end, is_for_gpu, attribute_to_user_lines},
};

bool prints_ir() {
  const char *value = std::getenv("FERRY_PRINT_IR");
  if (value == nullptr || *value == '\0') return false;
  static const bool is_on = [value] {
    const std::optional<bool> wanted = parse_switch(value);
    if (!wanted) llvm::errs() << "ferry: warning: ignoring FERRY_PRINT_IR='" << value << "'; use on or off\n";
    return wanted.value_or(false);
  }();
  return is_on;
}

class Pass : public llvm::PassInfoMixin<Pass> {
public:
  explicit Pass(const Entry &entry) : entry_(entry) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*analyses*/) {
    if (!entry_.applies_to(module)) return llvm::PreservedAnalyses::all();
    const bool changed = entry_.run(module);
    if (prints_ir()) {
      llvm::errs() << "; *** IR after " << entry_.name << (changed ? " ***\n" : ": no change ***\n");
      if (changed) module.print(llvm::errs(), nullptr);
    }
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  /// Also at -O0.
  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming): LLVM's name

private:
  const Entry &entry_;
};

/// The other parameters of LLVM's callbacks differ between its versions.
auto add_passes_of(Stage stage) {
  return [stage](llvm::ModulePassManager &manager, auto...) {
    for (const Entry &entry : pipeline)
      if ((entry.stages & stage) != 0) manager.addPass(Pass(entry));
  };
}

/// For `opt -passes=NAME`.
bool add_named_pass(llvm::StringRef name, llvm::ModulePassManager &manager,
                    llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*nested*/) {
  const auto *entry = llvm::find_if(pipeline, [name](const Entry &listed) { return name == listed.name; });
  if (entry != pipeline.end()) manager.addPass(Pass(*entry));
  return entry != pipeline.end();
}

void register_passes(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(add_passes_of(compile_start));
  builder.registerOptimizerLastEPCallback(add_passes_of(compile_end));
  builder.registerFullLinkTimeOptimizationLastEPCallback(add_passes_of(link_end));
  builder.registerPipelineParsingCallback(add_named_pass);
}

} // namespace
} // namespace ferry::passes

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Ferry", LLVM_VERSION_STRING, ferry::passes::register_passes};
}
