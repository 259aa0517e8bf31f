#pragma once

#include <string>

namespace ferry::compiler {

/// Each job would repeat this notice about the OpenMP version, which the wrapper itself has chosen.
bool is_version_notice(const std::string &message);

/// Rewrites what a job has printed. Where flang has given up, the result has the line and a form that works,
/// and no trace of flang's own stack.
std::string explain_flang_messages(const std::string &messages);

} // namespace ferry::compiler
