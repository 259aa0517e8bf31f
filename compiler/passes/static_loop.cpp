#include "compiler/passes/static_loop.h"

#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {
namespace {

constexpr unsigned region_body_argument = 5;

} // namespace

llvm::SmallVector<llvm::Instruction *> users_of_value_in(llvm::Value &variable) {
  llvm::SmallVector<llvm::Instruction *> users;
  for (llvm::User *load : variable.users())
    if (llvm::isa<llvm::LoadInst>(load))
      for (llvm::User *user : load->users()) users.push_back(llvm::cast<llvm::Instruction>(user));
  return users;
}

unsigned StaticLoop::schedule() const {
  const auto *number = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(schedule_argument));
  return number != nullptr ? number->getZExtValue() : 0;
}

void StaticLoop::add_flags(unsigned flags) const {
  call.setArgOperand(schedule_argument,
                     llvm::IRBuilder<>(&call).CreateOr(call.getArgOperand(schedule_argument), flags));
}

llvm::CallInst *StaticLoop::find_chunk_start() const {
  for (llvm::Instruction *user : users_of_value_in(lower)) {
    if (llvm::isa<llvm::ZExtInst>(user) && user->hasOneUse()) user = user->user_back();
    if (!llvm::isa<llvm::IntToPtrInst>(user) || !user->hasOneUse()) continue;
    auto *store = llvm::dyn_cast<llvm::StoreInst>(user->user_back());
    if (store == nullptr) continue;
    for (llvm::User *reader : store->getPointerOperand()->stripInBoundsOffsets()->users())
      if (auto *start = llvm::dyn_cast<llvm::CallInst>(reader);
          start != nullptr && start->arg_size() > region_body_argument)
        return start;
  }
  return nullptr;
}

llvm::Function *StaticLoop::find_chunk_region() const {
  const llvm::CallInst *start = find_chunk_start();
  return start != nullptr ? llvm::dyn_cast<llvm::Function>(start->getArgOperand(region_body_argument))
                          : nullptr;
}

} // namespace ferry::passes
