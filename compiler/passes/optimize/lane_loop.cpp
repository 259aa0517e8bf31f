#include "compiler/passes/optimize/lane_loop.h"

#include "compiler/passes/ir.h"

#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes {
namespace {

namespace free_loop = contract::free_loop;

bool is_call_of(const llvm::Value *value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName() == name;
}

/// Whether the value, or any from which the loop computes it, passes the test.
bool depends_on(const LaneLoop &loop, const llvm::Value *value,
                llvm::function_ref<bool(const llvm::Value *)> test) {
  llvm::SetVector<const llvm::Value *> sources;
  sources.insert(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (test(sources[next]))
      return true;
    if (loop.contains(sources[next]))
      for (const llvm::Value *operand : expect<llvm::Instruction>(sources[next])->operands())
        sources.insert(operand);
  }
  return false;
}

bool is_counter(const LaneLoop &loop, const llvm::PHINode &phi, const llvm::Loop &natural) {
  const auto is_step = [&loop](const llvm::Value *value) {
    return is_call_of(value, free_loop::step) &&
           expect<llvm::CallInst>(value)->getArgOperand(0) == loop.enter;
  };
  return llvm::all_of(phi.blocks(), [&](const llvm::BasicBlock *from) {
    const auto *sum = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(from));
    return !natural.contains(from) ||
           (sum != nullptr &&
            (sum->getOpcode() == llvm::Instruction::Add || llvm::isa<llvm::GetElementPtrInst>(sum)) &&
            llvm::is_contained(sum->operands(), &phi) &&
            llvm::any_of(sum->operands(), [&](const llvm::Value *part) {
              const auto is_outside = [&natural](const llvm::Value *source) {
                return natural.isLoopInvariant(source);
              };
              const auto *computed = llvm::dyn_cast<llvm::Instruction>(part);
              return part != &phi && depends_on(loop, part, is_step) &&
                     (is_outside(part) || llvm::all_of(computed->operands(), is_outside));
            }));
  });
}

/// Whether the result grows by a few bytes or elements when the operand grows by 1.
bool keeps_neighbours(const llvm::Use &use) {
  constexpr std::uint64_t widest_element = 32;
  const auto *user = expect<llvm::Instruction>(use.getUser());
  if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
    if (use.getOperandNo() == 0)
      return true;
    const llvm::SmallVector<llvm::Value *> indices(address->idx_begin(),
                                                   address->idx_begin() + use.getOperandNo());
    llvm::Type *element = llvm::GetElementPtrInst::getIndexedType(address->getSourceElementType(), indices);
    return !element->isArrayTy() || user->getDataLayout().getTypeAllocSize(element) <= widest_element;
  }
  const auto *factor =
      user->getNumOperands() == 2 ? llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1)) : nullptr;
  switch (user->getOpcode()) {
  case llvm::Instruction::Mul: return factor != nullptr && factor->getValue().abs().ule(widest_element);
  case llvm::Instruction::Shl:
    return factor != nullptr && factor->getValue().ule(llvm::Log2_64(widest_element));
  case llvm::Instruction::URem:
  case llvm::Instruction::SRem: return use.getOperandNo() == 0;
  case llvm::Instruction::Add:
  case llvm::Instruction::Sub:
  case llvm::Instruction::And:
  case llvm::Instruction::Or: return true;
  default:
    return llvm::isa<llvm::CastInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst,
                     llvm::MinMaxIntrinsic>(user);
  }
}

} // namespace

bool LaneLoop::isolate() {
  for (llvm::User *user : enter->users())
    if (is_call_of(user, free_loop::leave) && std::exchange(leave, expect<llvm::CallInst>(user)) != nullptr)
      return false;
  if (leave == nullptr)
    return false;
  enter->getParent()->splitBasicBlock(enter);
  leave->getParent()->splitBasicBlock(leave->getNextNode());
  return true;
}

bool LaneLoop::find_blocks() {
  blocks.insert(enter->getParent());
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    if (blocks[next] == leave->getParent())
      continue;
    if (llvm::isa<llvm::ReturnInst>(blocks[next]->getTerminator()) ||
        llvm::is_contained(llvm::successors(blocks[next]), enter->getParent()))
      return false;
    blocks.insert(llvm::succ_begin(blocks[next]), llvm::succ_end(blocks[next]));
  }
  return true;
}

bool LaneLoop::has_flag(free_loop::Flag flag) const {
  return (expect<llvm::ConstantInt>(enter->getArgOperand(1))->getZExtValue() & flag) != 0;
}

