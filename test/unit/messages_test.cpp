#include "runtime/images/messages.h"
#include "runtime/images/vtables.h"
#include "test/unit/fixtures.h"

#include <bit>

namespace ferry::test {
namespace {

constexpr std::uint64_t format_word = contract::string_is_constant | 1;

std::string text_of(const std::string &format, std::vector<std::uint64_t> arguments) {
  arguments.insert(arguments.begin(), {contract::to_stdout, arguments.size(), format_word});
  return read_message(arguments, {{format_word, format}}).text;
}

TEST(MessageText, HasEachArgumentAtTheSizeOfItsConversion) {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  EXPECT_EQ(
      text_of("%hhu %hd %x %zu|%*.*f", {ones, ones, ones, ones, 6, 1, std::bit_cast<std::uint64_t>(2.25)}),
      "255 -1 ffffffff 18446744073709551615|   2.2");
  EXPECT_EQ(text_of("%s %2$c%2$c", {contract::null_string, 'x'}), "(null) xx");
}

TEST(MessageText, LeavesWhatItCannotConvert) {
  EXPECT_EQ(text_of("%d %n %d %y 100%", {1, 0x1000}), "1 %n %d %y 100%");
}

TEST(MessageText, ReadsAnyWords) {
  Dice dice(1);
  for (int round = 0; round < 2000; ++round) {
    std::string format;
    while (!dice.one_in(12))
      format += "%%%sSdl.$2h-c"[dice.between(0, 12)];
    std::vector<std::uint64_t> arguments;
    while (!dice.one_in(4))
      arguments.push_back(dice.next() >> dice.between(0, 63));
    // Text before the first conversion always comes out as it is.
    ASSERT_TRUE(text_of("start" + format, arguments).starts_with("start")) << format;
  }
}

TEST(Vtables, CopiesHaveTheDevicesFunctionsAndTheHostsOffsets) {
  static const std::array<Address, 6> host{8, 0x1000, 0x2000, 0xbad, 16, 0x1000};
  const std::array<std::uint64_t, 3> keys{0, 11, 22};
  const char procedure = 0;
  constexpr std::uint64_t type_key = 1UL << 63U;
  const std::array list{contract::Vtable{&host[4], 16, keys.data(), type_key},
                        contract::Vtable{host.data(), 24, keys.data(), 0},
                        contract::Vtable{&procedure, 0, nullptr, 11}};
  std::vector<Address> uploaded;
  const auto upload = [&uploaded](std::span<const Address> words) {
    uploaded.assign(words.begin(), words.end());
    return Address{0x5000};
  };
  Vtables vtables;
  vtables.add(list);
  vtables.add(list);
  const std::vector<contract::VtableSpan> spans = vtables.copy({{11, 0x70}}, upload);
  EXPECT_EQ(uploaded, (std::vector<Address>{8, 0x70, 0, 0, 16, 0x70}));
  ASSERT_EQ(spans.size(), 3U);
  EXPECT_EQ(spans[0].host, address_of(host.data()));
  EXPECT_EQ(spans[0].size, sizeof host);
  EXPECT_EQ(spans[1].host, address_of(&procedure));
  EXPECT_EQ(spans[1].device, 0x70U);
  EXPECT_EQ(spans[2].host, type_key);
  EXPECT_EQ(spans[2].device, 0x5020U);
  vtables.remove(list);
  EXPECT_TRUE(vtables.copy({}, upload).empty());
}

} // namespace
} // namespace ferry::test
