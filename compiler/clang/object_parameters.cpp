#include "compiler/clang/object_parameters.h"

namespace ferry::front_end {

void ObjectParameters::note_type(clang::QualType type) {
  if (type->isRecordType() && !type->isDependentType())
    classes_.insert(type.getCanonicalType().getUnqualifiedType());
}

void ObjectParameters::note_function(const clang::FunctionDecl &function) {
  for (const clang::ParmVarDecl *parameter : function.parameters())
    note_type(parameter->getType());
}

void ObjectParameters::note_arguments(const clang::Stmt &statement) {
  if (!llvm::isa<clang::CallExpr, clang::CXXConstructExpr>(statement))
    return;
  for (const clang::Stmt *child : statement.children())
    if (const auto *argument = llvm::dyn_cast_or_null<clang::Expr>(child);
        argument != nullptr && argument->isPRValue())
      note_type(argument->getType());
}

llvm::SmallVector<clang::QualType> ObjectParameters::list_types() const {
  llvm::SmallVector<clang::QualType> types;
  for (const clang::QualType type : classes_)
    if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
        record != nullptr && record->hasDefinition() && !record->getDefinition()->canPassInRegisters())
      types.push_back(type);
  return types;
}

} // namespace ferry::front_end
