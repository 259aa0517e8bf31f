// translate-ptx [CACHE-FOLDER] < IMAGE > SHARED-OBJECT
//
// The simulator runs this for each image that it loads, and for each deferred kernel that it launches. It is
// a separate program to keep LLVM out of the user's process, which may have another version of LLVM, and may
// still launch kernels after its static objects have been destroyed.
#include "plugin/drivers/sim/translator/cache.h"
#include "plugin/drivers/sim/translator/host_compiler.h"
#include "support/os/files.h"

#include <cstdio>

int main(int argc, char **argv) try {
  using namespace ferry;
  const std::string image = read_all(STDIN_FILENO);
  const std::string all_that_matters = read_file("/proc/self/exe") + sim::describe_host() + image;
  write_all(STDOUT_FILENO, sim::cached(argc > 1 ? argv[1] : "", all_that_matters,
                                       [&] { return sim::translate(as_bytes(image)); }));
  return 0;
} catch (const std::exception &error) {
  std::fputs(error.what(), stderr);
  return 1;
}
