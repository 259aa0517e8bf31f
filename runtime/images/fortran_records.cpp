#include "runtime/images/fortran_records.h"

#include "include/contract/messages.h"
#include "support/base/error.h"
#include "support/base/text.h"

#include <dlfcn.h>

#include <charconv>
#include <cstring>

namespace ferry {
namespace {

using Item = contract::FortranItem;

template <class Result, class... Arguments>
Result call_flang(const std::string &name, Arguments... arguments) {
  void *function = dlsym(RTLD_DEFAULT, ("_FortranAio" + name).c_str());
  if (function == nullptr)
    die("GPU code has a Fortran output statement that needs the program's Fortran library" +
        help("link the program with ferry-fortran"));
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

std::string decode_item(std::string_view item) {
  std::string bytes(item.size() / 2, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at)
    std::from_chars(&item[1 + 2 * at], &item[1 + 2 * at] + 2, reinterpret_cast<unsigned char &>(bytes[at]),
                    16);
  return bytes;
}

template <class Number> Number number_in(const std::string &bytes, std::size_t index = 0) {
  Number number{};
  if ((index + 1) * sizeof number <= bytes.size())
    std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
  return number;
}

bool write_item(void *statement, Item kind, const std::string &bytes) {
  switch (kind) {
  case Item::integer: return call_flang<bool>("OutputInteger64", statement, number_in<std::int64_t>(bytes));
  case Item::logical:
    return call_flang<bool>("OutputLogical", statement, number_in<std::int64_t>(bytes) != 0);
  case Item::real:
    return bytes.size() == sizeof(float)
               ? call_flang<bool>("OutputReal32", statement, number_in<float>(bytes))
               : call_flang<bool>("OutputReal64", statement, number_in<double>(bytes));
  case Item::complex:
    return bytes.size() == 2 * sizeof(float)
               ? call_flang<bool>("OutputComplex32", statement, number_in<float>(bytes),
                                  number_in<float>(bytes, 1))
               : call_flang<bool>("OutputComplex64", statement, number_in<double>(bytes),
                                  number_in<double>(bytes, 1));
  case Item::text: return call_flang<bool>("OutputAscii", statement, bytes.data(), bytes.size());
  default: return true;
  }
}

} // namespace

void write_fortran_record(int unit, std::string_view items) {
  const std::vector<std::string> list = split(items, " ");
  const bool has_format = items.starts_with(static_cast<char>(Item::format));
  const std::string format = has_format ? decode_item(list.front()) : "";
  constexpr const char *origin = "GPU code";
  void *statement = has_format ? call_flang<void *>("BeginExternalFormattedOutput", format.data(),
                                                    format.size(), nullptr, unit, origin, 0)
                               : call_flang<void *>("BeginExternalListOutput", unit, origin, 0);
  for (const std::string &item : list)
    write_item(statement, static_cast<Item>(item.front()), decode_item(item));
  call_flang<int>("EndIoStatement", statement);
}

} // namespace ferry
