#include "support/os/c_streams.h"

#include <cstdio>
#include <stdio_ext.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's list of streams
extern "C" std::FILE *_IO_iter_begin();
extern "C" std::FILE *_IO_iter_next(std::FILE *stream);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace ferry {

void flush_c_streams() noexcept {
  for (std::FILE *stream = _IO_iter_begin(); stream != nullptr; stream = _IO_iter_next(stream))
    if (__fpending(stream) != 0)
      fflush_unlocked(stream);
}

} // namespace ferry
