// With the macros of the host's processor, such as `__AVX2__`, a device reads the same declarations as the
// host. But where they choose between branches of device code, only the source's portable branch is known to
// suit a device.
#pragma once

#include "compiler/clang/signatures.h"

#include <clang/Lex/Preprocessor.h>

namespace ferry::front_end {

/// For the host's compilation.
class ProcessorMacros {
public:
  /// From `#if` to `#endif`, with the processor's macros that its conditions test.
  struct Conditional {
    clang::SourceRange range;
    std::vector<std::string> tested;
  };

  void watch(clang::Preprocessor &preprocessor);
  void describe(const DeviceCode &code, Signatures &host) const;

private:
  const clang::SourceManager *sources_ = nullptr;
  std::map<std::string, std::string> definitions_;
  std::vector<Conditional> conditionals_;
};

void define_processor_macros(clang::Preprocessor &preprocessor, const Signatures &host, bool is_for_gpu);

} // namespace ferry::front_end
