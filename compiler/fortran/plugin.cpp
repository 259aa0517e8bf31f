// The plugin that `flang -fc1` loads. Its action is flang's own `-emit-llvm-bc`, with Ferry's steps between the passes.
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

/// Null unless flang compiles for the GPU. Its CompilerInstance has this too, but that header takes a minute to compile.
llvm::TargetMachine *gpu = nullptr;

template <class... Arguments> struct Watch {
  static inline llvm::TargetMachine *(*make)(Arguments...);
  static llvm::TargetMachine *make_and_keep(Arguments... arguments) { return gpu = make(arguments...); }
};

template <class... Arguments> void watch(llvm::TargetMachine *(*&constructor)(Arguments...)) {
  Watch<Arguments...>::make = std::exchange(constructor, Watch<Arguments...>::make_and_keep);
}

[[gnu::constructor]] void watch_for_gpu() {
  std::string problem;
  if (const llvm::Target *target = llvm::TargetRegistry::lookupTarget(llvm::Triple("nvptx64-nvidia-cuda"), problem))
    watch(const_cast<llvm::Target *>(target)->TargetMachineCtorFn); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

class Compilation : public flang::EmitLLVMBitcodeAction {
public:
  void run(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    if (!(gpu != nullptr ? read_as_for_host(compiler, input) : beginSourceFile(compiler, input))) return;
    mlirCtx->registerActionHandler([this](llvm::function_ref<void()> transform, const mlir::tracing::Action &step) {
      const auto *running = llvm::dyn_cast<mlir::PassExecutionAction>(&step);
      run_pass(running != nullptr ? running->getPass().getArgument() : "", transform);
    });
    llvm::consumeError(execute());
    endSourceFile();
  }

private:
  /// Both sides must agree on the kinds that exist, and the intrinsic modules were compiled with the host's.
  bool read_as_for_host(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    const llvm::Triple own = std::exchange(gpu->TargetTriple, llvm::Triple(llvm::sys::getProcessTriple()));
    const bool is_read = beginSourceFile(compiler, input);
    gpu->TargetTriple = own;
    if (is_read) fir::setTargetTriple(*mlirModule, own.str());
    return is_read;
  }

  void run_pass(llvm::StringRef name, llvm::function_ref<void()> transform) {
    if (name == "target-rewrite" && gpu != nullptr) {
      // Flang has no convention for the GPU's complex arguments. This one passes each as two numbers.
      fir::setTargetTriple(*mlirModule, "powerpc64le-unknown-linux-gnu");
      transform();
      fir::setTargetTriple(*mlirModule, gpu->getTargetTriple().str());
      return;
    }
    // That is the last pass, and it must see the maps as they will be.
    if (name == "omp-offload-privatization-prepare") {
      order_data_constructs(*mlirModule);
      repair_sections(*mlirModule);
      repair_concurrent_loops(*mlirModule);
      if (gpu != nullptr) lower_constructs(*mlirModule);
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
