#include "compiler/passes/optimize/lane_memory.h"

#include "compiler/passes/analysis/escapes.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/analysis/thread_use.h"
#include "compiler/passes/ir.h"
#include "include/contract/pass_interface.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

using contract::LaneObstacle;

/// A block has room for this many bytes of team variables, beside the runtime's.
constexpr std::uint64_t most_team_bytes = 32 * 1024;

bool ends_league(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && callee_has(*call, FERRY_COLLECTIVE_SECTION);
}

/// Each lane makes such a call for itself, or the call ends the kernel.
bool is_bookkeeping(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr &&
         (is_loop_entry(*callee) || ends_league(*call) || call->isLifetimeStartOrEnd() ||
          call->doesNotReturn() || llvm::isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(call) ||
          callee->getName() == "__ferry_heap_mark" || callee->getName() == "__ferry_pop_variables");
}

/// Null unless it is a store, or an intrinsic that copies or fills.
const llvm::Value *find_destination(const llvm::Instruction &instruction) {
  if (const auto *fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return fill->getDest();
  const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store != nullptr ? store->getPointerOperand() : nullptr;
}

/// The uses of the variable's address, and of those within it, that do not just compute another.
llvm::SmallVector<const llvm::Use *> list_final_uses(const llvm::AllocaInst &variable) {
  llvm::SmallVector<const llvm::Use *> uses;
  llvm::SetVector<const llvm::Value *> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const llvm::Use &use : addresses[next]->uses())
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(use.getUser()))
        addresses.insert(use.getUser());
      else if (!expect<llvm::Instruction>(use.getUser())->isLifetimeStartOrEnd())
        uses.push_back(&use);
  return uses;
}

bool may_write_through(const llvm::Use &use) {
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser()))
    return !call->onlyReadsMemory() && !call->onlyReadsMemory(use.getOperandNo());
  return expect<llvm::Instruction>(use.getUser())->mayWriteToMemory();
}

/// Clang keeps a worksharing loop's bounds in memory, where each lane has its own.
bool holds_bounds(const llvm::AllocaInst &variable) {
  return llvm::any_of(variable.users(), [](const llvm::User *user) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    return call != nullptr && call->getCalledOperand()->getName().starts_with("__kmpc_for_static_init_");
  });
}

} // namespace

const LaneLoop *LaneMemory::loop_around(const llvm::Value *instruction) const {
  const auto *found =
      llvm::find_if(loops_, [instruction](const LaneLoop *loop) { return loop->contains(instruction); });
  return found != loops_.end() ? *found : nullptr;
}

bool LaneMemory::is_own(const llvm::Value *address) const {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, [this](const llvm::Value *object) {
    const auto *constant = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return (llvm::isa<llvm::AllocaInst>(object) && !llvm::is_contained(team_variables_, object)) ||
           (constant != nullptr && constant->isConstant());
  });
}

bool LaneMemory::writes_team_memory(const llvm::Instruction &instruction) const {
  if (!instruction.mayWriteToMemory() || is_bookkeeping(instruction))
    return false;
  if (const llvm::Value *destination = find_destination(instruction))
    return !is_own(destination);
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call == nullptr || !call->onlyAccessesArgMemory() ||
         llvm::any_of(call->args(), [this](const llvm::Use &argument) {
           return argument->getType()->isPointerTy() && may_write_through(argument) && !is_own(argument);
         });
}

bool LaneMemory::reads_team_memory(const llvm::Instruction &instruction) const {
  if (const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
    return !is_own(copy->getSource());
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return load != nullptr ? !is_own(load->getPointerOperand())
                         : instruction.mayReadFromMemory() && !is_bookkeeping(instruction);
}

LaneObstacle LaneMemory::place_variable(llvm::AllocaInst &variable, const LaneLoop &loop) {
  const llvm::SmallVector<const llvm::Use *> uses = list_final_uses(variable);
  const auto is_inside = [&loop](const llvm::Use *use) { return loop.contains(use->getUser()); };
  const LaneLoop *home = uses.empty() ? nullptr : loop_around(uses.front()->getUser());
  if (llvm::all_of(uses, is_inside) || holds_bounds(variable) ||
      (home != nullptr && llvm::none_of(uses, is_inside)))
    return LaneObstacle::none;
  const bool is_confined = stays_in_frame(variable, [](const llvm::CallBase &call, const llvm::Use &use) {
    return is_bookkeeping(call) || call.doesNotCapture(call.getArgOperandNo(&use));
  });
  if (!is_confined)
    return LaneObstacle::writes_common_place;
  for (const llvm::Use *use : llvm::make_filter_range(uses, is_inside)) {
    const auto &user = *expect<llvm::Instruction>(use->getUser());
    if (!may_write_through(*use) || is_bookkeeping(user))
      continue;
    if (find_destination(user) != use->get() || !loop.varies(use->get()))
      return LaneObstacle::writes_common_place;
    team_variables_.insert(&variable);
  }
  return LaneObstacle::none;
}

/// Whether the lanes can all run it, or the first alone.
bool LaneMemory::suits_all_lanes(const llvm::Instruction &instruction) const {
  if (is_bookkeeping(instruction))
    return true;
  if (llvm::isa<llvm::AtomicRMWInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction))
    return instruction.use_empty();
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && !suits_loop(*call))
    return false;
  return !instruction.isAtomic() && !instruction.isVolatile() && !writes_team_memory(instruction);
}

