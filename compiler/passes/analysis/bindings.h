// Which of Fortran's type-bound procedures GPU code can reach through a table. A call looks up a fixed
// *slot*, so a procedure is needed only if it has a slot that code in use looks up.
#pragma once

#include "compiler/passes/analysis/call_graph.h"

namespace ferry::passes {

/// Notes the slots of the table's procedures, also of those that another file defines, for the link.
void record_bindings(llvm::GlobalVariable &table);

/// For a module that has the whole program: the bound procedures that no lookup can find.
Functions list_unneeded_bindings(llvm::Module &module);

} // namespace ferry::passes
