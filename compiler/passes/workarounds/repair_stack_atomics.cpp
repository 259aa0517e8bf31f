// A GPU has no atomics on a thread's stack, but LLVM 19 and 22 write them. The assembler refuses those that
// it can see. In the other cases the updates of a warp's threads may be combined, since their stacks have the
// same addresses. No other thread can reach a stack, so a plain access has the same effect as an atomic one.
#include "compiler/passes/analysis/escapes.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace ferry::passes {
namespace {

bool is_on_stack(const llvm::Value *object) {
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
  return llvm::isa<llvm::AllocaInst>(object) || (parameter != nullptr && parameter->hasByValAttr());
}

bool is_off_stack(const llvm::Value *object) {
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
  return llvm::isa<llvm::Constant>(object) ||
         (parameter != nullptr && is_kernel(*parameter->getParent()) && !is_on_stack(object));
}

bool passes_stack_addresses(llvm::Module &module) {
  const auto never = [](const llvm::CallBase & /*call*/, const llvm::Use & /*use*/) { return false; };
  return has_unseen_code() || llvm::any_of(module, [&](llvm::Function &function) {
           return llvm::any_of(function.args(), std::mem_fn(&llvm::Argument::hasByValAttr)) ||
                  llvm::any_of(list_all<llvm::AllocaInst>(function), [&](const llvm::AllocaInst *variable) {
                    return !stays_in_frame(*variable, never);
                  });
         });
}

void make_plain(llvm::Instruction &atomic) {
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic))
    llvm::lowerAtomicRMWInst(update);
  else
    llvm::lowerAtomicCmpXchgInst(expect<llvm::AtomicCmpXchgInst>(&atomic));
}

void make_plain_if_on_stack(llvm::Instruction &atomic) {
  llvm::IRBuilder<> builder(&atomic);
  llvm::Value *is_local = builder.CreateIntrinsic(builder.getInt1Ty(), llvm::Intrinsic::nvvm_isspacep_local,
                                                  {atomic.getOperand(0)});
  llvm::Instruction *on_stack = nullptr;
  llvm::Instruction *elsewhere = nullptr;
  llvm::Instruction *plain = atomic.clone();
  llvm::SplitBlockAndInsertIfThenElse(is_local, &atomic, &on_stack, &elsewhere);
  llvm::PHINode *result = llvm::IRBuilder<>(&atomic).CreatePHI(atomic.getType(), 2);
  atomic.replaceAllUsesWith(result);
  atomic.moveBefore(*elsewhere->getParent(), elsewhere->getIterator());
  plain->insertInto(on_stack->getParent(), on_stack->getIterator());
  result->addIncoming(plain, on_stack->getParent());
  result->addIncoming(&atomic, elsewhere->getParent());
  // An atomic whose result is unused is much faster.
  if (result->use_empty())
    result->eraseFromParent();
  make_plain(*plain);
}

} // namespace

bool repair_stack_atomics(llvm::Module &module) {
  const bool may_be_given_stack = passes_stack_addresses(module);
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction *atomic : list_all<llvm::Instruction>(function)) {
      if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(atomic) ||
          atomic->getOperand(0)->getType()->getPointerAddressSpace() != 0)
        continue;
      llvm::SmallVector<const llvm::Value *> objects;
      llvm::getUnderlyingObjects(atomic->getOperand(0), objects, nullptr, /*MaxLookup=*/0);
      if (!may_be_given_stack || llvm::all_of(objects, is_off_stack))
        continue;
      if (llvm::all_of(objects, is_on_stack))
        make_plain(*atomic);
      else
        make_plain_if_on_stack(*atomic);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
