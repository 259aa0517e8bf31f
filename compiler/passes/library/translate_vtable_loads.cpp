// Makes GPU code read the device's copy of a host's vtable. See analysis/vtable_keys.h.
#include "compiler/passes/ir.h"
#include "compiler/passes/library/message_writer.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// The loads from which a call's function, or a virtual base's offset, comes.
llvm::SmallVector<llvm::LoadInst *> list_vtable_loads(llvm::Instruction &instruction) {
  llvm::SmallVector<const llvm::Value *> sources;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      call != nullptr && call->isIndirectCall())
    llvm::getUnderlyingObjects(call->getCalledOperand(), sources);
  if (const auto *step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      step != nullptr && step->getSourceElementType()->isIntegerTy(8))
    if (const auto *offset = llvm::dyn_cast<llvm::LoadInst>(step->getOperand(1));
        offset != nullptr && offset->getType()->isIntegerTy(64)) {
      // In a vtable, the offsets come before the word that the object points at.
      llvm::APInt place(64, 0);
      if (llvm::isa<llvm::LoadInst>(offset->getPointerOperand()->stripAndAccumulateConstantOffsets(
              step->getDataLayout(), place, /*AllowNonInbounds=*/true)) &&
          place.isNegative())
        sources.push_back(offset);
    }
  llvm::SmallVector<llvm::LoadInst *> loads;
  for (const llvm::Value *source : sources)
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(source);
        load != nullptr && !llvm::isa<llvm::AllocaInst, llvm::GlobalValue, llvm::Argument>(
                               llvm::getUnderlyingObject(load->getPointerOperand())))
      loads.push_back(const_cast<llvm::LoadInst *>(load));
  return loads;
}

bool read_copies_of_vtables(llvm::Function &function) {
  llvm::SetVector<llvm::LoadInst *> loads;
  for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function)) {
    const auto found = list_vtable_loads(*instruction);
    loads.insert(found.begin(), found.end());
    auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (found.empty() || call == nullptr)
      continue;
    llvm::Instruction *absent = llvm::SplitBlockAndInsertIfThen(
        llvm::IRBuilder<>(call).CreateIsNull(call->getCalledOperand()), call, /*Unreachable=*/true);
    MessageWriter(*absent).fail("it called a null pointer, or a virtual function that has no GPU code; "
                                "define the object's functions in a 'declare target' region");
  }
  for (llvm::LoadInst *load : loads) {
    llvm::IRBuilder<> builder(load);
    load->setOperand(
        0, call_runtime(builder, "__ferry_find_vtable_word", builder.getPtrTy(), load->getPointerOperand()));
  }
  return !loads.empty();
}

} // namespace

bool translate_vtable_loads(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    changed |= read_copies_of_vtables(function);
  return changed;
}

} // namespace ferry::passes
