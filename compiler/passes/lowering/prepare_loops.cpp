// Reads the shape of clang's statically scheduled loops while it is still plain to see, tells the runtime,
// and keeps their counters from wrapping.
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"
#include "include/contract/pass_interface.h"

#include <llvm/IR/PatternMatch.h>

namespace ferry::passes {
namespace {

/// Without `dist_schedule`, clang passes the block size.
bool has_default_chunk(const StaticLoop &loop) {
  const llvm::Value *chunk = &loop.chunk;
  if (const auto *cast = llvm::dyn_cast<llvm::CastInst>(chunk))
    chunk = cast->getOperand(0);
  const auto *call = llvm::dyn_cast<llvm::CallInst>(chunk);
  return call != nullptr && call->getCalledOperand()->getName() == "__kmpc_get_hardware_num_threads_in_block";
}

/// In a loop that gets one block of iterations, and so does not use its stride, makes each `counter += 1` add
/// the stride instead.
bool step_by_stride(const StaticLoop &loop) {
  using namespace llvm::PatternMatch;
  if (!users_of_value_in(loop.stride).empty())
    return false;
  bool found = false;
  for (llvm::Instruction *user : users_of_value_in(loop.lower)) {
    auto *start = llvm::dyn_cast<llvm::StoreInst>(user);
    if (start == nullptr)
      continue;
    llvm::Value *counter = start->getPointerOperand();
    for (llvm::Instruction *step : users_of_value_in(*counter))
      if (match(step, m_Add(m_Value(), m_One())) && step->hasOneUse() &&
          match(step->user_back(), m_Store(m_Value(), m_Specific(counter)))) {
        step->setOperand(1, llvm::IRBuilder<>(step).CreateLoad(step->getType(), &loop.stride));
        found = true;
      }
  }
  return found;
}

void describe_distribute_loop(const StaticLoop &loop, bool is_concurrent) {
  using namespace pass_interface;
  unsigned flags = is_concurrent ? concurrent_loop : 0U;
  llvm::Function *region = loop.find_chunk_region();
  if (has_default_chunk(loop))
    flags |= default_chunk;
  if (region != nullptr)
    flags |= combined_loop;
  if (region != nullptr && (flags & default_chunk) != 0)
    region->addFnAttr(attribute::chunk);
  if (region == nullptr && step_by_stride(loop))
    flags |= steps_by_stride;
  loop.add_flags(flags);
}

/// A step past the end of a long loop would wrap around to its start. No iteration has the counter's largest
/// value, so the steps stop there. A loop with a 64-bit counter cannot run for long enough to wrap.
void saturate_steps(const StaticLoop &loop) {
  const llvm::StringRef name = loop.call.getCalledOperand()->getName();
  const bool is_signed = name.ends_with("_4");
  if (!is_signed && !name.ends_with("_4u"))
    return;
  for (llvm::Instruction *step : users_of_value_in(loop.stride)) {
    if (step->getOpcode() != llvm::Instruction::Add)
      continue;
    llvm::IRBuilder<> builder(step);
    llvm::Value *limit =
        builder.CreateSub(builder.getInt32(is_signed ? INT32_MAX : UINT32_MAX), step->getOperand(1));
    step->setOperand(0,
                     builder.CreateBinaryIntrinsic(is_signed ? llvm::Intrinsic::smin : llvm::Intrinsic::umin,
                                                   step->getOperand(0), limit));
  }
}

} // namespace

bool prepare_loops(llvm::Module &module) {
  const auto concurrent = take_annotated(module, annotation::concurrent_loop);
  auto calls = calls_to(module, "__kmpc_distribute_static_init_");
  for (llvm::CallInst *call : calls) {
    const StaticLoop loop(*call);
    describe_distribute_loop(loop, concurrent.contains(&loop.lower));
  }
  calls.append(calls_to(module, "__kmpc_for_static_init_"));
  for (llvm::CallInst *call : calls)
    saturate_steps(StaticLoop(*call));
  return !calls.empty() || !concurrent.empty();
}

} // namespace ferry::passes
