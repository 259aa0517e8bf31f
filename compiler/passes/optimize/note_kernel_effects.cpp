// Notes which of a kernel's effects the host could see without a download. That decides whether the host
// thread may run ahead of the kernel.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/messages.h"

#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes {
namespace {

/// Looks at the function alone, and not at its callees.
bool may_print(const llvm::Function &function) {
  if (function.isDeclaration())
    return !function.isIntrinsic() &&
           !llvm::is_contained(std::array{"malloc", "free", "__nvvm_reflect"}, function.getName());
  if (!all_assembly_in(function, is_register_assembly))
    return true;
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
    return llvm::any_of(instruction.operands(), [](const llvm::Value *operand) {
      return operand->stripPointerCasts()->getName() == contract::print_ring_name;
    });
  });
}

/// The first parameter is the runtime's scratch, whose pointers lead only into itself.
bool is_own_or_argument_memory(const llvm::Value *address) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, [](const llvm::Value *object) {
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(object))
      return llvm::getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0) ==
             load->getFunction()->getArg(0);
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return llvm::isa<llvm::Argument, llvm::AllocaInst>(object) ||
           object->getType()->getPointerAddressSpace() == shared_space ||
           (variable != nullptr && variable->isConstant());
  });
}

bool is_confined(const llvm::Instruction &instruction) {
  // Assembly need not say that it accesses memory.
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && call->isInlineAsm())
    return is_register_assembly(*call);
  if (!instruction.mayReadOrWriteMemory() || llvm::isa<llvm::FenceInst>(instruction))
    return true;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return (llvm::isa<llvm::IntrinsicInst>(call) || call->onlyAccessesInaccessibleMemOrArgMem()) &&
           llvm::all_of(call->args(), [](const llvm::Value *argument) {
             return !argument->getType()->isPointerTy() || is_own_or_argument_memory(argument);
           });
  return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
             instruction) &&
         is_own_or_argument_memory(instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0));
}

} // namespace

bool note_kernel_effects(llvm::Module &module) {
  const CallGraph graph(module);
  const Functions printing = graph.reaching([&](const llvm::Function &function) {
    return graph.makes_foreign_call(function) || may_print(function);
  });
  bool changed = false;
  for (llvm::Function *kernel : list_kernels(module)) {
    if (!has_kernel_facts(*kernel))
      continue;
    contract::KernelFacts facts = read_kernel_facts(*kernel);
    facts.is_silent = printing.contains(kernel) ? 0 : 1;
    facts.is_confined = llvm::all_of(llvm::instructions(*kernel), is_confined) ? 1 : 0;
    write_kernel_facts(*kernel, facts);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
