// Compiled once for each program of tools.h. FERRY_TOOL is the program's function, and FERRY_PREFIX is
// the relative path from the program's folder to the folder that holds bin and lib.
#include "compiler/wrappers/tools.h"

int main(int argc, char **argv) try {
  using namespace ferry::compiler;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path libraries = (folder / FERRY_PREFIX / "lib").lexically_normal();
  return FERRY_TOOL(Installation(libraries), {argv + 1, argv + argc});
} catch (const std::exception &error) {
  ferry::compiler::print_diagnostic("error", error.what());
  return 1;
}
