#pragma once

#include "support/base/no_copy.h"
#include "support/os/descriptor.h"

#include <filesystem>

namespace ferry {

/// A new temporary folder, which the destructor removes with all its contents.
class ScratchFolder {
public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "ferry-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      fail_with_errno("creating a temporary folder");
    path_ = name;
  }
  FERRY_NO_COPY(ScratchFolder);
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace ferry
