#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>

namespace ferry::compiler {

/// Returns the cubin of a whole program, or nothing if the assembler has failed.
using Assembler = llvm::function_ref<std::optional<std::string>(const std::string &ptx)>;

/// Returns a cubin in which kernels have fewer registers, where that lets more threads run at a time and
/// costs next to no local memory. Nothing if `cubin` is as good.
std::optional<std::string> fit_register_budgets(const std::string &ptx, const std::string &cubin,
                                                Assembler assemble);

} // namespace ferry::compiler
