// What the wrappers do about the objects and libraries of a link.
#pragma once

#include "compiler/driver/command_line.h"
#include "compiler/driver/installation.h"

namespace ferry::compiler {

/// Clang 22's linker wrapper takes an archive's device code once for each time that it is named. So where one
/// is named again, that is done by a linker script, which only the host's linker reads.
Command hide_repeated_archives(const Command &arguments);

bool has_fortran_objects(const CommandLine &line);

/// Version 22 links the objects of both versions, and version 19 only its own. Throws if there is none that
/// can.
Compiler choose_linker(const Installation &installation, const Compiler &chosen, const CommandLine &line);

bool has_older_objects(const CommandLine &line);

/// Version 22's linker warns that the older objects' data layout differs, which it does only in types that
/// they lack.
std::string without_layout_warnings(std::string messages);

/// For after a link, which may have found objects that its command does not name. Throws, and removes the
/// output, if their kernels would not be registered.
void refuse_unregistered_objects(const CommandLine &line, const Compiler &linker);

} // namespace ferry::compiler
