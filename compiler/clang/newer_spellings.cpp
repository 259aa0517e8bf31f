// Spellings of OpenMP 5.2 that clang refuses, at least under some version. Programs mix the versions, as
// neither GCC nor NVHPC asks which they mean.
#include "compiler/clang/directive_tokens.h"

namespace ferry::front_end {

/// Clang refuses a negative constant in a `device` clause. The host's other number means the same.
void replace_initial_device(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                            clang::Token &token) {
  if (!position.is_inside() || position.word(0) != "omp_initial_device" || position.word(2) != "device" ||
      preprocessor.isBacktrackEnabled())
    return;
  TokenWriter writer(preprocessor, token.getLocation());
  writer.add({"omp_get_initial_device", "(", ")"});
  token = writer.tokens.front();
  push_tokens(preprocessor, llvm::ArrayRef(writer.tokens).drop_front(), /*are_new=*/false);
}

/// OpenMP 5.2 has renamed two clauses, and clang takes only one name of each under any version.
void rename_clause(clang::Preprocessor &preprocessor, const DirectivePosition &position,
                   clang::Token &token) {
  if (!position.is_inside() || position.depth() != 0 || token.isNot(clang::tok::identifier))
    return;
  constexpr unsigned renaming_version = 52;
  const bool takes_new_names = preprocessor.getLangOpts().OpenMP >= renaming_version;
  const llvm::StringRef name = position.word(0);
  llvm::StringRef other;
  if (position.begins_with({"declare", "target"}) && name == (takes_new_names ? "to" : "enter"))
    other = takes_new_names ? "enter" : "to";
  if (position.begins_with({"metadirective"}) && name == "otherwise" && !takes_new_names)
    other = "default";
  if (other.empty())
    return;
  TokenWriter writer(preprocessor, token.getLocation());
  writer.add(other);
  token = writer.tokens.front();
}

} // namespace ferry::front_end
