// Takes the place of flang.cpp in a build that has no flang.
#include "compiler/wrappers/tools.h"
#include "support/base/error.h"

namespace ferry::compiler {

int run_fortran(const Installation & /*installation*/, const Command & /*arguments*/) {
  fail("Ferry was configured without flang; install flang-22 and configure it again");
}

} // namespace ferry::compiler
