// Gives the GPU the macros by which a source chooses code, and layouts, for the host's processor.
#include "compiler/clang/host_agreement.h"

#include <clang/Basic/MacroBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>

namespace ferry::front_end {

std::string list_processor_macros(const clang::ASTContext &context, const DeviceCode &code) {
  if (code.uses_target_instructions())
    return {};
  std::string lines;
  llvm::raw_string_ostream out(lines);
  clang::MacroBuilder builder(out);
  context.getTargetInfo().getTargetDefines(context.getLangOpts(), builder);
  return lines;
}

void define_processor_macros(clang::Preprocessor &preprocessor, const Signatures &host) {
  std::string text = preprocessor.getPredefines();
  // Clang gives the GPU the macros of the plainest x86-64.
  std::string changes =
      host.processor_macros.empty() ? "#undef __MMX__\n#undef __SSE__\n#undef __SSE2__\n" : "";
  for (const llvm::StringRef line : llvm::split(host.processor_macros, '\n')) {
    const llvm::StringRef name = line.split(' ').second.split(' ').first;
    if (!name.empty() && text.find(("#define " + name + " ").str()) == std::string::npos)
      changes += line.str() + '\n';
  }
  // The user's -D and -U follow, and so win.
  text.insert(std::min(text.find("# 1 \"<command line>\""), text.size()), changes);
  preprocessor.setPredefines(std::move(text));
}

} // namespace ferry::front_end
