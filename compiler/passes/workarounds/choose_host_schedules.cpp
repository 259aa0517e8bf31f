// Libomp 19 and 22 get two schedules wrong. Under `simd: static` they give no stride, so a thread repeats its
// iterations. And a thread that steals chunks after the last one loses its `lastprivate` and `linear` values.
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {
namespace {

constexpr std::uint32_t monotonic_modifier = 1U << 29U;
constexpr std::uint32_t nonmonotonic_modifier = 1U << 30U;

/// The modifier only rounds the chunks up.
bool drop_simd_modifier(llvm::CallInst &init) {
  if (StaticLoop(init).kind() != pass_interface::static_simd_chunked)
    return false;
  init.setArgOperand(StaticLoop::schedule_argument,
                     llvm::IRBuilder<>(&init).getInt32(pass_interface::static_chunked));
  return true;
}

bool asks_for_last_chunk(llvm::Function &function) {
  constexpr unsigned last_flag_argument = 2;
  return llvm::any_of(list_all<llvm::CallInst>(function), [](const llvm::CallInst *call) {
    return call->getCalledOperand()->getName().starts_with("__kmpc_dispatch_next") &&
           llvm::any_of(call->getArgOperand(last_flag_argument)->users(), llvm::IsaPred<llvm::LoadInst>);
  });
}

bool forbid_stealing(llvm::CallInst &init) {
  if (!asks_for_last_chunk(*init.getFunction()))
    return false;
  llvm::IRBuilder<> builder(&init);
  llvm::Value *plain =
      builder.CreateAnd(init.getArgOperand(StaticLoop::schedule_argument), ~nonmonotonic_modifier);
  init.setArgOperand(StaticLoop::schedule_argument, builder.CreateOr(plain, monotonic_modifier));
  return true;
}

} // namespace

bool choose_host_schedules(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *init : calls_to(module, "__kmpc_for_static_init"))
    changed |= drop_simd_modifier(*init);
  for (llvm::CallInst *init : calls_to(module, "__kmpc_dispatch_init"))
    changed |= forbid_stealing(*init);
  return changed;
}

} // namespace ferry::passes
