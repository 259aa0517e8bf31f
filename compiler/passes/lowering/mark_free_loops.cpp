// Gives clang's free loops the form of include/contract/free_loops.h.
#include "compiler/passes/analysis/annotations.h"
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"
#include "include/contract/free_loops.h"
#include "include/contract/pass_interface.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::passes {
namespace {

namespace free_loop = contract::free_loop;

/// By their variables, the numbers that follow an annotation's name. Of several lists, the greatest counts.
using Annotated = llvm::MapVector<llvm::AllocaInst *, AnnotationNumbers>;

Annotated take_with_numbers(llvm::Module &module, llvm::StringRef annotation) {
  Annotated variables;
  for (llvm::CallInst *call : calls_to(module, "llvm.var.annotation")) {
    const AnnotationNumbers numbers = read_annotation(*call, annotation);
    if (numbers.empty())
      continue;
    auto &known = variables[expect<llvm::AllocaInst>(call->getArgOperand(0)->stripPointerCasts())];
    known = std::max(known, numbers);
    call->eraseFromParent();
  }
  return variables;
}

/// Computes again, at the builder's place, what a loop's header loads from variables and computes.
llvm::Value *repeat_at(llvm::IRBuilder<> &builder, llvm::Value *value, const llvm::BasicBlock &header) {
  auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || instruction->getParent() != &header)
    return value;
  require(!llvm::isa<llvm::PHINode>(instruction) && !instruction->mayHaveSideEffects());
  llvm::Instruction *copy = instruction->clone();
  for (llvm::Use &operand : copy->operands())
    operand.set(repeat_at(builder, operand, header));
  return builder.Insert(copy);
}

/// A constant, or a load from a variable that only ever holds it.
bool is_zero(const llvm::Value *value) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(value);
  if (load == nullptr)
    return llvm::PatternMatch::match(value, llvm::PatternMatch::m_Zero());
  const auto keeps_zero = [](const llvm::User *user) {
    const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
    return store != nullptr
               ? llvm::PatternMatch::match(store->getValueOperand(), llvm::PatternMatch::m_Zero())
               : llvm::isa<llvm::LoadInst, llvm::LifetimeIntrinsic>(user);
  };
  return llvm::isa<llvm::AllocaInst>(load->getPointerOperand()) &&
         llvm::all_of(load->getPointerOperand()->users(), keeps_zero);
}

class FreeLoop {
public:
  FreeLoop(llvm::AllocaInst &counter, llvm::ArrayRef<std::uint64_t> numbers, const Annotated &totals)
      : counter_(counter), number_(numbers[0]), flags_(numbers[1]), totals_(totals) {}

  void mark() {
    for (llvm::CallInst *call : list_all<llvm::CallInst>(*counter_.getFunction()))
      if (call->getCalledOperand()->getName().starts_with("__kmpc_for_static_init_") &&
          starts_from(StaticLoop(*call).lower))
        return mark_worksharing(StaticLoop(*call));
    mark_simd();
  }

private:
  bool starts_from(llvm::Value &bound) const {
    return llvm::any_of(users_of_value_in(bound), [this](const llvm::Instruction *user) {
      return llvm::getLoadStorePointerOperand(user) == &counter_;
    });
  }

  /// Returns the first iteration and the step.
  std::pair<llvm::Value *, llvm::Value *> enter(llvm::IRBuilder<> &builder, llvm::Value *count) {
    first_ = call_runtime(builder, free_loop::enter, builder.getInt32Ty(),
                          {builder.CreateZExt(count, builder.getInt64Ty()), builder.getInt32(flags_)});
    llvm::Value *step = call_runtime(builder, free_loop::step, builder.getInt32Ty(), first_);
    return {builder.CreateZExt(first_, count->getType(), "", /*IsNonNeg=*/true),
            builder.CreateZExt(step, count->getType(), "", /*IsNonNeg=*/true)};
  }

  void leave(llvm::Instruction &place) {
    llvm::IRBuilder<> builder(&place);
    for (const auto &[variable, numbers] : totals_) {
      if (numbers[0] != number_ || variable->getFunction() != place.getFunction())
        continue;
      llvm::Type *type = variable->getAllocatedType();
      llvm::Type *bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
      const bool is_signed =
          static_cast<contract::NumberKind>(numbers[2]) == contract::NumberKind::signed_integer;
      llvm::Value *own = builder.CreateIntCast(
          builder.CreateBitCast(builder.CreateLoad(type, variable), bits), builder.getInt64Ty(), is_signed);
      llvm::Value *total = call_runtime(builder, free_loop::total, builder.getInt64Ty(),
                                        {own, builder.getInt32(numbers[1]), builder.getInt32(numbers[2])});
      builder.CreateStore(builder.CreateBitCast(builder.CreateTrunc(total, bits), type), variable);
    }
    call_runtime(builder, free_loop::leave, nullptr, first_);
  }

