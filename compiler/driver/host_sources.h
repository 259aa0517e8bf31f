// Sources that offload nothing, and compile only with the host's instruction set. The wrappers compile every
// file for the devices too, where a macro such as __AVX512F__ is not defined. A project's probe for that
// macro would then get the wrong answer, and choose an alignment that its host code cannot work with.
#pragma once

#include "compiler/driver/command_line.h"

namespace ferry::compiler {

bool may_compile_for_host_alone(const CommandLine &line);

/// Runs the compiler. If that fails on a source with no offload directive, it compiles that for the host
/// alone. Returns the status, and prints the messages, of the last attempt.
int compile_for_devices_or_host(Command command);

} // namespace ferry::compiler
