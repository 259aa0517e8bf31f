// For the GPU, clang's <math.h> also declares CUDA's own functions, such as `norm`, `min` and `rsqrt`. A
// program's functions of those names would clash with them, or be replaced by them. So they are hidden, and
// are found only where the program uses such a name without having declared it.
#pragma once

#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Sema.h>

namespace ferry::front_end {

/// Clang's wrapper headers define `new` and `delete` inline, with no check for a full heap. This removes
/// their bodies, so that the GPU-side runtime's definitions are used.
void leave_allocation_to_runtime(clang::FunctionDecl &function);

class CudaNames final : public clang::ExternalSemaSource {
public:
  /// Does nothing unless `variant` is one of CUDA's functions, and its name has only clang's implicit
  /// declaration so far.
  void hide(clang::Sema &sema, const clang::FunctionDecl &variant);

  bool LookupUnqualified(clang::LookupResult &result, clang::Scope *scope) override;

private:
  llvm::DenseMap<clang::DeclarationName, clang::NamedDecl *> hidden_;
};

} // namespace ferry::front_end
