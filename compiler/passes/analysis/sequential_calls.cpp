#include "compiler/passes/analysis/sequential_calls.h"

#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {

SequentialCalls::SequentialCalls(llvm::Module &module) : graph_(module) {
  starting_regions_ = graph_.reaching([this](const llvm::Function &function) {
    return function.hasFnAttribute(attribute::region) || graph_.makes_foreign_call(function);
  });
  calling_for_all_threads_ = graph_.reaching([this](const llvm::Function &function) {
    return is_for_all_threads(function) || graph_.makes_foreign_call(function);
  });
  divergent_ = graph_.reaching([](const llvm::Function &function) {
    if (!function.isDeclaration())
      return !all_assembly_in(function, is_arithmetic_assembly);
    static constexpr std::array uniform{"__nvvm_reflect", query::loop_form, query::fixed_block_size};
    return !is_portable_intrinsic(function) && !llvm::is_contained(uniform, function.getName());
  });
}

bool SequentialCalls::is_collective(const llvm::Function &function) {
  return function.hasFnAttribute(attribute::region) || function.hasFnAttribute(FERRY_COLLECTIVE_SECTION);
}

bool SequentialCalls::is_for_all_threads(const llvm::Function &function) {
  return is_collective(function) || function.hasFnAttribute(FERRY_SETTER_SECTION);
}

bool SequentialCalls::may_reach(const llvm::CallBase &call, const Functions &functions) const {
  return graph_.may_be_foreign(call) || llvm::any_of(graph_.callees(call), [&](llvm::Function *callee) {
           return functions.contains(callee);
         });
}

bool SequentialCalls::hides_call_for_all_threads(const llvm::CallBase &call) const {
  const llvm::Function *callee = call.getCalledFunction();
  return (callee == nullptr || !is_for_all_threads(*callee)) && may_reach(call, calling_for_all_threads_);
}

bool SequentialCalls::is_uniform_read(const llvm::CallBase &call) const {
  return call.onlyReadsMemory() && !call.isInlineAsm() && !call.doesNotReturn() &&
         !may_reach(call, divergent_);
}

} // namespace ferry::passes
