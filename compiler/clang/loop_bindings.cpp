// Programs for NVHPC have `loop bind(parallel)` inside another `loop`, which clang refuses. No parallel
// region lies between the two, so the inner loop belongs to its thread, and is free to be shared like any
// such loop.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {

void LoopBindings::watch(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                         clang::Token &token) {
  if (position.tokens_after_end() == 1)
    return open_.push_back({position.has_in_name("loop"), depth_});
  if (!position.is_inside())
    return follow_statement(token);
  if (!position.begins_with({"loop"}) || position.word(2) != "bind" || position.word(0) != "parallel" ||
      open_.empty() || !open_.back().is_loop)
    return;
  TokenWriter writer(preprocessor, token.getLocation());
  writer.add({"thread"});
  token = writer.tokens.front();
}

// A construct seems to end early at an `else` outside braces. Clang's own error then stands.
void LoopBindings::follow_statement(const clang::Token &token) {
  if (token.isOneOf(clang::tok::l_brace, clang::tok::l_paren))
    ++depth_;
  if (token.isOneOf(clang::tok::r_brace, clang::tok::r_paren))
    --depth_;
  while (token.isOneOf(clang::tok::semi, clang::tok::r_brace) && !open_.empty() &&
         open_.back().depth >= depth_)
    open_.pop_back();
}

} // namespace ferry::front_end
