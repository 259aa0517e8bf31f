#include "support/elf/elf_file.h"

#include "support/base/error.h"
#include "support/base/range.h"

#include <cstring>

namespace ferry {

bool ElfFile::has_magic(Bytes bytes) {
  return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0;
}

Bytes ElfFile::slice(std::size_t offset, std::size_t size) const {
  if (!Range{0, bytes_.size()}.contains(Range{offset, size}))
    fail("the ELF image is truncated: it has {} bytes, but refers to {} bytes at offset {}", bytes_.size(),
         size, offset);
  return bytes_.subspan(offset, size);
}

template <class T> T ElfFile::read(std::size_t offset) const {
  T value;
  std::memcpy(&value, slice(offset, sizeof value).data(), sizeof value);
  return value;
}

ElfFile::ElfFile(Bytes bytes) : bytes_(bytes) {
  if (!has_magic(bytes))
    fail("the image is not an ELF file");
  header_ = read<Elf64_Ehdr>(0);
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
    fail("the ELF image is not 64-bit little-endian");
  // Loaders are given the start of the image but not its size, so its tables are checked here.
  slice(header_.e_phoff, std::size_t{header_.e_phnum} * sizeof(Elf64_Phdr));
  slice(header_.e_shoff, std::size_t{header_.e_shnum} * sizeof(Elf64_Shdr));
}

Elf64_Shdr ElfFile::section(std::size_t index) const {
  if (index >= header_.e_shnum)
    fail("the ELF image refers to section {} of {}", index, header_.e_shnum);
  return read<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
}

Bytes ElfFile::data_of(const Elf64_Sym &symbol) const {
  if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
      symbol.st_shndx >= header_.e_shnum)
    return {};
  const Elf64_Shdr home = section(symbol.st_shndx);
  if (home.sh_type != SHT_PROGBITS ||
      !Range{home.sh_addr, home.sh_size}.contains(Range{symbol.st_value, symbol.st_size}))
    return {};
  return slice(home.sh_offset, home.sh_size).subspan(symbol.st_value - home.sh_addr, symbol.st_size);
}

std::vector<ElfFile::Symbol> ElfFile::symbols(Elf64_Word table_type) const {
  std::vector<Symbol> symbols;
  for (std::size_t index = 0; index < header_.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != table_type)
      continue;
    slice(table.sh_offset, table.sh_size);
    const Elf64_Shdr strings = section(table.sh_link);
    const std::string_view names = as_text(slice(strings.sh_offset, strings.sh_size));
    for (std::size_t at = 0; at + sizeof(Elf64_Sym) <= table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read<Elf64_Sym>(table.sh_offset + at);
      const std::size_t end = names.find('\0', symbol.st_name);
      if (end == std::string_view::npos)
        fail("the ELF image has a symbol whose name is out of bounds");
      if (end == symbol.st_name)
        continue;
      symbols.push_back({names.substr(symbol.st_name, end - symbol.st_name), symbol.st_shndx != SHN_UNDEF,
                         data_of(symbol), at / sizeof(Elf64_Sym)});
    }
  }
  return symbols;
}

bool ElfFile::imports_any(std::initializer_list<std::string_view> names) const {
  const auto is_wanted = [names](const Symbol &symbol) {
    return !symbol.defined && std::ranges::count(names, symbol.name.substr(0, symbol.name.find('@'))) != 0;
  };
  // A cubin has only the first table, and a stripped program only the second.
  return std::ranges::any_of(symbols(SHT_SYMTAB), is_wanted) ||
         std::ranges::any_of(symbols(SHT_DYNSYM), is_wanted);
}

bool has_symbol(std::span<const ElfFile::Symbol> symbols, std::string_view name) {
  return std::ranges::find(symbols, name, &ElfFile::Symbol::name) != symbols.end();
}

std::vector<std::pair<std::string_view, Elf64_Shdr>> ElfFile::sections() const {
  std::vector<std::pair<std::string_view, Elf64_Shdr>> all;
  if (header_.e_shnum == 0)
    return all;
  const Elf64_Shdr strings = section(header_.e_shstrndx);
  const std::string_view names = as_text(slice(strings.sh_offset, strings.sh_size));
  for (std::size_t index = 0; index < header_.e_shnum; ++index) {
    const Elf64_Shdr header = section(index);
    const std::string_view rest = names.substr(std::min<std::size_t>(header.sh_name, names.size()));
    all.emplace_back(rest.substr(0, rest.find('\0')), header);
  }
  return all;
}

Bytes ElfFile::section_named(std::string_view name) const {
  for (const auto &[its_name, header] : sections())
    if (its_name == name)
      return slice(header.sh_offset, header.sh_size);
  return {};
}

} // namespace ferry
