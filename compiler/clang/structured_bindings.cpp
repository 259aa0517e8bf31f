// Clang cannot capture a structured binding in a region. So a `target` or `parallel` directive gets a prefix
// that gives each binding's name to a reference:
//
//   switch (0) default: switch (auto &&__ferry_binding = x; 0) default: switch (auto &&x = __ferry_binding;
//   0) default:
//
// Such a statement needs no closing token, and cannot take an `else` from another.
#include "compiler/clang/directive_tokens.h"

#include <clang/Sema/Scope.h>

namespace ferry::front_end {
namespace {

/// Those of the current function that no other declaration hides, and that a reference can stand for.
llvm::SmallVector<llvm::StringRef> list_bindings(clang::Sema &sema) {
  llvm::SmallVector<llvm::StringRef> names;
  for (clang::Scope *scope = sema.getCurScope();
       scope != nullptr && scope->getFnParent() != nullptr && !scope->isClassScope();
       scope = scope->isFunctionScope() && !scope->isOpenMPDirectiveScope() ? nullptr : scope->getParent())
    for (clang::Decl *declaration : scope->decls()) {
      const auto *binding = llvm::dyn_cast<clang::BindingDecl>(declaration);
      if (binding != nullptr && *sema.IdResolver.begin(binding->getDeclName()) == binding &&
          !binding->isParameterPack() &&
          (binding->getBinding() == nullptr || !binding->getBinding()->refersToBitField()))
        names.push_back(binding->getName());
    }
  // A scope's order differs from run to run.
  llvm::sort(names);
  return names;
}

void add_reference(TokenWriter &writer, llvm::StringRef name, llvm::StringRef object) {
  writer.add(
      {"switch", "(", "auto", "&&", name, "__attribute__", "(", "(", "unused", ")", ")", "=", object, ";"});
  writer.add({"0", ")", "default", ":"});
}

bool is_one_of(const clang::Token &token, llvm::ArrayRef<llvm::StringRef> words) {
  return token.is(clang::tok::identifier) && llvm::is_contained(words, token.getIdentifierInfo()->getName());
}

} // namespace

// The parser may still be in the scopes of the statement before, so the names are chosen one token later.
void StructuredBindings::begin_prefix(clang::Sema &sema, clang::Token &token) {
  clang::Preprocessor &preprocessor = sema.getPreprocessor();
  state_ = State::reading_ahead;
  held_.assign(3, token);
  preprocessor.Lex(held_[1]);
  preprocessor.Lex(held_[2]);
  if (!is_one_of(held_[1], {"target", "parallel"}) || is_one_of(held_[2], {"enter", "exit", "update"})) {
    push_tokens(preprocessor, llvm::ArrayRef(held_).drop_front(), /*are_new=*/false);
    state_ = State::idle;
    return;
  }
  TokenWriter writer(preprocessor, token.getLocation());
  writer.add({"switch", "("});
  token = writer.tokens.front();
  push_tokens(preprocessor, held_, /*are_new=*/false);
  push_tokens(preprocessor, writer.tokens.back(), /*are_new=*/true);
  state_ = State::prefix_begun;
}

void StructuredBindings::complete_prefix(clang::Sema &sema) {
  TokenWriter writer(sema.getPreprocessor(), held_.front().getLocation());
  writer.add({"0", ")", "default", ":"});
  for (const llvm::StringRef name : list_bindings(sema)) {
    add_reference(writer, "__ferry_binding", name);
    add_reference(writer, name, "__ferry_binding");
  }
  tokens_left_ = writer.tokens.size();
  push_tokens(sema.getPreprocessor(), writer.tokens, /*are_new=*/true);
  // The references hide other names, which is not the user's doing.
  ignored_warnings_ = sema.getDiagnostics().getIgnoreAllWarnings();
  sema.getDiagnostics().setIgnoreAllWarnings(true);
  state_ = State::in_prefix;
}

void StructuredBindings::watch(clang::Sema &sema, clang::Token &token) {
  if (state_ == State::prefix_begun) {
    complete_prefix(sema);
  } else if (state_ == State::in_prefix && --tokens_left_ == 0) {
    sema.getDiagnostics().setIgnoreAllWarnings(ignored_warnings_);
    state_ = State::idle;
  } else if (state_ == State::idle && token.is(clang::tok::annot_pragma_openmp) &&
             !sema.getPreprocessor().isBacktrackEnabled() && !list_bindings(sema).empty()) {
    begin_prefix(sema, token);
  }
}

} // namespace ferry::front_end
