// What the wrappers do about the objects and libraries of a link.
#pragma once

#include "compiler/driver/command_line.h"
#include "compiler/driver/installation.h"

namespace ferry::compiler {

/// Clang 22's linker wrapper takes an archive's device code once for each time that it is named. So each
/// further mention of an archive becomes a linker script, which only the host's linker reads.
Command hide_repeated_archives(const Command &arguments);

bool has_fortran_objects(const CommandLine &line);

/// Version 22 links the objects of both versions, and version 19 only its own. Throws if no usable version
/// can link these objects.
Compiler choose_linker(const Installation &installation, const Compiler &chosen, const CommandLine &line);

bool has_older_objects(const CommandLine &line);

/// Version 22's linker warns that clang 19's objects have another data layout. The layouts differ only in
/// types that those objects do not use.
std::string without_layout_warnings(std::string messages);

/// For after a link, which may have found objects that its command does not name. Throws, and removes the
/// output, if their kernels would not be registered.
void refuse_unregistered_objects(const CommandLine &line, const Compiler &linker);

} // namespace ferry::compiler
