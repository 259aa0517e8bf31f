// All of a team's threads can go through a kernel's sequential code only if the kernel itself makes the calls
// that they all must make. So the functions that hide such a call are inlined into it, as are those with a
// variable that is too large for the stack. Where that fails, as with recursion, the kernel will be generic.
#include "compiler/passes/analysis/sequential_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace ferry::passes {
namespace {

bool has_large_variable(const llvm::Function &function) {
  return !function.isDeclaration() &&
         llvm::any_of(function.getEntryBlock(), [](const llvm::Instruction &instruction) {
           const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
           return variable != nullptr && size_of(*variable) > largest_stack_variable;
         });
}

bool can_inline(llvm::Function &callee, const CallGraph &graph) {
  if (callee.isDeclaration() || callee.isVarArg() || callee.hasFnAttribute(attribute::runtime) ||
      SequentialCalls::is_collective(callee))
    return false;
  return llvm::none_of(list_all<llvm::CallBase>(callee), [&](const llvm::CallBase *call) {
    return llvm::any_of(graph.callees(*call), [&](llvm::Function *next) {
      return graph.reachable_from(*next, SequentialCalls::is_collective).contains(&callee);
    });
  });
}

} // namespace

bool inline_region_callers(llvm::Module &module) {
  // Calls can multiply with each level.
  constexpr unsigned most_instructions = 50'000;
  const SequentialCalls calls(module);
  const Functions with_large_variables = calls.graph().reaching(has_large_variable);
  bool changed = false;
  for (llvm::Function *kernel : list_kernels(module)) {
    if (find_kernel_start(*kernel) == nullptr)
      continue;
    for (auto pending = list_all<llvm::CallBase>(*kernel); !pending.empty();) {
      llvm::CallBase &call = *pending.pop_back_val();
      llvm::Function *callee = call.getCalledFunction();
      if (callee == nullptr ||
          !(calls.hides_call_for_all_threads(call) || with_large_variables.contains(callee)))
        continue;
      llvm::InlineFunctionInfo inlined;
      if (!can_inline(*callee, calls.graph()) || kernel->getInstructionCount() > most_instructions ||
          !llvm::InlineFunction(call, inlined).isSuccess())
        continue;
      pending.append(inlined.InlinedCallSites);
      changed = true;
    }
  }
  return changed;
}

} // namespace ferry::passes
