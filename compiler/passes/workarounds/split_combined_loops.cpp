// Flang 22 has a combined loop on the host ask libomp for a share of both its teams and its threads. Libomp
// fails an assertion there if the region is nested in a parallel region. So the team's share
// is computed here, and libomp only divides that among the threads.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral combined_prefix = "__kmpc_dist_for_static_init_";

/// The loop is flang's canonical one: unsigned, with a step of 1 and an inclusive upper bound.
void split(llvm::CallInst &call) {
  enum Argument : std::uint8_t { last = 3, lower, upper, team_upper, stride, step };
  llvm::IRBuilder<> builder(&call);
  llvm::Type *type = call.getArgOperand(step)->getType();
  llvm::Value *one = llvm::ConstantInt::get(type, 1);
  const auto ask = [&](const char *routine) {
    return builder.CreateZExt(call_runtime(builder, routine, builder.getInt32Ty()), type);
  };
  llvm::Value *team = ask("omp_get_team_num");
  llvm::Value *teams = ask("omp_get_num_teams");
  llvm::Value *first = builder.CreateLoad(type, call.getArgOperand(lower));
  llvm::Value *end = builder.CreateAdd(builder.CreateLoad(type, call.getArgOperand(upper)), one);
  llvm::Value *count = builder.CreateSub(end, first);
  const auto start_of = [&](llvm::Value *number) {
    llvm::Value *whole = builder.CreateMul(number, builder.CreateUDiv(count, teams));
    llvm::Value *spare =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, number, builder.CreateURem(count, teams));
    return builder.CreateAdd(first, builder.CreateAdd(whole, spare));
  };
  llvm::Value *own_first = start_of(team);
  llvm::Value *own_end = start_of(builder.CreateAdd(team, one));
  // An empty share runs from 1 to 0, since its own bounds could wrap around.
  llvm::Value *is_empty = builder.CreateICmpEQ(own_first, own_end);
  llvm::Value *own_last = builder.CreateSub(builder.CreateSelect(is_empty, one, own_end), one);
  builder.CreateStore(builder.CreateSelect(is_empty, one, own_first), call.getArgOperand(lower));
  builder.CreateStore(own_last, call.getArgOperand(upper));
  builder.CreateStore(own_last, call.getArgOperand(team_upper));

  llvm::SmallVector<llvm::Value *> arguments(call.args());
  arguments.erase(arguments.begin() + team_upper);
  const llvm::StringRef suffix = call.getCalledFunction()->getName().drop_front(combined_prefix.size());
  call_runtime(builder, ("__kmpc_for_static_init_" + suffix).str(), nullptr, arguments);
  llvm::Value *has_last = builder.CreateLoad(builder.getInt32Ty(), call.getArgOperand(last));
  builder.CreateStore(builder.CreateSelect(builder.CreateICmpEQ(own_end, end), has_last, builder.getInt32(0)),
                      call.getArgOperand(last));
  call.eraseFromParent();
}

} // namespace

bool split_combined_loops(llvm::Module &module) {
  const auto calls = calls_to(module, combined_prefix);
  for (llvm::CallInst *call : calls) {
    require(call->arg_size() == 10 && call->getCalledFunction()->getName().ends_with("u"));
    split(*call);
  }
  return !calls.empty();
}

} // namespace ferry::passes
