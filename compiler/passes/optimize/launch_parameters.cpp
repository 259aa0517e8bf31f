#include "compiler/passes/optimize/launch_parameters.h"

#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/kernel_copies.h"

namespace ferry::passes {

using contract::Step;

bool LaunchParameters::has_room() const {
  constexpr std::size_t most_parameters = 32;
  constexpr std::size_t steps_for_divisor = 24;
  return program_.room() >= steps_for_divisor &&
         static_cast<std::size_t>(llvm::count_if(program_.steps(), [](const Step &step) {
           return step.operation == Step::pass;
         })) < most_parameters;
}

std::optional<LaunchProgram::Result> LaunchParameters::try_compute(const llvm::Value *invariant) {
  const std::size_t before = program_.steps().size();
  if (const Result result = program_.compute(invariant); has_room())
    return result;
  program_.truncate(before);
  return std::nullopt;
}

llvm::Value *LaunchParameters::value_of(Result result, llvm::Type *type) {
  llvm::BasicBlock &entry = kernel_.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  // A load stands in for the parameter, since LLVM's analyses know nothing of the value of either.
  llvm::LoadInst *placeholder =
      builder.CreateLoad(builder.getInt64Ty(), llvm::PoisonValue::get(builder.getPtrTy()));
  placeholders_.emplace_back(program_.pass(result), placeholder);
  if (type->isIntegerTy(1))
    return builder.CreateIsNotNull(builder.CreateTrunc(placeholder, builder.getInt32Ty()));
  return builder.CreateTrunc(placeholder, type);
}

bool LaunchParameters::finish() {
  if (placeholders_.empty())
    return false;
  program_.store();
  llvm::Function *kernel = &kernel_;
  const unsigned count = 1 + llvm::max_element(placeholders_, llvm::less_first())->first;
  if (count > kernel_.arg_size())
    kernel = &replace_with_wider_kernel(
        kernel_, llvm::SmallVector<llvm::Type *>(count - kernel_.arg_size(),
                                                 llvm::Type::getInt64Ty(kernel_.getContext())));
  for (const auto &[number, placeholder] : placeholders_)
    replace_instruction(*placeholder, kernel->getArg(number));
  return true;
}

} // namespace ferry::passes
