#include "compiler/wrappers/installation.h"

#include "compiler/wrappers/processes.h"
#include "compiler/wrappers/toolkit.h"
#include "support/base/text.h"
#include "support/os/files.h"

#include <llvm/Support/JSON.h>

namespace ferry::compiler {
namespace {

bool is_program(const std::filesystem::path &path) { return access(path.c_str(), X_OK) == 0; }

std::string text_at(const llvm::json::Value &object, llvm::StringRef key) {
  return object.getAsObject()->getString(key).value_or("").str();
}

int ask_major_version(const std::string &compiler) {
  constexpr std::string_view label = "lang version ";
  const std::string line = ask({compiler, "--version"});
  const std::size_t at = line.find(label);
  const int major = at != std::string::npos ? std::atoi(line.c_str() + at + label.size()) : 0;
  if (major == 0)
    fail("'{}' is not clang or flang", compiler);
  return major;
}

} // namespace

Installation::Installation(std::filesystem::path library_folder) : libraries(std::move(library_folder)) {
  const std::filesystem::path file = libraries / "ferry/compilers.json";
  if (!exists(file))
    fail("{} is missing; keep Ferry's bin and lib folders together, and link to the wrapper",
         file.parent_path().string());
  const llvm::json::Value config = llvm::cantFail(llvm::json::parse(read_file(file)));
  default_clang = text_at(config, "clang");
  flang = text_at(config, "flang");
  cuda_root = text_at(config, "cuda");
  for (const auto &[major, version] : *config.getAsObject()->getObject("versions"))
    versions[std::stoi(major.str())] = {text_at(version, "clang"), text_at(version, "triple"),
                                        text_at(version, "sysroot"),
                                        split(text_at(version, "architectures"), ",")};

  if (cuda_root.empty())
    return;
  if (const char *named = std::getenv(toolkit_variable); named != nullptr && is_toolkit(named))
    cuda_root = named;
  // An installed Ferry may be on another machine than the one that built it.
  for (const char *other : std::initializer_list<const char *>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"})
    if (!has_toolkit() && other != nullptr && is_toolkit(other))
      cuda_root = other;
}

bool Installation::has_toolkit() const { return is_toolkit(cuda_root); }

Compiler::Compiler(const Installation &installation, const std::string &command) : path(find_tool(command)) {
  if (!is_program(path))
    fail("there is no compiler '{}'", command);
  // Running a compiler to ask for its version costs as much as compiling a small file.
  for (const auto &[number, version] : installation.versions)
    if (version.clang == path)
      major = number;
  // Ferry is configured with a flang only if it is of the newest version.
  if (path == installation.flang)
    major = installation.versions.rbegin()->first;
  if (major == 0)
    major = ask_major_version(path);

  const auto version = installation.versions.find(major);
  if (version == installation.versions.end())
    fail("Ferry has no plugins for version {} of LLVM, which {} is; use version 19 or 22, and configure "
         "Ferry where that is installed",
         major, path);
  const bool is_configured = path == version->second.clang || path == installation.flang;
  triple = is_configured ? version->second.triple : ask({path, "-dumpmachine"});
  architectures = version->second.architectures;
  runtime_folder = installation.libraries / "ferry" / std::to_string(major);
  plugin = runtime_folder / "passes.so";
}

void print_diagnostic(std::string_view level, std::string_view message) {
  std::fputs(fmt::format("{}: {}: {}\n", program_invocation_short_name, level, message).c_str(), stderr);
}

} // namespace ferry::compiler
