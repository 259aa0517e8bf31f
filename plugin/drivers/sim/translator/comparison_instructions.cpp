// Comparisons and selections.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

using Compare = llvm::CmpInst;

Value *compared_float(FunctionTranslator &t, std::size_t index, ptx::Type type, bool flushes) {
  Value *value = widen_float(t, t.read(index, type), type);
  return flushes ? flush_subnormal(t, value, type) : value;
}

Value *compare(FunctionTranslator &t, ptx::Type type) {
  if (type.is_float()) {
    constexpr std::array tests{Compare::FCMP_OEQ, Compare::FCMP_ONE, Compare::FCMP_OLT, Compare::FCMP_OLE,
                               Compare::FCMP_OGT, Compare::FCMP_OGE, Compare::FCMP_UEQ, Compare::FCMP_UNE,
                               Compare::FCMP_ULT, Compare::FCMP_ULE, Compare::FCMP_UGT, Compare::FCMP_UGE,
                               Compare::FCMP_ORD, Compare::FCMP_UNO};
    const std::size_t test = t.op.choose(
        {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    const bool flushes = t.op.take("ftz");
    return t.CreateFCmp(tests.at(test), compared_float(t, 1, type, flushes),
                        compared_float(t, 2, type, flushes));
  }
  constexpr std::array tests{Compare::ICMP_EQ,  Compare::ICMP_NE,  Compare::ICMP_SLT, Compare::ICMP_SLE,
                             Compare::ICMP_SGT, Compare::ICMP_SGE, Compare::ICMP_ULT, Compare::ICMP_ULE,
                             Compare::ICMP_UGT, Compare::ICMP_UGE};
  constexpr std::size_t unsigned_distance = 4;
  std::size_t test = t.op.choose({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"});
  if (!type.is_signed() && Compare::isSigned(tests.at(test)))
    test += unsigned_distance;
  return t.CreateICmp(tests.at(test), t.read(1, type), t.read(2, type));
}

/// The comparison and its opposite, each combined with a further predicate if the instruction has one.
std::pair<Value *, Value *> combined_comparison(FunctionTranslator &t, ptx::Type type) {
  Value *holds = compare(t, type);
  Value *fails = t.CreateNot(holds);
  const std::optional<std::size_t> logic = t.op.take_one_of({"and", "or", "xor"});
  if (!logic)
    return {holds, fails};
  const auto operation =
      std::array{llvm::Instruction::And, llvm::Instruction::Or, llvm::Instruction::Xor}.at(*logic);
  Value *other = t.read(3, predicate_type);
  return {t.CreateBinOp(operation, holds, other), t.CreateBinOp(operation, fails, other)};
}

void set_predicate(FunctionTranslator &t) {
  const auto [holds, fails] = combined_comparison(t, t.op.type());
  t.result(holds);
  t.second_result(fails);
}

void set_value(FunctionTranslator &t) {
  const ptx::Type type = t.op.type();
  if (t.op.type(1).elements != 1)
    throw Unsupported();
  Value *holds = combined_comparison(t, t.op.type(1)).first;
  t.result(type.is_float() ? narrow_float(t, t.CreateUIToFP(holds, t.getFloatTy()), type)
                           : t.CreateSExt(holds, t.type_of(type)));
}

void select_by_sign(FunctionTranslator &t) {
  const ptx::Type type = t.op.type(1);
  Value *is_first = type.is_float() ? t.CreateFCmpOGE(compared_float(t, 3, type, t.op.take("ftz")),
                                                      llvm::ConstantFP::get(t.getFloatTy(), 0))
                                    : t.CreateIsNotNeg(t.read(3, type));
  t.result(t.CreateSelect(is_first, t.read(1), t.read(2)));
}

} // namespace

Handlers comparison_instructions() {
  using T = FunctionTranslator;
  return {{"setp", [](T &t) { t.for_each_element(set_predicate); }},
          {"selp", [](T &t) { t.result(t.CreateSelect(t.read(3, predicate_type), t.read(1), t.read(2))); }},
          {"set", set_value},
          {"slct", select_by_sign}};
}

} // namespace ferry::sim
