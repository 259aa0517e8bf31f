// FunctionTranslator: reading and writing the operands of an instruction.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {

llvm::Type *FunctionTranslator::type_of(ptx::Type type) {
  if (type.kind == ptx::Type::Kind::floating && type.elements == 1 && type.width == 32)
    return getFloatTy();
  if (type.kind == ptx::Type::Kind::floating && type.elements == 1 && type.width == 64)
    return getDoubleTy();
  return getIntNTy(type.total_width());
}

Value *FunctionTranslator::to_bits(Value *value) {
  return CreateBitCast(value, getIntNTy(value->getType()->getPrimitiveSizeInBits()));
}

Value *FunctionTranslator::resize(Value *value, llvm::Type *type, bool is_signed) {
  if (value->getType() == type)
    return value;
  return CreateBitCast(CreateIntCast(to_bits(value), getIntNTy(type->getPrimitiveSizeInBits()), is_signed),
                       type);
}

llvm::AllocaInst *FunctionTranslator::register_slot(const ptx::Variable &variable, std::string_view name) {
  if (variable.vector_size != 1)
    throw Unsupported("the simulator lacks vector registers");
  llvm::AllocaInst *&slot = registers_[{&variable, name}];
  if (slot == nullptr)
    slot = native_variable(type_of(variable.type));
  return slot;
}

Value *FunctionTranslator::carry_flag() {
  if (carry_ == nullptr)
    carry_ = native_variable(getInt1Ty());
  return carry_;
}

Value *FunctionTranslator::read_immediate(const ptx::Operand &source, ptx::Type type) {
  llvm::Type *wanted = type_of(type);
  if (type.is_predicate())
    return getInt1(source.value != 0);
  Value *value = getInt64(source.value);
  if (source.kind == ptx::Operand::Kind::integer || !wanted->isFloatingPointTy())
    return resize(value, wanted, true);
  const bool is_single = source.kind == ptx::Operand::Kind::single_float;
  return CreateFPCast(resize(value, is_single ? getFloatTy() : getDoubleTy(), false), wanted);
}

Value *FunctionTranslator::read_name(std::string_view name) {
  if (const ptx::Variable *variable = own_variable(name)) {
    if (variable->space != ptx::Space::registers)
      return address_of(*variable);
    llvm::AllocaInst *slot = register_slot(*variable, name);
    return CreateLoad(slot->getAllocatedType(), slot);
  }
  if (const ptx::Symbol symbol = program.program.find(home, name))
    return symbol.variable != nullptr
               ? address_of(*symbol.variable)
               : CreatePtrToInt(program.address_of(*this, *symbol.function), getInt64Ty());
  if (Value *value = read_special_register(*this, name))
    return value;
  throw Unsupported(name.starts_with('%') ? fmt::format("the simulator lacks the register '{}'", name)
                                          : fmt::format("the image has no PTX for '{}'", name));
}

Value *FunctionTranslator::read(const ptx::Operand &source, ptx::Type type) {
  using Kind = ptx::Operand::Kind;
  if (source.kind == Kind::list)
    throw Unsupported();
  const bool is_named = !source.name.empty();
  if (element_ && !type.is_predicate()) {
    Value *whole = is_named ? to_bits(read_name(source.name)) : getInt64(source.value);
    return resize(CreateLShr(whole, u64{element_->index} * element_->width), type_of(type), false);
  }
  if (!is_named)
    return read_immediate(source, type);
  Value *value = resize(read_name(source.name), type_of(type), false);
  if (source.value != 0)
    value = CreateAdd(value, resize(getInt64(source.value), value->getType(), true));
  return source.negated ? CreateNot(value) : value;
}

void FunctionTranslator::write(const ptx::Operand &destination, Value *value, bool is_signed) {
  if (destination.name == "_")
    return;
  const ptx::Variable *variable = own_variable(destination.name);
  if (variable == nullptr || variable->space != ptx::Space::registers)
    throw Unsupported();
  llvm::AllocaInst *slot = register_slot(*variable, destination.name);
  CreateStore(resize(value, slot->getAllocatedType(), is_signed), slot);
}

void FunctionTranslator::result(Value *value, bool is_signed) {
  if (element_)
    element_->result = value;
  else
    write(operand(0).parts.empty() ? operand(0) : operand(0).parts.front(), value, is_signed);
}

void FunctionTranslator::second_result(Value *value) {
  if (!element_ && operand(0).parts.size() == 2)
    write(operand(0).parts.back(), value);
}

void FunctionTranslator::for_each_element(void (*translate_element)(FunctionTranslator &)) {
  if (op.types.empty() || op.types.back().elements == 1)
    return translate_element(*this);
  const ptx::Type packed = op.types.back();
  for (ptx::Type &type : op.types)
    type.elements = 1;
  const Opcode unread = op;
  std::array<Value *, 2> results{};
  for (unsigned index = 0; index < results.size(); ++index) {
    op = unread;
    element_ = Element{index, packed.width};
    translate_element(*this);
    results.at(index) = std::exchange(element_, std::nullopt)->result;
  }
  // A comparison has a predicate for each element.
  if (results[0]->getType()->isIntegerTy(1)) {
    result(results[0]);
    return second_result(results[1]);
  }
  llvm::Type *whole = getIntNTy(packed.total_width());
  result(
      CreateOr(resize(results[0], whole, false), CreateShl(resize(results[1], whole, false), packed.width)));
}

} // namespace ferry::sim
