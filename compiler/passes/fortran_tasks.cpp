// The bodies of flang's tasks have another type than clang's, and a GPU must call a function by its own type.
// So flang's tasks are allocated through an entry of the device runtime that remembers whose they are.
#include "compiler/passes/passes.h"

#include <llvm/IR/Module.h>

namespace ferry::passes {

bool mark_fortran_tasks(llvm::Module &module) {
  llvm::Function *allocate = module.getFunction("__kmpc_omp_task_alloc");
  if (allocate == nullptr || !allocate->isDeclaration()) return false;
  allocate->setName("__ferry_fortran_task_alloc");
  return true;
}

} // namespace ferry::passes
