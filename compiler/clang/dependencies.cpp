// The host's and each device's compilation write the same dependency file in turn, and each may include
// headers that the others do not. So a device's starts from those that the file has by then.
#include "compiler/clang/dependencies.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace ferry::front_end {
namespace {

/// The words of a makefile's rules.
std::vector<std::string> split_rules(llvm::StringRef text) {
  std::vector<std::string> words(1);
  while (!text.empty()) {
    const bool is_escaped = text.starts_with("\\ ") || text.starts_with("\\#") || text.starts_with("$$");
    text = text.drop_front(is_escaped ? 1 : 0);
    if (is_escaped || !llvm::isSpace(text.front()))
      words.back() += text.front();
    else if (!words.back().empty())
      words.emplace_back();
    text = text.drop_front();
  }
  return words;
}

} // namespace

void keep_earlier_dependencies(clang::CompilerInstance &compiler) {
  const auto rules = llvm::MemoryBuffer::getFile(compiler.getDependencyOutputOpts().OutputFile);
  clang::PPCallbacks *callbacks = compiler.getPreprocessor().getPPCallbacks();
  if (!rules || callbacks == nullptr)
    return;
  const llvm::StringRef prerequisites = (*rules)->getBuffer().split(": ").second;
  for (const std::string &name : split_rules(prerequisites))
    if (const clang::OptionalFileEntryRef file = compiler.getFileManager().getOptionalFileRef(name))
      callbacks->HasInclude({}, name, /*IsAngled=*/false, file, clang::SrcMgr::C_User);
}

} // namespace ferry::front_end
