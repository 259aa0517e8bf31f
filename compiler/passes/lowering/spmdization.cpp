// SPMD-ization: all the threads of a block run a kernel's sequential code, with the effect of one thread
// running it. They are then all at each parallel region already, with its arguments in their registers.
//
// - All the threads compute the conditions of branches, and the arguments of regions.
// - The first thread alone does all else. Where the others need such a result, it goes through shared memory.
// - A variable is *replicated*, with a copy on each thread's stack, if it is small and only the sequential
//   code changes it. Any other is in shared memory.
// - A barrier separates two accesses of different threads, unless both read.
#include "compiler/passes/lowering/spmdization.h"
#include "compiler/passes/analysis/escapes.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/ir.h"
#include "include/contract/pass_interface.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// Accesses since the latest barrier. Each field is a bit mask of these two kinds of memory.
struct Accesses {
  static constexpr unsigned team_variables = 1;
  static constexpr unsigned outside = 2;
  static constexpr unsigned any = team_variables | outside;

  unsigned read_by_first = 0;
  unsigned written_by_first = 0;
  unsigned read_by_all = 0;
  unsigned written_by_all = 0;

  bool operator==(const Accesses &) const = default;
  Accesses operator|(const Accesses &other) const {
    return {read_by_first | other.read_by_first, written_by_first | other.written_by_first,
            read_by_all | other.read_by_all, written_by_all | other.written_by_all};
  }
  bool needs_barrier_after(const Accesses &other) const {
    return conflicts_with(other) || other.conflicts_with(*this);
  }

private:
  bool conflicts_with(const Accesses &other) const {
    return ((written_by_first & other.read_by_all) |
            (written_by_all &
             (other.read_by_first | other.written_by_first | other.read_by_all | other.written_by_all))) != 0;
  }
};

bool is_uniform_call(const llvm::CallBase &call) {
  return callee_has(call, FERRY_UNIFORM_SECTION) || callee_has(call, FERRY_SETTER_SECTION);
}

bool is_collective_call(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         SequentialCalls::is_collective(*call->getCalledFunction());
}

llvm::SmallVector<const llvm::Value *> objects_of(const llvm::Value *address) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

bool is_replicated(const llvm::Value *address) {
  return llvm::isa<llvm::AllocaInst>(objects_of(address).front());
}

unsigned memory_of(const llvm::Value *address) {
  unsigned memory = 0;
  for (const llvm::Value *object : objects_of(address))
    if (const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(object))
      memory |= global->isConstant()                        ? 0
                : global->getAddressSpace() == shared_space ? Accesses::team_variables
                                                            : Accesses::outside;
    else if (!llvm::isa<llvm::AllocaInst>(object))
      memory |= llvm::isa<llvm::Argument>(object) ? Accesses::outside : Accesses::any;
  return memory;
}

/// A uniform call can be made by all the threads if it writes only their own variables.
bool has_own_arguments(const llvm::CallBase &call) {
  return llvm::all_of(call.args(), [](const llvm::Value *argument) {
    return !argument->getType()->isPointerTy() || llvm::isa<llvm::ConstantPointerNull>(argument) ||
           memory_of(argument) == 0;
  });
}

class Spmdization {
public:
  Spmdization(llvm::Function &kernel, const SequentialCalls &calls) : kernel_(kernel), calls_(calls) {}

