// For a GPU, clang 19 and 22 give a callee a copy of each argument's bytes. An object with a copy constructor
// or a destructor must keep its address instead. The carrier has one parameter of each such type
// (compiler/clang/object_parameters.h).
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"

namespace ferry::passes {

bool pass_objects_by_address(llvm::Module &module) {
  const llvm::Function *carrier = find_carrier(module);
  if (carrier == nullptr || carrier->arg_empty())
    return false;
  llvm::SmallPtrSet<const llvm::Type *, 8> types;
  for (const llvm::Argument &parameter : carrier->args())
    if (parameter.hasByValAttr())
      types.insert(parameter.getParamByValType());
  // The caller has made the object already, and passes its address.
  const auto repair = [&types](auto &function_or_call) {
    for (unsigned index = 0; index < function_or_call.arg_size(); ++index)
      if (types.contains(function_or_call.getAttributes().getParamByValType(index)))
        function_or_call.removeParamAttr(index, llvm::Attribute::ByVal);
  };
  for (llvm::Function &function : module) {
    repair(function);
    for (llvm::CallBase *call : list_all<llvm::CallBase>(function))
      repair(*call);
  }
  return true;
}

} // namespace ferry::passes
