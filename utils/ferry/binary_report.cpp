#include "utils/ferry/binary_report.h"

#include "include/contract/images.h"
#include "plugin/drivers/platforms.h"
#include "plugin/images/image_format.h"
#include "support/base/text.h"
#include "support/os/process.h"
#include "utils/ferry/installation.h"
#include "utils/ferry/mapped_file.h"

#include <cstring>
#include <iostream>

namespace ferry {
namespace {

Bytes part_of(Bytes whole, std::size_t offset, std::size_t size) {
  if (!Range{0, whole.size()}.contains(Range{offset, size}))
    fail("its offload section is truncated");
  return whole.subspan(offset, size);
}

template <class T> T read_at(Bytes whole, std::size_t offset) {
  T value;
  std::memcpy(&value, part_of(whole, offset, sizeof value).data(), sizeof value);
  return value;
}

/// The section is a sequence of LLVM's offload binaries, with zeros between them for alignment.
std::vector<Bytes> images_in(Bytes section) {
  struct Header {
    std::uint32_t magic;
    std::uint32_t version;
    std::uint64_t size;
    std::uint64_t entry_offset;
    std::uint64_t entry_size;
  };
  struct Entry {
    std::uint64_t kinds;
    std::uint64_t string_offset;
    std::uint64_t string_count;
    std::uint64_t image_offset;
    std::uint64_t image_size;
  };
  constexpr std::uint32_t magic = 0xad10ff10;
  std::vector<Bytes> images;
  while (!(section = {std::ranges::find_if(section, [](std::byte byte) { return byte != std::byte{}; }),
                      section.end()})
              .empty()) {
    const auto header = read_at<Header>(section, 0);
    if (header.magic != magic || header.version != 1 || header.size < sizeof header)
      fail("its offload section has a format that Ferry does not know");
    const Bytes binary = part_of(section, 0, header.size);
    const auto entry = read_at<Entry>(binary, header.entry_offset);
    images.push_back(part_of(binary, entry.image_offset, entry.image_size));
    section = section.subspan(header.size);
  }
  return images;
}

struct HeldImage : ImageFormat {
  bool has_fortran = false;
};

std::vector<HeldImage> read_formats(const std::string &name) {
  const std::string on_path = std::filesystem::exists(name) ? "" : find_program(name).string();
  const MappedFile file(on_path.empty() ? name : on_path);
  try {
    if (!ElfFile::has_magic(file.bytes()))
      fail("it is not an executable or a shared library");
    const ElfFile elf(file.bytes());
    if (elf.header().e_type == ET_REL)
      fail("it is an object file; link it first");
    std::vector<HeldImage> formats;
    for (const Bytes image : images_in(elf.section_named(".llvm.offloading"))) {
      const ImageFormat format = identify_image(image);
      formats.push_back(
          {format, format.has_ptx && has_symbol(ElfFile(image).symbols(), contract::fortran_mark)});
    }
    return formats;
  } catch (const Error &error) {
    fail("'{}': {}", name, error.what());
  }
}

} // namespace

int examine_binary(const std::string &name) {
  const std::vector<HeldImage> formats = read_formats(name);
  std::cout << fmt::format("{} holds {}\n", name, format_count(formats.size(), "image"));
  std::vector<DeviceInfo> gpus;
  std::string no_gpu;
  try {
    gpus = chosen_machine(library_folder())->open(DriverKind::gpu, 1)->devices();
    no_gpu = fmt::format("the GPU is {}", gpus.front().architecture);
  } catch (const Error &error) {
    no_gpu = error.what();
  }

  bool on_gpu = false;
  bool on_cpu = false;
  for (const ImageFormat &format : formats) {
    const auto gpu = std::ranges::find_if(gpus, [&](const DeviceInfo &info) { return format.runs_on(info); });
    const bool for_cpu = format.kind == ImageFormat::Kind::cpu;
    on_gpu |= gpu != gpus.end();
    on_cpu |= for_cpu;
    std::cout << "  " << format.description << ": "
              << (for_cpu                                   ? "runs on the CPU device"
                  : gpu != gpus.end()                       ? "runs on " + gpu->name
                  : format.kind == ImageFormat::Kind::cubin ? "does not run here, as " + no_gpu
                                                            : "does not run")
              << (format.has_ptx ? "; the simulator can run it\n" : "\n");
  }
  const bool on_simulator = std::ranges::any_of(formats, &HeldImage::has_fortran);
  std::cout << "Its target regions will run on "
            << (on_gpu         ? "the GPU"
                : on_simulator ? "the simulator"
                : on_cpu       ? "the CPU device"
                               : "the host")
            << ".\n";
  if (formats.empty())
    std::cout << "fix: build it with ferry-cc, ferry-c++ or ferry-fortran, or examine its shared libraries\n";
  else if (!on_gpu && !gpus.empty())
    std::cout << "fix: build it with --offload-arch=" << gpus.front().architecture << '\n';
  return on_gpu || on_simulator || on_cpu ? 0 : 1;
}

} // namespace ferry