  void share_variables(std::uint64_t largest_replicated) {
    const auto keeps_copies_uniform = [](const llvm::CallBase &call, const llvm::Use &use) {
      const unsigned index = call.getArgOperandNo(&use);
      if (is_uniform_call(call))
        return has_own_arguments(call);
      return call.isByValArgument(index) || (call.onlyReadsMemory(index) && call.doesNotCapture(index));
    };
    // Sharing one variable can stop a uniform call from running on all the threads, and then the call's other
    // variables must be shared too.
    for (bool changed = true; std::exchange(changed, false);)
      for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(kernel_))
        if (size_of(*variable) &&
            (size_of(*variable) > largest_replicated || !stays_in_frame(*variable, keeps_copies_uniform))) {
          make_team_variable(*variable);
          has_team_variables_ = changed = true;
        }
  }

  void find_what_all_run() {
    for (llvm::Instruction &instruction : llvm::instructions(kernel_))
      if (must_run_on_all(instruction))
        on_all_.insert(&instruction);
    for (std::size_t next = 0; next < on_all_.size(); ++next)
      for (llvm::Use &operand : on_all_[next]->operands())
        if (auto *source = llvm::dyn_cast<llvm::Instruction>(operand))
          on_all_.insert(on_all_.contains(source) || can_repeat(*source) ? source : broadcast(*source));
  }

  void place_barriers() {
    const llvm::DominatorTree tree(kernel_);
    const llvm::LoopInfo loops(tree);
    llvm::DenseMap<const llvm::BasicBlock *, Accesses> at_start;
    llvm::SetVector<llvm::Instruction *> places;
    const llvm::ReversePostOrderTraversal<llvm::Function *> blocks(&kernel_);
    for (bool changed = true; std::exchange(changed, false);)
      for (llvm::BasicBlock *block : blocks) {
        Accesses pending = at_start[block];
        for (llvm::Instruction &instruction : *block) {
          const Accesses own = accesses_of(instruction);
          // A barrier that only a loop's first round needs goes before the loop.
          if (pending.needs_barrier_after(instruction.isTerminator() ? accesses_of_loops_after(*block, loops)
                                                                     : own))
            places.insert(&instruction);
          pending = places.contains(&instruction) ? own : pending | own;
        }
        for (const llvm::BasicBlock *next : llvm::successors(block)) {
          Accesses &known = at_start[next];
          changed |= std::exchange(known, known | pending) != (known | pending);
        }
      }
    for (llvm::Instruction *place : places) {
      llvm::IRBuilder<> builder(place);
      on_all_.insert(call_runtime(builder, "__ferry_block_barrier", nullptr));
    }
  }

  void guard_the_rest() {
    llvm::SmallVector<llvm::SmallVector<llvm::Instruction *>> runs(1);
    for (llvm::Instruction *instruction : list_all<llvm::Instruction>(kernel_)) {
      auto &run = runs.back();
      const bool is_harmless =
          llvm::isa<llvm::PHINode>(instruction) ||
          (!llvm::isa<llvm::CallBase>(instruction) && !instruction->mayReadOrWriteMemory() &&
           llvm::isSafeToSpeculativelyExecute(instruction));
      if (!on_all_.contains(instruction)) {
        if (!is_harmless || !run.empty())
          run.push_back(instruction);
      } else if (!run.empty() && is_harmless) {
        instruction->moveBefore(*instruction->getParent(), run.front()->getIterator());
      } else if (!run.empty()) {
        runs.emplace_back();
      }
    }
    runs.pop_back();
    for (const auto &run : runs)
      guard(run);
    // The other threads reach an `unreachable` when only the first has made the call that does not return.
    if (!runs.empty())
      for (llvm::UnreachableInst *end : list_all<llvm::UnreachableInst>(kernel_))
        llvm::ReplaceInstWithInst(end, llvm::ReturnInst::Create(kernel_.getContext()));
  }

