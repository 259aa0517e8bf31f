// Logic, shifts and bit fields.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

Value *at_most(FunctionTranslator &t, Value *value, u64 limit) {
  return t.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value,
                                 llvm::ConstantInt::get(value->getType(), limit));
}

/// Unlike LLVM's, these shifts are defined for any amount.
Value *shifted(FunctionTranslator &t, llvm::Instruction::BinaryOps direction, Value *value, Value *amount) {
  llvm::Type *type = value->getType();
  const unsigned last = type->getIntegerBitWidth() - 1;
  if (direction == llvm::Instruction::AShr)
    return t.CreateAShr(value, t.CreateZExtOrTrunc(at_most(t, amount, last), type));
  Value *within = t.CreateBinOp(direction, value, t.CreateZExtOrTrunc(t.CreateAnd(amount, last), type));
  return t.CreateSelect(t.CreateICmpUGT(amount, t.getInt32(last)), llvm::Constant::getNullValue(type),
                        within);
}

Value *low_bits(FunctionTranslator &t, llvm::Type *type, Value *count) {
  return t.CreateNot(shifted(t, llvm::Instruction::Shl, llvm::Constant::getAllOnesValue(type), count));
}

llvm::Instruction::BinaryOps rightwards(const FunctionTranslator &t) {
  return t.op.type().is_signed() ? llvm::Instruction::AShr : llvm::Instruction::LShr;
}

/// A count of bits for an instruction that has `.clamp` or `.wrap`.
Value *limited_count(FunctionTranslator &t, std::size_t index, bool wraps) {
  return wraps ? t.CreateAnd(t.read(index, u32_type), 31) : at_most(t, t.read(index, u32_type), 32);
}
bool take_wrap(Opcode &op) { return op.choose({"clamp", "wrap"}) == 1; }

void funnel_shift(FunctionTranslator &t) {
  const bool to_left = t.op.choose({"l", "r"}) == 0;
  Value *amount = t.CreateZExt(limited_count(t, 3, take_wrap(t.op)), t.getInt64Ty());
  Value *both = t.CreateOr(t.CreateZExt(t.read(1), t.getInt64Ty()),
                           t.CreateShl(t.CreateZExt(t.read(2), t.getInt64Ty()), 32));
  t.result(t.CreateTrunc(to_left ? t.CreateLShr(t.CreateShl(both, amount), 32) : t.CreateLShr(both, amount),
                         t.getInt32Ty()));
}

/// The low `count` bits, extended by the instruction's type.
Value *extended_field(FunctionTranslator &t, Value *value, Value *count) {
  const unsigned width = t.op.type().width;
  Value *spare = t.CreateSub(t.getInt32(width), at_most(t, count, width));
  return shifted(t, rightwards(t), shifted(t, llvm::Instruction::Shl, value, spare), spare);
}

Value *field_operand(FunctionTranslator &t, std::size_t index) {
  return t.CreateAnd(t.read(index, u32_type), 0xff);
}

void extract_field(FunctionTranslator &t) {
  t.result(extended_field(t, shifted(t, rightwards(t), t.read(1), field_operand(t, 2)), field_operand(t, 3)));
}

void insert_field(FunctionTranslator &t) {
  Value *field = t.read(1);
  Value *position = field_operand(t, 3);
  Value *mask =
      shifted(t, llvm::Instruction::Shl, low_bits(t, field->getType(), field_operand(t, 4)), position);
  t.result(t.CreateOr(t.CreateAnd(shifted(t, llvm::Instruction::Shl, field, position), mask),
                      t.CreateAnd(t.read(2), t.CreateNot(mask))));
}

void make_mask(FunctionTranslator &t) {
  const bool wraps = take_wrap(t.op);
  t.result(shifted(t, llvm::Instruction::Shl, low_bits(t, t.getInt32Ty(), limited_count(t, 2, wraps)),
                   limited_count(t, 1, wraps)));
}

Value *leading_zeros(FunctionTranslator &t, Value *value) {
  return t.CreateTrunc(t.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, value, t.getFalse()), t.getInt32Ty());
}

void find_highest_bit(FunctionTranslator &t) {
  const unsigned last = t.op.type().width - 1;
  Value *value = t.read(1);
  if (t.op.type().is_signed())
    value = t.CreateXor(value, t.CreateAShr(value, last));
  Value *zeros = leading_zeros(t, value);
  t.result(t.CreateSelect(t.CreateIsNull(value), t.getInt32(~0U),
                          t.op.take("shiftamt") ? zeros : t.CreateSub(t.getInt32(last), zeros)));
}

/// Each half-byte of the selector picks one of eight bytes, or that byte's sign.
void permute_bytes(FunctionTranslator &t) {
  Value *bytes = t.CreateOr(t.CreateZExt(t.read(1), t.getInt64Ty()),
                            t.CreateShl(t.CreateZExt(t.read(2), t.getInt64Ty()), 32));
  Value *selector = t.CreateZExt(t.read(3), t.getInt64Ty());
  Value *permuted = t.getInt32(0);
  for (u64 index = 0; index < 4; ++index) {
    Value *choice = t.CreateLShr(selector, 4 * index);
    Value *byte = t.CreateTrunc(t.CreateLShr(bytes, t.CreateShl(t.CreateAnd(choice, 7), 3)), t.getInt8Ty());
    byte = t.CreateSelect(t.CreateIsNull(t.CreateAnd(choice, 8)), byte, t.CreateAShr(byte, 7));
    permuted = t.CreateOr(permuted, t.CreateShl(t.CreateZExt(byte, t.getInt32Ty()), 8 * index));
  }
  t.result(permuted);
}

/// The last operand is a truth table, in which the first input is the highest bit of a row's number.
void look_up_logic(FunctionTranslator &t) {
  Value *value = t.getInt32(0);
  for (unsigned row = 0; row < 8; ++row) {
    if ((t.operand(4).value >> row & 1U) == 0)
      continue;
    const auto input = [&](std::size_t index) {
      return (row >> (3 - index) & 1U) != 0 ? t.read(index) : t.CreateNot(t.read(index));
    };
    value = t.CreateOr(value, t.CreateAnd({input(1), input(2), input(3)}));
  }
  t.result(value);
}

} // namespace

Handlers bit_instructions() {
  using T = FunctionTranslator;
  return {
      {"and", [](T &t) { t.result(t.CreateAnd(t.read(1), t.read(2))); }},
      {"or", [](T &t) { t.result(t.CreateOr(t.read(1), t.read(2))); }},
      {"xor", [](T &t) { t.result(t.CreateXor(t.read(1), t.read(2))); }},
      {"not", [](T &t) { t.result(t.CreateNot(t.read(1))); }},
      {"cnot", [](T &t) { t.result(t.CreateIsNull(t.read(1))); }},
      {"shl", [](T &t) { t.result(shifted(t, llvm::Instruction::Shl, t.read(1), t.read(2, u32_type))); }},
      {"shr", [](T &t) { t.result(shifted(t, rightwards(t), t.read(1), t.read(2, u32_type))); }},
      {"popc", [](T &t) { t.result(t.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, t.read(1))); }},
      {"brev", [](T &t) { t.result(t.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, t.read(1))); }},
      {"clz", [](T &t) { t.result(leading_zeros(t, t.read(1))); }},
      {"szext", [](T &t) { t.result(extended_field(t, t.read(1), limited_count(t, 2, take_wrap(t.op)))); }},
      {"shf", funnel_shift},
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"bmsk", make_mask},
      {"bfind", find_highest_bit},
      {"prmt", permute_bytes},
      {"lop3", look_up_logic},
  };
}

} // namespace ferry::sim
