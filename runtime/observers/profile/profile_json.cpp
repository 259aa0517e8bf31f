// The profile's file format. docs/debugging.md lists its keys.
#include "runtime/observers/profile/profile.h"
#include "support/base/json.h"
#include "support/os/files.h"

namespace ferry {
namespace {

/// These serve both reading and writing. Each calls `field(key, member)` for the members that version 1 of
/// the format requires.
void for_each_field(auto &traffic, const Traffic * /*kind*/, auto field) {
  field("bytes", traffic.bytes);
  field("seconds", traffic.seconds);
}

void for_each_field(auto &site, const SiteProfile * /*kind*/, auto field) {
  field("place", site.place);
  field("file", site.file);
  field("line", site.line);
  field("function", site.function);
  field("construct", site.construct);
  field("calls", site.calls);
  field("seconds", site.seconds);
  field("device_seconds", site.device_seconds);
  field("to_device", site.to_device);
  field("from_device", site.from_device);
  field("blocks", site.blocks);
  field("threads", site.threads);
  field("registers", site.registers);
}

void for_each_field(auto &advice, const Advice * /*kind*/, auto field) {
  field("kind", advice.kind);
  field("place", advice.place);
  field("variables", advice.variables);
  field("copies", advice.copies);
  field("saving", advice.saving);
}

template <class Part>
concept ProfilePart =
    std::same_as<Part, Traffic> || std::same_as<Part, SiteProfile> || std::same_as<Part, Advice>;

} // namespace

// The JSON library finds `to_json` and `from_json` by their names.
template <ProfilePart Part> void to_json(Json &json, const Part &part) {
  for_each_field(part, &part, [&json](const char *key, const auto &member) { json[key] = member; });
  if constexpr (std::same_as<Part, SiteProfile>)
    json["migrated"] = part.migrated;
}

template <ProfilePart Part> void from_json(const Json &json, Part &part) {
  for_each_field(part, &part, [&json](const char *key, auto &member) { json.at(key).get_to(member); });
  if constexpr (std::same_as<Part, SiteProfile>)
    part.migrated = json.value("migrated", Traffic{});
}

std::string profile_as_json(const Profile &profile) {
  return to_text({{"format", "ferry-profile"},
                  {"version", Profile::json_version},
                  {"program", profile.program},
                  {"rank", profile.rank ? Json(*profile.rank) : Json()},
                  {"seconds", profile.seconds},
                  {"compared_contents", profile.compared_contents},
                  {"sites", profile.sites},
                  {"advice", profile.advice}}) +
         '\n';
}

Profile read_profile(const std::string &path) try {
  const Descriptor file = [&] {
    const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (number < 0 || std::filesystem::is_directory(path))
      fail("cannot read '{}': {}", path, std::generic_category().message(number < 0 ? errno : EISDIR));
    return Descriptor(number, "opening");
  }();
  const Json json = Json::parse(read_all(file.get()));
  if (!json.is_object() || json.value("format", "") != "ferry-profile")
    fail("'{}' is not a profile{}", path, help("write one with 'ferry run --profile-json FILE'"));
  if (json.at("version") != Profile::json_version)
    fail("'{}' has version {} of the profile format, and this Ferry reads version {}", path,
         json.at("version").dump(), Profile::json_version);
  Profile profile;
  json.at("program").get_to(profile.program);
  if (!json.at("rank").is_null())
    profile.rank = json.at("rank").get<std::size_t>();
  json.at("seconds").get_to(profile.seconds);
  json.at("compared_contents").get_to(profile.compared_contents);
  json.at("sites").get_to(profile.sites);
  json.at("advice").get_to(profile.advice);
  return profile;
} catch (const Json::exception &error) {
  fail("'{}' is not a whole profile: {}", path, describe(error));
}

} // namespace ferry
