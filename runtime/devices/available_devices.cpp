// list:      choice {, choice}
// choice:    both {|| both}
// both:      factor {&& factor}
// factor:    !factor | primary {[first] | [first:length]}
// primary:   * | number | trait(name) | (choice)
#include "runtime/devices/available_devices.h"

#include "support/base/error.h"
#include "support/base/values.h"
#include "support/processor/processor.h"

#include <set>
#include <utility>

namespace ferry {
namespace {

bool has_trait(const DeviceInfo &device, const std::string &trait, const std::string &name) {
  if (trait == "kind")
    return name == "any" || name == "nohost" || name == (device.is_gpu() ? "gpu" : "cpu");
  if (trait == "vendor")
    return name == (device.is_gpu() ? "nvidia" : "unknown");
  if (trait == "arch" || trait == "isa")
    return name == normalized(device.architecture) ||
           (device.is_gpu() ? name == "nvptx" || name == "nvptx64" : name == host_processor.architecture);
  if (trait == "uid")
    return name == normalized(device.uuid.empty() ? device.identity : device.uuid);
  fail("it has '{}', which is none of kind, vendor, arch, isa and uid", trait);
}

class DeviceListReader {
public:
  using Chosen = std::set<int>;

  DeviceListReader(std::string_view text, std::span<const DeviceInfo *const> devices)
      : text_(normalized(text)), rest_(text_), devices_(devices) {}

  std::vector<int> read_list() {
    std::vector<int> list;
    do
      for (const int device : read_choice())
        if (std::ranges::count(list, device) == 0)
          list.push_back(device);
    while (accept(","));
    if (!rest_.empty())
      fail("'{}' follows its last device", rest_);
    return list;
  }

private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    const bool is_next = rest_.starts_with(token);
    rest_.remove_prefix(is_next ? token.size() : 0);
    return is_next;
  }
  void require(std::string_view token) {
    if (!accept(token))
      fail("it lacks a '{}'", token);
  }
  std::string read_until(std::string_view ends) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(word.size());
    return normalized(word);
  }

  template <class Test> Chosen choose(const Test &test) const {
    Chosen chosen;
    for (int device = 0; device < std::ssize(devices_); ++device)
      if (test(device))
        chosen.insert(device);
    return chosen;
  }

  Chosen read_choice() {
    Chosen chosen = read_both();
    while (accept("||"))
      chosen.merge(read_both());
    return chosen;
  }
  Chosen read_both() {
    Chosen chosen = read_factor();
    while (accept("&&"))
      chosen = choose([&chosen, other = read_factor()](int device) {
        return chosen.contains(device) && other.contains(device);
      });
    return chosen;
  }
  Chosen read_factor() {
    constexpr unsigned deepest = 100;
    if (++depth_ > deepest)
      fail("it has more than {} levels", deepest);
    Chosen chosen = accept("!")
                        ? choose([other = read_factor()](int device) { return !other.contains(device); })
                        : read_primary();
    while (accept("["))
      chosen = read_subscript(chosen);
    --depth_;
    return chosen;
  }
  Chosen read_subscript(const Chosen &all) {
    const auto read_number = [this](std::size_t otherwise) {
      const std::string word = read_until(":]");
      if (!word.empty() && !parse_count(word))
        fail("'{}' is not a number", word);
      return parse_count(word).value_or(otherwise);
    };
    const std::size_t first = read_number(0);
    const std::size_t length = accept(":") ? read_number(all.size()) : 1;
    require("]");
    return choose([&](int device) {
      const auto place = static_cast<std::size_t>(std::distance(all.begin(), all.find(device)));
      return all.contains(device) && place >= first && place - first < length;
    });
  }
  Chosen read_primary() {
    if (accept("*"))
      return choose([](int /*device*/) { return true; });
    if (accept("(")) {
      Chosen chosen = read_choice();
      require(")");
      return chosen;
    }
    const std::string word = read_until("()[,&|");
    if (const std::optional<std::size_t> number = parse_count(word))
      return choose([&](int device) { return std::cmp_equal(device, *number); });
    if (!accept("("))
      fail("'{}' is neither a number nor a trait", word);
    const std::string name = read_until(")");
    require(")");
    return choose([&](int device) { return has_trait(*devices_[device], word, name); });
  }

  const std::string text_;
  std::string_view rest_;
  std::span<const DeviceInfo *const> devices_;
  unsigned depth_ = 0;
};

} // namespace

std::vector<int> choose_available_devices(std::string_view text,
                                          std::span<const DeviceInfo *const> devices) try {
  return DeviceListReader(text, devices).read_list();
} catch (const Error &error) {
  fail("OMP_AVAILABLE_DEVICES cannot be read: {}", error.what());
}

} // namespace ferry
