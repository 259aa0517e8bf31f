// FunctionTranslator: a function's parameters and variables, and what it does on entry and return.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

bool has_instruction(const ptx::Function &function, std::string_view start) {
  return llvm::any_of(function.instructions, [start](const ptx::Instruction &instruction) {
    return instruction.opcode.starts_with(start);
  });
}

/// The parameters whose address the function takes.
std::set<std::string_view> addressed_parameters(const ptx::Function &function) {
  std::set<std::string_view> names;
  for (const ptx::Instruction &instruction : function.instructions)
    for (const ptx::Operand &operand : instruction.operands)
      if (operand.kind == ptx::Operand::Kind::name && llvm::is_contained(function.parameters, operand.name))
        names.insert(operand.name);
  return names;
}

} // namespace

bool can_run_rows(const ptx::Function &function) {
  return function.is_kernel && llvm::none_of(function.instructions, may_suspend_thread) &&
         !has_instruction(function, "alloca");
}

llvm::AllocaInst *FunctionTranslator::native_variable(llvm::Type *type) {
  llvm::IRBuilder<> entry(&routine_->front(), routine_->front().begin());
  return entry.CreateAlloca(type);
}

// Gives the registers an initial value of 0, except those that are written once, as nearly all are. LLVM
// finds their values at no cost, and a second store would make a large function take quadratic time.
void FunctionTranslator::clear_registers() {
  SetInsertPoint(routine_->front().getFirstNonPHIOrDbgOrAlloca());
  for (const auto &[name, slot] : registers_)
    if (llvm::count_if(slot->users(), llvm::IsaPred<llvm::StoreInst>) != 1)
      CreateStore(llvm::Constant::getNullValue(slot->getAllocatedType()), slot);
  if (carry_ != nullptr)
    CreateStore(getFalse(), carry_);
}

Value *FunctionTranslator::native_buffer(u64 size) {
  llvm::AllocaInst *buffer = native_variable(llvm::ArrayType::get(getInt8Ty(), size));
  buffer->setAlignment(llvm::Align(alignof(u64)));
  return buffer;
}

Value *FunctionTranslator::parameter_pointer(const ptx::Variable &parameter) {
  if (parameter.space != ptx::Space::parameter)
    throw Unsupported("the simulator lacks parameters in registers");
  Value *&pointer = parameter_pointers_[&parameter];
  if (pointer == nullptr)
    pointer = native_buffer(parameter.size);
  return pointer;
}

void FunctionTranslator::bind_parameters(std::span<const std::string_view> names, Value *buffer) {
  Packing packing;
  for (const std::string_view name : names) {
    const ptx::Variable &parameter = *function.find_variable(name, 0);
    const u64 offset = packing.add(parameter);
    parameter_pointers_[&parameter] = CreateConstGEP1_64(getInt8Ty(), buffer, offset);
    if (function.is_kernel)
      addresses_[&parameter] = getInt64(offset);
  }
}

Value *FunctionTranslator::allocate_local(Value *size, u64 alignment) {
  Value *top = field_pointer(offsetof(Thread, local_top));
  Value *padded = CreateAdd(CreateZExt(CreateLoad(getInt32Ty(), top), getInt64Ty()), getInt64(alignment - 1));
  Value *address = CreateAnd(padded, -alignment);
  Value *end = CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, address, size);
  Value *limit = CreateZExt(fixed_field(offsetof(Thread, local_size), getInt32Ty()), getInt64Ty());
  stop_if(CreateICmpUGT(end, limit), Stop::stack_overflow);
  CreateStore(CreateTrunc(end, getInt32Ty()), top);
  return address;
}

// If a function takes a parameter's address, it gets that of a copy in local memory. A kernel's parameters
// stay where they are.
void FunctionTranslator::place_local_variables() {
  std::vector<const ptx::Variable *> variables;
  for (const ptx::Scope &scope : function.scopes)
    for (const auto &[name, variable] : scope.variables)
      if (variable.space == ptx::Space::local)
        variables.push_back(&variable);
  if (!function.is_kernel)
    for (const std::string_view name : addressed_parameters(function))
      variables.push_back(function.find_variable(name, 0));
  if (variables.empty() && !has_instruction(function, "alloca"))
    return;

  local_top_ = CreateLoad(getInt32Ty(), field_pointer(offsetof(Thread, local_top)));
  for (const ptx::Variable *variable : variables) {
    Value *address = addresses_[variable] = allocate_local(getInt64(variable->size), variable->alignment);
    if (variable->space != ptx::Space::parameter)
      continue;
    Value *copy = CreateGEP(getInt8Ty(), fixed_field(offsetof(Thread, local), getPtrTy()), address);
    CreateMemCpy(copy, {}, parameter_pointers_.at(variable), {}, variable->size);
  }
}

