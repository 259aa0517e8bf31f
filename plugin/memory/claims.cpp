#include "plugin/memory/claims.h"

#include "support/base/range.h"

#include <fcntl.h>

namespace ferry {
namespace {

struct flock make_lock(short type, off_t begin, off_t length) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = begin, .l_len = length};
}

} // namespace

Claims::Claims(std::string_view device_identity)
    : first_(static_cast<off_t>(std::hash<std::string_view>()(device_identity) % 65521) * device_span) {
  if (const int folder = open("/dev/shm", O_RDONLY | O_CLOEXEC); folder >= 0)
    folder_ = Descriptor(folder, "opening /dev/shm");
}

void Claims::set_own(std::size_t bytes) {
  const off_t own = first_ + getpid() * process_span;
  const auto length = static_cast<off_t>(divide_up(bytes, mib));
  struct flock claim = make_lock(F_RDLCK, own, length);
  struct flock rest = make_lock(F_UNLCK, own + length, process_span - length);
  if (length != 0)
    fcntl(folder_.get(), F_OFD_SETLK, &claim);
  fcntl(folder_.get(), F_OFD_SETLK, &rest);
}

/// The system names any one lock in a range, and never the caller's own.
std::size_t Claims::sum_between(off_t begin, off_t end) const {
  struct flock found = make_lock(F_WRLCK, begin, end - begin);
  if (begin >= end || fcntl(folder_.get(), F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK ||
      found.l_len == 0)
    return 0;
  return found.l_len * mib + sum_between(begin, found.l_start) +
         sum_between(found.l_start + found.l_len, end);
}

} // namespace ferry
