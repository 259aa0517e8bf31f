// The passes rely on the front end's repairs, so they refuse a module that it has not seen.
#include "compiler/passes/analysis/kernel_entries.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"
#include "support/base/error.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

/// Moves the record of a clang module to where flang's is.
void replace_carrier(llvm::Module &module) {
  llvm::Function *carrier = find_carrier(module);
  if (carrier == nullptr)
    return;
  write_unit_text(module, carrier->getFnAttribute(Unit::carrier_attribute).getValueAsString());
  llvm::removeFromUsedLists(module, [carrier](const llvm::Constant *used) { return used == carrier; });
  carrier->removeDeadConstantUsers();
  require(carrier->use_empty());
  carrier->eraseFromParent();
}

} // namespace

bool check_front_end(llvm::Module &module) {
  replace_carrier(module);
  const std::optional<Unit> unit = read_unit(module);
  if (!unit)
    throw Error(
        "this release's front-end plugin has not run on it" +
        help("compile it with ferry-cc, ferry-c++ or ferry-fortran, or print the clang config again"));
  if (unit->uses_llvm_runtime != uses_llvm_runtime())
    fail("the front end and the passes disagree on --llvm-device-runtime");
  for (const KernelEntry &kernel : list_kernel_entries(module))
    if (!unit->is_fortran && !is_for_device(module) && !unit->region_lines.contains(kernel.line))
      throw Error(fmt::format("the front-end plugin has not seen the target region on line {}", kernel.line) +
                  help("move it to the body of a function, outside any precompiled header or module"));
  // Clang would have dropped the alignment of such a variable.
  if (is_for_gpu(module) && !uses_llvm_runtime() && !calls_to(module, "__kmpc_alloc_shared").empty())
    fail("the compiler has moved variables off the stack, though the front-end plugin has told it not to");
  return true;
}

} // namespace ferry::passes
