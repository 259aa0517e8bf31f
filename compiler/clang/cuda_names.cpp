#include "compiler/clang/cuda_names.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>

namespace ferry::front_end {
namespace {

llvm::StringRef file_of(const clang::Decl &declaration) {
  const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
  return sources.getFilename(sources.getExpansionLoc(declaration.getLocation()));
}

} // namespace

void leave_allocation_to_runtime(clang::FunctionDecl &function) {
  const clang::OverloadedOperatorKind kind = function.getOverloadedOperator();
  const bool allocates = kind == clang::OO_New || kind == clang::OO_Array_New || kind == clang::OO_Delete ||
                         kind == clang::OO_Array_Delete;
  if (!allocates || !file_of(function).contains("/openmp_wrappers/") ||
      function.isReservedGlobalPlacementOperator())
    return;
  function.setBody(nullptr);
  function.setInlineSpecified(false);
}

void CudaNames::hide(clang::Sema &sema, const clang::FunctionDecl &variant) {
  if (variant.getIdentifier() == nullptr)
    return;
  const auto [plain_name, selector] = variant.getName().split(clang::getOpenMPVariantManglingSeparatorStr());
  const llvm::StringRef file = selector.empty() ? "" : file_of(variant);
  if (!file.ends_with("/__clang_cuda_math.h") &&
      !(file.ends_with("/__clang_cuda_device_functions.h") && !sema.getLangOpts().CPlusPlus))
    return;

  // These stay visible, since clang's headers use them in ways that would not find a hidden function: with a
  // qualifier, and beside an overload.
  if (plain_name.starts_with(sema.getLangOpts().CPlusPlus ? "powi" : "__brkpt"))
    return;

  const clang::DeclarationName name(&sema.getASTContext().Idents.get(plain_name));
  const llvm::SmallVector<clang::NamedDecl *> known(sema.IdResolver.begin(name), sema.IdResolver.end());
  if (known.size() != 1 || !known[0]->isImplicit())
    return;
  sema.TUScope->RemoveDecl(known[0]);
  sema.IdResolver.RemoveDecl(known[0]);
  known[0]->getLexicalDeclContext()->removeDecl(known[0]);
  hidden_[name] = known[0];
}

bool CudaNames::LookupUnqualified(clang::LookupResult &result, clang::Scope * /*scope*/) {
  clang::NamedDecl *function = hidden_.lookup(result.getLookupName());
  if (function == nullptr || result.getLookupKind() != clang::Sema::LookupOrdinaryName)
    return false;
  // The C library's headers declare some of the hidden names again, and mean the same functions.
  if (result.isForRedeclaration() &&
      !result.getSema().getSourceManager().isInSystemHeader(result.getNameLoc()))
    return false;
  result.addDecl(function);
  return true;
}

} // namespace ferry::front_end
