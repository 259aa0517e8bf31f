// Chooses the images that a compiler wrapper builds, and the GPU architectures.
#pragma once

#include "compiler/driver/command_line.h"
#include "compiler/driver/installation.h"

namespace ferry::compiler {

struct Images {
  /// Empty for no GPU image.
  std::vector<std::string> architectures;
  /// Where they come from, for people.
  std::string source;
  bool cpu = false;

  bool gpu() const { return !architectures.empty(); }
};

/// Throws if there would be none, or if one cannot be built.
Images choose_images(const Installation &installation, const Compiler &compiler, const CommandLine &line);

} // namespace ferry::compiler
