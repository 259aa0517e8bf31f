// What is the same for all the threads of a launch, the host computes once and passes as further parameters.
// Those take no registers. And with a divisor's reciprocal among them, a division is a multiplication and a
// shift (Granlund and Montgomery, "Division by invariant integers using multiplication").
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialized_kernel.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace ferry::passes {
namespace {

class LaunchValues {
public:
  explicit LaunchValues(llvm::Function &kernel)
      : kernel_(kernel), record_(kernel), builder_(kernel.getContext()) {}

  /// Divisions are taken in the order of the code, since a remainder is often divided again.
  void replace_divisions() {
    llvm::SmallVector<llvm::BinaryOperator *> divisions;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&kernel_))
      for (llvm::Instruction &instruction : *block)
        if (instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1)) &&
            (instruction.getType()->isIntegerTy(32) || instruction.getType()->isIntegerTy(64)) &&
            is_formula_(instruction.getOperand(1)))
          divisions.push_back(llvm::cast<llvm::BinaryOperator>(&instruction));
    // All the formulas are recorded before any division is replaced.
    llvm::SmallVector<std::pair<llvm::BinaryOperator *, Result>> whole, divisors;
    for (llvm::BinaryOperator *division : divisions) {
      const bool is_whole = is_formula_(division);
      if (const auto result = try_compute(is_whole ? division : division->getOperand(1)))
        (is_whole ? whole : divisors).emplace_back(division, *result);
    }
    for (const auto &[division, result] : whole)
      if (has_room()) replace(*division, value_of(result, division->getType()));
    for (const auto &[division, divisor] : divisors)
      if (has_room()) replace(*division, multiply_by_reciprocal(*division, divisor));
  }

  /// Replaces the formulas that take more than one operation, and that are not just part of a larger one.
  void replace_formulas() {
    llvm::SmallVector<std::pair<llvm::Instruction *, Result>> found;
    for (llvm::Instruction &instruction : llvm::instructions(kernel_))
      if (instruction.getType()->isIntegerTy() && is_formula_(&instruction) &&
          count_operations(&instruction, 2) == 2 && !llvm::all_of(instruction.users(), std::ref(is_formula_)))
        if (const auto result = try_compute(&instruction)) found.emplace_back(&instruction, *result);
    for (const auto &[instruction, result] : found)
      if (has_room()) replace(*instruction, value_of(result, instruction->getType()));
  }

  bool finish() {
    if (placeholders_.empty()) return false;
    record_.store();
    llvm::Function *kernel = &kernel_;
    const unsigned count = 1 + llvm::max_element(placeholders_, llvm::less_first())->first;
    if (count > kernel_.arg_size()) {
      const auto linkage = kernel_.getLinkage();
      const auto visibility = kernel_.getVisibility();
      kernel = append_parameters(
          kernel_, llvm::SmallVector<llvm::Type *>(count - kernel_.arg_size(), builder_.getInt64Ty()));
      kernel->setLinkage(linkage);
      kernel->setVisibility(visibility);
      kernel_.replaceAllUsesWith(kernel);
      kernel_.eraseFromParent();
    }
    for (const auto &[number, placeholder] : placeholders_) replace(*placeholder, kernel->getArg(number));
    return true;
  }

