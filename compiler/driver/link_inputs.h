// What the wrappers do about the objects and libraries of a link.
#pragma once

#include "compiler/driver/command_line.h"

namespace ferry::compiler {

/// Clang 22's linker wrapper takes an archive's device code once for each time that it is named. So where one
/// is named again, that is done by a linker script, which only the host's linker reads.
Command hide_repeated_archives(const Command &arguments);

/// For after a link by version `major`. Clang 19 and 22 list an object's kernels in different sections, and
/// each registers only its own. Throws, and removes the output, if the link has had objects of the other.
void refuse_mixed_objects(const CommandLine &line, int major, bool has_linked);

} // namespace ferry::compiler
