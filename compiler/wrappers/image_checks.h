// What Ferry's `nvlink` checks. It also runs in builds that use Ferry's flags without the wrappers.
#pragma once

#include "support/elf/elf_file.h"

namespace ferry::compiler {

/// Throws, naming the source file, if a module is another release's, or if two disagree on the form of heap
/// blocks.
void check_ptx_modules(std::span<const std::string_view> modules);

/// Throws unless Ferry can read the resources of each kernel. NVIDIA does not document those records, and
/// without them a kernel that recurses would get too small a stack.
void check_resource_records(Bytes cubin);

} // namespace ferry::compiler
