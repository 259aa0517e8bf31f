// The plugin that `flang -fc1` loads. Its action is flang's own `-emit-llvm-bc`, with Ferry's steps run
// between flang's MLIR passes.
#include "compiler/fortran/gpu_job.h"
#include "compiler/fortran/steps.h"

#include <flang/Frontend/FrontendActions.h>
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/Pass/Pass.h>

namespace ferry::fortran {
namespace {

namespace flang = Fortran::frontend;

// The GPU's job names the host's triple, so that flang reads the file just as it does for the host: with the
// same kinds, which the intrinsic modules need, and without its refusals for GPUs. Only its `TargetMachine`
// is the GPU's.

/// Null in the host's job. Flang's CompilerInstance has this too, but that header takes a minute to compile.
llvm::TargetMachine *gpu = nullptr;

const llvm::Target &find_target(const llvm::Triple &triple) {
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) llvm::report_fatal_error(problem.c_str());
  return *target;
}

template <class... Rest>
llvm::TargetMachine *make_gpu(const llvm::Target & /*host*/, const llvm::Triple & /*triple*/,
                              llvm::StringRef /*cpu*/, llvm::StringRef /*features*/, Rest... rest) {
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  const auto [architecture, features] = llvm::StringRef(std::getenv(gpu_variable)).split(',');
  const llvm::Target &target = find_target(triple);
  return gpu = target.TargetMachineCtorFn(target, triple, architecture, features, rest...);
}

[[gnu::constructor]] void replace_machine() {
  if (std::getenv(gpu_variable) == nullptr) return;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): LLVM's targets are variables
  llvm::TargetRegistry::RegisterTargetMachine(
      const_cast<llvm::Target &>(find_target(llvm::Triple(llvm::sys::getProcessTriple()))), make_gpu);
}

class Compilation : public flang::EmitLLVMBitcodeAction {
public:
  void run(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    allow_private_clauses();
    if (!(gpu != nullptr ? read_as_for_host(compiler, input) : beginSourceFile(compiler, input))) return;
    repair_implicit_maps(*mlirModule);
    if (gpu == nullptr) bound_optional_scalars(*mlirModule), drop_copies_of_private_arrays(*mlirModule);
    mlirCtx->registerActionHandler(
        [this](llvm::function_ref<void()> transform, const mlir::tracing::Action &step) {
          const auto *running = llvm::dyn_cast<mlir::PassExecutionAction>(&step);
          run_pass(running != nullptr ? running->getPass().getArgument() : "", transform);
        });
    llvm::consumeError(execute());
    endSourceFile();
  }

private:
  bool read_as_for_host(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    const llvm::Triple own = std::exchange(gpu->TargetTriple, llvm::Triple(llvm::sys::getProcessTriple()));
    const bool is_read = beginSourceFile(compiler, input);
    gpu->TargetTriple = own;
    if (!is_read) return false;
    fir::setTargetTriple(*mlirModule, own.str());
    llvm::cast<omp::OffloadModuleInterface>(mlirModule->getOperation()).setIsGPU(true);
    move_private_arrays_to_stack(*mlirModule);
    return true;
  }

  void run_pass(llvm::StringRef name, llvm::function_ref<void()> transform) {
    if (name == "target-rewrite" && gpu != nullptr) {
      // Flang has no convention for the GPU's complex arguments. PowerPC's passes each as two numbers.
      fir::setTargetTriple(*mlirModule, "powerpc64le-unknown-linux-gnu");
      transform();
      fir::setTargetTriple(*mlirModule, gpu->getTargetTriple().str());
      return;
    }
    // Ferry's steps run just before this pass, flang's last, which must see the maps in their final form.
    if (name == "omp-offload-privatization-prepare") {
      // LLVM cannot translate `order`. The clause only permits more schedules, so it can be dropped.
      mlirModule->walk([](omp::WsloopOp loop) { loop.removeOrderAttr(), loop.removeOrderModAttr(); });
      order_data_constructs(*mlirModule);
      export_saved_variables(*mlirModule);
      repair_sections(*mlirModule);
      repair_concurrent_loops(*mlirModule);
      store_last_counters(*mlirModule);
      if (gpu == nullptr) locate_host_calls(*mlirModule);
      if (gpu != nullptr) check_private_allocations(*mlirModule), lower_constructs(*mlirModule);
    }
    transform();
  }
};

class Plugin : public flang::PluginParseTreeAction {
  /// The compilation reads the file itself.
  bool beginSourceFileAction() override { return true; }
  void executeAction() override { Compilation().run(getInstance(), getCurrentInput()); }
};

const flang::FrontendPluginRegistry::Add<Plugin> registration("ferry", "Compile with Ferry's repairs");

} // namespace
} // namespace ferry::fortran
