#include "plugin/images/image_format.h"
#include "support/ptx/attached_ptx.h"
#include "test/unit/fixtures.h"

#include <cstring>

namespace ferry::test {
namespace {

ImageFormat identify_header(std::uint16_t machine, std::uint8_t abi_version, std::uint32_t flags) {
  const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 0, abi_version},
                          .e_machine = machine,
                          .e_flags = flags};
  return identify_image(std::as_bytes(std::span(&header, 1)));
}

bool runs_on(const ImageFormat &format, unsigned capability) {
  return format.runs_on({.architecture = "x86-64",
                         .code = capability != 0 ? DeviceCode::cubin : DeviceCode::cpu,
                         .compute_capability = capability});
}

TEST(ImageFormat, ReadsBothCubinHeaders) {
  EXPECT_EQ(identify_header(EM_CUDA, 7, 0x005a055a).description, "sm_90");
  EXPECT_EQ(identify_header(EM_CUDA, 7, 0x005a0d5a).description, "sm_90a");
  EXPECT_EQ(identify_header(EM_CUDA, 8, 0x06005a04).description, "sm_90");
  EXPECT_EQ(identify_header(EM_CUDA, 8, 0x0600640a).description, "sm_100a");
}

TEST(ImageFormat, ACubinRunsOnLaterGpusOfItsGeneration) {
  const ImageFormat sm_86 = identify_header(EM_CUDA, 8, 0x06005604);
  for (const unsigned capability : {86, 89})
    EXPECT_TRUE(runs_on(sm_86, capability)) << capability;
  for (const unsigned capability : {0, 80, 90})
    EXPECT_FALSE(runs_on(sm_86, capability)) << capability;
  const ImageFormat sm_100a = identify_header(EM_CUDA, 8, 0x0600640a);
  EXPECT_TRUE(runs_on(sm_100a, 100));
  EXPECT_FALSE(runs_on(sm_100a, 103));
}

TEST(ImageFormat, AFamilysPtxRunsOnlyInThatFamily) {
  const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 0, 8},
                          .e_machine = EM_CUDA,
                          .e_flags = 0x06006402};
  for (const std::string target : {"sm_100", "sm_100f"}) {
    const std::string ptx = ".version 8.8\n.target " + target + "\n.address_size 64\n";
    const std::string image = std::string(as_text(std::as_bytes(std::span(&header, 1)))) +
                              format_attached_ptx(std::array<std::string_view, 1>{ptx});
    const ImageFormat format = identify_image(std::as_bytes(std::span(image)));
    EXPECT_EQ(format.description, target);
    EXPECT_TRUE(runs_on(format, 103));
    EXPECT_EQ(runs_on(format, 120), target == "sm_100");
  }
}

TEST(ImageFormat, HostCodeRunsOnTheCpuDeviceAlone) {
  const ImageFormat format = identify_image(test_images().front());
  EXPECT_TRUE(runs_on(format, 0));
  EXPECT_FALSE(runs_on(format, 90));
}

TEST(ImageFormat, SaysWhatAnUnsupportedImageIs) {
  for (const auto &[format, word] : {std::pair{identify_image(std::as_bytes(std::span("BC\xc0\xde"))), "JIT"},
                                     {identify_header(EM_AMDGPU, 0, 0), "AMD"},
                                     {identify_header(EM_RISCV, 0, 0), "machine 243"},
                                     {identify_header(EM_CUDA, 9, 0x5a00), "version 9"},
                                     {identify_image({}), "not an ELF file"}}) {
    EXPECT_NE(format.description.find(word), std::string::npos) << format.description;
    EXPECT_FALSE(runs_on(format, 0) || runs_on(format, 90));
  }
}

TEST(ImageFormat, RealImagesAreReadWholeAndRefusedWhenCutShort) {
  for (const Bytes image : test_images()) {
    EXPECT_NE(identify_image(image).kind, ImageFormat::Kind::unsupported);
    const auto symbols = ElfFile(image).symbols();
    const auto answer = std::ranges::find(symbols, "answer", &ElfFile::Symbol::name);
    ASSERT_TRUE(answer != symbols.end() && answer->data.size() == 8);
    EXPECT_EQ(answer->data[0], std::byte{42});
    const auto ptx = attached_ptx(image);
    const std::size_t end = ptx.empty() ? image.size() : ptx.front().data() - as_text(image).data();
    for (const std::size_t size : {std::size_t{4}, sizeof(Elf64_Ehdr), end / 2, end - 1})
      EXPECT_NE(identify_image(image.first(size)).description.find("truncated"), std::string::npos) << size;
  }
}

TEST(ElfFile, ADamagedImageIsRefusedOrReadWithinItsBounds) {
  Dice dice(1);
  const Bytes image = test_images().back();
  for (int round = 0; round < 2000; ++round) {
    std::vector damaged(image.begin(), image.end());
    for (int hit = 0; hit < 20; ++hit)
      damaged[dice.between(0, image.size() - 1)] = std::byte(dice.next());
    const Range bounds{address_of(damaged.data()), damaged.size()};
    try {
      for (const auto &[name, defined, data, index] : ElfFile(damaged).symbols()) {
        ASSERT_TRUE(bounds.contains(Range{address_of(name.data()), name.size()}));
        ASSERT_TRUE(data.empty() || bounds.contains(Range{address_of(data.data()), data.size()}));
      }
    } catch (const Error &error) {
      ASSERT_NE(std::strstr(error.what(), "ELF"), nullptr) << error.what();
    }
  }
}

} // namespace
} // namespace ferry::test
