// Notes which of a kernel's effects the host could see without a download. That decides whether the host
// thread may run ahead of the kernel.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/messages.h"
#include "include/contract/preloads.h"
#include "include/contract/specialization.h"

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
bool is_own_or_argument_memory(const llvm::Value *address, bool allows_variables) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, [allows_variables](const llvm::Value *object) {
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(object))
      return llvm::getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0) ==
             load->getFunction()->getArg(0);
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return llvm::isa<llvm::Argument, llvm::AllocaInst>(object) ||
           object->getType()->getPointerAddressSpace() == shared_space ||
           (variable != nullptr && (allows_variables || variable->isConstant()));
  });
}

bool is_confined(const llvm::Instruction &instruction, bool allows_variables) {
  // Assembly need not say that it accesses memory.
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && call->isInlineAsm())
    return is_register_assembly(*call);
  if (!instruction.mayReadOrWriteMemory() || llvm::isa<llvm::FenceInst>(instruction))
    return true;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return (llvm::isa<llvm::IntrinsicInst>(call) || call->onlyAccessesInaccessibleMemOrArgMem()) &&
           llvm::all_of(call->args(), [allows_variables](const llvm::Value *argument) {
             return !argument->getType()->isPointerTy() ||
                    is_own_or_argument_memory(argument, allows_variables);
           });
  return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
             instruction) &&
         is_own_or_argument_memory(instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0),
                                   allows_variables);
}

bool is_confined(const llvm::Function *kernel, bool allows_variables) {
  return kernel != nullptr &&
         llvm::all_of(llvm::instructions(*kernel), [=](const llvm::Instruction &instruction) {
           return is_confined(instruction, allows_variables);
         });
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
    facts.is_silent = printing.contains(kernel) || kernel->hasFnAttribute(attribute::exits) ? 0 : 1;
    const llvm::Function *preloaded = module.getFunction(
        (kernel->getName() + contract::preloaded_suffix + contract::specialized_suffix).str());
    facts.confinement = 0;
    if (is_confined(kernel, /*allows_variables=*/false))
      facts.confinement |= contract::KernelFacts::only_arguments;
    if (is_confined(kernel, /*allows_variables=*/true))
      facts.confinement |= contract::KernelFacts::no_stored_pointers;
    if (is_confined(preloaded, /*allows_variables=*/true))
      facts.confinement |= contract::KernelFacts::no_stored_pointers_if_preloaded;
    write_kernel_facts(*kernel, facts);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
