#include "test/fake_cuda/image.h"

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace fake_cuda {
namespace {

template <class T> T read(const std::byte *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// `attributes` is a kernel's .nv.info section.
std::size_t parameter_size(std::span<const std::byte> attributes) {
  struct Attribute {
    std::uint8_t format;
    std::uint8_t id;
    std::uint16_t value;
  };
  constexpr std::uint8_t value_is_length_of_data = 4;
  constexpr std::uint8_t parameter_bank_size = 0x19;
  while (!attributes.empty()) {
    const auto [format, id, value] = read<Attribute>(attributes.data());
    if (id == parameter_bank_size)
      return value;
    attributes = attributes.subspan(sizeof(Attribute) + (format == value_is_length_of_data ? value : 0));
  }
  return 0;
}

Image read_cubin(const std::byte *file) {
  const auto header = read<Elf64_Ehdr>(file);
  const auto section = [&](std::size_t index) {
    return read<Elf64_Shdr>(file + header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto text = [&](std::size_t table, std::size_t offset) {
    return std::string(reinterpret_cast<const char *>(file + section(table).sh_offset + offset));
  };

  Image image;
  image.capability = (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;
  constexpr std::string_view info_prefix = ".nv.info.";
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr part = section(index);
    if (const std::string name = text(header.e_shstrndx, part.sh_name); name.starts_with(info_prefix))
      image.kernels[name.substr(info_prefix.size())] = parameter_size({file + part.sh_offset, part.sh_size});
    if (part.sh_type != SHT_SYMTAB)
      continue;
    for (std::size_t at = 0; at < part.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read<Elf64_Sym>(file + part.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
          symbol.st_shndx >= header.e_shnum || symbol.st_size == 0)
        continue;
      Image::Variable &variable = image.variables[text(part.sh_link, symbol.st_name)] = {symbol.st_size, {}};
      if (const Elf64_Shdr home = section(symbol.st_shndx); home.sh_type == SHT_PROGBITS)
        variable.initial = {file + home.sh_offset + (symbol.st_value - home.sh_addr), symbol.st_size};
    }
  }
  return image;
}

std::optional<Image> read_ptx(std::string_view text) {
  if (text.find(".target sm_") == std::string_view::npos)
    return std::nullopt;
  Image image;
  constexpr std::string_view keyword = ".entry ";
  for (std::size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword)) {
    text.remove_prefix(at + keyword.size());
    image.kernels.emplace(text.substr(0, text.find('(')), std::nullopt);
  }
  return image;
}

} // namespace

std::optional<Image> read_image(const void *data) {
  const auto *text = static_cast<const char *>(data);
  if (std::strncmp(text, ELFMAG, SELFMAG) != 0)
    return read_ptx(text);
  const auto *file = static_cast<const std::byte *>(data);
  if (read<Elf64_Ehdr>(file).e_machine != EM_CUDA)
    return std::nullopt;
  return read_cubin(file);
}

} // namespace fake_cuda
