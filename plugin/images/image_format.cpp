#include "plugin/images/image_format.h"

#include "support/base/error.h"
#include "support/processor/processor.h"
#include "support/ptx/attached_ptx.h"

#include <cstring>

namespace ferry {
namespace {

ImageFormat unsupported(std::string description) { return {.description = std::move(description)}; }

/// CUDA 13 records the "a" suffix of sm_90a in .nv.compat. That section is a list of records of 4 bytes: a
/// format, an attribute and a 16-bit value, which in one format is the size of what follows.
bool notes_exact_target(const ElfFile &file) {
  constexpr std::uint8_t sized_format = 4;
  constexpr std::uint8_t exact_target_attribute = 9;
  struct Record {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t value;
  };
  for (Bytes rest = file.section_named(".nv.compat"); rest.size() >= sizeof(Record);) {
    Record record{};
    std::memcpy(&record, rest.data(), sizeof record);
    if (record.attribute == exact_target_attribute)
      return record.value != 0;
    rest = rest.subspan(
        std::min(rest.size(), sizeof record + (record.format == sized_format ? record.value : 0)));
  }
  return false;
}

ImageFormat identify_cubin(const ElfFile &file, std::span<const std::string_view> ptx) {
  const Elf64_Ehdr &header = file.header();
  // Version 8 moved the SM number up a byte and the "a" suffix down.
  const unsigned version = header.e_ident[EI_ABIVERSION];
  if (version > 8)
    return unsupported(fmt::format("a cubin of ABI version {}, which is not supported", version));
  const unsigned capability = (version == 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;
  const bool exact = (header.e_flags & (version == 8 ? 0x8U : 0x800U)) != 0 || notes_exact_target(file);
  // A cubin for sm_100f is marked as one for sm_100. Only its PTX shows that it is limited to the family.
  const bool for_family =
      std::ranges::any_of(ptx, [target = fmt::format("\n.target sm_{}f", capability)](std::string_view text) {
        return text.substr(0, text.find(".address_size")).find(target) != std::string_view::npos;
      });
  using Successors = ImageFormat::Successors;
  return {ImageFormat::Kind::cubin,
          fmt::format("sm_{}{}", capability,
                      exact        ? "a"
                      : for_family ? "f"
                                   : ""),
          capability,
          exact        ? Successors::none
          : for_family ? Successors::family
                       : Successors::all,
          !ptx.empty()};
}

} // namespace

bool ImageFormat::runs_on(const DeviceInfo &device) const {
  if (kind != (device.is_gpu() ? Kind::cubin : Kind::cpu))
    return false;
  if (device.code == DeviceCode::cpu)
    return description == device.architecture;
  if (device.code == DeviceCode::attached_ptx)
    return has_ptx;
  if (successors == Successors::none)
    return compute_capability == device.compute_capability;
  return compute_capability <= device.compute_capability &&
         ((has_ptx && successors == Successors::all) ||
          compute_capability / 10 == device.compute_capability / 10);
}

ImageFormat identify_image(Bytes image) {
  if (image.size() >= 4 && std::memcmp(image.data(), "BC\xc0\xde", 4) == 0)
    return unsupported("LLVM bitcode, and JIT images are not supported (build without -fopenmp-target-jit)");
  try {
    const ElfFile file(image);
    for (const Processor &processor : processors)
      if (processor.elf_machine == file.header().e_machine)
        return {ImageFormat::Kind::cpu, processor.name};
    switch (file.header().e_machine) {
    case EM_CUDA: return identify_cubin(file, attached_ptx(image));
    case EM_AMDGPU: return unsupported("AMD GPU code, which is not supported");
    default:
      return unsupported(
          fmt::format("code for ELF machine {}, which is not supported", file.header().e_machine));
    }
  } catch (const Error &error) {
    return unsupported(fmt::format("an unreadable image ({})", error.what()));
  }
}

} // namespace ferry
