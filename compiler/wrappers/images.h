// Chooses the images that a compiler wrapper builds, and the GPU architectures.
#pragma once

#include "compiler/wrappers/command_line.h"
#include "compiler/wrappers/installation.h"

namespace ferry::compiler {

struct Images {
  /// Empty for no GPU image.
  std::vector<std::string> architectures;
  /// Where the choice of architectures comes from, in words for messages.
  std::string source;
  bool cpu = false;

  /// Clang 22 knows GPUs that are newer than the PTX that it writes by default.
  bool needs_ptx_9() const;
  bool gpu() const { return !architectures.empty(); }
};

/// Throws if no image would be built, or if a requested one cannot be.
Images choose_images(const Installation &installation, const Compiler &compiler, const CommandLine &line);

} // namespace ferry::compiler
