// A constructor or destructor has two symbols. Without `declare target`, clang compiles for a device only the
// first that is called, unless the definition is inside its class.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {

void define_within_class(clang::FunctionDecl &definition) {
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(definition))
    definition.setLexicalDeclContext(definition.getDeclContext());
}

} // namespace ferry::front_end
