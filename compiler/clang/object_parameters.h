// For a GPU, clang 19 and 22 copy the bytes of any argument, also of an object with a copy constructor or a
// destructor. The caller then destroys an original that the callee has not seen. The pass
// pass_objects_by_address repairs that, and needs to know those types.
#pragma once

#include "compiler/clang/tree.h"

#include <llvm/ADT/SetVector.h>

namespace ferry::front_end {

class ObjectParameters {
public:
  void note_function(const clang::FunctionDecl &function);
  /// For the calls of functions that the plugin is not given, such as those behind pointers.
  void note_arguments(const clang::Stmt &statement);
  /// At the end of the unit, when the types are complete.
  llvm::SmallVector<clang::QualType> list_types() const;

private:
  void note_type(clang::QualType type);

  llvm::SetVector<clang::QualType> classes_;
};

} // namespace ferry::front_end
