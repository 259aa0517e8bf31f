#pragma once

#include "support/elf/elf_file.h"

#include <string>

namespace ferry::compiler {

/// What `--report-kernels` prints for a linked cubin; empty if no kernel of it was built with that option.
std::string report_kernels(Bytes cubin);

} // namespace ferry::compiler
