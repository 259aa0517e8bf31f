#include "compiler/driver/link_inputs.h"

#include "support/elf_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/Support/MemoryBuffer.h>
#include <set>

namespace ferry::compiler {
namespace {

using Path = std::filesystem::path;

/// Empty unless the word names an archive, by itself or as `-lNAME` in one of the command's own folders.
Path find_archive(const std::string &word, const Command &arguments) {
  std::error_code absent;
  if (!word.starts_with('-') && word.ends_with(".a")) return std::filesystem::canonical(word, absent);
  if (!word.starts_with("-l")) return {};
  const std::string name = word.starts_with("-l:") ? word.substr(3) : "lib" + word.substr(2) + ".a";
  for (auto option = arguments.begin(); option != arguments.end(); ++option) {
    if (!option->starts_with("-L")) continue;
    const Path folder = *option == "-L" && option + 1 != arguments.end() ? option[1] : option->substr(2);
    if (const Path file = std::filesystem::canonical(folder / name, absent); !file.empty()) return file;
  }
  return {};
}

std::unique_ptr<llvm::MemoryBuffer> map_file(const Path &file) {
  std::error_code absent;
  if (!is_regular_file(file, absent)) return nullptr;
  auto buffer =
      llvm::MemoryBuffer::getFile(file.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer ? std::move(*buffer) : nullptr;
}

/// The linker may leave an empty section of this name, so only the section's contents count.
bool has_entries(const Path &output, std::string_view section) {
  const auto file = map_file(output);
  const Bytes bytes = file != nullptr ? as_bytes(file->getBuffer()) : Bytes();
  return ElfFile::has_magic(bytes) && !ElfFile(bytes).section_named(section).empty();
}

/// The objects and archives that have offload code, and contain the version text `compiler`.
Command list_inputs_of(std::string_view compiler, const CommandLine &line) {
  Command inputs;
  for (const std::string &word : line.arguments) {
    const Path archive = find_archive(word, line.arguments);
    const auto file = word != line.output ? map_file(archive.empty() ? Path(word) : archive) : nullptr;
    const llvm::StringRef bytes =
        file != nullptr && (!archive.empty() || word.ends_with(".o")) ? file->getBuffer() : "";
    if (bytes.contains(".llvm.offloading") && bytes.contains(compiler) && !contains(inputs, word))
      inputs.push_back(word);
  }
  return inputs;
}

} // namespace

Command hide_repeated_archives(const Command &arguments) {
  std::set<Path> seen;
  Command changed = arguments;
  for (std::string &word : changed) {
    const Path archive = find_archive(word, arguments);
    if (archive.empty() || seen.insert(archive).second || word.find('"') != std::string::npos) continue;
    const std::string script = word.starts_with("-l")
                                   ? fmt::format("INPUT({})", word)
                                   : fmt::format("INPUT(\"{}\")", absolute(Path(word)).string());
    // The duplicated descriptor stays open in the programs that the wrapper starts.
    word = fmt::format("-Wl,/proc/self/fd/{}", dup(anonymous_file("script", script).get()));
  }
  return changed;
}

bool has_fortran_objects(const CommandLine &line) { return !list_inputs_of("flang version ", line).empty(); }

bool has_older_objects(const CommandLine &line) { return !list_inputs_of("clang version 19.", line).empty(); }

std::string without_layout_warnings(std::string messages) {
  for (std::size_t at = 0;
       (at = messages.find("warning: Linking two modules of different data layouts")) != std::string::npos;) {
    const std::size_t start = messages.rfind('\n', at) + 1;
    messages.erase(start, messages.find_first_not_of('\n', messages.find('\n', at)) - start);
  }
  return messages;
}

Compiler choose_linker(const Installation &installation, const Compiler &chosen, const CommandLine &line) {
  constexpr int newer = 22;
  if (chosen.major >= newer || !line.links()) return chosen;
  const Command inputs = list_inputs_of(fmt::format("lang version {}.", newer), line);
  if (inputs.empty()) return chosen;
  if (!installation.versions.contains(newer) || line.llvm_device_runtime)
    throw Error(
        fmt::format("{} {} compiled by version {} of LLVM, whose offload code cannot be linked by version {}",
                    join(inputs, ", "), inputs.size() > 1 ? "were" : "was", newer, chosen.major) +
        help("configure Ferry with clang 22, and link without --llvm-device-runtime"));
  return {installation, installation.versions.at(newer).clang};
}

void refuse_unregistered_objects(const CommandLine &line, const Compiler &linker) {
  if (linker.has_device_linker_lto() || !has_entries(line.output, "llvm_offload_entries")) return;
  std::filesystem::remove(line.output);
  throw Error(
      fmt::format(
          "an object was compiled by a version of LLVM whose offload code cannot be linked by version {}",
          linker.major) +
      help("link with FERRY_CLANG=clang-22"));
}

} // namespace ferry::compiler
