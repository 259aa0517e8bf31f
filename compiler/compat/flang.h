// The hooks into flang 22 for which it has no public way. Each says whether it has taken effect.
#pragma once

#include <llvm/Target/TargetMachine.h>
#include <mlir/IR/BuiltinOps.h>

namespace ferry::compat {

/// The GPU's job names the host's triple, so that flang reads the file just as it does for the host: with the
/// same kinds, which the intrinsic modules need, and without its refusals for GPUs. Only its `TargetMachine`
/// is the GPU's. This is that machine, or null if flang has not asked for one through the plugin.
llvm::TargetMachine *gpu_machine();
/// Returns the triple that the machine had.
llvm::Triple exchange_triple(llvm::TargetMachine &machine, llvm::Triple triple);

/// Flang compiles `private` and `firstprivate` on a target construct only under an experimental option. But
/// the same option lets its semantic analysis choose variables to make firstprivate, and in an internal
/// procedure it chooses mapped variables and whole arrays too. So the option is on only after that analysis.
/// Call this before flang reads the file, and the next afterwards.
void allow_private_clauses();
bool are_private_clauses_allowed();

/// Flang runs its first passes as it reads the file, on a module that it makes then. `hook` gets that module
/// while it is empty.
void before_lowering(std::function<void(mlir::ModuleOp)> hook);

} // namespace ferry::compat