private:
  bool must_run_on_all(const llvm::Instruction &instruction) const {
    if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      return is_replicated(store->getPointerOperand());
    if (const auto *copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
      return is_replicated(copy->getDest());
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      return is_collective_call(*call) || (is_uniform_call(*call) && has_own_arguments(*call)) ||
             call->isLifetimeStartOrEnd() || llvm::isa<llvm::NoAliasScopeDeclInst>(call);
    return instruction.isTerminator() || llvm::isa<llvm::AllocaInst>(instruction);
  }

  bool can_repeat(const llvm::Instruction &instruction) const {
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      return load->isSimple() || is_replicated(load->getPointerOperand());
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      return calls_.is_uniform_read(*call);
    return !instruction.mayReadOrWriteMemory();
  }

  /// Returns the load that takes the result's place.
  llvm::Instruction *broadcast(llvm::Instruction &result) {
    llvm::IRBuilder<> builder(result.getNextNode());
    llvm::Value *slot = add_team_variable(kernel_, result.getType(),
                                          kernel_.getDataLayout().getABITypeAlign(result.getType()));
    llvm::LoadInst *load = builder.CreateLoad(result.getType(), slot);
    result.replaceAllUsesWith(load);
    llvm::IRBuilder<>(load).CreateStore(&result, slot);
    return load;
  }

  Accesses accesses_of(llvm::Instruction &instruction) const {
    if (is_collective_call(instruction)) {
      // Without variables of the team's, the chunks of a loop are as independent as its iterations.
      const bool is_independent =
          callee_has(expect<llvm::CallBase>(instruction), attribute::chunk) && !has_team_variables_;
      return {.read_by_all = Accesses::any, .written_by_all = is_independent ? 0U : Accesses::any};
    }
    unsigned reads = instruction.mayReadFromMemory() ? Accesses::any : 0U;
    unsigned writes = instruction.mayWriteToMemory() ? Accesses::any : 0U;
    if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
        address != nullptr && !instruction.isAtomic()) {
      reads &= memory_of(address);
      writes &= memory_of(address);
    } else if (const auto *fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(fill);
      reads = copy != nullptr ? memory_of(copy->getSource()) : 0;
      writes = memory_of(fill->getDest());
    } else if (llvm::isa<llvm::CallBase>(instruction) &&
               (must_run_on_all(instruction) || llvm::isa<llvm::AssumeInst>(instruction))) {
      return {};
    }
    return on_all_.contains(&instruction) ? Accesses{.read_by_all = reads}
                                          : Accesses{.read_by_first = reads, .written_by_first = writes};
  }

  /// The accesses of the loops that are entered from this block.
  Accesses accesses_of_loops_after(const llvm::BasicBlock &block, const llvm::LoopInfo &loops) const {
    Accesses all;
    for (const llvm::BasicBlock *next : llvm::successors(&block))
      if (const llvm::Loop *loop = loops.getLoopFor(next); loop != nullptr && !loop->contains(&block))
        for (llvm::BasicBlock *member : loop->blocks())
          for (llvm::Instruction &instruction : *member)
            all = all | accesses_of(instruction);
    return all;
  }

  /// The instructions are consecutive.
  static void guard(llvm::ArrayRef<llvm::Instruction *> run) {
    llvm::IRBuilder<> builder(run.front());
    llvm::BasicBlock *before = builder.GetInsertBlock();
    llvm::Value *is_first = call_runtime(builder, "__ferry_is_first_thread", builder.getInt1Ty());
    llvm::Instruction *end = llvm::SplitBlockAndInsertIfThen(is_first, run.front(), /*Unreachable=*/false);
    llvm::BasicBlock *guarded = end->getParent();
    llvm::BasicBlock *after = end->getSuccessor(0);
    guarded->splice(guarded->begin(), after, run.front()->getIterator(),
                    std::next(run.back()->getIterator()));
    builder.SetInsertPoint(after, after->begin());
    for (llvm::Instruction *instruction : run) {
      const auto is_outside = [guarded](const llvm::Use &use) {
        return expect<llvm::Instruction>(use.getUser())->getParent() != guarded;
      };
      if (llvm::none_of(instruction->uses(), is_outside))
        continue;
      llvm::PHINode *result = builder.CreatePHI(instruction->getType(), 2);
      instruction->replaceUsesWithIf(result, is_outside);
      result->addIncoming(instruction, guarded);
      result->addIncoming(llvm::PoisonValue::get(instruction->getType()), before);
    }
  }

  llvm::Function &kernel_;
  const SequentialCalls &calls_;
  bool has_team_variables_ = false;
  llvm::SetVector<llvm::Instruction *> on_all_;
};

} // namespace

void spmdize(llvm::Function &kernel, const SequentialCalls &calls, std::uint64_t largest_replicated) {
  Spmdization kernel_code(kernel, calls);
  kernel_code.share_variables(largest_replicated);
  kernel_code.find_what_all_run();
  kernel_code.place_barriers();
  kernel_code.guard_the_rest();
}

} // namespace ferry::passes
