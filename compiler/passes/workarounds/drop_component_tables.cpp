// The back end of LLVM 22 aborts on variables whose initial values point at each other, as flang's tables for
// a recursive type do. GPU code never reads a type's list of components, so that is left out.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool drop_component_tables(llvm::Module &module) {
  constexpr unsigned components_field = 6;
  const llvm::StructType *table =
      llvm::StructType::getTypeByName(module.getContext(), "_QM__fortran_type_infoTderivedtype");
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (variable.getValueType() != table || !variable.hasInitializer())
      continue;
    require(table->getNumElements() > components_field);
    llvm::SmallVector<llvm::Constant *> fields;
    while (fields.size() < table->getNumElements())
      fields.push_back(variable.getInitializer()->getAggregateElement(fields.size()));
    fields[components_field] = llvm::Constant::getNullValue(fields[components_field]->getType());
    variable.setInitializer(
        llvm::ConstantStruct::get(expect<llvm::StructType>(variable.getValueType()), fields));
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
