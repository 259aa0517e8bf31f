// Reads what flang knows of a file before it lowers it.
#pragma once

#include <flang/Frontend/FrontendAction.h>
#include <flang/Parser/parsing.h>
#include <llvm/ADT/StringMap.h>

namespace ferry::fortran {

using Fortran::frontend::CompilerInstance;

const Fortran::parser::Parsing &parsing_of(CompilerInstance &compiler);

/// Whether the module is in the file itself.
bool defines_module(CompilerInstance &compiler, const std::string &name);
/// Whether a module that the file has or uses requires unified shared memory.
bool has_unified_module(CompilerInstance &compiler);

/// Takes the sizes of modules' named constants and gives their bytes, both by their symbols. It leaves out
/// what is no such constant, or no plain data.
llvm::StringMap<std::string> read_constants(CompilerInstance &compiler,
                                            const llvm::StringMap<std::size_t> &sizes);

} // namespace ferry::fortran
