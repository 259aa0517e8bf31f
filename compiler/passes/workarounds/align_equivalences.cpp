// Flang 22 keeps equivalenced variables in an array of bytes, with no alignment. A GPU faults on a misaligned
// number, and a mapped copy is aligned as the host's is.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

/// That of the widest number that it may hold. 1 for anything but an array of bytes.
llvm::Align choose_alignment(const llvm::Type *type) {
  constexpr std::uint64_t widest_number = 16;
  if (!type->isArrayTy() || !type->getArrayElementType()->isIntegerTy(8))
    return {};
  return llvm::Align(
      llvm::bit_floor(std::clamp<std::uint64_t>(type->getArrayNumElements(), 1, widest_number)));
}

} // namespace

bool align_equivalences(llvm::Module &module) {
  // A common block has its members' alignment, which is all that a `block data` in another file gives it.
  for (llvm::GlobalVariable &variable : module.globals())
    if (const llvm::Align wanted = choose_alignment(variable.getValueType());
        variable.hasInitializer() && !variable.isConstant() && !variable.hasCommonLinkage() &&
        wanted > variable.getAlign().valueOrOne())
      variable.setAlignment(wanted);
  for (llvm::Function &function : module)
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function))
      variable->setAlignment(std::max(variable->getAlign(), choose_alignment(variable->getAllocatedType())));
  return true;
}

} // namespace ferry::passes
