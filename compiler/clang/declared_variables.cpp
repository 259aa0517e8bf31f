// Clang treats a `declare target` variable wrongly in two places. While it parses those, the variable seems
// to be an ordinary one.
// - It refuses to update one that is static or hidden. A pass gives those their offload entries.
// - A target region gets the device's variable in place of a private copy that a directive around it has
// made.
#include "compiler/clang/device_code.h"
#include "compiler/clang/directive_tokens.h"

#include <clang/Sema/SemaOpenMP.h>

namespace ferry::front_end {

void DeclaredVariables::DeclarationMarkedOpenMPDeclareTarget(const clang::Decl *declaration,
                                                             const clang::Attr * /*attribute*/) {
  if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration))
    declared_.insert(const_cast<clang::VarDecl *>(variable));
}

void DeclaredVariables::hide(clang::VarDecl &variable) {
  for (clang::VarDecl *declaration : variable.redecls()) {
    for (clang::Attr *attribute : declaration->specific_attrs<clang::OMPDeclareTargetDeclAttr>())
      hidden_.emplace_back(declaration, attribute);
    declaration->dropAttr<clang::OMPDeclareTargetDeclAttr>();
  }
}

void DeclaredVariables::restore() {
  for (const auto &[declaration, attribute] : hidden_)
    declaration->addAttr(attribute);
  hidden_.clear();
  has_entered_region_ = false;
}

bool DeclaredVariables::has_left_directive(clang::Sema &sema, const DirectivePosition &position) {
  const bool is_in_region = sema.OpenMP().isInOpenMPTargetExecutionDirective();
  has_entered_region_ |= is_in_region;
  if (has_entered_region_)
    return !is_in_region;
  return position.tokens_after_end() == 3 || position.has_reached({position.word(0)});
}

void DeclaredVariables::watch(clang::Sema &sema, const DirectivePosition &position) {
  if (!hidden_.empty() && has_left_directive(sema, position))
    restore();
  const bool is_update = position.has_reached({"target", "update"});
  const bool may_have_private_copies = position.has_reached({"target"}) &&
                                       sema.getCurCapturedRegion() != nullptr &&
                                       !sema.OpenMP().isInOpenMPTargetExecutionDirective();
  if (!is_update && !may_have_private_copies)
    return;
  for (clang::VarDecl *variable : declared_)
    if (variable->hasAttr<clang::OMPDeclareTargetDeclAttr>() &&
        (is_update ? lacks_offload_entry(*variable)
                   : sema.OpenMP().isOpenMPCapturedDecl(variable) != nullptr))
      hide(*variable);
}

} // namespace ferry::front_end
