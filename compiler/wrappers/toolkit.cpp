#include "compiler/wrappers/toolkit.h"

#include "compiler/wrappers/processes.h"
#include "support/base/error.h"

#include <unistd.h>

namespace ferry::compiler {
namespace {

std::string ask_assembler(const std::filesystem::path &root, const char *option) {
  const Answer answer = query_tool({root / "bin/ptxas", option});
  if (!answer.succeeded)
    fail("the CUDA toolkit's assembler, {}/bin/ptxas, does not run: {}", root.string(), answer.text);
  return answer.text;
}

} // namespace

bool is_toolkit(const std::filesystem::path &root) {
  return !root.empty() && access((root / "bin/ptxas").c_str(), X_OK) == 0;
}

int toolkit_version(const std::filesystem::path &root) {
  const std::string text = ask_assembler(root, "--version");
  int major = 0;
  int minor = 0;
  if (std::sscanf(text.c_str() + std::min(text.find("release "), text.size()), "release %d.%d", &major,
                  &minor) != 2)
    fail("{}/bin/ptxas does not say its version", root.string());
  return 1000 * major + 10 * minor;
}

// The allowed values are quoted. The prose around them also names architectures that are gone.
std::vector<std::string> toolkit_architectures(const std::filesystem::path &root,
                                               std::vector<std::string> known) {
  const std::string text = ask_assembler(root, "--help");
  std::erase_if(
      known, [&text](const std::string &name) { return text.find("'" + name + "'") == std::string::npos; });
  return known;
}

} // namespace ferry::compiler
