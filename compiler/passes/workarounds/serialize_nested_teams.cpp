// When a thread of a parallel region starts teams, libomp 19 and 22 reset its count of the `single`
// constructs that it has met, and a later one may then run on no thread. So a target region that runs on the
// host there has one team, which is the thread itself.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// Libomp divides a `distribute` loop among the threads of the team around, unless two regions are
/// serialized.
void write_serialized(llvm::IRBuilderBase &builder,
                      llvm::function_ref<void(llvm::Value *thread)> write_body) {
  constexpr int levels = 2;
  llvm::Value *nowhere = llvm::ConstantPointerNull::get(builder.getPtrTy());
  llvm::Value *thread = call_runtime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), nowhere);
  for (int level = 0; level < levels; ++level)
    call_runtime(builder, "__kmpc_serialized_parallel", nullptr, {nowhere, thread});
  write_body(thread);
  for (int level = 0; level < levels; ++level)
    call_runtime(builder, "__kmpc_end_serialized_parallel", nullptr, {nowhere, thread});
}

/// Whether the thread is in a parallel region, and would see one team. It sees others within the host's own
/// teams, and libomp may still count a thread as part of earlier ones.
llvm::Value *is_in_plain_team(llvm::Instruction &place) {
  llvm::IRBuilder<> builder(&place);
  llvm::BasicBlock *before = place.getParent();
  llvm::Value *is_parallel =
      builder.CreateIsNotNull(call_runtime(builder, "omp_in_parallel", builder.getInt32Ty()));
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_parallel, &place, /*Unreachable=*/false));
  llvm::Value *is_alone = nullptr;
  write_serialized(builder, [&](llvm::Value * /*thread*/) {
    is_alone = builder.CreateICmpEQ(call_runtime(builder, "omp_get_num_teams", builder.getInt32Ty()),
                                    builder.getInt32(1));
  });
  llvm::PHINode *result = llvm::IRBuilder<>(&place).CreatePHI(builder.getInt1Ty(), 2);
  result->addIncoming(builder.getFalse(), before);
  result->addIncoming(is_alone, builder.GetInsertBlock());
  return result;
}

void write_direct_call(llvm::IRBuilderBase &builder, llvm::CallInst &fork, llvm::Value *thread) {
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Value *number : std::array<llvm::Value *, 2>{thread, builder.getInt32(0)}) {
    arguments.push_back(add_variable(*fork.getFunction(), number->getType(), llvm::Align(4)));
    builder.CreateStore(number, arguments.back());
  }
  llvm::append_range(arguments, llvm::drop_begin(fork.args(), microtask_argument + 1));
  builder.CreateCall(expect<llvm::Function>(fork.getArgOperand(microtask_argument)), arguments);
}

bool calls_entry(const llvm::CallInst *call, llvm::StringRef prefix) {
  return call->getCalledOperand()->getName().starts_with(prefix);
}
bool forks_teams(const llvm::CallInst *call) { return calls_entry(call, "__kmpc_fork_teams"); }

bool serialize_in(llvm::Function &region) {
  // Libomp would keep the clauses for the next teams, so those are skipped too.
  auto calls = list_all<llvm::CallInst>(region);
  llvm::erase_if(calls, [](const llvm::CallInst *call) {
    return !forks_teams(call) && !calls_entry(call, "__kmpc_push_num_teams");
  });
  if (calls.empty())
    return false;
  // The region seldom runs here, and its size is not to keep its caller from being inlined.
  region.removeFnAttr(llvm::Attribute::AlwaysInline);
  region.addFnAttr(llvm::Attribute::NoInline);
  // The test comes before the clauses, which a serialized region would use up.
  llvm::BasicBlock &entry = region.getEntryBlock();
  llvm::Value *is_nested =
      is_in_plain_team(calls.front()->getParent() == &entry ? *calls.front() : *entry.getTerminator());
  for (llvm::CallInst *call : calls) {
    llvm::Instruction *instead = nullptr;
    llvm::Instruction *otherwise = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(is_nested, call, &instead, &otherwise);
    call->moveBefore(*otherwise->getParent(), otherwise->getIterator());
    if (llvm::IRBuilder<> builder(instead); forks_teams(call))
      write_serialized(builder, [&](llvm::Value *thread) { write_direct_call(builder, *call, thread); });
  }
  return true;
}

} // namespace

bool serialize_nested_teams(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    if (function.getName().starts_with(region_prefix))
      changed |= serialize_in(function);
  return changed;
}

} // namespace ferry::passes
