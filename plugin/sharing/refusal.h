#pragma once

#include "include/ferry/ferry.h"
#include "support/base/error.h"

namespace ferry {

/// A failure that has a status of its own in the public API.
class Refusal : public Error {
public:
  Refusal(ferry_status kind, const std::string &cause) : Error(cause), status(kind) {}
  ferry_status status;
};

template <class... Args>
[[noreturn]] void refuse(ferry_status status, fmt::format_string<Args...> text, Args &&...args) {
  throw Refusal(status, fmt::format(text, std::forward<Args>(args)...));
}

} // namespace ferry
