// Which functions of a module may call which. A call through a pointer may reach any function of its type
// whose address is taken, since a GPU allows no other.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

using Functions = llvm::SetVector<llvm::Function *>;
using FunctionTest = llvm::function_ref<bool(const llvm::Function &)>;

class CallGraph {
public:
  explicit CallGraph(llvm::Module &module);

  /// Whether the function's code is in another object of the link, one that was built without LTO.
  static bool is_foreign(const llvm::Function &function);

  llvm::SmallVector<llvm::Function *> callees(const llvm::CallBase &call) const;
  bool may_be_foreign(const llvm::CallBase &call) const;
  bool makes_foreign_call(const llvm::Function &function) const {
    return foreign_callers_.contains(&function);
  }

  /// The result includes `root` and the functions for which `stops` holds, but not what only those call.
  Functions reachable_from(llvm::Function &root, FunctionTest stops = nullptr) const;
  /// The functions for which `test` holds, and all from which one of those can be reached.
  Functions reaching(FunctionTest test) const;

private:
  llvm::Module &module_;
  bool has_foreign_code_;
  llvm::DenseMap<const llvm::FunctionType *, llvm::SmallVector<llvm::Function *>> address_taken_;
  llvm::DenseMap<const llvm::Function *, Functions> callees_;
  llvm::DenseMap<const llvm::Function *, Functions> callers_;
  llvm::DenseSet<const llvm::Function *> foreign_callers_;
};

} // namespace ferry::passes
