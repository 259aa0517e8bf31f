#include "compiler/passes/optimize/local_optimizer.h"

#include <llvm/Passes/PassBuilder.h>

namespace ferry::passes {

/// They are destroyed in the order that LLVM needs.
struct LocalOptimizer::Managers {
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::FunctionPassManager passes;
};

LocalOptimizer::LocalOptimizer(llvm::StringRef pipeline) : managers_(std::make_unique<Managers>()) {
  auto &[builder, loops, functions, components, modules, passes] = *managers_;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
}

LocalOptimizer::~LocalOptimizer() = default;

void LocalOptimizer::run(llvm::Function &function) {
  forget();
  managers_->passes.run(function, managers_->functions);
}

llvm::AAResults &LocalOptimizer::aliases(llvm::Function &function) {
  forget();
  return managers_->functions.getResult<llvm::AAManager>(function);
}

void LocalOptimizer::forget() { managers_->functions.clear(); }

} // namespace ferry::passes
