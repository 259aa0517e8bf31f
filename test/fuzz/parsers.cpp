// A libFuzzer target for what Ferry reads from outside: images, PTX, entry tables, names and settings. Each
// must be accepted or refused with an Error.
#include "plugin/images/cubin.h"
#include "plugin/images/image_format.h"
#include "runtime/abi/entry_decoder.h"
#include "runtime/mapping/source_text.h"
#include "support/base/text.h"
#include "support/os/job.h"
#include "support/ptx/module.h"
#include "support/settings/settings.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace {

using namespace ferry;

void read_image(Bytes image) {
  identify_image(image);
  for (const ElfFile::Symbol &symbol : ElfFile(image).symbols())
    short_function_name(symbol.name);
  read_function_resources(image);
}

/// The loader vouches for the pointers in a table, so only its numbers and its length are arbitrary.
template <class Entry> void read_entries(FuzzedDataProvider &input) {
  std::vector<Entry> entries(input.ConsumeIntegralInRange(1, 4));
  for (Entry &entry : entries) {
    input.ConsumeData(&entry, sizeof entry);
    entry.address = input.ConsumeBool() ? "address" : nullptr;
    entry.name = input.ConsumeBool() ? "name" : nullptr;
    if constexpr (requires { entry.reserved; })
      entry.reserved = 0;
  }
  const auto *begin = reinterpret_cast<const char *>(entries.data());
  const std::size_t missing = input.ConsumeBool() ? 0 : input.ConsumeIntegralInRange<std::size_t>(1, 7);
  Library library;
  abi::decode_entries({0, nullptr, begin, begin + entries.size() * sizeof(Entry) - missing}, library);
}

void read_setting(FuzzedDataProvider &input) {
  const auto specs = setting_specs();
  const SettingSpec &spec = specs[input.ConsumeIntegralInRange<std::size_t>(0, specs.size() - 1)];
  const std::string start = input.ConsumeBool() ? std::string(spec.name) + "=" : "FERRY_";
  const std::string variable = start + input.ConsumeRemainingBytesAsString();
  const std::array<const char *, 2> environment{variable.c_str(), nullptr};
  spec.show(parse_settings(environment.data()).values);
}

void read_names(const std::string &text) {
  wrap(read_place(text.c_str()).describe() + read_expression((";" + text).c_str()), "", 20);
  read_subscripts((";" + text).c_str());
  short_function_name(read_kernel_symbol(("__omp_offloading_" + text).c_str()).function);
  expand_file_name(text, 1);
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) try {
  const Bytes bytes = std::as_bytes(std::span(data, size));
  if (as_text(bytes).starts_with("//"))
    ptx::parse(as_text(bytes));
  return 0;
  FuzzedDataProvider input(data, size);
  switch (ElfFile::has_magic(bytes) ? 0 : input.ConsumeIntegralInRange(0, 4)) {
  case 0: read_image(bytes); break;
  case 1: read_entries<abi::OffloadEntry>(input); break;
  case 2: read_entries<abi::UnversionedEntry>(input); break;
  case 3: read_setting(input); break;
  default: read_names(input.ConsumeRemainingBytesAsString());
  }
  return 0;
} catch (const Error &) {
  return 0;
}
