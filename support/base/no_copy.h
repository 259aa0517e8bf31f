#pragma once

/// Placed within a class, forbids copying and moving it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_NO_COPY(Class)                                                                                 \
  Class(const Class &) = delete;                                                                             \
  Class &operator=(const Class &) = delete
// NOLINTEND(bugprone-macro-parentheses)
