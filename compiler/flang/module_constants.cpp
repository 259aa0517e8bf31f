// Flang defines a module's named constant only in the module's own file, which need not have GPU code. So
// each file that uses one on the GPU gets a copy of its own.
#include "compiler/flang/steps.h"

namespace ferry::fortran {

void define_module_constants(mlir::ModuleOp module, CompilerInstance &compiler) {
  constexpr std::uint64_t widest_alignment = 16;
  llvm::StringMap<std::size_t> sizes;
  for (LLVM::GlobalOp global : module.getOps<LLVM::GlobalOp>())
    if (global.getConstant() && !global.getValue() && global.getInitializerRegion().empty())
      sizes[global.getSymName()] = Builder(global).size_of(global.getGlobalType());
  const mlir::SymbolTable symbols(module);
  for (const auto &[name, bytes] : read_constants(compiler, sizes)) {
    auto global = symbols.lookup<LLVM::GlobalOp>(name);
    Builder builder(global);
    global.setGlobalType(LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()));
    global.setValueAttr(builder.getStringAttr(bytes));
    global.setLinkage(LLVM::Linkage::Internal);
    global.setAlignment(widest_alignment);
  }
}

} // namespace ferry::fortran
