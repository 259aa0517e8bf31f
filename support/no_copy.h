#pragma once

/// Within a class that can be neither copied nor moved.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_NO_COPY(Class)                                                                                 \
  Class(const Class &) = delete;                                                                             \
  Class &operator=(const Class &) = delete
// NOLINTEND(bugprone-macro-parentheses)
