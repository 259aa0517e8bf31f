// Reaches a private member of another project's class, without turning access control off for a whole plugin.
#pragma once

/// Defines `function()`, which returns the pointer to that member. An explicit instantiation may name what is
/// private. If the member's name or type changes, it no longer compiles.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_EXPOSE(function, Pointer, member)                                                              \
  Pointer function();                                                                                        \
  template <Pointer Member> struct function##_exposer {                                                      \
    friend Pointer function() { return Member; }                                                             \
  };                                                                                                         \
  template struct function##_exposer<&member>;
// NOLINTEND(bugprone-macro-parentheses)
