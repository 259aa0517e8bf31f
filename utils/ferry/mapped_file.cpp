#include "utils/ferry/mapped_file.h"

#include "support/base/error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace ferry {

MappedFile::MappedFile(const std::filesystem::path &path) {
  std::error_code error;
  const std::size_t size = file_size(path, error);
  if (!error && size != 0) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const void *memory =
        descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (memory == MAP_FAILED)
      error.assign(errno, std::generic_category());
    else
      bytes_ = {static_cast<const std::byte *>(memory), size};
    if (descriptor >= 0)
      close(descriptor);
  }
  if (error)
    fail("cannot read '{}': {}", path.string(),
         error == std::errc::not_supported ? "it is not a plain file" : error.message());
}

MappedFile::~MappedFile() {
  if (!bytes_.empty())
    munmap(const_cast<std::byte *>(bytes_.data()), bytes_.size());
}

} // namespace ferry
