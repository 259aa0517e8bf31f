// On the host, flang 22 has each team of a combined loop add to a reduction's variable as if it were the only
// team. Here the teams take turns.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

/// Libomp's lock for a named critical section.
llvm::Value *find_lock(llvm::Module &module) {
  constexpr unsigned lock_words = 4;
  llvm::Type *type = llvm::ArrayType::get(llvm::Type::getInt64Ty(module.getContext()), lock_words);
  auto *lock = expect<llvm::GlobalVariable>(module.getOrInsertGlobal("__ferry_team_reduction_lock", type));
  lock->setLinkage(llvm::GlobalValue::InternalLinkage);
  lock->setInitializer(llvm::Constant::getNullValue(type));
  return lock;
}

void call_with_lock(llvm::Instruction &before, llvm::StringRef entry, const llvm::CallInst &model) {
  llvm::IRBuilder<> builder(&before);
  call_runtime(builder, entry, nullptr,
               {model.getArgOperand(0), model.getArgOperand(1), find_lock(*before.getModule())});
}

} // namespace

bool lock_team_reductions(llvm::Module &module) {
  llvm::SmallPtrSet<const llvm::Function *, 8> combined;
  for (const llvm::CallInst *init : calls_to(module, "__kmpc_dist_for_static_init"))
    combined.insert(init->getFunction());
  for (llvm::CallInst *start : calls_to(module, "__kmpc_reduce")) {
    if (!combined.contains(start->getFunction()))
      continue;
    // A result of 1 asks the thread for plain additions.
    auto &choice = expect<llvm::SwitchInst>(*start->user_back());
    const auto plain = choice.findCaseValue(llvm::IRBuilder<>(start).getInt32(1));
    call_with_lock(plain->getCaseSuccessor()->front(), "__kmpc_critical", *start);
  }
  for (llvm::CallInst *end : calls_to(module, "__kmpc_end_reduce"))
    if (combined.contains(end->getFunction()))
      call_with_lock(*end, "__kmpc_end_critical", *end);
  return !combined.empty();
}

} // namespace ferry::passes
