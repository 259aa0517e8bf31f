#include "compiler/passes/analysis/known_calls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace ferry::passes {
namespace {

bool is_arithmetic_opcode(llvm::StringRef opcode) {
  static constexpr std::array known{
      "abs",   "add",  "addc", "and",  "bfe",  "bfi",   "bfind", "brev", "clz",  "copysign",
      "cos",   "cvt",  "div",  "dp2a", "dp4a", "ex2",   "fma",   "lg2",  "lop3", "mad",
      "mad24", "madc", "max",  "min",  "mov",  "mul",   "mul24", "neg",  "not",  "or",
      "popc",  "prmt", "rcp",  "reg",  "rem",  "rsqrt", "sad",   "selp", "set",  "setp",
      "shf",   "shl",  "shr",  "sin",  "sqrt", "sub",   "subc",  "tanh", "xor"};
  return llvm::is_contained(known, opcode);
}

/// False unless the call is of assembly, and `is_known` holds for the first word of each of its statements.
bool has_only_opcodes(const llvm::CallBase &call, bool (*is_known)(llvm::StringRef)) {
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return assembly != nullptr &&
         llvm::all_of(llvm::split(assembly->getAsmString(), ';'), [is_known](llvm::StringRef statement) {
           statement = statement.ltrim(" \t\n{}.");
           return statement.empty() || is_known(statement.take_while(llvm::isAlnum));
         });
}

} // namespace

bool is_portable_intrinsic(const llvm::Function &function) {
  if (!function.isIntrinsic())
    return false;
  // The intrinsics that read the GPU's special registers have no arguments.
  return !function.isTargetIntrinsic() ||
         (function.doesNotAccessMemory() && !function.isConvergent() && !function.arg_empty());
}

bool is_arithmetic_assembly(const llvm::CallBase &call) {
  // Operands are written with `$`, so a `%` may start the name of a special register.
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return has_only_opcodes(call, is_arithmetic_opcode) &&
         !llvm::StringRef(assembly->getAsmString()).contains('%');
}

bool is_register_assembly(const llvm::CallBase &call) {
  return has_only_opcodes(call, [](llvm::StringRef opcode) {
    return is_arithmetic_opcode(opcode) || opcode == "activemask" || opcode == "nanosleep" ||
           opcode == "trap";
  });
}

bool all_assembly_in(const llvm::Function &function, bool (*test)(const llvm::CallBase &)) {
  return llvm::all_of(llvm::instructions(function), [test](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call == nullptr || !call->isInlineAsm() || test(*call);
  });
}

bool is_allocation_function(const llvm::Function &function) {
  static constexpr std::array names{"malloc",  "__ferry_malloc", "calloc",
                                    "realloc", "aligned_alloc",  "posix_memalign"};
  return llvm::is_contained(names, function.getName()) ||
         name_starts_with_any(function, {"omp_alloc", "omp_calloc", "omp_aligned_", "_Zn"});
}

bool name_starts_with_any(const llvm::Value &value, llvm::ArrayRef<const char *> prefixes) {
  return llvm::any_of(prefixes, [&value](const char *prefix) { return value.getName().starts_with(prefix); });
}

} // namespace ferry::passes
