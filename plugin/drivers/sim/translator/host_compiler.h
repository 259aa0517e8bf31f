#pragma once

#include "support/elf/elf_file.h"

#include <string>

namespace ferry::sim {

/// This machine's processor and its features, on which the translated code depends.
std::string describe_host();

/// A shared object for this machine, from a cubin with its PTX attached or from PTX alone.
std::string translate_image(Bytes image);

} // namespace ferry::sim
