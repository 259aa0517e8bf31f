#pragma once

#include "support/base/no_copy.h"
#include "support/elf/elf_file.h"

#include <filesystem>

namespace ferry {

/// A file, mapped into memory.
class MappedFile {
public:
  /// Throws if it cannot be read.
  explicit MappedFile(const std::filesystem::path &path);
  FERRY_NO_COPY(MappedFile);
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

private:
  Bytes bytes_;
};

} // namespace ferry