bool LaneMemory::suits_loop(const llvm::CallBase &call) const {
  return is_bookkeeping(call) || llvm::all_of(graph_.callees(call), [this](llvm::Function *callee) {
           return ignores_threads(*callee, graph_, /*allows_loops=*/false);
         });
}

LaneObstacle LaneMemory::find_obstacle() {
  for (const LaneLoop *loop : loops_)
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(kernel_))
      if (const LaneObstacle obstacle = place_variable(*variable, *loop); obstacle != LaneObstacle::none)
        return obstacle;
  std::uint64_t team_bytes = 0;
  for (const llvm::AllocaInst *variable : team_variables_)
    team_bytes += size_of(*variable).value();
  if (team_bytes > most_team_bytes)
    return LaneObstacle::writes_common_place;

  for (const llvm::Instruction &instruction : llvm::instructions(kernel_)) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (loop_around(&instruction) != nullptr ? call != nullptr && !suits_loop(*call)
                                             : !suits_all_lanes(instruction))
      return LaneObstacle::has_unknown_call;
    // A program may count on one thread to run a loop whose iterations all use one element as scratch.
    const llvm::Value *destination = find_destination(instruction);
    for (const LaneLoop *loop : loops_)
      if (destination != nullptr && loop->contains(&instruction) && !instruction.isAtomic() &&
          !is_own(destination) && !loop->varies(destination))
        return LaneObstacle::writes_common_place;
  }
  return LaneObstacle::none;
}

bool LaneMemory::needs_no_barrier(const LaneLoop &innermost, llvm::AAResults &aliases) const {
  llvm::SmallVector<llvm::Instruction *> writes = innermost.instructions();
  llvm::erase_if(writes,
                 [this](const llvm::Instruction *instruction) { return !writes_team_memory(*instruction); });
  const auto is_independent = [&](const llvm::Instruction &instruction) {
    if (ends_league(instruction) || writes_team_memory(instruction))
      return false;
    const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    return !reads_team_memory(instruction) ||
           (load != nullptr && llvm::none_of(writes, [&](const llvm::Instruction *write) {
              // The place may be that of another iteration.
              return llvm::isModSet(aliases.getModRefInfo(
                  write,
                  llvm::MemoryLocation::getBeforeOrAfter(load->getPointerOperand(), load->getAAMetadata())));
            }));
  };
  return !has_team_variables() &&
         llvm::all_of(llvm::instructions(kernel_), [&](const llvm::Instruction &instruction) {
           return innermost.contains(&instruction) || is_independent(instruction);
         });
}

void LaneMemory::place_barriers() {
  // The accesses since the latest barrier.
  enum Access : unsigned { read = 1, written_by_first = 2, written = 4, is_over = 8 };
  const auto accesses_of = [this](const llvm::Instruction &instruction) {
    const LaneLoop *loop = loop_around(&instruction);
    if (loop != nullptr && loop->enter != &instruction)
      return 0U;
    if (loop == nullptr)
      return writes_team_memory(instruction)  ? unsigned{written_by_first}
             : reads_team_memory(instruction) ? unsigned{read}
                                              : 0U;
    unsigned all = 0;
    for (const llvm::Instruction *inner : loop->instructions())
      all |= (reads_team_memory(*inner) ? unsigned{read} : 0U) |
             (writes_team_memory(*inner) ? unsigned{written} : 0U);
    return all;
  };
  const auto conflicts = [](unsigned one, unsigned other) {
    return ((one & written) != 0 && other != 0) || ((one & written_by_first) != 0 && (other & read) != 0);
  };
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> at_start;
  llvm::SetVector<llvm::Instruction *> places;
  const llvm::ReversePostOrderTraversal<llvm::Function *> blocks(&kernel_);
  for (bool changed = true; std::exchange(changed, false);)
    for (llvm::BasicBlock *block : blocks) {
      unsigned pending = at_start[block];
      for (llvm::Instruction &instruction : *block) {
        // After the teams' reduction one thread goes on alone.
        pending = ends_league(instruction) ? is_over : pending;
        const unsigned own = accesses_of(instruction);
        if ((pending & is_over) == 0 && (conflicts(pending, own) || conflicts(own, pending)))
          places.insert(&instruction);
        pending = places.contains(&instruction) ? own : pending | own;
      }
      for (const llvm::BasicBlock *next : llvm::successors(block)) {
        changed |= (pending & ~at_start[next]) != 0;
        at_start[next] |= pending;
      }
    }
  for (llvm::Instruction *place : places) {
    llvm::IRBuilder<> builder(place);
    call_runtime(builder, "__ferry_lane_barrier", nullptr);
  }
}

void LaneMemory::share() {
  auto writes = list_all<llvm::Instruction>(kernel_);
  llvm::erase_if(writes, [this](const llvm::Instruction *instruction) {
    return loop_around(instruction) != nullptr || !writes_team_memory(*instruction);
  });
  place_barriers();
  for (llvm::Instruction *write : writes) {
    llvm::IRBuilder<> builder(write);
    llvm::Value *is_first = builder.CreateIsNull(call_runtime(builder, "__ferry_lane", builder.getInt32Ty()));
    llvm::Instruction *end = llvm::SplitBlockAndInsertIfThen(is_first, write, /*Unreachable=*/false);
    write->moveBefore(*end->getParent(), end->getIterator());
  }
  for (llvm::AllocaInst *variable : team_variables_)
    make_team_variable(*variable);
}

} // namespace ferry::passes
