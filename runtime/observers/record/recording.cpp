#include "runtime/observers/record/recording.h"

#include "support/base/error.h"
#include "support/base/json.h"

#include <cstring>

namespace ferry {
namespace {

/// The image starts at a multiple of this, so that it can be used where it lies.
constexpr std::size_t image_alignment = 64;

void read_description(const Json &json, Recording &recording) {
  json.at("kernel").get_to(recording.kernel);
  json.at("device").get_to(recording.device);
  json.at("location").get_to(recording.location);
  json.at("place").get_to(recording.place);
  json.at("launch").get_to(recording.launch_number);
  json.at("teams").get_to(recording.request.teams);
  json.at("threads").get_to(recording.request.threads);
  json.at("trip_count").get_to(recording.request.trip_count);
  json.at("shared_bytes").get_to(recording.request.shared_bytes);
  for (const Json &area : json.at("regions")) {
    const Range range{area.at("address"), area.at("size")};
    if (range.size == 0 || range.wraps() ||
        (!recording.areas.empty() && range.begin < recording.areas.back().range.end()))
      fail("it is damaged: its areas of memory overlap");
    recording.areas.push_back({range, area.at("name"), area.at("symbol")});
  }
  for (const Json &argument : json.at("arguments")) {
    Recording::Argument &added = recording.arguments.emplace_back(Recording::Argument{argument.at("value")});
    if (argument.contains("region"))
      added.area = argument.at("region").get<std::size_t>();
    if (added.area >= recording.areas.size())
      fail("it is damaged: an argument names no area of memory");
  }
}

} // namespace

std::string format_recording_start(const Recording &recording) {
  Json json{{"kernel", recording.kernel},
            {"device", recording.device},
            {"location", recording.location},
            {"place", recording.place},
            {"launch", recording.launch_number},
            {"teams", recording.request.teams},
            {"threads", recording.request.threads},
            {"trip_count", recording.request.trip_count},
            {"shared_bytes", recording.request.shared_bytes},
            {"regions", Json::array()},
            {"arguments", Json::array()}};
  for (const Recording::Area &area : recording.areas)
    json["regions"].push_back({{"address", area.range.begin},
                               {"size", area.range.size},
                               {"name", area.name},
                               {"symbol", area.symbol}});
  for (const auto &[value, area] : recording.arguments) {
    Json &added = json["arguments"].emplace_back(Json{{"value", value}});
    if (area)
      added["region"] = *area;
  }
  std::string description = to_text(json);
  description.resize(
      round_up(sizeof(RecordingHead) + description.size(), image_alignment) - sizeof(RecordingHead), ' ');
  const RecordingHead head{.description_size = description.size(), .image_size = recording.image.size()};
  return std::string(as_text(std::as_bytes(std::span(&head, 1))))
      .append(description)
      .append(as_text(recording.image));
}

Recording read_recording(Bytes file) try {
  const auto take = [&file](std::size_t size, std::string_view part) {
    if (size > file.size())
      fail("it is truncated: it ends within {}", part);
    return std::exchange(file, file.subspan(size)).first(size);
  };
  RecordingHead head;
  const std::string_view magic(RecordingHead::known_magic.data(), RecordingHead::known_magic.size());
  if (!as_text(file).starts_with(magic))
    fail("it is not a recording{}", help("make one with 'ferry run --record LINE'"));
  std::memcpy(&head, take(sizeof head, "its first bytes").data(), sizeof head);
  if (head.version != RecordingHead::known_version)
    fail("it has version {} of the format, and this Ferry reads version {}", head.version,
         RecordingHead::known_version);
  Recording recording{.has_result = head.has_result != 0};
  read_description(Json::parse(as_text(take(head.description_size, "its description"))), recording);
  recording.image = take(head.image_size, "the image");
  for (Recording::Area &area : recording.areas)
    area.before = take(area.range.size, area.name);
  if (recording.has_result)
    for (Recording::Area &area : recording.areas)
      area.after = take(area.range.size, "the result in " + area.name);
  return recording;
} catch (const Json::exception &error) {
  fail("it is damaged: {}", describe(error));
}

} // namespace ferry
