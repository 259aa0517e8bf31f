// Some of clang's faults lie in its parser, before there is a syntax tree to repair. The repairs here get
// each token just before the parser does, one job to a file.
#pragma once

#include <clang/AST/ASTMutationListener.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace ferry::front_end {

/// Where the latest token stands among OpenMP's directives.
class DirectivePosition {
public:
  void advance(const clang::Token &token);

  bool is_inside() const { return tokens_after_end_ == 0; }
  /// The end itself is the first. The parser has acted on a standalone directive when it gets the third.
  unsigned tokens_after_end() const { return tokens_after_end_; }
  /// Whether the latest directive begins with these words.
  bool begins_with(llvm::ArrayRef<llvm::StringRef> words) const;
  /// Whether it consists of just these so far.
  bool has_reached(llvm::ArrayRef<llvm::StringRef> words) const {
    return is_inside() && words_.size() == words.size() && begins_with(words);
  }
  bool has(llvm::StringRef word) const { return llvm::is_contained(words_, word); }
  /// Whether the word comes before its first parenthesis.
  bool has_in_name(llvm::StringRef word) const { return llvm::find(words_, word) < llvm::find(words_, "("); }
  /// How many parentheses are open.
  std::ptrdiff_t depth() const { return llvm::count(words_, "(") - llvm::count(words_, ")"); }
  /// Counted back from the latest token of the directive, which is 0. Empty for a literal or a keyword.
  llvm::StringRef word(unsigned back) const { return back < words_.size() ? words_.rbegin()[back] : ""; }

private:
  llvm::SmallVector<llvm::StringRef> words_;
  unsigned tokens_after_end_ = 1;
};

/// Makes tokens that stand in for one of the source's.
class TokenWriter {
public:
  TokenWriter(clang::Preprocessor &preprocessor, clang::SourceLocation place)
      : preprocessor_(preprocessor), place_(place) {}

  /// Each piece is one token.
  void add(llvm::ArrayRef<llvm::StringRef> pieces);

  llvm::SmallVector<clang::Token> tokens;

private:
  clang::Preprocessor &preprocessor_;
  const clang::SourceLocation place_;
};

/// The tokens come next. The watchers see only new ones.
void push_tokens(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> tokens, bool are_new);

class DeclaredVariables final : public clang::ASTMutationListener {
public:
  /// Clang hands the plugin a namespace or a class only at its end, but this comes at once.
  void DeclarationMarkedOpenMPDeclareTarget(const clang::Decl *declaration,
                                            const clang::Attr *attribute) override;
  void watch(clang::Sema &sema, const DirectivePosition &position);

private:
  void hide(clang::VarDecl &variable);
  void restore();
  bool has_left_directive(clang::Sema &sema, const DirectivePosition &position);

  llvm::SetVector<clang::VarDecl *> declared_;
  llvm::SmallVector<std::pair<clang::VarDecl *, clang::Attr *>> hidden_;
  bool has_entered_region_ = false;
};

class StructuredBindings {
public:
  /// It may replace the token, and so comes last.
  void watch(clang::Sema &sema, clang::Token &token);
  /// Whether the latest token is not the source's.
  bool is_writing() const { return state_ == State::prefix_begun || state_ == State::in_prefix; }

private:
  void begin_prefix(clang::Sema &sema, clang::Token &token);
  void complete_prefix(clang::Sema &sema);

  enum class State : std::uint8_t { idle, reading_ahead, prefix_begun, in_prefix };
  State state_ = State::idle;
  /// The start of the directive, which follows the prefix.
  llvm::SmallVector<clang::Token> held_;
  std::size_t tokens_left_ = 0;
  bool ignored_warnings_ = false;
};

class MembersOfResults {
public:
  void watch(clang::DiagnosticsEngine &diagnostics, const DirectivePosition &position,
             const clang::Token &token);

private:
  bool follows_pragma_ = false;
  bool is_ignoring_ = false;
};

class SplitUpdates {
public:
  void watch(clang::Preprocessor &preprocessor, const DirectivePosition &position, const clang::Token &token);
  /// Whether the latest token will come again.
  bool is_reading_ahead() const { return is_reading_ahead_; }

private:
  /// The first token of the latest directive.
  clang::Token start_{};
  bool is_reading_ahead_ = false;
};

class LoopBindings {
public:
  void watch(clang::Preprocessor &preprocessor, const DirectivePosition &position, clang::Token &token);

private:
  void follow_statement(const clang::Token &token);

  struct Construct {
    bool is_loop;
    int depth;
  };
  /// The directives whose statements have not ended, from the outermost on.
  llvm::SmallVector<Construct> open_;
  /// How many braces and parentheses are open.
  int depth_ = 0;
};

class HostMetadirectives {
public:
  /// For a device's compilation.
  void watch(clang::Sema &sema, const DirectivePosition &position);

private:
  std::optional<llvm::Triple> own_triple_;
};

void replace_whole_this(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                        clang::Token &token);
void replace_initial_device(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                            clang::Token &token);
void allow_variant_templates(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                             clang::Token &token);
void rename_clause(clang::Preprocessor &preprocessor, const DirectivePosition &position, clang::Token &token);
void replace_taskgraph(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                       clang::Token &token);
void refuse_ignored_selector(clang::ASTContext &context, const DirectivePosition &position,
                             const clang::Token &token);

} // namespace ferry::front_end
