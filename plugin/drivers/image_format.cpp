#include "plugin/drivers/image_format.h"

#include "support/attached_ptx.h"
#include "support/error.h"

#include <cstring>

namespace ferry {
namespace {

ImageFormat unsupported(std::string description) { return {.description = std::move(description)}; }

ImageFormat identify_cubin(const Elf64_Ehdr &header, bool has_ptx) {
  // Version 8, which CUDA 13 writes, moved the SM number up a byte and the "a" suffix down.
  const unsigned version = header.e_ident[EI_ABIVERSION];
  if (version > 8)
    return unsupported(fmt::format("a cubin of ABI version {}, which is not supported", version));
  const unsigned capability = (version == 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;
  const bool exact = (header.e_flags & (version == 8 ? 0x8U : 0x800U)) != 0;
  return {ImageFormat::Kind::cubin, fmt::format("sm_{}{}", capability, exact ? "a" : ""), capability, exact,
          has_ptx};
}

} // namespace

bool ImageFormat::runs_on(const DeviceInfo &device) const {
  if (kind == Kind::x86_64) return device.compute_capability == 0;
  if (kind != Kind::cubin || device.compute_capability == 0) return false;
  if (device.needs_ptx) return has_ptx;
  if (exact_gpu_only) return compute_capability == device.compute_capability;
  return compute_capability <= device.compute_capability &&
         (has_ptx || compute_capability / 10 == device.compute_capability / 10);
}

ImageFormat identify_image(Bytes image) {
  if (image.size() >= 4 && std::memcmp(image.data(), "BC\xc0\xde", 4) == 0)
    return unsupported("LLVM bitcode, and JIT images are not supported (build without -fopenmp-target-jit)");
  try {
    const ElfFile file(image);
    switch (file.header().e_machine) {
    case EM_CUDA: return identify_cubin(file.header(), !attached_ptx(image).empty());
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

} // namespace ferry
