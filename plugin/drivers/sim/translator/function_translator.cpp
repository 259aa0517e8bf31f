#include "plugin/drivers/sim/translator/instructions.h"

#include <llvm/IR/MDBuilder.h>

namespace ferry::sim {
namespace {

using ptx::Operand;

Handlers untyped_instructions() {
  Handlers all;
  for (Handlers family : {bit_instructions(), comparison_instructions(), conversion_instructions(),
                          memory_instructions(), control_instructions(), synchronization_instructions()})
    all.merge(family);
  return all;
}

void dispatch(FunctionTranslator &t) {
  static const Handlers untyped = untyped_instructions();
  static const Handlers integer = integer_instructions();
  static const Handlers floating = floating_instructions();
  if (const auto found = untyped.find(t.op.name); found != untyped.end())
    return found->second(t);
  const Handlers &family = !t.op.types.empty() && t.op.types.back().is_float() ? floating : integer;
  const auto found = family.find(t.op.name);
  if (found == family.end())
    throw Unsupported();
  t.for_each_element(found->second);
}

template <class Map>
const typename Map::mapped_type &find_label(const ptx::Function &function, unsigned scope,
                                            Map ptx::Scope::*labels, std::string_view label) {
  for (;; scope = function.scopes[scope].parent) {
    const Map &map = function.scopes[scope].*labels;
    if (const auto found = map.find(label); found != map.end())
      return found->second;
    if (scope == 0)
      throw Unsupported(fmt::format("there is no label {}", label));
  }
}

std::vector<bool> find_hot_instructions(const ptx::Function &function) {
  constexpr std::size_t largest_hot_part = 1500;
  const auto &instructions = function.instructions;
  std::vector<bool> is_hot(instructions.size(), instructions.size() <= largest_hot_part);
  for (std::size_t end = 0; end < instructions.size(); ++end) {
    if (!instructions[end].opcode.starts_with("bra") || instructions[end].operands.empty())
      continue;
    const auto &labels = function.scopes[instructions[end].scope].labels;
    const auto target = labels.find(instructions[end].operands.front().name);
    if (target != labels.end() && end - target->second <= largest_hot_part / 3)
      for (std::size_t index = target->second; index < end; ++index)
        is_hot[index] = true;
  }
  return is_hot;
}

} // namespace

bool may_suspend_thread(const ptx::Instruction &instruction) {
  static const Handlers synchronizing = synchronization_instructions();
  Opcode op(instruction.opcode);
  return synchronizing.contains(op.name) || op.name == "call" || op.name == "atom" || op.name == "red" ||
         take_ordering(op) || llvm::any_of(instruction.operands, [](const Operand &operand) {
           return is_clock_register(operand.name);
         });
}

llvm::FunctionType *routine_type(llvm::LLVMContext &context) {
  llvm::Type *pointer = llvm::PointerType::getUnqual(context);
  return llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer, pointer}, false);
}

FunctionTranslator::FunctionTranslator(ProgramTranslator &owner, ptx::Symbol symbol, llvm::Function &routine)
    : IRBuilder(routine.getContext()), program(owner), home(*symbol.module), function(*symbol.function),
      routine_(&routine), is_hot_(find_hot_instructions(function)) {}

void FunctionTranslator::translate() {
  SetInsertPoint(new_block());
  for (const ptx::Scope &scope : function.scopes)
    for (const auto &[label, index] : scope.labels)
      blocks_[index] = nullptr;
  for (auto &[index, block] : blocks_)
    block = new_block();
  enter();
  for (std::size_t index = 0; index <= function.instructions.size(); ++index) {
    if (const auto block = blocks_.find(index); block != blocks_.end()) {
      CreateBr(block->second);
      block->second->moveAfter(GetInsertBlock());
      SetInsertPoint(block->second);
    }
    if (index == function.instructions.size())
      break;
    instruction_ = &function.instructions[index];
    translate_instruction();
  }
  leave();
  CreateUnreachable();
  clear_registers();
}

void FunctionTranslator::translate_instruction() {
  llvm::BasicBlock *after = nullptr;
  try {
    if (instruction_->guard) {
      Value *condition = read(*instruction_->guard, predicate_type);
      llvm::BasicBlock *guarded = new_block();
      CreateCondBr(condition, guarded, after = new_block());
      SetInsertPoint(guarded);
    }
    op = Opcode(instruction_->opcode);
    dispatch(*this);
    op.require_all_taken();
  } catch (const Unsupported &reason) {
    // An unsupported instruction fails only if a thread reaches it, so the rest of the program can still run.
    element_.reset();
    stop(Stop::unsupported, *reason.what() != '\0' ? reason.what()
                                                   : fmt::format("the simulator lacks the instruction '{}'",
                                                                 instruction_->opcode));
  }
  if (after == nullptr)
    return;
  CreateBr(after);
  SetInsertPoint(after);
}

const Operand &FunctionTranslator::operand(std::size_t index) const {
  if (index >= operand_count())
    throw Unsupported();
  return instruction_->operands[index];
}

Value *FunctionTranslator::site() {
  return getInt64(instruction_ != nullptr ? program.site_of(home, instruction_->line) : 0);
}

const ptx::Variable *FunctionTranslator::own_variable(std::string_view name) const {
  return function.find_variable(name, instruction_->scope);
}

Value *FunctionTranslator::never_changes(llvm::LoadInst *value) {
  value->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(getContext(), {}));
  return value;
}

Value *FunctionTranslator::service_pointer(std::size_t offset) {
  Value *services = CreateLoad(getPtrTy(), field_pointer(offsetof(Thread, services)));
  return CreateLoad(getPtrTy(), CreateConstGEP1_64(getInt8Ty(), services, offset));
}

llvm::CallInst *FunctionTranslator::call_service(std::size_t offset,
                                                 std::initializer_list<Value *> arguments) {
  llvm::SmallVector<Value *> values{thread()};
  for (Value *argument : arguments)
    values.push_back(CreateZExt(to_bits(argument), getInt64Ty()));
  llvm::SmallVector<llvm::Type *> types(values.size(), getInt64Ty());
  types.front() = getPtrTy();
  return CreateCall(llvm::FunctionType::get(getInt64Ty(), types, false), service_pointer(offset), values);
}

void FunctionTranslator::jump(llvm::BasicBlock *target) {
  CreateBr(target);
  SetInsertPoint(new_block());
}

void FunctionTranslator::stop(Stop reason, const std::string &text) {
  Value *string = text.empty() ? getInt64(0) : CreatePtrToInt(CreateGlobalString(text), getInt64Ty());
  call_service(offsetof(Services, stop), {code(reason), string, site()});
  CreateUnreachable();
  SetInsertPoint(new_block());
}

void FunctionTranslator::stop_if(Value *condition, Stop reason) {
  llvm::BasicBlock *stopping = new_block();
  llvm::BranchInst *branch = CreateCondBr(condition, stopping, stopping, rarely());
  SetInsertPoint(stopping);
  stop(reason);
  branch->setSuccessor(1, GetInsertBlock());
}

llvm::BasicBlock *FunctionTranslator::labelled_block(std::string_view label) const {
  return blocks_.at(find_label(function, instruction_->scope, &ptx::Scope::labels, label));
}

const std::vector<std::string_view> &FunctionTranslator::branch_table(std::string_view label) const {
  return find_label(function, instruction_->scope, &ptx::Scope::branch_tables, label);
}

llvm::MDNode *FunctionTranslator::rarely() {
  return llvm::MDBuilder(getContext()).createUnlikelyBranchWeights();
}

} // namespace ferry::sim
