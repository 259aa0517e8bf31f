// A thread that waits in a function lets the others of its warp return ahead of it. CUDA 13's assembler
// overlooks that: it tests once, for a straight run of barriers and shuffles, that the warp is together, even
// if a call lies between them. A loop after the call ends the run, and so makes the assembler test again.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

bool may_wait(const llvm::Function &function) {
  return CallGraph::is_foreign(function) ||
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
           return instruction.isAtomic() || instruction.isVolatile();
         });
}

bool needs_whole_warp(const llvm::IntrinsicInst *call) { return call->isConvergent(); }

/// The loop runs once, as the mask has at least the thread itself, but the compilers cannot prove that.
void add_loop_after(llvm::CallInst &call) {
  llvm::BasicBlock *loop = llvm::SplitBlock(call.getParent(), call.getNextNode());
  llvm::BasicBlock *rest = llvm::SplitBlock(loop, &loop->front());
  loop->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(loop);
  llvm::Value *mask = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/false),
                           "activemask.b32 $0;", "=r", /*hasSideEffects=*/true));
  builder.CreateCondBr(builder.CreateIsNull(mask), loop, rest);
}

} // namespace

bool separate_waiting_calls(llvm::Module &module) {
  const CallGraph graph(module);
  const Functions waiting = graph.reaching(may_wait);
  const auto waits = [&waiting](llvm::Function *callee) { return waiting.contains(callee); };
  bool changed = false;
  for (llvm::Function &function : module) {
    if (llvm::none_of(list_all<llvm::IntrinsicInst>(function), needs_whole_warp))
      continue;
    for (llvm::CallInst *call : list_all<llvm::CallInst>(function)) {
      if (call->doesNotReturn() ||
          !(graph.may_be_foreign(*call) || llvm::any_of(graph.callees(*call), waits)))
        continue;
      add_loop_after(*call);
      changed = true;
    }
  }
  return changed;
}

} // namespace ferry::passes
