// Device functions use constants that are not `declare target`, such as `std::numbers::pi` in `std::min`, or
// a `static constexpr` table. Clang compiles a variable for a device only if it is, or if it is a function's
// own. So these get copies in a function, and the pass define_constants gives each its original's name.
#include "compiler/clang/unit_record.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

namespace ferry::front_end {

llvm::SmallVector<clang::Stmt *> copy_constants(const DeviceCode &code, clang::FunctionDecl &function) {
  clang::ASTContext &context = function.getASTContext();
  const clang::SourceLocation place = function.getLocation();
  clang::ASTNameGenerator symbols(context);
  llvm::SmallVector<clang::Stmt *> declarations;
  for (clang::VarDecl *constant : code.constants()) {
    auto *copy = clang::VarDecl::Create(context, &function, place, place, constant->getIdentifier(),
                                        constant->getType(), constant->getTypeSourceInfo(), clang::SC_Static);
    copy->setImplicit();
    copy->setInit(constant->getInit());
    for (const clang::AlignedAttr *alignment : constant->specific_attrs<clang::AlignedAttr>())
      copy->addAttr(alignment->clone(context));
    const char *prefix =
        constant->isExternallyVisible() ? Unit::shared_constant_prefix : Unit::private_constant_prefix;
    copy->addAttr(clang::AsmLabelAttr::CreateImplicit(context, prefix + symbols.getName(constant)));
    declarations.push_back(new (context) clang::DeclStmt(clang::DeclGroupRef(copy), place, place));
  }
  return declarations;
}

} // namespace ferry::front_end
