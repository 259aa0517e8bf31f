#include "compiler/passes/analysis/call_graph.h"

#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "include/contract/fortran_types.h"

namespace ferry::passes {

CallGraph::CallGraph(llvm::Module &module) : module_(module), has_foreign_code_(has_unseen_code()) {
  for (llvm::Function &function : module) {
    if (function.hasAddressTaken() && !is_kernel(function))
      address_taken_[function.getFunctionType()].push_back(&function);
    has_foreign_code_ |= is_foreign(function) && !function.use_empty();
  }
  for (llvm::Function &function : module)
    for (const llvm::CallBase *call : list_all<llvm::CallBase>(function)) {
      if (may_be_foreign(*call) && !function.hasFnAttribute(attribute::runtime))
        foreign_callers_.insert(&function);
      for (llvm::Function *callee : callees(*call)) {
        callees_[&function].insert(callee);
        callers_[callee].insert(&function);
      }
    }
}

bool CallGraph::is_foreign(const llvm::Function &function) {
  static constexpr std::array cuda_functions{"malloc", "free", "vprintf", "__assertfail", "__nvvm_reflect"};
  // Fortran's library has only some of its routines for derived types.
  const bool is_ferrys = function.getName().starts_with("__ferry_") &&
                         !function.getName().starts_with(contract::derived_routine_prefix);
  return function.isDeclaration() && !function.isIntrinsic() && !is_ferrys &&
         !llvm::is_contained(cuda_functions, function.getName());
}

llvm::SmallVector<llvm::Function *> CallGraph::callees(const llvm::CallBase &call) const {
  if (call.isInlineAsm())
    return {};
  if (auto *callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases()))
    return {callee};
  return address_taken_.lookup(call.getFunctionType());
}

bool CallGraph::may_be_foreign(const llvm::CallBase &call) const {
  if (call.isIndirectCall())
    return has_foreign_code_;
  return llvm::any_of(callees(call), [](const llvm::Function *callee) { return is_foreign(*callee); });
}

Functions CallGraph::reachable_from(llvm::Function &root, FunctionTest stops) const {
  Functions found;
  found.insert(&root);
  for (std::size_t next = 0; next < found.size(); ++next)
    if (const auto edges = callees_.find(found[next]);
        edges != callees_.end() && !(stops && stops(*found[next])))
      found.insert(edges->second.begin(), edges->second.end());
  return found;
}

Functions CallGraph::reaching(FunctionTest test) const {
  Functions found;
  for (llvm::Function &function : module_)
    if (test(function))
      found.insert(&function);
  for (std::size_t next = 0; next < found.size(); ++next)
    if (const auto edges = callers_.find(found[next]); edges != callers_.end())
      found.insert(edges->second.begin(), edges->second.end());
  return found;
}

} // namespace ferry::passes
