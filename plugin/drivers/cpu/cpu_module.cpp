#include "plugin/drivers/cpu/cpu_module.h"

#include "plugin/drivers/common/memory_library.h"
#include "support/elf/loaded_objects.h"
#include "support/hooks/imports.h"
#include "support/os/files.h"
#include "support/settings/settings.h"

#include <dlfcn.h>
#include <link.h>

namespace ferry::cpu {
namespace {

using Word = std::uint64_t;

/// printf, and what compilers turn it into.
bool imports_output(Bytes image) {
  return ElfFile(image).imports_any({"printf", "fprintf", "__printf_chk", "__fprintf_chk", "puts", "fputs",
                                     "putchar", "putc", "fputc", "fwrite"});
}

template <int Value> int constant() { return Value; }

/// A function that returns `value`, which must be less than `most_cpu_devices`.
template <int... Values> void *returning(int value, std::integer_sequence<int, Values...> /*all*/) {
  return reinterpret_cast<void *>(std::array{&constant<Values>...}.at(value));
}
void *returning(int value) { return returning(value, std::make_integer_sequence<int, most_cpu_devices>{}); }

class CpuModule final : public Module {
public:
  explicit CpuModule(Bytes image) try
      : library_(anonymous_file("ferry-image", as_text(image))), prints_(imports_output(image)) {
  } catch (const Error &error) {
    fail("cannot load the CPU image: {}", error.what());
  }

  std::optional<Function> find_function(const std::string &name) override {
    void *function = dlsym(library_.handle(), name.c_str());
    if (function == nullptr)
      return std::nullopt;
    return Function{.handle = function, .prints = prints_};
  }

  std::optional<Range> find_variable(const std::string &name) override {
    void *variable = dlsym(library_.handle(), name.c_str());
    Dl_info place{};
    void *symbol = nullptr;
    // dlsym also searches the libraries that the image needs; their variables are the host's.
    if (variable == nullptr || dladdr1(variable, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr ||
        library_.path() != place.dli_fname)
      return std::nullopt;
    return Range{address_of(variable), static_cast<const Elf64_Sym *>(symbol)->st_size};
  }

  void define_constant(const std::string &name, int value) override {
    if (value < 0 || value >= most_cpu_devices)
      fail("{} is not the number of a CPU device", value);
    redirect_import(library_.handle(), name, returning(value));
  }

private:
  MemoryLibrary library_;
  const bool prints_;
};

/// The caller cleans the stack, so surplus words are harmless.
template <std::size_t... Places>
std::function<void()> bind(void *kernel, std::span<const Word> arguments,
                           std::index_sequence<Places...> /*all*/) {
  std::array<Word, sizeof...(Places)> words{};
  std::ranges::copy(arguments, words.begin());
  const auto call = reinterpret_cast<void (*)(decltype(Word{Places})...)>(kernel);
  return [call, words] {
    const Word *word = words.data();
    call(word[Places]...);
  };
}

} // namespace

std::unique_ptr<Module> load_module(Bytes image) { return std::make_unique<CpuModule>(image); }

bool is_image_code(Address instruction) {
  const auto object = object_holding(instruction);
  return object && MemoryLibrary::is_path_of_one(object->path);
}

std::function<void()> bind_kernel(const Function &function, std::span<const Word> arguments) {
  constexpr std::size_t few = 32;
  constexpr std::size_t most = 4096;
  if (arguments.size() > most)
    fail("the kernel has {} arguments; the limit is {}", arguments.size(), most);
  return arguments.size() <= few ? bind(function.handle, arguments, std::make_index_sequence<few>())
                                 : bind(function.handle, arguments, std::make_index_sequence<most>());
}

} // namespace ferry::cpu
