#include "plugin/drivers/common/memory_library.h"

#include <dlfcn.h>

#include <array>

namespace ferry {
namespace {

/// This process's number in /proc. A debugger would take "self" to mean its own process, and in a container
/// /proc may number processes differently from getpid.
std::string process_name() {
  std::array<char, 32> name{};
  return readlink("/proc/self", name.data(), name.size() - 1) > 0 ? name.data() : "self";
}

} // namespace

MemoryLibrary::MemoryLibrary(Descriptor file)
    : file_(std::move(file)), path_(fmt::format("/proc/{}/fd/{}", process_name(), file_.get())),
      handle_(dlopen(path_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr)
    fail("{}", dlerror());
}

MemoryLibrary::~MemoryLibrary() {
  dlclose(handle_);
  // The loader knows a library by its path. While it keeps this one loaded, as it does for some C++ code, the
  // descriptor's number must not come to mean another image.
  if (void *still_loaded = dlopen(path_.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(still_loaded);
    file_.release();
  }
}

} // namespace ferry
