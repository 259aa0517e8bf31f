#include "support/os/fortran_units.h"

#include <dlfcn.h>

namespace ferry {

void flush_fortran_units() {
  constexpr int every_unit = -1;
  if (void *flush = dlsym(RTLD_DEFAULT, "_FortranAFlush"))
    reinterpret_cast<void (*)(int)>(flush)(every_unit);
}

} // namespace ferry
