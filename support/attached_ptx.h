// The PTX that the compiler wrappers attach to each cubin, from which that cubin was assembled.
//
// It follows the ELF file, where NVIDIA's tools and driver do not look: the text of each module with a NUL
// after it, then the size of all that as 8 little-endian bytes, then the 8 characters "FERRYPTX".
#pragma once

#include "support/elf_file.h"

#include <string>

namespace ferry {

/// The bytes to append to a cubin.
std::string format_attached_ptx(std::span<const std::string_view> modules);

/// Empty if the image has none. The texts point into it.
std::vector<std::string_view> attached_ptx(Bytes image);

} // namespace ferry
