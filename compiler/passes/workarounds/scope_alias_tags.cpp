// Flang 22 says by type-based alias tags that a procedure's variables are distinct. That holds within one
// call, but the tags outlive it: where a procedure is inlined twice, or into a loop, LLVM believes that what
// one call wrote through `y` cannot be what the next reads through `x`. Alias scopes say the same of one call
// only, so they replace the tags.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/MDBuilder.h>

namespace ferry::passes {
namespace {

/// The root, "any access", and under it descriptors and data. Those two differ in all calls alike.
constexpr std::size_t lasting_levels = 3;

using TypePath = llvm::SmallVector<llvm::MDNode *>;

/// The tag's type and its ancestors, from the root.
TypePath trace_type(const llvm::MDNode &tag) {
  TypePath path{expect<llvm::MDNode>(tag.getOperand(1).get())};
  while (path.front()->getNumOperands() > 1)
    path.insert(path.begin(), expect<llvm::MDNode>(path.front()->getOperand(1).get()));
  return path;
}

/// The types under one parent are numbered, and each bit of the number has a domain with a scope for either
/// value. Siblings differ in some bit, so an access needs only logarithmically many scopes.
struct Siblings {
  llvm::SmallDenseMap<const llvm::MDNode *, unsigned> numbers;
  llvm::SmallVector<std::array<llvm::MDNode *, 2>> bits;
};

void declare_scopes(llvm::IRBuilderBase &builder, Siblings &siblings) {
  llvm::MDBuilder metadata(builder.getContext());
  siblings.bits.resize(llvm::Log2_64_Ceil(siblings.numbers.size()));
  for (auto &bit : siblings.bits) {
    llvm::MDNode *domain = metadata.createAnonymousAliasScopeDomain();
    for (llvm::MDNode *&scope : bit) {
      scope = metadata.createAnonymousAliasScope(domain);
      builder.CreateNoAliasScopeDeclaration(llvm::MDNode::get(builder.getContext(), scope));
    }
  }
}

bool replace_alias_tags(llvm::Function &function) {
  llvm::MapVector<llvm::Instruction *, TypePath> paths;
  llvm::MapVector<const llvm::MDNode *, Siblings> children;
  for (llvm::Instruction &access : llvm::instructions(function)) {
    const llvm::MDNode *tag = access.getMetadata(llvm::LLVMContext::MD_tbaa);
    const TypePath path = tag == nullptr ? TypePath() : trace_type(*tag);
    if (path.size() > lasting_levels)
      paths[&access] = path;
    for (std::size_t level = lasting_levels; level < path.size(); ++level) {
      auto &numbers = children[path[level - 1]].numbers;
      numbers.try_emplace(path[level], numbers.size());
    }
  }
  if (paths.empty())
    return false;
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  for (auto &[parent, siblings] : children)
    declare_scopes(builder, siblings);
  for (const auto &[access, path] : paths) {
    llvm::SmallVector<llvm::Metadata *> own;
    llvm::SmallVector<llvm::Metadata *> others;
    for (std::size_t level = lasting_levels; level < path.size(); ++level) {
      const Siblings &siblings = children[path[level - 1]];
      for (const auto &[position, bit] : llvm::enumerate(siblings.bits)) {
        const unsigned value = (siblings.numbers.lookup(path[level]) >> position) & 1U;
        own.push_back(bit[value]);
        others.push_back(bit[1 - value]);
      }
    }
    if (!own.empty()) {
      add_scopes(*access, llvm::LLVMContext::MD_alias_scope, own);
      add_scopes(*access, llvm::LLVMContext::MD_noalias, others);
    }
    llvm::MDNode *lasting = path[lasting_levels - 1];
    access->setMetadata(llvm::LLVMContext::MD_tbaa,
                        llvm::MDBuilder(function.getContext()).createTBAAStructTagNode(lasting, lasting, 0));
  }
  return true;
}

/// The kernels and their own regions. A launch is one call of the procedure that holds them.
llvm::SetVector<llvm::Function *> list_kernels_code(llvm::Module &module) {
  const auto kernels = list_kernels(module);
  llvm::SetVector<llvm::Function *> found(kernels.begin(), kernels.end());
  for (std::size_t next = 0; next < found.size(); ++next)
    for (const llvm::CallInst *call : list_all<llvm::CallInst>(*found[next]))
      if (callee_has(*call, attribute::region))
        found.insert(call->getCalledFunction());
  return found;
}

} // namespace

bool scope_alias_tags(llvm::Module &module) {
  const auto kernels_code = list_kernels_code(module);
  bool changed = false;
  for (llvm::Function &function : module)
    if (!kernels_code.contains(&function))
      changed |= replace_alias_tags(function);
  return changed;
}

} // namespace ferry::passes
