// A lambda may use a static variable whose value the function around it computes. If that function is not
// compiled for the device, the device's variable would stay zero.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>

namespace ferry::passes {
namespace {

/// The code that computes a static variable comes with a guard, which the C++ ABI names after the variable.
bool is_computed_here(const llvm::GlobalVariable &variable) {
  return variable.getParent()->getNamedGlobal(("_ZGV" + variable.getName().drop_front(2)).str()) != nullptr;
}

/// The variable whose address, or whose value if it is a reference, has been turned into this number.
const llvm::GlobalVariable *find_variable(const llvm::Value *address) {
  while (llvm::isa<llvm::PtrToIntOperator, llvm::LoadInst>(address))
    address = expect<llvm::User>(address)->getOperand(0);
  return llvm::dyn_cast<llvm::GlobalVariable>(address->stripPointerCasts());
}

} // namespace

bool refuse_uncomputed_statics(llvm::Module &module) {
  const auto holders = take_annotated(module, annotation::computed_static);
  llvm::SmallPtrSet<const llvm::Value *, 4> refused;
  for (const llvm::Value *holder : holders)
    for (const llvm::User *user : holder->users())
      if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(user))
        if (const llvm::GlobalVariable *variable = find_variable(store->getValueOperand());
            variable != nullptr && !is_computed_here(*variable) && refused.insert(variable).second)
          refuse(*store,
                 "the static variable '" + llvm::demangle(variable->getName()) +
                     "' gets its value only on the host; copy it to a local variable, and capture that");
  return !holders.empty();
}

} // namespace ferry::passes
