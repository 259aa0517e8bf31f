#include "compiler/passes/sequential_code.h"

#include "compiler/passes/ir.h"
#include "runtime/device/pass_interface.h"

#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes {

SequentialCalls::SequentialCalls(llvm::Module &module) : graph_(module) {
  starting_regions_ = graph_.reaching([this](const llvm::Function &function) {
    return function.hasFnAttribute(attribute::region) || graph_.makes_foreign_call(function);
  });
  calling_for_all_threads_ = graph_.reaching([this](const llvm::Function &function) {
    return is_for_all_threads(function) || graph_.makes_foreign_call(function);
  });
  depending_on_thread_ = graph_.reaching([](const llvm::Function &function) {
    return function.getName().starts_with("llvm.nvvm.read.ptx.sreg.") ||
           function.getName() == "__ferry_thread_state";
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

bool SequentialCalls::only_reads(const llvm::CallBase &call) const {
  return call.onlyReadsMemory() && !call.isInlineAsm() && !call.doesNotReturn() &&
         !may_reach(call, depending_on_thread_);
}

bool stays_in_frame(const llvm::AllocaInst &variable,
                    llvm::function_ref<bool(const llvm::CallBase &, const llvm::Use &)> allows) {
  llvm::SetVector<const llvm::Value *> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const llvm::Use &use : addresses[next]->uses()) {
      const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        addresses.insert(user);
      } else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user)) {
        if (store->getValueOperand() == use.get()) return false;
      } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user)) {
        if (!llvm::isa<llvm::MemIntrinsic>(call) && !call->isLifetimeStartOrEnd() &&
            !(call->isArgOperand(&use) && allows(*call, use)))
          return false;
      } else if (!llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user)) {
        return false;
      }
    }
  // A phi or a select must not mix the variable's address with another object's.
  return llvm::all_of(addresses, [&](const llvm::Value *address) {
    return !llvm::isa<llvm::PHINode, llvm::SelectInst>(address) ||
           llvm::all_of(llvm::cast<llvm::User>(address)->operands(), [&](const llvm::Value *operand) {
             return !operand->getType()->isPointerTy() || addresses.contains(operand);
           });
  });
}

llvm::Constant *add_team_variable(llvm::Function &kernel, llvm::Type *type, llvm::Align alignment) {
  auto *variable = new llvm::GlobalVariable(
      *kernel.getParent(), type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::UndefValue::get(type), "team_variable", nullptr, llvm::GlobalValue::NotThreadLocal, shared_space);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable, llvm::PointerType::get(kernel.getContext(), 0));
}

void make_team_variable(llvm::AllocaInst &variable) {
  llvm::Type *bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()),
                                           std::max<std::uint64_t>(*size_of(variable), 1));
  replace_variable(variable, add_team_variable(*variable.getFunction(), bytes, variable.getAlign()));
}

} // namespace ferry::passes
