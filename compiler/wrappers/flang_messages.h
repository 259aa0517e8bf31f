#pragma once

#include <string>

namespace ferry::compiler {

/// Rewrites what a job has printed. Where flang cannot compile a feature, the result has the source line and
/// any known workaround, and leaves out flang's stack trace.
std::string explain_flang_messages(const std::string &messages, const std::string &file);

} // namespace ferry::compiler
