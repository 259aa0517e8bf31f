#include "compiler/passes/workarounds/disabled_llvm_passes.h"

#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"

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

} // namespace

void disable_llvm_passes(llvm::PassInstrumentationCallbacks &callbacks) {
  callbacks.registerShouldRunOptionalPassCallback(lets_pass_run);
}

} // namespace ferry::passes
