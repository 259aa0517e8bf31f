#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

namespace intrinsic = llvm::Intrinsic;

Value *doubled(FunctionTranslator &t, Value *value) {
  return t.CreateIntCast(value, value->getType()->getExtendedType(), t.op.type().is_signed());
}

/// `a + b` or `a - b`, with the carry flag going in for a name that ends in "c", and coming out under `.cc`.
void add_with_carry(FunctionTranslator &t, Value *a, Value *b, bool subtracts) {
  if (t.op.take("sat"))
    return t.result(t.CreateBinaryIntrinsic(subtracts ? intrinsic::ssub_sat : intrinsic::sadd_sat, a, b));
  const bool sets_carry = t.op.take("cc");
  llvm::Type *type = a->getType();
  llvm::Type *wide = sets_carry ? type->getExtendedType() : type;
  const auto operation = subtracts ? llvm::Instruction::Sub : llvm::Instruction::Add;
  Value *sum = t.CreateBinOp(operation, t.CreateZExt(a, wide), t.CreateZExt(b, wide));
  if (t.op.name.ends_with('c'))
    sum = t.CreateBinOp(operation, sum, t.CreateZExt(t.CreateLoad(t.getInt1Ty(), t.carry_flag()), wide));
  if (sets_carry)
    t.CreateStore(t.CreateTrunc(t.CreateLShr(sum, type->getIntegerBitWidth()), t.getInt1Ty()),
                  t.carry_flag());
  t.result(t.CreateTrunc(sum, type));
}

void add_integers(FunctionTranslator &t) { add_with_carry(t, t.read(1), t.read(2), false); }
void subtract_integers(FunctionTranslator &t) { add_with_carry(t, t.read(1), t.read(2), true); }

Value *product(FunctionTranslator &t) {
  enum Part : u8 { low, high, whole };
  const std::size_t part = t.op.choose({"lo", "hi", "wide"});
  Value *a = t.read(1);
  Value *b = t.read(2);
  llvm::Type *type = a->getType();
  const bool is_24_bits = t.op.name.ends_with("24");
  if (part == low && !is_24_bits)
    return t.CreateMul(a, b);
  const auto factor = [&](Value *value) {
    if (is_24_bits)
      value = t.CreateIntCast(t.CreateTrunc(value, t.getIntNTy(24)), type, t.op.type().is_signed());
    return doubled(t, value);
  };
  Value *full = t.CreateMul(factor(a), factor(b));
  if (part == whole)
    return full;
  return t.CreateTrunc(part == low ? full : t.CreateLShr(full, is_24_bits ? 16 : t.op.type().width), type);
}

void multiply_integers(FunctionTranslator &t) { t.result(product(t)); }

void multiply_and_add_integers(FunctionTranslator &t) {
  Value *term = product(t);
  add_with_carry(t, term, t.read(3, {t.op.type().kind, term->getType()->getIntegerBitWidth()}), false);
}

/// The host would trap where the GPU does not: on 0 and, for the least integer, on -1.
void divide_integers(FunctionTranslator &t) {
  const bool is_signed = t.op.type().is_signed();
  const bool wants_quotient = t.op.name == "div";
  Value *a = t.read(1);
  Value *b = t.read(2);
  llvm::Type *type = a->getType();
  Value *ones = llvm::Constant::getAllOnesValue(type);
  Value *by_zero = t.CreateIsNull(b);
  Value *negates = is_signed ? t.CreateICmpEQ(b, ones) : t.getFalse();
  Value *divisor = t.CreateSelect(t.CreateOr(by_zero, negates), llvm::ConstantInt::get(type, 1), b);
  Value *value = !wants_quotient ? (is_signed ? t.CreateSRem(a, divisor) : t.CreateURem(a, divisor))
                 : is_signed     ? t.CreateSelect(negates, t.CreateNeg(a), t.CreateSDiv(a, divisor))
                                 : t.CreateUDiv(a, divisor);
  t.result(t.CreateSelect(by_zero, ones, value));
}

Value *extreme(FunctionTranslator &t, bool greatest) {
  const intrinsic::ID which = t.op.type().is_signed() ? (greatest ? intrinsic::smax : intrinsic::smin)
                                                      : (greatest ? intrinsic::umax : intrinsic::umin);
  return t.CreateBinaryIntrinsic(which, t.read(1), t.read(2));
}

void choose_integer(FunctionTranslator &t) {
  Value *value = extreme(t, t.op.name == "max");
  Value *zero = llvm::Constant::getNullValue(value->getType());
  t.result(t.op.take("relu") ? t.CreateBinaryIntrinsic(intrinsic::smax, value, zero) : value);
}

void add_absolute_difference(FunctionTranslator &t) {
  t.result(t.CreateAdd(t.CreateSub(extreme(t, true), extreme(t, false)), t.read(3)));
}

void dot_product_of_bytes(FunctionTranslator &t) {
  const auto byte = [&t](std::size_t source, u64 index) {
    Value *value = t.CreateTrunc(t.CreateLShr(t.read(source), 8 * index), t.getInt8Ty());
    return t.CreateIntCast(value, t.getInt32Ty(), t.op.type(source - 1).is_signed());
  };
  Value *sum = t.read(3);
  for (u64 index = 0; index < 4; ++index)
    sum = t.CreateAdd(sum, t.CreateMul(byte(1, index), byte(2, index)));
  t.result(sum);
}

void negate_integer(FunctionTranslator &t) { t.result(t.CreateNeg(t.read(1))); }
void absolute_integer(FunctionTranslator &t) {
  t.result(t.CreateBinaryIntrinsic(intrinsic::abs, t.read(1), t.getFalse()));
}

} // namespace

Handlers integer_instructions() {
  return {{"add", add_integers},
          {"addc", add_integers},
          {"sub", subtract_integers},
          {"subc", subtract_integers},
          {"mul", multiply_integers},
          {"mul24", multiply_integers},
          {"mad", multiply_and_add_integers},
          {"madc", multiply_and_add_integers},
          {"mad24", multiply_and_add_integers},
          {"div", divide_integers},
          {"rem", divide_integers},
          {"min", choose_integer},
          {"max", choose_integer},
          {"sad", add_absolute_difference},
          {"dp4a", dot_product_of_bytes},
          {"neg", negate_integer},
          {"abs", absolute_integer}};
}

} // namespace ferry::sim