  /// Its chunks have one iteration, so each lane takes the bounds of another thread.
  void mark_worksharing(const StaticLoop &loop) {
    using namespace llvm::PatternMatch;
    const llvm::DominatorTree tree(*counter_.getFunction());
    llvm::CallInst *end = nullptr;
    for (llvm::CallInst *call : calls_in(*counter_.getFunction(), "__kmpc_for_static_fini"))
      if (tree.dominates(&loop.call, call) && (end == nullptr || tree.dominates(call, end)))
        end = call;
    if (end == nullptr || loop.schedule() != pass_interface::static_chunked || !match(&loop.chunk, m_One()))
      return;
    llvm::Type *type = loop.chunk.getType();
    llvm::IRBuilder<> builder(&loop.call);
    llvm::Value *count = builder.CreateAdd(builder.CreateLoad(type, &loop.upper), &loop.chunk);
    builder.SetInsertPoint(loop.call.getNextNode());
    const auto [first, step] = enter(builder, count);
    for (llvm::Value *bound : {&loop.lower, &loop.upper})
      builder.CreateStore(builder.CreateAdd(builder.CreateLoad(type, bound), first), bound);
    builder.CreateStore(builder.CreateMul(builder.CreateLoad(type, &loop.stride), step), &loop.stride);
    leave(*end);
  }

  /// `for (counter = 0; counter < count; counter += 1)`, or for clang 22's `loop` the same with `<=`. The new
  /// test comes before the step, so that the counter cannot wrap.
  void mark_simd() {
    using namespace llvm::PatternMatch;
    llvm::SmallVector<llvm::StoreInst *> stores;
    for (llvm::StoreInst *store : list_all<llvm::StoreInst>(*counter_.getFunction()))
      if (store->getPointerOperand() == &counter_)
        stores.push_back(store);
    if (stores.size() != 2 || !is_zero(stores[0]->getValueOperand()) ||
        !match(stores[1]->getValueOperand(), m_Add(m_Load(m_Specific(&counter_)), m_One())))
      return;
    const llvm::DominatorTree tree(*counter_.getFunction());
    const llvm::LoopInfo loops(tree);
    const llvm::Loop *loop = loops.getLoopFor(stores[1]->getParent());
    if (loop == nullptr || loop->getLoopLatch() != stores[1]->getParent() ||
        loop->getLoopPreheader() == nullptr)
      return;
    auto *branch = llvm::dyn_cast<llvm::BranchInst>(loop->getHeader()->getTerminator());
    auto *test = branch != nullptr && branch->isConditional()
                     ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition())
                     : nullptr;
    if (test == nullptr ||
        !(llvm::ICmpInst::isLT(test->getPredicate()) || llvm::ICmpInst::isLE(test->getPredicate())) ||
        !match(test->getOperand(0), m_Load(m_Specific(&counter_))) ||
        branch->getSuccessor(1)->getSinglePredecessor() == nullptr)
      return;

    llvm::IRBuilder<> builder(loop->getLoopPreheader()->getTerminator());
    llvm::Value *count = repeat_at(builder, test->getOperand(1), *loop->getHeader());
    if (llvm::ICmpInst::isLE(test->getPredicate()))
      count = builder.CreateAdd(count, llvm::ConstantInt::get(count->getType(), 1));
    const auto [first, step] = enter(builder, count);
    builder.CreateStore(first, &counter_);
    auto *sum = expect<llvm::BinaryOperator>(stores[1]->getValueOperand());
    sum->setOperand(1, step);
    llvm::Instruction *way_back = loop->getLoopLatch()->getTerminator();
    builder.SetInsertPoint(way_back);
    builder
        .CreateCondBr(builder.CreateICmpULE(builder.CreateNUWSub(count, sum->getOperand(0)), step),
                      branch->getSuccessor(1), branch->getSuccessor(0))
        ->copyMetadata(*way_back);
    way_back->eraseFromParent();
    leave(*branch->getSuccessor(1)->getFirstInsertionPt());
  }

  llvm::AllocaInst &counter_;
  const std::uint64_t number_;
  const unsigned flags_;
  const Annotated &totals_;
  llvm::Value *first_ = nullptr;
};

/// Flang's plugin has written the calls itself, so this is all that its modules need. A lane may find memory
/// changed on entering and on leaving a loop.
void declare_markers(llvm::Module &module) {
  for (const char *name : {free_loop::enter, free_loop::step, free_loop::total, free_loop::leave}) {
    llvm::Function *marker = module.getFunction(name);
    if (marker == nullptr)
      continue;
    marker->setDoesNotThrow();
    marker->setWillReturn();
    marker->addFnAttr(llvm::Attribute::NoMerge);
    marker->addFnAttr(llvm::Attribute::NoCallback);
    marker->setConvergent();
    if (marker->getName() == free_loop::step)
      marker->setDoesNotAccessMemory();
  }
}

} // namespace

bool mark_free_loops(llvm::Module &module) {
  const Annotated totals = take_with_numbers(module, annotation::lane_total);
  for (const auto &[counter, numbers] : take_with_numbers(module, annotation::free_loop))
    FreeLoop(*counter, numbers, totals).mark();
  declare_markers(module);
  return true;
}

} // namespace ferry::passes
