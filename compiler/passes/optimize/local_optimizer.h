// Runs LLVM's passes on one function, for a pass that must see their result to decide anything.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <memory>

namespace ferry::passes {

class LocalOptimizer {
public:
  explicit LocalOptimizer(llvm::StringRef pipeline);
  ~LocalOptimizer();

  void run(llvm::Function &function);
  /// Valid until the next call of any member.
  llvm::AAResults &aliases(llvm::Function &function);
  /// Call this before a function that the optimiser has seen is erased.
  void forget();

private:
  struct Managers;
  const std::unique_ptr<Managers> managers_;
};

} // namespace ferry::passes
