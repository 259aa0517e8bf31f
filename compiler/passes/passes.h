// Ferry's passes, one to a file. Each returns whether it has changed the module. pipeline.cpp says when, and
// on which modules, they run.
#pragma once

namespace llvm {
class Module;
}

namespace ferry::passes {

bool drop_simd_hints(llvm::Module &module);
bool mark_fortran_kernels(llvm::Module &module);
bool call_fortran_maths(llvm::Module &module);
bool mark_fortran_tasks(llvm::Module &module);
bool keep_line_directives_only(llvm::Module &module);
bool repair_line_scopes(llvm::Module &module);
bool attribute_to_user_lines(llvm::Module &module);

} // namespace ferry::passes
