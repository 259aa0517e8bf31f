#pragma once

#include <string>

namespace ferry::compiler {

/// Each job would repeat this notice about the OpenMP version, which the wrapper itself has chosen.
bool is_version_notice(const std::string &message);

/// Rewrites what a job has printed. Where flang cannot compile a feature, the result has the source line and
/// any known workaround, and leaves out flang's stack trace.
std::string explain_flang_messages(const std::string &messages);

} // namespace ferry::compiler
