#include "compiler/passes/workarounds/disabled_llvm_passes.h"

#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "include/contract/stamps.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Transforms/IPO/OpenMPOpt.h>
#include <llvm/Transforms/Scalar/SpeculativeExecution.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>

namespace ferry::passes {
namespace {

const llvm::Module &module_of(llvm::Any &unit) {
  if (const auto *const *module = llvm::any_cast<const llvm::Module *>(&unit))
    return **module;
  if (const auto *const *function = llvm::any_cast<const llvm::Function *>(&unit))
    return *(*function)->getParent();
  return *llvm::any_cast<const llvm::LazyCallGraph::SCC *>(unit)->begin()->getFunction().getParent();
}

/// The names come from the passes' classes, so that a renamed pass fails to compile here.
bool lets_pass_run(llvm::StringRef pass, llvm::Any unit) {
  if (pass == llvm::LoopVectorizePass::name() || pass == llvm::SpeculativeExecutionPass::name())
    return !is_for_gpu(module_of(unit)) || uses_llvm_runtime();
  // LLVM's own GPU-side runtime depends on the optimiser.
  if (pass == llvm::OpenMPOptPass::name() || pass == llvm::OpenMPOptCGSCCPass::name())
    return is_for_gpu(module_of(unit)) && uses_llvm_runtime();
  return true;
}

struct NoteEarlierRun : llvm::PassInfoMixin<NoteEarlierRun> {
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*analyses*/) const {
    *is_optimised = !is_for_device(module) && module.getModuleFlag(contract::compiled_stamp) != nullptr;
    return llvm::PreservedAnalyses::all();
  }

  std::shared_ptr<bool> is_optimised;
};

} // namespace

void disable_llvm_passes(llvm::PassBuilder &builder) {
  llvm::PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (callbacks == nullptr)
    return;
  // The link's pipelines have no such start, so they optimise what has been compiled.
  const auto is_optimised = std::make_shared<bool>(false);
  builder.registerPipelineStartEPCallback([is_optimised](llvm::ModulePassManager &manager, auto...) {
    manager.addPass(NoteEarlierRun{{}, is_optimised});
  });
  callbacks->registerShouldRunOptionalPassCallback([is_optimised](llvm::StringRef pass, llvm::Any unit) {
    return !*is_optimised && lets_pass_run(pass, std::move(unit));
  });
}

} // namespace ferry::passes
