#include "plugin/drivers/common/shared_pages.h"

#include <sys/mman.h>
#include <sys/stat.h>

namespace ferry {
namespace {

Descriptor make_file(std::size_t size) {
  Descriptor file(memfd_create("ferry-shared", MFD_CLOEXEC | MFD_ALLOW_SEALING), "creating shared memory");
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0)
    fail_with_errno("sizing shared memory");
  // Shrinking it would turn the other holders' accesses into signals.
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK);
  return file;
}

} // namespace

SharedPages::SharedPages(std::size_t size) : SharedPages(make_file(size), size) {}

SharedPages::SharedPages(Descriptor file, std::size_t size) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))
    fail("the file descriptor is not one of memory");
  if (size > static_cast<std::size_t>(status.st_size))
    throw WrongSize(fmt::format("{} bytes were asked for, but the memory has {}", size, status.st_size));
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED)
    fail_with_errno("mapping shared memory");
  range = {address_of(memory), size};
  descriptor = std::move(file);
}

SharedPages::~SharedPages() { munmap(pointer_to(range.begin), range.size); }

} // namespace ferry
