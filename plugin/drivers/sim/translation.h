// Runs the translator, which is a program of its own.
#pragma once

#include "support/elf/elf_file.h"
#include "support/os/descriptor.h"

#include <filesystem>

namespace ferry::sim {

/// Returns a shared object's file. `subject` names the input in messages.
Descriptor run_translator(const std::filesystem::path &translator, Bytes input, const std::string &subject);

} // namespace ferry::sim
