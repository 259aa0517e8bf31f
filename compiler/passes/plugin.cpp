// The plugin's entry, which runs the pipeline's stages at five points of LLVM's pipelines.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/pipeline.h"
#include "compiler/passes/workarounds/disabled_llvm_passes.h"
#include "compiler/unit.h"
#include "include/contract/stamps.h"
#include "support/base/error.h"

#include <llvm/Passes/PassBuilder.h>
#include <set>

namespace ferry::passes {
namespace {

/// The module may be half rewritten, so nothing more may run on it.
[[noreturn]] void stop_build(const std::string &message) {
  llvm::errs() << "ferry: error: " << message << '\n';
  llvm::report_fatal_error("Ferry has stopped the build", /*gen_crash_diag=*/false);
}

bool is_named_by(const Pass &pass, const std::string &word) {
  return pass.is_optional && (word == "optimize" || word == pass.name() || "ferry-" + word == pass.name() ||
                              word == pass.function_name);
}

bool is_disabled(const Pass &pass) {
  return llvm::any_of(disabled_passes(),
                      [&pass](const std::string &word) { return is_named_by(pass, word); });
}

void check_disabled_passes() {
  for (const std::string &word : disabled_passes()) {
    if (llvm::any_of(pipeline(), [&word](const Entry &entry) { return is_named_by(entry.pass, word); }))
      continue;
    std::string names = "optimize";
    for (const Entry &entry : pipeline())
      if (entry.pass.is_optional && !llvm::StringRef(names).contains(entry.pass.name()))
        names += ", " + entry.pass.name();
    stop_build(
        fmt::format("FERRY_DISABLE_PASSES has '{}', which is not a pass that can be switched off", word) +
        help("those are " + names));
  }
}

/// Clang optimises the host's module again when it embeds the images, and a module may not be OpenMP's at
/// all.
bool needs_compiling(const llvm::Module &module) {
  return module.getModuleFlag(contract::compiled_stamp) == nullptr &&
         (module.getModuleFlag("openmp") != nullptr || read_unit(module));
}

/// One entry of the pipeline, with LLVM's passes that follow it.
struct PipelineStep {
  const Entry *entry;
  llvm::ModulePassManager then;
  llvm::FunctionPassManager then_specialized;

  void run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (!entry->applies_to(module))
      return;
    const bool changed = run_pass(module);
    if (prints_ir()) {
      llvm::errs() << "; *** IR after " << entry->pass.name() << (changed ? " ***\n" : ": no change ***\n");
      if (changed)
        module.print(llvm::errs(), nullptr);
    }
    if (changed)
      analyses.invalidate(module, llvm::PreservedAnalyses::none());
    then.run(module, analyses);
    auto &of_functions = analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
    for (llvm::Function *kernel : list_specialized_kernels(module))
      then_specialized.run(*kernel, of_functions);
  }

  bool run_pass(llvm::Module &module) const try {
    return entry->pass.run(module);
  } catch (const std::exception &error) {
    const std::string &file = module.getSourceFileName();
    stop_build(fmt::format("{}: {}", file == "ld-temp.o" ? "the device link" : file, error.what()) +
               note("the pass was " + entry->pass.name()));
  }
};

class StagePass : public llvm::PassInfoMixin<StagePass> {
public:
  /// `stages` is 0 for a pass that is run by its name.
  explicit StagePass(unsigned stages) : stages_(stages) {}

  PipelineStep &add(const Entry &entry) {
    return steps_.emplace_back(PipelineStep{&entry, llvm::ModulePassManager(), llvm::FunctionPassManager()});
  }

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (stages_ != 0 && !begin_stages(module))
      return llvm::PreservedAnalyses::all();
    for (PipelineStep &step : steps_)
      step.run(module, analyses);
    return llvm::PreservedAnalyses::none();
  }
  /// Makes the passes run at -O0 too.
  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming): LLVM's name

private:
  /// False if they are not to run. A command may name the plugin twice, as with both flags of pkg-config.
  bool begin_stages(llvm::Module &module) const {
    const std::string mark = "ferry-stages-" + std::to_string(stages_);
    const bool are_for_compilation = (stages_ & (compile_start | compile_middle | compile_end)) != 0;
    if (module.getModuleFlag(mark) != nullptr || (are_for_compilation && !needs_compiling(module)))
      return false;
    module.addModuleFlag(llvm::Module::Max, mark, 1);
    return true;
  }

  unsigned stages_;
  std::vector<PipelineStep> steps_;
};

/// The other parameters of LLVM's callbacks differ between its versions.
auto add_stages(llvm::PassBuilder &builder, unsigned with_lto, unsigned without_lto) {
  return [=, &builder](llvm::ModulePassManager &manager, auto...) {
    check_disabled_passes();
    const unsigned stages = is_built_without_lto() ? without_lto : with_lto;
    StagePass steps(stages);
    for (const Entry &entry : pipeline()) {
      if ((entry.stages & stages) == 0 || is_disabled(entry.pass))
        continue;
      PipelineStep &step = steps.add(entry);
      if (entry.then != nullptr)
        llvm::cantFail(builder.parsePassPipeline(step.then, entry.then));
      if (entry.then_specialized != nullptr)
        llvm::cantFail(builder.parsePassPipeline(step.then_specialized, entry.then_specialized));
    }
    manager.addPass(std::move(steps));
  };
}

/// For `opt -passes=NAME`.
bool add_named_pass(llvm::StringRef name, llvm::ModulePassManager &manager,
                    llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*nested*/) {
  StagePass steps(/*stages=*/0);
  // A pass may stand at several places, for the same modules or for different ones.
  std::set<bool (*)(const llvm::Module &)> kinds;
  for (const Entry &entry : pipeline())
    if (name == entry.pass.name() && kinds.insert(entry.applies_to).second)
      steps.add(entry);
  if (kinds.empty())
    return false;
  manager.addPass(std::move(steps));
  return true;
}

void register_passes(llvm::PassBuilder &builder) {
  // This comes first, as it must see a module before any stage has stamped it.
  disable_llvm_passes(builder);
  builder.registerPipelineStartEPCallback(add_stages(builder, compile_start, compile_start | lowering));
  builder.registerOptimizerEarlyEPCallback(add_stages(builder, compile_middle, compile_middle));
  builder.registerOptimizerLastEPCallback(add_stages(builder, compile_end, compile_end | last));
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(add_stages(builder, lowering, lowering));
  builder.registerFullLinkTimeOptimizationLastEPCallback(add_stages(builder, last, last));
  builder.registerPipelineParsingCallback(add_named_pass);
}

} // namespace
} // namespace ferry::passes

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Ferry", LLVM_VERSION_STRING, ferry::passes::register_passes};
}
