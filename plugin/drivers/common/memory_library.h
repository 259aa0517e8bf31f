#pragma once

#include "support/base/no_copy.h"
#include "support/os/descriptor.h"

#include <string>

namespace ferry {

/// A shared object that is loaded from an anonymous file. Each load has its own copy of the variables.
class MemoryLibrary {
public:
  /// Binds lazily, as code that is never run may name a function that does not exist here. Throws an Error
  /// with the loader's message.
  explicit MemoryLibrary(Descriptor file);
  FERRY_NO_COPY(MemoryLibrary);
  ~MemoryLibrary();

  /// For `dlsym`.
  void *handle() const { return handle_; }
  /// The path by which the dynamic loader knows the library.
  const std::string &path() const { return path_; }
  /// The library stays loaded, but a debugger can no longer read its symbols.
  void close_file() { file_ = Descriptor(); }
  static bool is_path_of_one(std::string_view path) { return path.starts_with("/proc/"); }

private:
  Descriptor file_;
  std::string path_;
  void *handle_;
};

} // namespace ferry