void FunctionTranslator::enter() {
  bind_parameters(function.results, routine_->getArg(1));
  bind_parameters(function.parameters, parameter_buffer());
  if (!function.is_kernel && has_instruction(function, "call")) {
    Value *stack = CreatePtrToInt(CreateStackSave(), getInt64Ty());
    stop_if(CreateICmpULT(stack, fixed_field(offsetof(Thread, native_stack_limit), getInt64Ty())),
            Stop::stack_overflow);
  }
  // The frame that the assembler gave the function, with its spills, decides when the GPU's stack is full.
  if (const u32 frame = program.resources_of(function).frame) {
    Value *left = field_pointer(offsetof(Thread, stack_left));
    stack_left_ = CreateLoad(getInt32Ty(), left);
    stop_if(CreateICmpULT(stack_left_, getInt32(frame)), Stop::stack_overflow);
    CreateStore(CreateSub(stack_left_, getInt32(frame)), left);
  }
  place_local_variables();
  if (can_run_rows(function))
    begin_row();
}

void FunctionTranslator::begin_row() {
  Value *first = CreateLoad(getInt32Ty(), field_pointer(offsetof(Thread, thread_index)));
  row_start_ = CreateSub(CreateLoad(getInt32Ty(), field_pointer(offsetof(Thread, number))), first);
  llvm::BasicBlock *before = GetInsertBlock();
  llvm::BasicBlock *body = new_block();
  llvm::BasicBlock *latch = new_block();
  llvm::BasicBlock *done = new_block();
  CreateBr(body);
  SetInsertPoint(body);
  row_index_ = CreatePHI(getInt32Ty(), 2);
  row_index_->addIncoming(first, before);
  // The message of a fault takes the thread's number from this field.
  CreateStore(thread_number(), field_pointer(offsetof(Thread, number)));

  SetInsertPoint(latch);
  Value *next = CreateAdd(row_index_, getInt32(1));
  row_index_->addIncoming(next, latch);
  CreateCondBr(CreateICmpULT(next, fixed_field(offsetof(Thread, row_end), getInt32Ty())), body, done);
  SetInsertPoint(done);
  leave();
  CreateUnreachable();
  next_in_row_ = latch;
  SetInsertPoint(body);
}

Value *FunctionTranslator::thread_x() {
  return row_index_ != nullptr ? row_index_ : fixed_field(offsetof(Thread, thread_index), getInt32Ty());
}

Value *FunctionTranslator::thread_number() {
  return row_index_ != nullptr ? CreateAdd(row_start_, row_index_)
                               : fixed_field(offsetof(Thread, number), getInt32Ty());
}

void FunctionTranslator::leave() {
  if (next_in_row_ != nullptr)
    return jump(next_in_row_);
  if (local_top_ != nullptr)
    CreateStore(local_top_, field_pointer(offsetof(Thread, local_top)));
  if (stack_left_ != nullptr)
    CreateStore(stack_left_, field_pointer(offsetof(Thread, stack_left)));
  CreateRetVoid();
  SetInsertPoint(new_block());
}

/// The address is in the variable's own state space, and is not generic.
Value *FunctionTranslator::address_of(const ptx::Variable &variable) {
  if (const auto known = addresses_.find(&variable); known != addresses_.end())
    return known->second;
  if (variable.space == ptx::Space::shared)
    return variable.size != 0
               ? getInt64(program.layout.offset_of(variable, &function))
               : CreateZExt(fixed_field(offsetof(Thread, dynamic_shared_address), getInt32Ty()),
                            getInt64Ty());
  if (own_variable(variable.name) == &variable)
    throw Unsupported(fmt::format("the simulator cannot take the address of '{}'", variable.name));
  return CreateAdd(ProgramTranslator::variable_base(*this), getInt64(program.layout.offset_of(variable)));
}

} // namespace ferry::sim
