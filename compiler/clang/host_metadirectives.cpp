// A metadirective in the host's code may decide whether there is a target construct. A device's compilation
// must then choose as the host's does, or the two would have different kernels. So it passes for the host's
// while it reads such a directive.
#include "compiler/clang/directive_tokens.h"

#include <clang/Basic/TargetInfo.h>

namespace ferry::front_end {
namespace {

bool is_in_device_function(clang::Sema &sema) {
  const clang::FunctionDecl *function = sema.getCurFunctionDecl();
  return function == nullptr || clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(function);
}

} // namespace

void HostMetadirectives::watch(clang::Sema &sema, const DirectivePosition &position) {
  // Clang has no other way to give a directive its context.
  auto &triple = const_cast<llvm::Triple &>(sema.getASTContext().getTargetInfo().getTriple());
  auto &language = const_cast<clang::LangOptions &>(sema.getLangOpts());
  if (own_triple_ && position.tokens_after_end() == 2) {
    triple = *std::exchange(own_triple_, std::nullopt);
    language.OpenMPIsTargetDevice = true;
  }
  const bool offers_target = position.is_inside() && position.begins_with({"metadirective"}) &&
                             position.word(0) == "target" &&
                             (position.word(1) == ":" || position.word(1) == "(");
  if (own_triple_ || !offers_target || is_in_device_function(sema))
    return;
  own_triple_ = std::exchange(triple, sema.getASTContext().getAuxTargetInfo()->getTriple());
  language.OpenMPIsTargetDevice = false;
}

} // namespace ferry::front_end