private:
  using Result = Record::Result;
  using Step = contract::Step;

  /// Each parameter adds to the time of a launch.
  bool has_room() const {
    constexpr std::size_t most_parameters = 32, steps_for_divisor = 24;
    return record_.room() >= steps_for_divisor &&
           static_cast<std::size_t>(llvm::count_if(record_.steps(), [](const Step &step) {
             return step.operation == Step::pass;
           })) < most_parameters;
  }

  std::optional<Result> try_compute(const llvm::Value *formula) {
    const std::size_t before = record_.steps().size();
    if (const Result result = record_.compute(formula); has_room()) return result;
    record_.truncate(before);
    return std::nullopt;
  }

  static unsigned count_operations(const llvm::Value *formula, unsigned most) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(formula);
    if (instruction == nullptr || most == 0) return 0;
    const bool is_free =
        llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::FreezeInst, llvm::PtrToIntInst>(instruction) ||
        (llvm::isa<llvm::CallBase>(instruction) && instruction->getNumOperands() == 1);
    unsigned count = is_free ? 0 : 1;
    for (const llvm::Value *operand : instruction->operands())
      count += count_operations(operand, most - count);
    return count;
  }

  static void replace(llvm::Instruction &instruction, llvm::Value *value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
  }

  llvm::Value *value_of(Result result, llvm::Type *type) {
    llvm::BasicBlock &entry = kernel_.getEntryBlock();
    llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    // A load stands in for the parameter, since LLVM's analyses know nothing of the value of either.
    llvm::LoadInst *placeholder =
        builder.CreateLoad(builder.getInt64Ty(), llvm::PoisonValue::get(builder.getPtrTy()));
    placeholders_.emplace_back(record_.pass(result), placeholder);
    if (type->isIntegerTy(1))
      return builder.CreateIsNotNull(builder.CreateTrunc(placeholder, builder.getInt32Ty()));
    return builder.CreateTrunc(placeholder, type);
  }

  /// The quotient of unsigned numbers. With `has_spare_bit`, neither is above half their range.
  llvm::Value *divide(llvm::Value *dividend, Result divisor, bool has_spare_bit) {
    llvm::Type *type = dividend->getType();
    const unsigned bits = type->getIntegerBitWidth();
    llvm::Type *wide = builder_.getIntNTy(2 * bits);
    llvm::Value *reciprocal = value_of(record_.add(Step::reciprocal, bits, divisor), type);
    llvm::Value *high =
        builder_.CreateTrunc(builder_.CreateLShr(builder_.CreateMul(builder_.CreateZExt(dividend, wide),
                                                                    builder_.CreateZExt(reciprocal, wide)),
                                                 bits),
                             type);
    const Result shift = record_.add(Step::logarithm, 64, divisor);
    if (has_spare_bit) return builder_.CreateLShr(builder_.CreateAdd(high, dividend), value_of(shift, type));
    const Result first_shift = record_.minimum(shift, record_.number(1));
    llvm::Value *half = builder_.CreateLShr(builder_.CreateSub(dividend, high), value_of(first_shift, type));
    return builder_.CreateLShr(builder_.CreateAdd(high, half),
                               value_of(record_.add(Step::subtract, 64, {shift, first_shift}), type));
  }

  llvm::Value *multiply_by_reciprocal(llvm::BinaryOperator &division, Result divisor) {
    const unsigned opcode = division.getOpcode(), bits = division.getType()->getIntegerBitWidth();
    const bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
    const bool is_quotient = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::UDiv;
    const unsigned used_bits =
        llvm::computeKnownBits(division.getOperand(0), kernel_.getDataLayout()).countMaxActiveBits();
    const bool may_be_negative = is_signed && used_bits == bits;
    const unsigned width = used_bits < 32 ? 32 : bits;
    const bool has_spare_bit = is_signed || used_bits < width;

    builder_.SetInsertPoint(&division);
    llvm::Type *type = division.getType(), *narrow = builder_.getIntNTy(width);
    llvm::Value *given = builder_.CreateFreeze(division.getOperand(0));
    llvm::Value *dividend =
        may_be_negative ? builder_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, given, builder_.getFalse())
                        : builder_.CreateTrunc(given, narrow);
    if (is_signed) divisor = record_.add(Step::extend_sign, 64, divisor, bits);
    Result size = is_signed ? record_.magnitude(divisor) : divisor;
    // A larger divisor gives the same quotient of 0.
    if (has_spare_bit) size = record_.minimum(size, record_.number(std::uint64_t{1} << (width - 1)));
    llvm::Value *result = divide(dividend, size, has_spare_bit);
    if (!is_quotient)
      result = builder_.CreateSub(dividend, builder_.CreateMul(result, value_of(size, narrow)));
    result = builder_.CreateZExt(result, type, "", /*IsNonNeg=*/true);
    if (is_signed && is_quotient) {
      const Result sign = record_.add(Step::select, 64,
                                      {record_.add(Step::is_less_signed, 1, {divisor, record_.number(0)}),
                                       record_.number(-1), record_.number(1)});
      result = builder_.CreateMul(result, value_of(sign, type));
    }
    if (!may_be_negative) return result;
    return builder_.CreateSelect(builder_.CreateIsNeg(given), builder_.CreateNeg(result), result);
  }

  llvm::Function &kernel_;
  Record record_;
  FormulaTest is_formula_;
  llvm::IRBuilder<> builder_;
  /// What stands for each further parameter until the kernel has it.
  llvm::SmallVector<std::pair<unsigned, llvm::Instruction *>> placeholders_;
};

bool change_specialized_kernels(llvm::Module &module, void (LaunchValues::*change)()) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    LaunchValues values(*kernel);
    (values.*change)();
    changed |= values.finish();
  }
  return changed;
}

} // namespace

bool pass_reciprocals(llvm::Module &module) {
  return change_specialized_kernels(module, &LaunchValues::replace_divisions);
}
bool pass_formulas(llvm::Module &module) {
  return change_specialized_kernels(module, &LaunchValues::replace_formulas);
}

} // namespace ferry::passes
