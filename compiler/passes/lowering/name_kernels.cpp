// The compilers name a kernel `__omp_offloading_<device>_<inode>_<function>_l<line>`, after the file that has
// its directive. Two units that include one header could then share a kernel for different code, and a name
// would change with each checkout. Here the two numbers become the unit's id and the file's place in the
// unit. The pointer to a static `declare target` variable has the inode too.
#include "compiler/passes/analysis/kernel_entries.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Regex.h>
#include <map>

namespace ferry::passes {
namespace {

class KernelNames {
public:
  explicit KernelNames(const llvm::Module &module) : unit_(read_unit(module).value()) {
    for (const KernelEntry &kernel : list_kernel_entries(module)) {
      const std::string file = hex(kernel.device) + "_" + hex(kernel.inode);
      std::uint64_t &place = places_.try_emplace(file, kernel.number).first->second;
      place = std::min(place, kernel.number);
    }
  }

  std::string translate(llvm::StringRef text) const {
    llvm::SmallVector<llvm::StringRef> parts;
    if (text.contains(region_prefix) && kernel_.match(text, &parts)) {
      // A file with no kernel can have only indirect functions, whose own names are unique.
      const auto place = places_.find(parts[2].str());
      const std::uint64_t number = place != places_.end() ? place->second : 0;
      return (parts[1] + hex(unit_.id) + "_" + hex(number) + parts[3]).str();
    }
    if (text.contains("_decl_tgt_ref_ptr") && pointer_.match(text, &parts) &&
        llvm::is_contained(unit_.static_variables, parts[2]))
      return (parts[1] + parts[2] + "_" + hex(unit_.id) + parts[3]).str();
    return text.str();
  }

private:
  static std::string hex(std::uint64_t number) { return llvm::utohexstr(number, /*LowerCase=*/true); }

  const Unit unit_;
  /// By "<device>_<inode>", the number of the file's first kernel.
  std::map<std::string, std::uint64_t> places_;
  const llvm::Regex kernel_{"^(.*__omp_offloading_)([0-9a-f]+_[0-9a-f]+)(_.*)$"};
  const llvm::Regex pointer_{"^(\\.offloading\\.entry\\.)?(.+)_[0-9a-f]+(_decl_tgt_ref_ptr.*)$"};
};

/// The host looks a symbol up by the text of its entry. A location may have a kernel's name too.
void rename_in_text(llvm::GlobalVariable &variable, const KernelNames &names) {
  const auto *bytes = variable.hasInitializer()
                          ? llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer())
                          : nullptr;
  if (bytes == nullptr || !bytes->isCString())
    return;
  const llvm::StringRef text = bytes->getAsCString();
  if (!variable.getName().contains("entry_name") && !text.starts_with(";"))
    return;
  const std::string translated = names.translate(text);
  if (translated == text)
    return;
  llvm::Constant *value = llvm::ConstantDataArray::getString(variable.getContext(), translated);
  auto *copy = new llvm::GlobalVariable(*variable.getParent(), value->getType(), variable.isConstant(),
                                        variable.getLinkage(), value, "", &variable,
                                        variable.getThreadLocalMode(), variable.getAddressSpace());
  copy->copyAttributesFrom(&variable);
  copy->takeName(&variable);
  variable.replaceAllUsesWith(copy);
  variable.eraseFromParent();
}

void rename_in_debug_info(llvm::DISubprogram &function, const KernelNames &names) {
  for (unsigned index = 0; index < function.getNumOperands(); ++index)
    if (const auto *text = llvm::dyn_cast_or_null<llvm::MDString>(function.getOperand(index).get()))
      function.replaceOperandWith(
          index, llvm::MDString::get(function.getContext(), names.translate(text->getString())));
}

} // namespace

bool name_kernels(llvm::Module &module) {
  const KernelNames names(module);
  for (llvm::GlobalVariable &variable : llvm::make_early_inc_range(module.globals()))
    rename_in_text(variable, names);
  for (llvm::GlobalObject &symbol : module.global_objects()) {
    const std::string name = names.translate(symbol.getName());
    if (name == symbol.getName())
      continue;
    if (symbol.hasComdat() && symbol.getComdat()->getName() == symbol.getName())
      symbol.setComdat(module.getOrInsertComdat(name));
    symbol.setName(name);
    const auto *function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (function != nullptr && function->getSubprogram() != nullptr)
      rename_in_debug_info(*function->getSubprogram(), names);
  }
  return true;
}

} // namespace ferry::passes
