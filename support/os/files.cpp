#include "support/os/files.h"

#include <sys/mman.h>

#include <array>

namespace ferry {

std::string read_all(int descriptor) {
  lseek(descriptor, 0, SEEK_SET);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (const ssize_t count = read(descriptor, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR)
      fail_with_errno("reading");
    if (count > 0)
      bytes.append(buffer.data(), count);
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      fail_with_errno("writing");
    if (count > 0)
      bytes.remove_prefix(count);
  }
}

std::string read_file(const std::string &path) try {
  return read_all(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), "opening").get());
} catch (const Error &error) {
  fail("{}: {}", path, error.what());
}

void append_to_file(const std::string &path, std::string_view bytes) try {
  write_all(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666), "opening").get(),
            bytes);
} catch (const Error &error) {
  fail("{}: {}", path, error.what());
}

Descriptor anonymous_file(const char *label, std::string_view bytes) {
  Descriptor file(memfd_create(label, MFD_CLOEXEC), "creating an anonymous file");
  write_all(file.get(), bytes);
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

} // namespace ferry
