#include "plugin/drivers/cpu/cpu_module.h"

#include "support/error.h"
#include "support/imports.h"
#include "support/loaded_objects.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace ferry::cpu {
namespace {

using Word = std::uint64_t;

/// An anonymous file that holds the image.
class ImageFile : Resource {
public:
  explicit ImageFile(Bytes image) : descriptor_(memfd_create("ferry-image", MFD_CLOEXEC)) {
    while (descriptor_ >= 0 && !image.empty()) {
      const ssize_t written = write(descriptor_, image.data(), image.size());
      if (written < 0 && errno != EINTR) break;
      image = image.subspan(std::max<ssize_t>(written, 0));
    }
    if (descriptor_ >= 0 && image.empty()) return;
    const std::string cause = std::generic_category().message(errno);
    if (descriptor_ >= 0) close(descriptor_);
    fail("cannot store the x86-64 image in an anonymous file: {}", cause);
  }
  ~ImageFile() override {
    // The loader knows a library by its path. While it keeps this one loaded, as it does for some C++
    // code, the descriptor's number must not come to mean another image.
    if (void *still_loaded = dlopen(path().c_str(), RTLD_LAZY | RTLD_NOLOAD))
      dlclose(still_loaded);
    else
      close(descriptor_);
  }

  /// Not /proc/self, which a debugger would take to mean itself.
  std::string path() const { return fmt::format("/proc/{}/fd/{}", process_, descriptor_); }

private:
  static std::string process_name() {
    // In a container, /proc may number processes differently from getpid.
    std::array<char, 32> name{};
    return readlink("/proc/self", name.data(), name.size() - 1) > 0 ? name.data() : "self";
  }

  std::string process_ = process_name();
  int descriptor_;
};

class CpuModule final : public Module {
public:
  // Lazy binding: a kernel that is never run may name a function that exists only on a GPU.
  explicit CpuModule(Bytes image)
      : file_(image), library_(dlopen(file_.path().c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (library_ == nullptr) fail("cannot load the x86-64 image: {}", dlerror());
  }
  ~CpuModule() override { dlclose(library_); }

  std::optional<Function> find_function(const std::string &name) override {
    void *function = dlsym(library_, name.c_str());
    if (function == nullptr) return std::nullopt;
    return Function{.handle = function};
  }

  std::optional<Range> find_variable(const std::string &name) override {
    void *variable = dlsym(library_, name.c_str());
    Dl_info place{};
    void *symbol = nullptr;
    // dlsym also searches the libraries that the image needs; their variables are the host's.
    if (variable == nullptr || dladdr1(variable, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr ||
        file_.path() != place.dli_fname)
      return std::nullopt;
    return Range{address_of(variable), static_cast<const Elf64_Sym *>(symbol)->st_size};
  }

  void replace_import(std::string_view name, void *replacement) override {
    redirect_import(library_, name, replacement);
  }

private:
  ImageFile file_;
  void *library_;
};

/// On x86-64 the first six words travel in registers and the rest on the stack, which is also where a
/// large struct goes. The caller cleans the stack, so surplus words are harmless.
constexpr std::size_t register_words = 6;

template <std::size_t StackWords> std::function<void()> bind(void *kernel, std::span<const Word> arguments) {
  struct Stack {
    std::array<Word, StackWords> words{};
  } stack;
  std::array<Word, register_words> first{};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    (i < register_words ? first.at(i) : stack.words.at(i - register_words)) = arguments[i];
  const auto call = reinterpret_cast<void (*)(Word, Word, Word, Word, Word, Word, Stack)>(kernel);
  return [=] { call(first[0], first[1], first[2], first[3], first[4], first[5], stack); };
}

} // namespace

std::unique_ptr<Module> load_module(Bytes image) { return std::make_unique<CpuModule>(image); }

bool is_image_code(Address instruction) {
  const auto object = object_holding(instruction);
  return object && object->path.starts_with("/proc/");
}

std::function<void()> bind_kernel(const Function &function, std::span<const Word> arguments) {
  constexpr std::size_t few = 32, most = 4096;
  if (arguments.size() > most) fail("the kernel has {} arguments; the limit is {}", arguments.size(), most);
  return arguments.size() <= few ? bind<few>(function.handle, arguments)
                                 : bind<most>(function.handle, arguments);
}

} // namespace ferry::cpu
