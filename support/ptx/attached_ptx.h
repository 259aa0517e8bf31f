// The PTX that the compiler wrappers attach to each cubin, from which that cubin was assembled.
//
// It follows the ELF file, where NVIDIA's tools and driver do not look: the text of each module with a NUL
// after it, then the size of all that as 8 little-endian bytes, then the 8 characters "FERRYPTX".
#pragma once

#include "support/elf/elf_file.h"

#include <string>

namespace ferry {

/// The bytes to append to a cubin.
std::string format_attached_ptx(std::span<const std::string_view> modules);

/// Empty if the image has none. The texts point into it.
std::vector<std::string_view> attached_ptx(Bytes image);

/// ptxas reads no escapes in the name of a source file, and only ASCII, even in the comments that repeat it.
/// Users' folders have all kinds of names, so for ptxas each such character becomes a question mark.
std::string with_plain_file_names(std::string ptx);

} // namespace ferry
