#include "plugin/drivers/image_format.h"

#include "support/error.h"

#include <cstring>

namespace ferry {
namespace {

ImageFormat unsupported(std::string description) { return {.description = std::move(description)}; }

ImageFormat identify_cubin(const Elf64_Ehdr &header) {
  // Version 8, which CUDA 13 writes, moved the SM number up a byte and the "a" suffix down.
  const unsigned version = header.e_ident[EI_ABIVERSION];
  if (version > 8)
    return unsupported(fmt::format("a cubin of ABI version {}, which is not supported", version));
  const unsigned capability = (version == 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;
  const bool exact = (header.e_flags & (version == 8 ? 0x8U : 0x800U)) != 0;
  return {ImageFormat::Kind::cubin, fmt::format("sm_{}{}", capability, exact ? "a" : ""), capability, exact};
}

} // namespace

bool ImageFormat::runs_on(const DeviceInfo &device) const {
  if (kind == Kind::x86_64) return device.compute_capability == 0;
  if (kind != Kind::cubin || device.compute_capability == 0) return false;
  if (exact_gpu_only) return compute_capability == device.compute_capability;
  return compute_capability / 10 == device.compute_capability / 10 &&
         compute_capability <= device.compute_capability;
}

ImageFormat identify_image(Bytes image) {
  if (image.size() >= 4 && std::memcmp(image.data(), "BC\xc0\xde", 4) == 0)
    return unsupported("LLVM bitcode, and JIT images are not supported (build without -fopenmp-target-jit)");
  try {
    const ElfFile file(image);
    switch (file.header().e_machine) {
    case EM_CUDA: return identify_cubin(file.header());
    case EM_X86_64: return {ImageFormat::Kind::x86_64, "x86-64"};
    case EM_AMDGPU: return unsupported("AMD GPU code, which is not supported");
    default:
      return unsupported(
          fmt::format("code for ELF machine {}, which is not supported", file.header().e_machine));
    }
  } catch (const Error &error) {
    return unsupported(fmt::format("an unreadable image ({})", error.what()));
  }
}

// The section is a list of records: a format, an attribute and a 16-bit value, which in one format is the
// size of what follows.
std::vector<std::string_view> kernels_with_unbounded_stack(Bytes cubin) {
  constexpr std::uint8_t sized_format = 4, stack_attribute = 0x12;
  struct Record {
    std::uint8_t format, attribute;
    std::uint16_t size;
    std::uint32_t symbol, stack;
  };
  constexpr std::size_t head = offsetof(Record, symbol);
  const ElfFile file(cubin);
  std::vector<std::size_t> indices;
  for (Bytes rest = file.section_named(".nv.info"); rest.size() >= sizeof(Record);) {
    Record record{};
    std::memcpy(&record, rest.data(), sizeof record);
    const bool sized = record.format == sized_format;
    if (sized && record.attribute == stack_attribute && record.stack == UINT32_MAX)
      indices.push_back(record.symbol);
    rest = rest.subspan(std::min(rest.size(), head + (sized ? record.size : 0)));
  }
  std::vector<std::string_view> names;
  if (indices.empty()) return names;
  std::ranges::sort(indices);
  for (const ElfFile::Symbol &symbol : file.symbols())
    if (std::ranges::binary_search(indices, symbol.index)) names.push_back(symbol.name);
  return names;
}

} // namespace ferry
