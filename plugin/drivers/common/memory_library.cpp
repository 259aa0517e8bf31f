#include "plugin/drivers/common/memory_library.h"

#include <dlfcn.h>

#include <array>
#include <functional>
#include <list>
#include <mutex>

namespace ferry {
namespace {

/// This process's number in /proc. A debugger would take "self" to mean its own process, and in a container
/// /proc may number processes differently from getpid.
std::string process_name() {
  std::array<char, 32> name{};
  return readlink("/proc/self", name.data(), name.size() - 1) > 0 ? name.data() : "self";
}

std::string path_of(const Descriptor &file) {
  return fmt::format("/proc/{}/fd/{}", process_name(), file.get());
}

bool is_loaded(const Descriptor &file) {
  void *handle = dlopen(path_of(file).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr)
    dlclose(handle);
  return handle != nullptr;
}

/// The loader knows a library by its path, so a descriptor's number must not come to mean another image while
/// the library is loaded. It may be so after `dlclose`: until a `dlclose` around that one has ended, and for
/// good with some C++ code. This closes `file` and the earlier ones as far as it can.
void close_when_unloaded(Descriptor file) {
  static std::mutex mutex;
  static auto &kept = *new std::list<Descriptor>; // guarded by mutex
  std::list<Descriptor> files;
  files.push_back(std::move(file));
  // The loader's lock comes before the mutex.
  std::unique_lock lock(mutex);
  files.splice(files.end(), kept);
  lock.unlock();
  files.remove_if(std::not_fn(is_loaded));
  lock.lock();
  kept.splice(kept.end(), files);
}

} // namespace

MemoryLibrary::MemoryLibrary(Descriptor file)
    : file_(std::move(file)), path_(path_of(file_)), handle_(dlopen(path_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr)
    fail("{}", dlerror());
}

MemoryLibrary::~MemoryLibrary() {
  dlclose(handle_);
  close_when_unloaded(std::move(file_));
}

} // namespace ferry
