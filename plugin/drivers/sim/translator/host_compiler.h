#pragma once

#include "support/elf/elf_file.h"

#include <string>

namespace ferry::sim {

/// This machine's processor and its features, on which the translated code depends.
std::string describe_host();

/// A shared object for this machine, from a cubin with its PTX attached, from PTX alone, or from the bitcode
/// of a deferred kernel.
std::string translate(Bytes input);

} // namespace ferry::sim
