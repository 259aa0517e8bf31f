#include "plugin/images/cubin.h"

#include "plugin/images/image_format.h"
#include "support/base/values.h"
#include "support/settings/settings.h"

#include <cstring>

namespace ferry {
namespace {

/// The section is a list of records: a format, an attribute and a 16-bit value, which in one format is the
/// size of what follows.
void read_info_section(const ElfFile &file, ResourcesByName &resources) {
  constexpr std::uint8_t sized_format = 4;
  constexpr std::uint8_t frame_attribute = 0x11;
  constexpr std::uint8_t stack_attribute = 0x12;
  constexpr std::uint8_t register_attribute = 0x2f;
  struct Record {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t size;
    std::uint32_t symbol;
    std::uint32_t value;
  };
  const std::vector<ElfFile::Symbol> symbols = file.symbols();
  for (Bytes rest = file.section_named(".nv.info"); rest.size() >= sizeof(Record);) {
    Record record{};
    std::memcpy(&record, rest.data(), sizeof record);
    const bool sized = record.format == sized_format;
    rest = rest.subspan(std::min(rest.size(), offsetof(Record, symbol) + (sized ? record.size : 0)));
    const auto symbol = std::ranges::lower_bound(symbols, record.symbol, {}, &ElfFile::Symbol::index);
    if (!sized || symbol == symbols.end() || symbol->index != record.symbol)
      continue;
    if (record.attribute == frame_attribute)
      resources[symbol->name].frame = record.value;
    if (record.attribute == stack_attribute) {
      resources[symbol->name].stack = record.value;
      resources[symbol->name].has_stack_record = true;
    }
    if (record.attribute == register_attribute)
      resources[symbol->name].registers = record.value;
  }
}

} // namespace

ResourcesByName read_function_resources(Bytes image) {
  if (!ElfFile::has_magic(image))
    return {};
  const ElfFile file(image);
  ResourcesByName resources;
  read_info_section(file, resources);
  // From sm_90 on, a kernel's section also counts the shared memory that the driver keeps for itself.
  const std::size_t reserved = identify_image(image).compute_capability >= 90 ? kib : 0;
  constexpr std::string_view prefix = ".nv.shared.";
  for (const auto &[name, header] : file.sections())
    if (name.starts_with(prefix))
      resources[name.substr(prefix.size())].shared = header.sh_size - std::min(header.sh_size, reserved);
  return resources;
}

PhaseSymbols find_phase_symbols(const std::string &phase, std::span<const ElfFile::Symbol> symbols) {
  const std::string prefix = "__" + phase + "_array_";
  PhaseSymbols found{"nvptx$device$" + phase, prefix + "start", prefix + "end"};
  for (const ElfFile::Symbol &symbol : symbols)
    if (symbol.name.starts_with(prefix + "object_"))
      found.function_variables.emplace_back(symbol.name);
  // A name ends in its priority.
  std::ranges::stable_sort(found.function_variables, {}, [](const std::string &name) {
    return parse_count(name.substr(name.rfind('_') + 1)).value_or(SIZE_MAX);
  });
  return found;
}

std::size_t choose_unbounded_stack(const ResourcesByName &functions) {
  bool has_any = false;
  std::size_t largest_frame = 0;
  for (const auto &[name, function] : functions) {
    has_any = has_any || function.stack == FunctionResources::unbounded;
    largest_frame = std::max<std::size_t>(largest_frame, function.frame);
  }
  return has_any ? settings().stack_size.value_or(default_stack_size + 2 * largest_frame) : 0;
}

} // namespace ferry
