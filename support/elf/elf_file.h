#pragma once

#include <elf.h>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace ferry {

using Bytes = std::span<const std::byte>;

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

/// A bounds-checked view of a 64-bit little-endian ELF file in memory, at any alignment. Any function throws
/// an Error if it finds the file truncated or inconsistent.
class ElfFile {
public:
  struct Symbol {
    std::string_view name;
    bool defined = false;
    /// The symbol's initial bytes; empty if it has none in the file.
    Bytes data;
    std::size_t index = 0;
  };

  static bool has_magic(Bytes bytes);

  explicit ElfFile(Bytes bytes);

  const Elf64_Ehdr &header() const { return header_; }

  /// The named entries of a symbol table. They point into the file's bytes.
  std::vector<Symbol> symbols(Elf64_Word table_type = SHT_SYMTAB) const;
  /// Whether the file imports one of the names, with any symbol version.
  bool imports_any(std::initializer_list<std::string_view> names) const;

  /// Each section's name and header.
  std::vector<std::pair<std::string_view, Elf64_Shdr>> sections() const;
  /// The bytes of the section with that name; empty if there is none.
  Bytes section_named(std::string_view name) const;

private:
  Bytes slice(std::size_t offset, std::size_t size) const;
  template <class T> T read(std::size_t offset) const;
  Elf64_Shdr section(std::size_t index) const;
  Bytes data_of(const Elf64_Sym &symbol) const;

  Bytes bytes_;
  Elf64_Ehdr header_{};
};

bool has_symbol(std::span<const ElfFile::Symbol> symbols, std::string_view name);

} // namespace ferry
