// Floating-point arithmetic. Where PTX allows an approximation, the result is as exact as the host's.
#include "plugin/drivers/sim/translator/instructions.h"

#include <llvm/IR/Module.h>

namespace ferry::sim {
namespace {

/// One instruction's inputs and result, with the modifiers that floating-point instructions have in common.
class FloatOperation {
public:
  explicit FloatOperation(FunctionTranslator &t)
      : t_(t), type_(t.op.type()), rounding_(take_rounding(t.op)), flushes_(t.op.take("ftz")) {
    t.op.drop({"approx", "full"});
  }

  Value *input(std::size_t index) const { return flushed(widen_float(t_, t_.read(index), type_)); }
  Value *constant(double value) const {
    return llvm::ConstantFP::get(type_.width == 32 ? t_.getFloatTy() : t_.getDoubleTy(), value);
  }

  /// `nearest` is the result when rounding to nearest. Any other rounding needs a call to the simulator.
  Value *rounded(Value *nearest, Arithmetic arithmetic, Value *a, Value *b, Value *c) const {
    if (rounding_ == Rounding::nearest)
      return nearest;
    Value *bits =
        t_.call_service(offsetof(Services, calculate),
                        {t_.code(arithmetic), t_.code(a->getType()->isFloatTy() ? Format::f32 : Format::f64),
                         t_.code(rounding_), a, b, c});
    return t_.CreateBitCast(t_.CreateTrunc(bits, t_.to_bits(a)->getType()), a->getType());
  }

  void finish(Value *value) const {
    value = flushed(value);
    if (t_.op.take("sat"))
      value = saturate_float(t_, value);
    if (t_.op.take("relu"))
      value = t_.CreateSelect(t_.CreateFCmpOLT(value, constant(0)), constant(0), value);
    t_.result(narrow_float(t_, value, type_, rounding_));
  }

private:
  Value *flushed(Value *value) const { return flushes_ ? flush_subnormal(t_, value, type_) : value; }

  FunctionTranslator &t_;
  ptx::Type type_;
  Rounding rounding_;
  bool flushes_;
};

void add_floats(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  Value *b = t.op.name == "sub" ? t.CreateFNeg(f.input(2)) : f.input(2);
  f.finish(f.rounded(t.CreateFAdd(a, b), Arithmetic::add, a, b, b));
}

void multiply_floats(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  Value *b = f.input(2);
  f.finish(f.rounded(t.CreateFMul(a, b), Arithmetic::multiply, a, b, b));
}

void fuse_floats(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  Value *b = f.input(2);
  Value *c = f.input(3);
  f.finish(f.rounded(t.CreateIntrinsic(a->getType(), llvm::Intrinsic::fma, {a, b, c}),
                     Arithmetic::fused_multiply_add, a, b, c));
}

void divide_floats(FunctionTranslator &t) {
  const FloatOperation f(t);
  const bool is_reciprocal = t.op.name == "rcp";
  Value *a = is_reciprocal ? f.constant(1) : f.input(1);
  Value *b = f.input(is_reciprocal ? 1 : 2);
  f.finish(f.rounded(t.CreateFDiv(a, b), Arithmetic::divide, a, b, b));
}

void take_square_root(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  Value *root = f.rounded(t.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, a), Arithmetic::square_root, a, a, a);
  f.finish(t.op.name == "rsqrt" ? t.CreateFDiv(f.constant(1), root) : root);
}

void call_maths_library(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  const std::string name(t.op.name == "ex2" ? "exp2" : t.op.name == "lg2" ? "log2" : t.op.name);
  llvm::Type *type = a->getType();
  f.finish(t.CreateCall(
      t.GetInsertBlock()->getModule()->getOrInsertFunction(type->isFloatTy() ? name + 'f' : name, type, type),
      a));
}

/// For `min` and `max`: a NaN operand is ignored, unless the instruction has `.NaN`, and -0 is less than +0.
void choose_float(FunctionTranslator &t) {
  const FloatOperation f(t);
  const bool keeps_nan = t.op.take("NaN");
  Value *chosen = f.input(1);
  for (std::size_t index = 2; index < t.operand_count(); ++index) {
    Value *other = f.input(index);
    Value *extreme = t.op.name == "max" ? t.CreateMaximum(chosen, other) : t.CreateMinimum(chosen, other);
    if (!keeps_nan)
      extreme = t.CreateSelect(t.CreateFCmpUNO(chosen, chosen), other,
                               t.CreateSelect(t.CreateFCmpUNO(other, other), chosen, extreme));
    chosen = extreme;
  }
  f.finish(chosen);
}

void change_sign(FunctionTranslator &t) {
  const FloatOperation f(t);
  Value *a = f.input(1);
  f.finish(t.op.name == "neg"   ? t.CreateFNeg(a)
           : t.op.name == "abs" ? t.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, a)
                                : t.CreateCopySign(f.input(2), a));
}

void classify_float(FunctionTranslator &t) {
  // PTX counts zero as normal.
  const std::array classes{
      llvm::fcFinite,   llvm::fcInf, ~llvm::fcNan, llvm::fcNan, llvm::fcNormal | llvm::fcZero,
      llvm::fcSubnormal};
  const std::size_t test = t.op.choose({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  t.result(t.createIsFPClass(t.read(1), classes.at(test)));
}

} // namespace

Rounding take_rounding(Opcode &op) {
  return static_cast<Rounding>(op.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
}

Value *flush_subnormal(FunctionTranslator &t, Value *value, ptx::Type type) {
  const bool is_half = type.width == 16 && type.kind == ptx::Type::Kind::floating;
  const double least_normal = is_half ? 0x1p-14 : type.width == 64 ? 0x1p-1022 : 0x1p-126;
  Value *is_tiny = t.CreateFCmpOLT(t.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value),
                                   llvm::ConstantFP::get(value->getType(), least_normal));
  return t.CreateSelect(is_tiny, t.CreateCopySign(llvm::ConstantFP::get(value->getType(), 0), value), value);
}

Value *saturate_float(FunctionTranslator &t, Value *value) {
  Value *zero = llvm::ConstantFP::get(value->getType(), 0);
  Value *one = llvm::ConstantFP::get(value->getType(), 1);
  return t.CreateSelect(t.CreateFCmpOGT(value, zero), t.CreateSelect(t.CreateFCmpOGT(value, one), one, value),
                        zero);
}

Handlers floating_instructions() {
  return {{"add", add_floats},         {"sub", add_floats},         {"mul", multiply_floats},
          {"fma", fuse_floats},        {"mad", fuse_floats},        {"div", divide_floats},
          {"rcp", divide_floats},      {"sqrt", take_square_root},  {"rsqrt", take_square_root},
          {"sin", call_maths_library}, {"cos", call_maths_library}, {"tanh", call_maths_library},
          {"ex2", call_maths_library}, {"lg2", call_maths_library}, {"min", choose_float},
          {"max", choose_float},       {"neg", change_sign},        {"abs", change_sign},
          {"copysign", change_sign},   {"testp", classify_float}};
}

} // namespace ferry::sim
