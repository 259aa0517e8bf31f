#include "support/ptx/attached_ptx.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace ferry {
namespace {

constexpr std::string_view attachment_mark = "FERRYPTX";

} // namespace

std::string format_attached_ptx(std::span<const std::string_view> modules) {
  std::string bytes;
  for (const std::string_view text : modules)
    bytes.append(text).push_back('\0');
  const std::uint64_t size = bytes.size();
  return bytes.append(reinterpret_cast<const char *>(&size), sizeof size).append(attachment_mark);
}

std::vector<std::string_view> attached_ptx(Bytes image) {
  std::string_view rest = as_text(image);
  std::uint64_t size = 0;
  if (rest.size() < sizeof size + attachment_mark.size() || !rest.ends_with(attachment_mark))
    return {};
  rest.remove_suffix(sizeof size + attachment_mark.size());
  std::memcpy(&size, rest.data() + rest.size(), sizeof size);
  if (size > rest.size())
    return {};
  rest.remove_prefix(rest.size() - size);

  std::vector<std::string_view> modules;
  for (std::size_t end = 0; (end = rest.find('\0')) != std::string_view::npos; rest.remove_prefix(end + 1))
    modules.push_back(rest.substr(0, end));
  return modules;
}

std::string with_plain_file_names(std::string ptx) {
  constexpr std::string_view directive = "\t.file\t";
  for (std::size_t at = 0; (at = ptx.find(directive, at)) != std::string::npos;)
    for (; at < ptx.size() && ptx[at] != '\n'; ++at)
      if (ptx[at] == '\\')
        ptx.replace(at, 2, "?");
  std::ranges::replace_if(ptx, [](unsigned char c) { return c > '~'; }, '?');
  return ptx;
}

} // namespace ferry
