#include "compiler/passes/optimize/launch_program.h"

#include "compiler/passes/ir.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace ferry::passes {
namespace {

using contract::Step;

std::optional<Step::Operation> plain_operation(unsigned opcode) {
  switch (opcode) {
  case llvm::Instruction::Add: return Step::add;
  case llvm::Instruction::Sub: return Step::subtract;
  case llvm::Instruction::Mul: return Step::multiply;
  case llvm::Instruction::UDiv: return Step::divide;
  case llvm::Instruction::And: return Step::bit_and;
  case llvm::Instruction::Or: return Step::bit_or;
  case llvm::Instruction::Xor: return Step::bit_xor;
  case llvm::Instruction::Shl: return Step::shift_left;
  case llvm::Instruction::LShr: return Step::shift_right;
  case llvm::Instruction::Select: return Step::select;
  case llvm::Instruction::Trunc:
  case llvm::Instruction::ZExt:
  case llvm::Instruction::PtrToInt:
  case llvm::Instruction::Freeze: return Step::copy;
  default: return std::nullopt;
  }
}

bool has_steps(const llvm::Instruction &instruction) {
  using namespace llvm::Intrinsic;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    return call->getCalledOperand()->getName() == query::loop_form ||
           llvm::is_contained<ID>({smin, smax, umin, umax, llvm::Intrinsic::abs, nvvm_read_ptx_sreg_ntid_x,
                                   nvvm_read_ptx_sreg_nctaid_x},
                                  call->getIntrinsicID());
  return plain_operation(instruction.getOpcode()) ||
         llvm::isa<llvm::BinaryOperator, llvm::ICmpInst, llvm::SExtInst>(instruction);
}

unsigned bits_of(const llvm::Value *value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

} // namespace

bool LaunchInvariance::operator()(const llvm::Value *value) {
  if (!value->getType()->isIntOrPtrTy() || bits_of(value) > 64)
    return false;
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(value))
    // The host has the hidden argument only once it has chosen the version.
    return parameter->getArgNo() != 0 && bits_of(parameter) == 64;
  if (llvm::isa<llvm::ConstantInt, llvm::ConstantPointerNull>(value))
    return true;
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || !has_steps(*instruction))
    return false;
  // The provisional `false` ends the recursion in unreachable code, which may use its own result.
  if (const auto [known, is_new] = known_.try_emplace(value, false); !is_new)
    return known->second;
  const bool result = llvm::all_of(instruction->operands(),
                                   [this](const llvm::Value *operand) {
                                     return llvm::isa<llvm::Function>(operand) || (*this)(operand);
                                   }) &&
                      (llvm::isa<llvm::CallBase>(instruction) ||
                       llvm::none_of(instruction->operands(), llvm::IsaPred<llvm::Function>));
  return known_[value] = result;
}

LaunchProgram::LaunchProgram(llvm::Function &kernel, llvm::StringRef suffix) : module_(*kernel.getParent()) {
  llvm::StringRef general = kernel.getName();
  if (kernel.hasFnAttribute(attribute::specialized))
    general.consume_back(contract::specialized_suffix);
  name_ = (general + suffix).str();
  header_.parameters = kernel.arg_size();
  const llvm::GlobalVariable *variable = module_.getNamedGlobal(name_);
  if (variable == nullptr)
    return;
  const llvm::StringRef bytes =
      expect<llvm::ConstantDataArray>(variable->getInitializer())->getRawDataValues();
  std::memcpy(&header_, bytes.data(), sizeof header_);
  steps_.resize(header_.step_count);
  std::memcpy(steps_.data(), bytes.data() + sizeof header_, steps_.size_in_bytes());
}

void LaunchProgram::store() {
  header_.step_count = steps_.size();
  llvm::SmallVector<std::uint64_t> words((sizeof header_ + steps_.size_in_bytes()) / sizeof(std::uint64_t));
  std::memcpy(words.data(), &header_, sizeof header_);
  std::memcpy(words.data() + sizeof header_ / sizeof(std::uint64_t), steps_.data(), steps_.size_in_bytes());
  if (llvm::GlobalVariable *old = module_.getNamedGlobal(name_))
    old->eraseFromParent();
  add_host_visible(module_, name_, llvm::ConstantDataArray::get(module_.getContext(), llvm::ArrayRef(words)));
}

LaunchProgram::Result LaunchProgram::add(Step::Operation operation, unsigned bits,
                                         llvm::ArrayRef<Result> operands, std::uint64_t constant) {
  Step step{operation, static_cast<unsigned char>(bits), {}, constant};
  llvm::copy(operands, step.operands);
  const auto *known = llvm::find_if(steps_, [&step](const Step &other) {
    return other.operation == step.operation && other.bits == step.bits && other.constant == step.constant &&
           llvm::equal(other.operands, step.operands);
  });
  if (known != steps_.end())
    return known - steps_.begin();
  steps_.push_back(step);
  return steps_.size() - 1;
}

