#pragma once

#include "support/elf_file.h"

#include <filesystem>

namespace ferry {

/// A file, mapped into memory.
class MappedFile {
public:
  /// Throws if it cannot be read.
  explicit MappedFile(const std::filesystem::path &path);
  MappedFile(const MappedFile &) = delete;
  MappedFile &operator=(const MappedFile &) = delete;
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

private:
  Bytes bytes_;
};

} // namespace ferry
