#include "utils/ferry/profile_reader.h"

#include "support/error.h"
#include "utils/ferry/mapped_file.h"

#include <nlohmann/json.hpp>

namespace ferry {

// NOLINTBEGIN(readability-identifier-naming): the library's own names
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, bytes, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteProfile, place, file, function, line, construct, calls, seconds,
                                   device_seconds, to_device, from_device, blocks, threads, registers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice, kind, place, variables, copies, saving)
// NOLINTEND(readability-identifier-naming)

Profile read_profile(const std::string &path) try {
  const MappedFile file(path);
  const auto json = nlohmann::json::parse(
      std::string_view(reinterpret_cast<const char *>(file.bytes().data()), file.bytes().size()));
  if (!json.is_object() || json.value("format", "") != "ferry-profile")
    fail("'{}' is not a profile{}", path, help("write one with 'ferry run --profile-json FILE'"));
  if (json.at("version") != Profile::json_version)
    fail("'{}' has version {} of the profile format, and this Ferry reads version {}", path,
         json.at("version").dump(), Profile::json_version);
  Profile profile;
  json.at("program").get_to(profile.program);
  if (!json.at("rank").is_null()) profile.rank = json.at("rank").get<std::size_t>();
  json.at("seconds").get_to(profile.seconds);
  json.at("compared_contents").get_to(profile.compared_contents);
  json.at("sites").get_to(profile.sites);
  // Version 1 does not demand this key.
  for (std::size_t index = 0; index < profile.sites.size(); ++index)
    profile.sites[index].migrated = json.at("sites").at(index).value("migrated", Traffic{});
  json.at("advice").get_to(profile.advice);
  return profile;
} catch (const nlohmann::json::exception &error) {
  const std::string_view cause = error.what();
  fail("'{}' is not a whole profile: {}", path, cause.substr(cause.find("] ") + 2));
}

} // namespace ferry
