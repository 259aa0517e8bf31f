// With its divisor's reciprocal among the parameters, a division is a multiplication and a shift (Granlund
// and Montgomery, "Division by invariant integers using multiplication").
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_parameters.h"
#include "compiler/passes/passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace ferry::passes {
namespace {

class Divisions {
public:
  Divisions(llvm::Function &kernel, LaunchParameters &parameters)
      : kernel_(kernel), parameters_(parameters), program_(parameters.program()),
        builder_(kernel.getContext()) {}

  /// Divisions are taken in the order of the code, since a remainder is often divided again.
  void replace_all() {
    llvm::SmallVector<llvm::BinaryOperator *> divisions;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&kernel_))
      for (llvm::Instruction &instruction : *block)
        if (instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1)) &&
            (instruction.getType()->isIntegerTy(32) || instruction.getType()->isIntegerTy(64)) &&
            is_invariant_(instruction.getOperand(1)))
          divisions.push_back(expect<llvm::BinaryOperator>(&instruction));
    // All the invariants are recorded before any division is replaced.
    llvm::SmallVector<std::pair<llvm::BinaryOperator *, Result>> whole;
    llvm::SmallVector<std::pair<llvm::BinaryOperator *, Result>> divisors;
    for (llvm::BinaryOperator *division : divisions) {
      const bool is_whole = is_invariant_(division);
      if (const auto result = parameters_.try_compute(is_whole ? division : division->getOperand(1)))
        (is_whole ? whole : divisors).emplace_back(division, *result);
    }
    for (const auto &[division, result] : whole)
      if (parameters_.has_room())
        replace_instruction(*division, parameters_.value_of(result, division->getType()));
    for (const auto &[division, divisor] : divisors)
      if (parameters_.has_room())
        replace_instruction(*division, multiply_by_reciprocal(*division, divisor));
  }

private:
  using Result = LaunchProgram::Result;
  using Step = contract::Step;

  /// The quotient of unsigned numbers. With `has_spare_bit`, neither is above half their range.
  llvm::Value *divide(llvm::Value *dividend, Result divisor, bool has_spare_bit) {
    llvm::Type *type = dividend->getType();
    const unsigned bits = type->getIntegerBitWidth();
    llvm::Type *wide = builder_.getIntNTy(2 * bits);
    llvm::Value *reciprocal = parameters_.value_of(program_.add(Step::reciprocal, bits, divisor), type);
    llvm::Value *high =
        builder_.CreateTrunc(builder_.CreateLShr(builder_.CreateMul(builder_.CreateZExt(dividend, wide),
                                                                    builder_.CreateZExt(reciprocal, wide)),
                                                 bits),
                             type);
    const Result shift = program_.add(Step::logarithm, 64, divisor);
    if (has_spare_bit)
      return builder_.CreateLShr(builder_.CreateAdd(high, dividend), parameters_.value_of(shift, type));
    const Result first_shift = program_.minimum(shift, program_.number(1));
    llvm::Value *half =
        builder_.CreateLShr(builder_.CreateSub(dividend, high), parameters_.value_of(first_shift, type));
    return builder_.CreateLShr(
        builder_.CreateAdd(high, half),
        parameters_.value_of(program_.add(Step::subtract, 64, {shift, first_shift}), type));
  }

  llvm::Value *multiply_by_reciprocal(llvm::BinaryOperator &division, Result divisor) {
    const unsigned opcode = division.getOpcode();
    const unsigned bits = division.getType()->getIntegerBitWidth();
    const bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
    const bool is_quotient = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::UDiv;
    const unsigned used_bits =
        llvm::computeKnownBits(division.getOperand(0), kernel_.getDataLayout()).countMaxActiveBits();
    const bool may_be_negative = is_signed && used_bits == bits;
    const unsigned width = used_bits < 32 ? 32 : bits;
    const bool has_spare_bit = is_signed || used_bits < width;

    builder_.SetInsertPoint(&division);
    llvm::Type *type = division.getType();
    llvm::Type *narrow = builder_.getIntNTy(width);
    llvm::Value *given = builder_.CreateFreeze(division.getOperand(0));
    llvm::Value *dividend =
        may_be_negative ? builder_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, given, builder_.getFalse())
                        : builder_.CreateTrunc(given, narrow);
    if (is_signed)
      divisor = program_.add(Step::extend_sign, 64, divisor, bits);
    Result size = is_signed ? program_.magnitude(divisor) : divisor;
    // A larger divisor gives the same quotient of 0.
    if (has_spare_bit)
      size = program_.minimum(size, program_.number(std::uint64_t{1} << (width - 1)));
    llvm::Value *result = divide(dividend, size, has_spare_bit);
    if (!is_quotient)
      result = builder_.CreateSub(dividend, builder_.CreateMul(result, parameters_.value_of(size, narrow)));
    result = builder_.CreateZExt(result, type, "", /*IsNonNeg=*/true);
    if (is_signed && is_quotient) {
      const Result sign = program_.add(Step::select, 64,
                                       {program_.add(Step::is_less_signed, 1, {divisor, program_.number(0)}),
                                        program_.number(-1), program_.number(1)});
      result = builder_.CreateMul(result, parameters_.value_of(sign, type));
    }
    if (!may_be_negative)
      return result;
    return builder_.CreateSelect(builder_.CreateIsNeg(given), builder_.CreateNeg(result), result);
  }

  llvm::Function &kernel_;
  LaunchParameters &parameters_;
  LaunchProgram &program_;
  LaunchInvariance is_invariant_;
  llvm::IRBuilder<> builder_;
};

} // namespace

bool multiply_by_reciprocals(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    LaunchParameters parameters(*kernel);
    Divisions(*kernel, parameters).replace_all();
    changed |= parameters.finish();
  }
  return changed;
}

} // namespace ferry::passes
