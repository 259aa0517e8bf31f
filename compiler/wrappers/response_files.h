// Files of arguments, named as @FILE. LLVM's own reader and writer handle them, so they mean what they mean
// to clang.
#pragma once

#include "compiler/wrappers/processes.h"

namespace ferry::compiler {

/// Replaces each @FILE with its words. One that does not exist stays, for the compiler to report.
Command expand_response_files(const Command &arguments);

/// The same command, with its arguments in a response file if they are too long for the system.
Command fit_command_line(Command command);

/// Quotes the text as one word of a response file or a configuration file.
std::string quote_argument(std::string_view word);

} // namespace ferry::compiler
