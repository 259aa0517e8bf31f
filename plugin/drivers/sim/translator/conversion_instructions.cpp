// Moves and conversions between registers.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

Format format_of(ptx::Type type) {
  if (!type.is_float())
    return type.is_signed() ? Format::signed_integer : Format::unsigned_integer;
  if (type.kind == ptx::Type::Kind::brain_float)
    return Format::bf16;
  return type.width == 16 ? Format::f16 : type.width == 32 ? Format::f32 : Format::f64;
}

/// Calls the simulator for a conversion that the host has no instruction for. An integer must have 64 bits.
Value *convert_by_call(FunctionTranslator &t, Value *value, Format from, ptx::Type to, Rounding rounding) {
  Value *bits = t.call_service(offsetof(Services, convert),
                               {value, t.code(from), t.code(format_of(to)), t.code(rounding)});
  return t.CreateBitCast(t.CreateTrunc(bits, t.getIntNTy(to.width)), t.type_of(to));
}

Value *integer_to_integer(FunctionTranslator &t, Value *value, ptx::Type from, ptx::Type to) {
  if (!t.op.take("sat"))
    return t.CreateIntCast(value, t.type_of(to), from.is_signed());
  constexpr unsigned roomy = 128;
  const auto bound = [&](bool upper) {
    return t.getInt(to.is_signed() ? (upper ? llvm::APInt::getSignedMaxValue(to.width)
                                            : llvm::APInt::getSignedMinValue(to.width))
                                         .sext(roomy)
                                   : llvm::APInt::getLowBitsSet(roomy, upper ? to.width : 0));
  };
  value = t.CreateIntCast(value, t.getIntNTy(roomy), from.is_signed());
  value = t.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, bound(false));
  return t.CreateTrunc(t.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, bound(true)), t.type_of(to));
}

Value *integer_to_float(FunctionTranslator &t, Value *value, ptx::Type from, ptx::Type to) {
  const Rounding rounding = take_rounding(t.op);
  t.op.drop({"ftz"});
  if (rounding != Rounding::nearest || to.width == 16)
    return convert_by_call(t, t.CreateIntCast(value, t.getInt64Ty(), from.is_signed()), format_of(from), to,
                           rounding);
  value = from.is_signed() ? t.CreateSIToFP(value, t.type_of(to)) : t.CreateUIToFP(value, t.type_of(to));
  return t.op.take("sat") ? saturate_float(t, value) : value;
}

Value *round_to_whole(FunctionTranslator &t, Value *value) {
  constexpr std::array ways{llvm::Intrinsic::roundeven, llvm::Intrinsic::trunc, llvm::Intrinsic::floor,
                            llvm::Intrinsic::ceil};
  const std::optional<std::size_t> way = t.op.take_one_of({"rni", "rzi", "rmi", "rpi"});
  return way ? t.CreateUnaryIntrinsic(ways.at(*way), value) : value;
}

/// The conversion always saturates. A NaN gives 0, or the highest bit alone where either type has 64 bits.
Value *float_to_integer(FunctionTranslator &t, Value *value, ptx::Type from, ptx::Type to) {
  t.op.drop({"sat"});
  Value *whole = t.CreateIntrinsic(
      t.type_of(to), to.is_signed() ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat, {value});
  if (from.width != 64 && to.width != 64)
    return whole;
  return t.CreateSelect(t.CreateFCmpUNO(value, value), t.getInt(llvm::APInt::getSignMask(to.width)), whole);
}

Value *converted(FunctionTranslator &t, std::size_t source, ptx::Type to) {
  const ptx::Type from = t.op.type(1);
  Value *value = t.read(source, from);
  if (!from.is_float())
    return to.is_float() ? integer_to_float(t, value, from, to) : integer_to_integer(t, value, from, to);
  // `.ftz` applies to f32 alone.
  const bool flushes = t.op.take("ftz");
  value = widen_float(t, value, from);
  value = round_to_whole(t, flushes && from.width == 32 ? flush_subnormal(t, value, from) : value);
  if (!to.is_float())
    return float_to_integer(t, value, from, to);
  if (t.op.take("sat"))
    value = saturate_float(t, value);
  value = narrow_float(t, value, to, take_rounding(t.op));
  return flushes && to.width == 32 ? flush_subnormal(t, value, to) : value;
}

void convert_value(FunctionTranslator &t) {
  ptx::Type to = t.op.type();
  if (t.op.type(1).elements != 1)
    throw Unsupported();
  if (std::exchange(to.elements, 1) == 1)
    return t.result(converted(t, 1, to), to.is_signed());
  // The first source goes into the upper half.
  const Opcode unread = t.op;
  Value *upper = t.CreateZExt(converted(t, 1, to), t.getInt32Ty());
  t.op = unread;
  t.result(t.CreateOr(t.CreateShl(upper, to.width), t.CreateZExt(converted(t, 2, to), t.getInt32Ty())));
}

/// Either side may be a list of parts, of which the first is the lowest.
void move_value(FunctionTranslator &t) {
  const ptx::Type type = t.op.type();
  const std::vector<ptx::Operand> &destinations = t.operand(0).parts;
  const std::vector<ptx::Operand> &sources = t.operand(1).parts;
  if (destinations.empty() && sources.empty())
    return t.result(t.read(1));
  const ptx::Type part{ptx::Type::Kind::bits,
                       type.width / static_cast<unsigned>(std::max(destinations.size(), sources.size()))};
  Value *whole = sources.empty() ? t.to_bits(t.read(1)) : t.getIntN(type.width, 0);
  for (std::size_t index = 0; index < sources.size(); ++index)
    whole = t.CreateOr(
        whole, t.CreateShl(t.CreateZExt(t.read(sources[index], part), whole->getType()), index * part.width));
  if (destinations.empty())
    t.result(whole);
  for (std::size_t index = 0; index < destinations.size(); ++index)
    t.write(destinations[index], t.CreateTrunc(t.CreateLShr(whole, index * part.width), t.type_of(part)));
}

} // namespace

Value *widen_float(FunctionTranslator &t, Value *value, ptx::Type type) {
  if (type.width != 16)
    return value;
  return convert_by_call(t, value, format_of(type), {ptx::Type::Kind::floating, 64}, Rounding::nearest);
}

Value *narrow_float(FunctionTranslator &t, Value *value, ptx::Type type, Rounding rounding) {
  const unsigned width = value->getType()->getPrimitiveSizeInBits();
  if (type.width != 16 && (rounding == Rounding::nearest || type.width >= width))
    return t.CreateFPCast(value, t.type_of(type));
  return convert_by_call(t, value, width == 32 ? Format::f32 : Format::f64, type, rounding);
}

Handlers conversion_instructions() { return {{"mov", move_value}, {"cvt", convert_value}}; }

} // namespace ferry::sim