void LaunchProgram::truncate(std::size_t count) {
  steps_.truncate(count);
  results_.clear();
}

unsigned LaunchProgram::pass(Result value) {
  const Result place = add(Step::pass, 64, value);
  return header_.parameters + llvm::count_if(steps().take_front(place),
                                             [](const Step &step) { return step.operation == Step::pass; });
}

LaunchProgram::Result LaunchProgram::magnitude(Result value) {
  return add(
      Step::select, 64,
      {add(Step::is_less_signed, 1, {value, number(0)}), add(Step::subtract, 64, {number(0), value}), value});
}

LaunchProgram::Result LaunchProgram::compute_signed(const llvm::Value *invariant) {
  const Result plain = compute(invariant);
  return bits_of(invariant) == 64 ? plain : add(Step::extend_sign, 64, plain, bits_of(invariant));
}

LaunchProgram::Result LaunchProgram::compute(const llvm::Value *invariant) {
  if (const auto *constant = llvm::dyn_cast<llvm::Constant>(invariant))
    return number(constant->isNullValue() ? 0 : constant->getUniqueInteger().getZExtValue());
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(invariant)) {
    if (parameter->getArgNo() < header_.parameters)
      return add(Step::argument, 64, {}, parameter->getArgNo());
    auto passed =
        llvm::make_filter_range(steps_, [](const Step &step) { return step.operation == Step::pass; });
    return std::next(passed.begin(), parameter->getArgNo() - header_.parameters)->operands[0];
  }
  if (const auto known = results_.find(invariant); known != results_.end())
    return known->second;
  const Result result = translate(expect<llvm::Instruction>(*invariant), bits_of(invariant));
  return results_[invariant] = result;
}

LaunchProgram::Result LaunchProgram::compare(llvm::CmpInst::Predicate predicate, const llvm::Value *left,
                                             const llvm::Value *right) {
  using llvm::ICmpInst;
  if (predicate == ICmpInst::ICMP_EQ)
    return add(Step::is_equal, 1, {compute(left), compute(right)});
  if (ICmpInst::isGT(predicate))
    return compare(ICmpInst::getSwappedPredicate(predicate), right, left);
  if (!ICmpInst::isLT(predicate))
    return add(Step::is_equal, 1,
               {compare(ICmpInst::getInversePredicate(predicate), left, right), number(0)});
  return ICmpInst::isSigned(predicate)
             ? add(Step::is_less_signed, 1, {compute_signed(left), compute_signed(right)})
             : add(Step::is_less, 1, {compute(left), compute(right)});
}

LaunchProgram::Result LaunchProgram::translate_call(const llvm::CallBase &call, unsigned bits) {
  if (const auto *choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
    return add(Step::select, bits,
               {compare(choice->getPredicate(), choice->getLHS(), choice->getRHS()),
                compute(choice->getLHS()), compute(choice->getRHS())});
  switch (call.getIntrinsicID()) {
  case llvm::Intrinsic::abs: return add(Step::copy, bits, magnitude(compute_signed(call.getArgOperand(0))));
  case llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_x: return add(Step::block_size, 64);
  case llvm::Intrinsic::nvvm_read_ptx_sreg_nctaid_x: return add(Step::grid_size, 64);
  default: return number(static_cast<unsigned>(header_.loop_form));
  }
}

LaunchProgram::Result LaunchProgram::translate(const llvm::Instruction &invariant, unsigned bits) {
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&invariant))
    return translate_call(*call, bits);
  if (const auto operation = plain_operation(invariant.getOpcode())) {
    llvm::SmallVector<Result> operands;
    for (const llvm::Value *operand : invariant.operands())
      operands.push_back(compute(operand));
    const bool changes_nothing = *operation == Step::copy && bits >= bits_of(invariant.getOperand(0));
    return changes_nothing ? operands[0] : add(*operation, bits, operands);
  }
  const llvm::Value *left = invariant.getOperand(0);
  if (llvm::isa<llvm::SExtInst>(invariant))
    return add(Step::extend_sign, bits, compute(left), bits_of(left));
  const llvm::Value *right = invariant.getOperand(1);
  if (const auto *test = llvm::dyn_cast<llvm::ICmpInst>(&invariant))
    return compare(test->getPredicate(), left, right);
  if (invariant.getOpcode() == llvm::Instruction::AShr)
    return add(Step::shift_right_signed, bits, {compute_signed(left), compute(right)});
  const Result quotient = invariant.getOpcode() == llvm::Instruction::URem
                              ? add(Step::divide, bits, {compute(left), compute(right)})
                              : add(Step::divide_signed, bits, {compute_signed(left), compute_signed(right)});
  if (invariant.getOpcode() == llvm::Instruction::SDiv)
    return quotient;
  return add(Step::subtract, bits, {compute(left), add(Step::multiply, bits, {quotient, compute(right)})});
}

} // namespace ferry::passes
