#include "compiler/clang/processor_macros.h"

#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace ferry::front_end {
namespace {

class ConditionalWatcher final : public clang::PPCallbacks {
public:
  ConditionalWatcher(const std::map<std::string, std::string> &macros,
                     std::vector<ProcessorMacros::Conditional> &found)
      : macros_(macros), found_(found) {}

  void Defined(const clang::Token &name, const clang::MacroDefinition & /*macro*/,
               clang::SourceRange /*range*/) override {
    note(name);
  }
  void If(clang::SourceLocation place, clang::SourceRange /*condition*/,
          ConditionValueKind /*value*/) override {
    close_condition(place);
  }
  void Elif(clang::SourceLocation /*place*/, clang::SourceRange /*condition*/, ConditionValueKind /*value*/,
            clang::SourceLocation start) override {
    close_condition(start);
  }
  void Ifdef(clang::SourceLocation place, const clang::Token &name,
             const clang::MacroDefinition & /*macro*/) override {
    note(name);
    close_condition(place);
  }
  void Ifndef(clang::SourceLocation place, const clang::Token &name,
              const clang::MacroDefinition &macro) override {
    Ifdef(place, name, macro);
  }
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition & /*macro*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs * /*arguments*/) override {
    note(name);
  }
  void Endif(clang::SourceLocation end, clang::SourceLocation start) override {
    if (auto open = open_.extract(start))
      found_.push_back({{start, end}, {open.mapped().begin(), open.mapped().end()}});
  }

private:
  void note(const clang::Token &name) {
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    if (text.starts_with("__") && macros_.contains(text.str()))
      in_condition_.insert(text.str());
  }

  void close_condition(clang::SourceLocation start) {
    if (!in_condition_.empty())
      open_[start].merge(std::exchange(in_condition_, {}));
  }

  const std::map<std::string, std::string> &macros_;
  std::vector<ProcessorMacros::Conditional> &found_;
  std::set<std::string> in_condition_;
  std::map<clang::SourceLocation, std::set<std::string>> open_;
};

} // namespace

void ProcessorMacros::watch(clang::Preprocessor &preprocessor) {
  sources_ = &preprocessor.getSourceManager();
  std::string lines;
  llvm::raw_string_ostream out(lines);
  clang::MacroBuilder builder(out);
  preprocessor.getTargetInfo().getTargetDefines(preprocessor.getLangOpts(), builder);
  for (const llvm::StringRef line : llvm::split(lines, '\n'))
    if (const auto [name, value] = line.split(' ').second.split(' '); !name.empty())
      definitions_[name.str()] = value;
  preprocessor.addPPCallbacks(std::make_unique<ConditionalWatcher>(definitions_, conditionals_));
}

void ProcessorMacros::describe(const DeviceCode &code, Signatures &host) const {
  host.processor_macros = definitions_;
  host.uses_target_instructions = code.uses_target_instructions();
  const auto is_before = [this](clang::SourceLocation first, clang::SourceLocation second) {
    return sources_->isBeforeInTranslationUnit(sources_->getExpansionLoc(first),
                                               sources_->getExpansionLoc(second));
  };
  for (const Conditional &conditional : conditionals_)
    if (llvm::any_of(code.bodies(), [&](clang::SourceRange body) {
          return is_before(body.getBegin(), conditional.range.getEnd()) &&
                 is_before(conditional.range.getBegin(), body.getEnd());
        }))
      host.macros_that_choose_code.insert(conditional.tested.begin(), conditional.tested.end());
}

void define_processor_macros(clang::Preprocessor &preprocessor, const Signatures &host, bool is_for_gpu) {
  std::string text = preprocessor.getPredefines();
  std::string changes;
  bool would_choose_code = host.uses_target_instructions;
  for (const auto &[name, value] : host.processor_macros)
    if (text.find("#define " + name + " ") == std::string::npos) {
      changes += llvm::formatv("#define {0} {1}\n", name, value);
      would_choose_code |= host.macros_that_choose_code.contains(name);
    }
  // Clang gives the GPU the macros of the plainest model of the host's processor.
  if (would_choose_code)
    changes = is_for_gpu && host.uses_target_instructions
                  ? "#undef __MMX__\n#undef __SSE__\n#undef __SSE2__\n#undef __ARM_NEON\n"
                  : "";
  // The user's -D and -U follow, and so win.
  text.insert(std::min(text.find("# 1 \"<command line>\""), text.size()), changes);
  preprocessor.setPredefines(std::move(text));
}

} // namespace ferry::front_end
