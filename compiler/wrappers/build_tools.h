// What build systems and caches expect of a C compiler, and clang does not give them once it offloads.
#pragma once

#include "compiler/wrappers/command_line.h"

namespace ferry::compiler {

void print_own_options(CommandLine::Driver driver);

/// Throws at a source that has been through the host's preprocessor alone, and has offload directives.
void refuse_preprocessed_sources(const CommandLine &line);

/// Runs `command`, which preprocesses. If the source has offload directives, the text ends in lines that
/// change with what only the GPU's compilation sees.
int preprocess_for_all_targets(const Command &command, const CommandLine &line);

/// A precompiled header suits one target, and would hide its functions from Ferry's plugin. So the wrappers'
/// are text files that include the header. `command` only checks it, and writes its dependency file.
bool writes_precompiled_header(const CommandLine &line);
int write_precompiled_header(Command command, const CommandLine &line);
Command with_headers_as_text(const Command &arguments);

/// Libtool and CMake read a language's libraries from the link command in the output of -v. This leaves only
/// the host's link there, without its temporary files.
std::string keep_host_link(const std::string &messages);

} // namespace ferry::compiler
