// In a combined loop with `schedule(static, 1)`, clang 19 and 22 run one iteration for each stride. But
// libomp gives a team of one thread the whole range as one chunk.
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {
namespace {

/// Such a region gets its team's bounds after the two numbers of its thread.
bool may_be_combined(const llvm::Function &region) {
  return region.arg_size() >= 4 && region.getArg(2)->getType()->isIntegerTy(64) &&
         region.getArg(3)->getType()->isIntegerTy(64);
}

bool has_chunks_of_one(const StaticLoop &loop) {
  const auto *chunk = llvm::dyn_cast<llvm::ConstantInt>(&loop.chunk);
  return chunk != nullptr && chunk->isOne() && loop.kind() == pass_interface::static_chunked;
}

/// A chunk of one iteration with a stride of one is right for any loop on one thread.
void step_by_one(const StaticLoop &loop) {
  llvm::IRBuilder<> builder(loop.call.getNextNode());
  llvm::Value *threads = call_runtime(builder, "omp_get_num_threads", builder.getInt32Ty());
  llvm::Value *is_alone = builder.CreateICmpEQ(threads, builder.getInt32(1));
  const auto replace_if_alone = [&](llvm::Value &variable, llvm::Value *value) {
    llvm::Value *given = builder.CreateLoad(value->getType(), &variable);
    builder.CreateStore(builder.CreateSelect(is_alone, value, given), &variable);
  };
  replace_if_alone(loop.upper, builder.CreateLoad(loop.chunk.getType(), &loop.lower));
  replace_if_alone(loop.stride, &loop.chunk);
}

} // namespace

bool step_single_threads(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *init : calls_to(module, "__kmpc_for_static_init"))
    if (may_be_combined(*init->getFunction()) && has_chunks_of_one(StaticLoop(*init))) {
      step_by_one(StaticLoop(*init));
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
