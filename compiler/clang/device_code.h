// Finds the code of a translation unit that a device may run.
#pragma once

#include "compiler/clang/tree.h"

#include <llvm/ADT/SetVector.h>

namespace ferry::front_end {

/// Clang does not tell the runtime of such a `declare target` variable.
inline bool lacks_offload_entry(const clang::VarDecl &variable) {
  return !variable.isExternallyVisible() || variable.getVisibility() == clang::HiddenVisibility;
}

class DeviceCode {
public:
  // These collect, while the unit is read. A directive may declare something for the device after its
  // definition.
  void note_function(clang::FunctionDecl &definition) { functions_.push_back(&definition); }
  void note_variable(clang::VarDecl &global) { variables_.push_back(&global); }
  void note_region(clang::OMPExecutableDirective &target) { regions_.push_back(&target); }

  /// Follows the calls, at the end of the unit. The rest is for afterwards.
  void complete();

  bool is_empty() const { return regions_.empty() && variables_.empty() && reached_.empty(); }
  llvm::ArrayRef<clang::OMPExecutableDirective *> regions() const { return regions_; }
  /// All that are in the code, also the inner ones and those of its functions.
  llvm::ArrayRef<clang::OMPExecutableDirective *> directives() const { return directives_.getArrayRef(); }
  /// Those that are declared for the device.
  llvm::ArrayRef<clang::VarDecl *> variables() const { return variables_; }
  /// The static variables of its functions, which OpenMP counts as declared for the device.
  llvm::ArrayRef<clang::VarDecl *> local_statics() const { return local_statics_.getArrayRef(); }
  /// The definitions of the constants whose address it needs, and that are not declared for the device.
  llvm::ArrayRef<clang::VarDecl *> constants() const { return constants_.getArrayRef(); }
  llvm::ArrayRef<clang::CXXMethodDecl *> virtual_functions() const { return virtual_functions_; }
  /// The inline and static functions and the templates' instances that are declared `indirect`.
  llvm::ArrayRef<clang::FunctionDecl *> indirect_functions() const { return indirect_functions_; }
  /// The definitions of the classes whose layout the code depends on.
  const llvm::SetVector<const clang::RecordDecl *> &records() const { return records_; }
  bool uses(const clang::FieldDecl &field) const {
    return fields_.contains(&field) || listed_records_.contains(field.getParent());
  }
  /// The types by which data may come from the host otherwise than as a region's or a variable's: those that
  /// pointers are cast to, and the parameters of functions that other units can call.
  llvm::ArrayRef<clang::QualType> borrowed_types() const { return borrowed_types_; }
  /// Where the regions and the functions' bodies are.
  llvm::ArrayRef<clang::SourceRange> bodies() const { return bodies_; }
  /// It has assembly, or intrinsics such as those of SSE.
  bool uses_target_instructions() const { return uses_target_instructions_; }

private:
  void reach(const clang::FunctionDecl *function);
  void reach_constant(clang::ValueDecl *declaration);
  void reach_helpers(clang::OMPExecutableDirective &directive);
  void follow_calls();
  void examine(clang::Stmt &statement);
  bool may_be_called(const clang::CXXMethodDecl &method) const;

  llvm::SmallVector<clang::FunctionDecl *> functions_;
  llvm::SmallVector<clang::VarDecl *> variables_;
  llvm::SetVector<clang::VarDecl *> local_statics_;
  llvm::SetVector<clang::VarDecl *> constants_;
  llvm::SmallVector<clang::OMPExecutableDirective *> regions_;
  llvm::SetVector<clang::OMPExecutableDirective *> directives_;
  llvm::SmallVector<clang::CXXMethodDecl *> virtual_functions_;
  llvm::SmallVector<clang::FunctionDecl *> indirect_functions_;
  /// Code whose calls have not been followed yet.
  llvm::SmallVector<clang::Stmt *> pending_;
  llvm::DenseSet<const clang::FunctionDecl *> reached_;
  llvm::SetVector<const clang::RecordDecl *> records_;
  llvm::DenseSet<const clang::Decl *> fields_;
  /// Those whose fields a list of values fills in.
  llvm::DenseSet<const clang::RecordDecl *> listed_records_;
  llvm::SmallVector<clang::QualType> borrowed_types_;
  llvm::SmallVector<clang::SourceRange> bodies_;
  bool uses_target_instructions_ = false;
};

} // namespace ferry::front_end
