#include "plugin/drivers/common/memory_library.h"

#include <dlfcn.h>

#include <array>
#include <atomic>

namespace ferry {
namespace {

/// This process's number in /proc. A debugger would take "self" to mean its own process, and in a container
/// /proc may number processes differently from getpid.
std::string process_name() {
  std::array<char, 32> name{};
  return readlink("/proc/self", name.data(), name.size() - 1) > 0 ? name.data() : "self";
}

/// The loader knows a library by its path, and may keep it after `dlclose`, when the descriptor's number
/// means another file. So each path spells a serial number, in steps that lead nowhere.
std::string path_of(const Descriptor &file) {
  static std::atomic<std::uint64_t> count{0};
  std::string steps;
  for (std::uint64_t bits = count++; bits != 0; bits /= 2)
    steps += bits % 2 != 0 ? "./" : "/";
  return fmt::format("/proc/{}/fd/{}{}", process_name(), steps, file.get());
}

} // namespace

MemoryLibrary::MemoryLibrary(Descriptor file)
    : file_(std::move(file)), path_(path_of(file_)), handle_(dlopen(path_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr)
    fail("{}", dlerror());
}

MemoryLibrary::~MemoryLibrary() { dlclose(handle_); }

} // namespace ferry
