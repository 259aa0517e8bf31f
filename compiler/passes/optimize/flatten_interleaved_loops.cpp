// By default, neighbouring threads take neighbouring iterations. Clang writes that as a loop over chunks
// around a loop over each chunk, which costs registers and hides the number of iterations from the optimiser.
// - A worksharing loop becomes one loop that steps by the team's size.
// - A combined loop gets a second form, for the kernel's specialized version: one loop with a 32-bit counter,
//   or no loop. specialize_kernels later makes each version's choice of form a constant.
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"
#include "include/contract/specialization.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::passes {
namespace {

using contract::LoopForm;

/// A loop with its test before its body.
struct TestedLoop {
  /// Its first successor is the body, and its second is outside the loop.
  llvm::BranchInst *test;
  /// The loop's only back edge, which is unconditional.
  llvm::BranchInst *way_back;
};

std::optional<TestedLoop> read_tested_loop(const llvm::Loop *loop, llvm::BasicBlock *testing = nullptr) {
  if (loop == nullptr || loop->getLoopLatch() == nullptr)
    return std::nullopt;
  auto *test =
      llvm::dyn_cast<llvm::BranchInst>((testing != nullptr ? testing : loop->getHeader())->getTerminator());
  auto *way_back = llvm::dyn_cast<llvm::BranchInst>(loop->getLoopLatch()->getTerminator());
  if (test == nullptr || way_back == nullptr || test->isUnconditional() || way_back->isConditional() ||
      loop->contains(test->getSuccessor(1)) || !test->getSuccessor(0)->phis().empty() ||
      !test->getSuccessor(1)->phis().empty())
    return std::nullopt;
  return TestedLoop{test, way_back};
}

/// The loop that runs the iterations of a worksharing loop with chunks of one.
struct CounterLoop : TestedLoop {
  /// The two stores to its counter.
  llvm::StoreInst *start;
  llvm::StoreInst *step;
  /// The loop over chunks, which a combined loop's region does not have.
  std::optional<TestedLoop> chunks;
};

std::optional<CounterLoop> find_counter_loop(const StaticLoop &loop) {
  using namespace llvm::PatternMatch;
  constexpr unsigned static_chunked = 33;
  if (loop.kind() != static_chunked || !match(&loop.chunk, m_One()))
    return std::nullopt;
  const llvm::DominatorTree tree(*loop.call.getFunction());
  const llvm::LoopInfo loops(tree);
  llvm::SmallVector<std::optional<CounterLoop>, 1> found;
  for (llvm::Instruction *user : users_of_value_in(loop.lower)) {
    auto *start = llvm::dyn_cast<llvm::StoreInst>(user);
    if (start == nullptr)
      continue;
    for (llvm::User *access : start->getPointerOperand()->users()) {
      auto *step = llvm::dyn_cast<llvm::StoreInst>(access);
      if (step == nullptr || !match(step->getValueOperand(), m_Add(m_Value(), m_Value())))
        continue;
      const llvm::Loop *inner = loops.getLoopFor(step->getParent());
      const std::optional<TestedLoop> tested = read_tested_loop(inner);
      if (!tested || tested->way_back->getParent() != step->getParent())
        return std::nullopt;
      const llvm::Loop *outer = inner->getParentLoop();
      const bool has_chunks = outer != nullptr && !outer->contains(&loop.call);
      found.push_back(CounterLoop{*tested, start, step,
                                  has_chunks ? read_tested_loop(outer, start->getParent()) : std::nullopt});
      if (has_chunks != found.back()->chunks.has_value())
        return std::nullopt;
    }
  }
  // An `if` clause on `simd` makes two such loops, which are left as they are.
  return found.size() == 1 ? found.front() : std::nullopt;
}

/// Makes the back edge conditional, so that the loop ends if `leaves` is true.
llvm::BranchInst *leave_if(const TestedLoop &loop, llvm::Value *leaves) {
  llvm::BranchInst *branch =
      llvm::IRBuilder<>(loop.way_back)
          .CreateCondBr(leaves, loop.test->getSuccessor(1), loop.way_back->getSuccessor(0));
  branch->copyMetadata(*loop.way_back);
  loop.way_back->eraseFromParent();
  return branch;
}

/// The test comes before the step, so that no counter can wrap.
void step_by_team_size(const StaticLoop &loop, const CounterLoop &inner, const TestedLoop &chunks) {
  llvm::Type *type = inner.step->getValueOperand()->getType();
  llvm::Value *last = llvm::IRBuilder<>(&loop.call).CreateLoad(type, &loop.upper);
  llvm::IRBuilder<> builder(inner.step);
  llvm::Value *counter = builder.CreateLoad(type, inner.step->getPointerOperand());
  llvm::Value *stride = builder.CreateLoad(type, &loop.stride);
  llvm::Value *is_last = builder.CreateICmpULT(builder.CreateNUWSub(last, counter), stride);
  // The sum is read only if there is another iteration.
  inner.step->setOperand(
      0, builder.CreateAdd(counter, stride, "", /*HasNUW=*/true,
                           /*HasNSW=*/!loop.call.getCalledOperand()->getName().ends_with("u")));
  leave_if(inner, is_last)->setSuccessor(1, inner.test->getSuccessor(0));
  chunks.way_back->setSuccessor(0, chunks.test->getSuccessor(1));
  chunks.way_back->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
}

llvm::Value *has_form(llvm::IRBuilder<> &builder, LoopForm form) {
  llvm::CallInst *own = call_runtime(builder, query::loop_form, builder.getInt32Ty());
  llvm::Function &query = *own->getCalledFunction();
  query.setDoesNotAccessMemory();
  query.setNotConvergent();
  query.setWillReturn();
  return builder.CreateICmpEQ(own, builder.getInt32(static_cast<unsigned>(form)));
}

/// In a specialized form, every team starts the region exactly once.
void add_forms_to_teams(const StaticLoop &loop, const TestedLoop &chunks) {
  llvm::IRBuilder<> builder(&loop.call);
  llvm::Value *span = builder.CreateLoad(loop.chunk.getType(), &loop.upper);
  call_runtime(builder, "__ferry_begin_combined_loop", nullptr,
               builder.CreateZExt(span, builder.getInt64Ty()));
  llvm::Value *is_specialized = builder.CreateNot(has_form(builder, LoopForm::general));
  builder.SetInsertPoint(chunks.test);
  chunks.test->setCondition(builder.CreateLogicalOr(is_specialized, chunks.test->getCondition()));
  leave_if(chunks, is_specialized);
}

void add_forms_to_threads(const StaticLoop &loop, const CounterLoop &inner) {
  loop.add_flags(pass_interface::specializable_loop);
  llvm::IRBuilder<> builder(inner.start);
  llvm::Type *type = loop.chunk.getType();
  llvm::Type *word = builder.getInt32Ty();
  const auto read = [&](llvm::Value &bound) {
    return builder.CreateTrunc(builder.CreateLoad(type, &bound), word);
  };
  llvm::Value *is_general = has_form(builder, LoopForm::general);
  llvm::Value *is_single = has_form(builder, LoopForm::single);
  llvm::Value *end = read(loop.upper);
  llvm::Value *stride = read(loop.stride);
  llvm::Value *narrow = add_variable(*loop.call.getFunction(), word, llvm::Align(4));
  llvm::Value *counter = inner.step->getPointerOperand();
  builder.CreateStore(read(loop.lower), narrow);

  builder.SetInsertPoint(inner.test);
  inner.test->setCondition(builder.CreateSelect(
      is_general, inner.test->getCondition(), builder.CreateICmpULT(builder.CreateLoad(word, narrow), end)));
  llvm::BasicBlock *body = inner.test->getSuccessor(0);
  builder.SetInsertPoint(body, body->getFirstInsertionPt());
  builder.CreateStore(builder.CreateSelect(is_general, builder.CreateLoad(type, counter),
                                           builder.CreateZExt(builder.CreateLoad(word, narrow), type, "",
                                                              /*IsNonNeg=*/true)),
                      counter);
  builder.SetInsertPoint(inner.way_back);
  builder.CreateStore(
      builder.CreateAdd(builder.CreateLoad(word, narrow), stride, "", /*HasNUW=*/true, /*HasNSW=*/true),
      narrow);

  llvm::BranchInst *way_back = leave_if(inner, is_single);
  llvm::LLVMContext &context = builder.getContext();
  way_back->setMetadata(llvm::LLVMContext::MD_loop,
                        llvm::makePostTransformationMetadata(
                            context, way_back->getMetadata(llvm::LLVMContext::MD_loop), {},
                            llvm::MDNode::get(context, llvm::MDString::get(context, thread_loop_mark))));
}

bool add_specialized_forms(const StaticLoop &of_teams, llvm::ArrayRef<llvm::CallInst *> worksharing_loops) {
  llvm::Function *region = of_teams.find_chunk_region();
  if (region == nullptr || !region->hasFnAttribute(attribute::chunk))
    return false;
  const auto *own = llvm::find_if(
      worksharing_loops, [region](const llvm::CallInst *call) { return call->getFunction() == region; });
  if (own == worksharing_loops.end())
    return false;
  const StaticLoop of_threads(**own);
  const llvm::DominatorTree tree(*of_teams.call.getFunction());
  const llvm::LoopInfo loops(tree);
  const llvm::Loop *around = loops.getLoopFor(of_teams.find_chunk_start()->getParent());
  const std::optional<TestedLoop> chunks = read_tested_loop(around);
  const std::optional<CounterLoop> inner = find_counter_loop(of_threads);
  // A `simd` with an `if` clause calls the region from two loops.
  if (!chunks || around->contains(&of_teams.call) || !inner || inner->chunks || !region->hasOneUser())
    return false;
  add_forms_to_teams(of_teams, *chunks);
  add_forms_to_threads(of_threads, *inner);
  region->addFnAttr(attribute::specializable_chunk);
  return true;
}

} // namespace

bool flatten_interleaved_loops(llvm::Module &module) {
  const auto worksharing_loops = calls_to(module, "__kmpc_for_static_init_");
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, "__kmpc_distribute_static_init_"))
    changed |= add_specialized_forms(StaticLoop(*call), worksharing_loops);
  for (llvm::CallInst *call : worksharing_loops) {
    const StaticLoop loop(*call);
    if (const std::optional<CounterLoop> inner = find_counter_loop(loop); inner && inner->chunks) {
      step_by_team_size(loop, *inner, *inner->chunks);
      changed = true;
    }
  }
  return changed;
}

} // namespace ferry::passes
