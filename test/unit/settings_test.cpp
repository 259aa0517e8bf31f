#include "support/base/values.h"
#include "support/settings/settings.h"

#include <gtest/gtest.h>

namespace ferry::test {
namespace {

ParsedSettings parse(std::vector<const char *> variables) {
  variables.push_back(nullptr);
  return parse_settings(variables.data());
}

/// The one line of complaint about `variable`.
std::string complaint_about(const char *variable) {
  const auto complaints = parse({variable}).complaints;
  return complaints.size() == 1 ? complaints.front() : std::to_string(complaints.size()) + " complaints";
}

TEST(Values, SizesAreReadAsPeopleTypeThem) {
  for (const char *text :
       {"67108864", "0x4000000", "64M", "64m", "64 MiB", " 64MB\n", "65536k", "'64 Mi'", "0.0625g"})
    EXPECT_EQ(parse_size(text), 64 * mib) << text;
  EXPECT_EQ(parse_size("100 bytes"), 100U);
  EXPECT_EQ(parse_size("0"), 0U);
}

TEST(Values, DoubtfulSizesAreRefused) {
  for (const char *text : {"", "M", "-1", "-1k", "64 X", "64 M B", "8.192", "1,024", "nan", "inf", "1e30",
                           "99999999999t", "18446744073709551616"})
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Values, CountsAreWholeNumbers) {
  for (const char *text : {"16", " +16 ", "0X10", "016", "\"16\""})
    EXPECT_EQ(parse_count(text), 16U) << text;
  for (const char *text : {"", "-1", "1.5", "1k", "0x", "1 6", "18446744073709551616"})
    EXPECT_EQ(parse_count(text), std::nullopt) << text;
}

TEST(Values, SwitchesTakeTheUsualWords) {
  for (const char *text : {"On", " TRUE ", "yes", "1"})
    EXPECT_EQ(parse_switch(text), true) << text;
  for (const char *text : {"OFF", "false", "No", "0"})
    EXPECT_EQ(parse_switch(text), false) << text;
  for (const char *text : {"", "2", "onn"})
    EXPECT_EQ(parse_switch(text), std::nullopt) << text;
}

TEST(Values, SizesAreWrittenInTheLargestUnit) {
  EXPECT_EQ(format_size(1), "1 byte");
  EXPECT_EQ(format_size(1023), "1023 bytes");
  EXPECT_EQ(format_size(64 * mib), "64 MiB");
  EXPECT_EQ(format_size(3 * gib / 2), "1.5 GiB");
  EXPECT_EQ(format_size(SIZE_MAX), "16 EiB");
}

TEST(Values, EditDistanceCountsEachKindOfSlip) {
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3U);
  EXPECT_EQ(edit_distance("", "abc"), 3U);
  EXPECT_EQ(edit_distance("abc", "ac"), 1U);
}

TEST(Settings, ReadsEachKindOfValue) {
  const auto [values, complaints] = parse(
      {"FERRY_DEVICE= CPU ", "FERRY_CPU_DEVICES=3", "FERRY_POOL_LIMIT=1 GiB", "FERRY_SYNC=On",
       "FERRY_COPY_THREADS=Auto", "LIBOMPTARGET_HEAP_SIZE=64M", "FERRY_WAIT=", "PATH=/bin", "NO_VALUE"});
  EXPECT_EQ(complaints, std::vector<std::string>{});
  EXPECT_EQ(values.device, DeviceChoice::cpu);
  EXPECT_EQ(values.cpu_devices, 3U);
  EXPECT_EQ(values.pool_limit, gib);
  EXPECT_TRUE(values.synchronous);
  EXPECT_EQ(values.copy_threads, std::nullopt);
  EXPECT_EQ(values.heap_size, 64 * mib);
  EXPECT_EQ(values.wait, Settings{}.wait);
}

TEST(Settings, ABadValueGetsOneLineAndHasNoEffect) {
  EXPECT_EQ(complaint_about("FERRY_DEVICE=tp\nu"),
            "FERRY_DEVICE='tp u' is ignored; it takes auto, gpu, cpu or sim");
  for (const char *variable : {"FERRY_CPU_DEVICES=0", "FERRY_CPU_DEVICES=100000", "FERRY_CPU_DEVICES=auto"}) {
    EXPECT_NE(complaint_about(variable).find("it takes a whole number from 1"), std::string::npos)
        << variable;
    EXPECT_EQ(parse({variable}).values.cpu_devices, Settings{}.cpu_devices);
  }
  EXPECT_NE(complaint_about("FERRY_STAGING_SIZE=1").find("a size of at least"), std::string::npos);
}

TEST(Settings, AMisspeltNameGetsTheNearest) {
  EXPECT_TRUE(complaint_about("FERRY_POOL_LIMT=1").ends_with(" FERRY_POOL_LIMIT"));
  EXPECT_TRUE(complaint_about("ferry_device=cpu").ends_with(" FERRY_DEVICE"));
  EXPECT_TRUE(complaint_about("FERRY_STACK_SIZE=1M").ends_with(" LIBOMPTARGET_STACK_SIZE"));
}

TEST(Settings, EveryDefaultReadsBackAsItIsShown) {
  for (const SettingSpec &spec : setting_specs()) {
    Settings values;
    const std::string shown = spec.show(values);
    EXPECT_TRUE(spec.parse(values, shown)) << spec.name;
    EXPECT_EQ(spec.show(values), shown) << spec.name;
  }
}

} // namespace
} // namespace ferry::test
