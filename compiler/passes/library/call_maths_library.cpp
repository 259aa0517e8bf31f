// The compilers write much of their maths as LLVM's intrinsics, many of which the GPU back end lacks or only
// approximates. They become calls to the functions of the same name in runtime/gpu/library/maths.gpu.cpp.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

/// Compares names, since older versions of LLVM do not have all of these as intrinsics.
bool is_missing_on_gpu(llvm::StringRef operation) {
  static constexpr std::array missing{"sin",    "cos",    "tan",     "asin",  "acos",  "atan",  "sinh",
                                      "cosh",   "tanh",   "atan2",   "exp",   "exp2",  "exp10", "log",
                                      "log2",   "log10",  "pow",     "powi",  "ldexp", "frexp", "modf",
                                      "sincos", "lround", "llround", "lrint", "llrint"};
  return llvm::is_contained(missing, operation);
}

bool is_real(const llvm::Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

llvm::Value *call_maths(llvm::IRBuilder<> &builder, llvm::StringRef operation, llvm::Type *result,
                        llvm::ArrayRef<llvm::Value *> arguments) {
  const std::string name = (operation == "powi" ? "__ferry_" : "") + operation.str() +
                           (arguments[0]->getType()->isFloatTy() ? "f" : "");
  return call_runtime(builder, name, result, arguments);
}

/// An intrinsic returns two values where C's function stores one, or for `sincos` both.
llvm::Value *call_with_two_results(llvm::IRBuilder<> &builder, llvm::StringRef operation,
                                   llvm::CallInst &call) {
  const unsigned first_stored = operation == "sincos" ? 0 : 1;
  llvm::ArrayRef<llvm::Type *> types = expect<llvm::StructType>(call.getType())->elements();
  llvm::SmallVector<llvm::Value *> arguments{call.getArgOperand(0)};
  for (llvm::Type *type : types.drop_front(first_stored))
    arguments.push_back(add_variable(*call.getFunction(), type, llvm::Align(8)));
  llvm::Value *returned = call_maths(builder, operation, first_stored == 0 ? nullptr : types[0], arguments);
  llvm::Value *both = llvm::PoisonValue::get(call.getType());
  for (unsigned index = 0; index < 2; ++index)
    both = builder.CreateInsertValue(
        both,
        index < first_stored ? returned
                             : builder.CreateLoad(types[index], arguments[1 + index - first_stored]),
        index);
  return both;
}

/// Null unless the cast converts between an integer of 128 bits and a real.
llvm::Value *call_wide_conversion(llvm::IRBuilder<> &builder, const llvm::CastInst &cast) {
  constexpr unsigned wide = 128;
  llvm::Type *from = cast.getSrcTy();
  llvm::Type *to = cast.getDestTy();
  if (from->isIntegerTy(wide) && is_real(to))
    return call_runtime(builder, to->isFloatTy() ? "__ferry_float_of_wide" : "__ferry_double_of_wide", to,
                        {cast.getOperand(0), builder.getInt1(llvm::isa<llvm::SIToFPInst>(cast))});
  if (!is_real(from) || !to->isIntegerTy(wide))
    return nullptr;
  return call_runtime(builder, "__ferry_wide_of_double", to,
                      builder.CreateFPExt(cast.getOperand(0), builder.getDoubleTy()));
}

/// Null if the back end can compile the instruction as it is.
llvm::Value *make_replacement(llvm::Instruction &instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type *result = instruction.getType();
  if (instruction.getOpcode() == llvm::Instruction::FRem && is_real(result))
    return call_maths(builder, "fmod", result, {instruction.getOperand(0), instruction.getOperand(1)});
  if (const auto *cast = llvm::dyn_cast<llvm::CastInst>(&instruction))
    return call_wide_conversion(builder, *cast);
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr)
    return nullptr;
  const llvm::StringRef operation = call->getCalledFunction()->getName().split('.').second.split('.').first;
  if (!is_missing_on_gpu(operation) || !is_real(call->getArgOperand(0)->getType()))
    return nullptr;
  if (result->isStructTy())
    return call_with_two_results(builder, operation, *call);
  const llvm::SmallVector<llvm::Value *> arguments(call->args());
  return result->isIntegerTy()
             ? builder.CreateTrunc(call_maths(builder, operation, builder.getInt64Ty(), arguments), result)
             : call_maths(builder, operation, result, arguments);
}

} // namespace

bool call_maths_library(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function))
      if (llvm::Value *replacement = make_replacement(*instruction)) {
        instruction->replaceAllUsesWith(replacement);
        instruction->eraseFromParent();
        changed = true;
      }
  return changed;
}

} // namespace ferry::passes
