// What the parts of the plugin share while clang compiles one unit, for the host or for a device.
#pragma once

#include "compiler/clang/cuda_names.h"
#include "compiler/clang/member_mappers.h"
#include "compiler/clang/object_parameters.h"
#include "compiler/clang/signatures.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>

namespace ferry::front_end {

/// `file` is the one that is about to be compiled.
void explain_crashes(llvm::StringRef file);
void ignore_false_errors(clang::DiagnosticsEngine &diagnostics);
void stop_endless_errors(clang::DiagnosticsEngine &diagnostics);

struct Compilation {
  Compilation(clang::CompilerInstance &compiler, bool has_ferrys_runtime)
      : compiler(compiler), is_for_device(compiler.getLangOpts().OpenMPIsTargetDevice),
        is_for_gpu(is_for_device && compiler.getTarget().getTriple().isNVPTX()),
        has_ferrys_runtime(has_ferrys_runtime) {}

  clang::ASTContext &context() const { return compiler.getASTContext(); }
  bool is_for_ferrys_gpu_runtime() const { return is_for_gpu && has_ferrys_runtime; }

  void note_unified_memory() {
    has_unified_memory = true;
    // Nothing is copied then, so a mapped type need not be trivially copyable.
    compiler.getDiagnostics().setSeverityForGroup(clang::diag::Flavor::WarningOrError, "openmp-mapping",
                                                  clang::diag::Severity::Ignored);
  }

  clang::CompilerInstance &compiler;
  const bool is_for_device;
  const bool is_for_gpu;
  /// Otherwise the program may run on LLVM's runtimes, and only repairs that need neither of Ferry's apply.
  const bool has_ferrys_runtime;
  bool has_unified_memory = false;
  const llvm::IntrusiveRefCntPtr<CudaNames> cuda_names = new CudaNames;
  MemberMappers member_mappers;
  DeviceCode device_code;
  /// Empty unless it is for a GPU.
  ObjectParameters object_parameters;
  Identities identities;
  /// A device's compilation starts with these, and the host's fills them in at its end.
  Signatures host;
};

} // namespace ferry::front_end
