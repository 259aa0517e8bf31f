#include "compiler/passes/analysis/static_loop.h"

#include "compiler/passes/ir.h"

namespace ferry::passes {
namespace {

constexpr unsigned region_body_argument = 5;

llvm::Value &loop_argument(llvm::CallInst &start, unsigned index) {
  constexpr unsigned known_count = 9;
  require(start.arg_size() == known_count);
  return *start.getArgOperand(index);
}

} // namespace

llvm::SmallVector<llvm::Instruction *> users_of_value_in(llvm::Value &variable) {
  llvm::SmallVector<llvm::Instruction *> users;
  for (llvm::User *load : variable.users())
    if (llvm::isa<llvm::LoadInst>(load))
      for (llvm::User *user : load->users())
        users.push_back(expect<llvm::Instruction>(user));
  return users;
}

StaticLoop::StaticLoop(llvm::CallInst &start)
    : call(start), lower(loop_argument(start, 4)), upper(loop_argument(start, 5)),
      stride(loop_argument(start, 6)), chunk(loop_argument(start, 8)) {}

unsigned StaticLoop::schedule() const {
  const auto *number = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(schedule_argument));
  return number != nullptr ? number->getZExtValue() : 0;
}

unsigned StaticLoop::kind() const {
  constexpr unsigned kind_mask = 0xff;
  return schedule() & kind_mask;
}

void StaticLoop::add_flags(unsigned flags) const {
  call.setArgOperand(schedule_argument,
                     llvm::IRBuilder<>(&call).CreateOr(call.getArgOperand(schedule_argument), flags));
}

llvm::CallInst *StaticLoop::find_chunk_start() const {
  for (llvm::Instruction *user : users_of_value_in(lower)) {
    if (llvm::isa<llvm::ZExtInst>(user) && user->hasOneUse())
      user = user->user_back();
    if (!llvm::isa<llvm::IntToPtrInst>(user) || !user->hasOneUse())
      continue;
    auto *store = llvm::dyn_cast<llvm::StoreInst>(user->user_back());
    if (store == nullptr)
      continue;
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
