#include "runtime/abi/compiler_version.h"

#include "runtime/launch/program.h"
#include "support/values.h"

#include <map>

namespace ferry::abi {
namespace {

bool shows_clang_23(const Library::Image &image) {
  if (image.format.kind == ImageFormat::Kind::unsupported) return false;
  const ElfFile file(image.bytes);
  // A cubin does not name its compiler, but its kernel environments have shrunk.
  constexpr std::size_t environment_size = 40;
  if (image.format.kind == ImageFormat::Kind::cubin)
    return std::ranges::any_of(file.symbols(), [](const ElfFile::Symbol &symbol) {
      return symbol.name.ends_with("_kernel_environment") && symbol.data.size() == environment_size;
    });
  const Bytes section = file.section_named(".comment");
  const std::string_view comments(reinterpret_cast<const char *>(section.data()), section.size()),
      label = "clang version ";
  for (std::size_t at = 0; (at = comments.find(label, at)) != std::string_view::npos;) {
    at += label.size();
    if (parse_count(comments.substr(at, comments.find('.', at) - at)) >= 23U) return true;
  }
  return false;
}

} // namespace

bool is_from_clang_23(Address constant) {
  static std::mutex mutex;
  static auto &answers =
      *new std::map<std::weak_ptr<const Library>, bool, std::owner_less<>>; // guarded by mutex
  for (const auto &library : Program::instance().libraries()) {
    if (!library->extent.contains(constant)) continue;
    const std::lock_guard lock(mutex);
    std::erase_if(answers, [](const auto &answer) { return answer.first.expired(); });
    const auto [answer, is_new] = answers.try_emplace(library);
    if (is_new) answer->second = std::ranges::any_of(library->images, shows_clang_23);
    return answer->second;
  }
  return false;
}

} // namespace ferry::abi