bool LaneLoop::contains(const llvm::Value *value) const {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr && blocks.contains(const_cast<llvm::BasicBlock *>(instruction->getParent()));
}

llvm::SmallVector<llvm::Instruction *> LaneLoop::instructions() const {
  llvm::SmallVector<llvm::Instruction *> all;
  for (llvm::BasicBlock *block : blocks)
    llvm::append_range(all, llvm::make_pointer_range(*block));
  return all;
}

llvm::SmallVector<llvm::CallInst *> LaneLoop::totals() const {
  llvm::SmallVector<llvm::CallInst *> found;
  for (llvm::Instruction &instruction : *leave->getParent())
    if (is_call_of(&instruction, free_loop::total))
      found.push_back(expect<llvm::CallInst>(&instruction));
  return found;
}

llvm::SmallVector<llvm::Loop *> LaneLoop::natural_loops(const llvm::LoopInfo &loops) const {
  llvm::SmallVector<llvm::Loop *> found;
  for (const llvm::BasicBlock *block : blocks)
    if (loops.isLoopHeader(block) &&
        loops.getLoopFor(block)->getParentLoop() == loops.getLoopFor(enter->getParent()))
      found.push_back(loops.getLoopFor(block));
  return found;
}

bool LaneLoop::carries_value(const llvm::LoopInfo &loops) const {
  const llvm::SmallVector<llvm::CallInst *> results = totals();
  for (const llvm::Loop *natural : natural_loops(loops)) {
    std::size_t accumulators = 0;
    for (const llvm::PHINode &phi : natural->getHeader()->phis()) {
      if (is_counter(*this, phi, *natural))
        continue;
      const auto is_source = [&](const llvm::CallInst *total) {
        return depends_on(*this, total, [&phi](const llvm::Value *value) { return value == &phi; });
      };
      if (++accumulators > results.size() || llvm::none_of(results, is_source))
        return true;
    }
  }
  // What is computed from the totals and from earlier values is the same in all the lanes.
  llvm::SetVector<const llvm::Value *> needed;
  for (const llvm::Instruction *instruction : instructions())
    if (!llvm::all_of(instruction->users(), [this](const llvm::User *user) { return contains(user); }))
      needed.insert(instruction);
  for (std::size_t next = 0; next < needed.size(); ++next) {
    if (!contains(needed[next]) || llvm::is_contained(results, needed[next]))
      continue;
    const auto *instruction = expect<llvm::Instruction>(needed[next]);
    if (llvm::isa<llvm::PHINode>(instruction) || instruction->mayReadOrWriteMemory())
      return true;
    needed.insert(instruction->value_op_begin(), instruction->value_op_end());
  }
  return false;
}

bool LaneLoop::varies(const llvm::Value *value) const {
  // A counter that is passed by reference lies in a variable.
  const auto is_counter_in_memory = [this](const llvm::LoadInst &load) {
    const llvm::Value *variable = load.getPointerOperand();
    return llvm::isa<llvm::AllocaInst>(variable) &&
           llvm::any_of(variable->users(), [this](const llvm::User *user) {
             return llvm::isa<llvm::StoreInst>(user) && contains(user) &&
                    depends_on(*this, user->getOperand(0),
                               [this](const llvm::Value *source) { return source == enter; });
           });
  };
  return depends_on(*this, value, [&](const llvm::Value *source) {
    const auto *load = llvm::dyn_cast<llvm::LoadInst>(source);
    return source == enter || (load != nullptr && is_counter_in_memory(*load));
  });
}

void LaneLoop::resolve(llvm::Value *first, llvm::Value *step) const {
  leave->eraseFromParent();
  for (llvm::User *user : llvm::make_early_inc_range(enter->users()))
    if (is_call_of(user, free_loop::step))
      replace_instruction(*expect<llvm::Instruction>(user), step);
  replace_instruction(*enter, first);
}

unsigned count_contiguous_accesses(llvm::ArrayRef<const llvm::Value *> counters) {
  llvm::SetVector<const llvm::Value *> near(counters.begin(), counters.end());
  unsigned count = 0;
  for (std::size_t next = 0; next < near.size(); ++next)
    for (const llvm::Use &use : near[next]->uses()) {
      const llvm::Value *address = llvm::getLoadStorePointerOperand(use.getUser());
      if (address == use.get() &&
          !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address, /*MaxLookup=*/0)))
        ++count;
      else if (keeps_neighbours(use))
        near.insert(use.getUser());
    }
  return count;
}

} // namespace ferry::passes
