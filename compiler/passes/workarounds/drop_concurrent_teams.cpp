// A `do concurrent` may be in a procedure that a kernel calls. If both run on the host, libomp 19 and 22 fail
// an assertion at the inner `teams`. Nothing can observe such a loop's teams, so on the host it has none.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/fortran_host.h"

namespace ferry::passes {
namespace {

/// Null unless the teams are a `do concurrent`'s. Those do nothing but fork its loop.
llvm::Function *find_concurrent_loop(llvm::Function &teams) {
  const auto forks = calls_in(teams, "__kmpc_fork_call");
  if (forks.size() != 1)
    return nullptr;
  auto *loop = expect<llvm::Function>(forks.front()->getArgOperand(microtask_argument));
  const auto calls_body = [](const llvm::CallInst *call) {
    return call->getCalledOperand()->getName().starts_with(contract::concurrent_body_prefix);
  };
  return llvm::any_of(list_all<llvm::CallInst>(*loop), calls_body) ? loop : nullptr;
}

} // namespace

bool drop_concurrent_teams(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *fork : calls_to(module, "__kmpc_fork_teams")) {
    auto &teams = expect<llvm::Function>(*fork->getArgOperand(microtask_argument));
    llvm::Function *loop = find_concurrent_loop(teams);
    if (loop == nullptr)
      continue;
    replace_calls(calls_in(*loop, "omp_get_team_num"), 0);
    replace_calls(calls_in(*loop, "omp_get_num_teams"), 1);
    llvm::IRBuilder<> builder(fork);
    // The region asks for its thread's number, and ignores the two that libomp would pass.
    require(teams.getArg(0)->use_empty() && teams.getArg(1)->use_empty());
    llvm::SmallVector<llvm::Value *> arguments(2, llvm::ConstantPointerNull::get(builder.getPtrTy()));
    llvm::append_range(arguments, llvm::drop_begin(fork->args(), microtask_argument + 1));
    builder.CreateCall(&teams, arguments);
    fork->eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
