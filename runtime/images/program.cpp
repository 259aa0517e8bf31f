#include "runtime/images/program.h"

namespace ferry {

const Library::Image *Library::image_for(const DeviceInfo &device) const {
  const auto distance = [&](const Image &image) {
    return std::abs(static_cast<int>(image.format.compute_capability - device.compute_capability));
  };
  const Image *best = nullptr;
  for (const Image &image : images)
    if (image.format.runs_on(device) && (best == nullptr || distance(image) < distance(*best)))
      best = &image;
  return best;
}

std::string Library::describe_images() const {
  std::string text;
  for (const Image &image : images) {
    if (!text.empty())
      text += &image == &images.back() ? " and " : ", ";
    text += image.format.description;
  }
  return text.empty() ? "no device" : text;
}

Program &Program::instance() {
  static auto *const program = new Program;
  return *program;
}

void Program::add(std::shared_ptr<const Library> library) {
  require(library->requirements);
  const std::lock_guard lock(mutex_);
  libraries_.push_back(std::move(library));
  ++generation_;
}

std::shared_ptr<const Library> Program::find(const void *key) const {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(libraries_, [key](const auto &library) { return library->key == key; });
  return found != libraries_.end() ? *found : nullptr;
}

void Program::remove(const Library &library) {
  const std::lock_guard lock(mutex_);
  std::erase_if(libraries_, [&](const auto &listed) { return listed.get() == &library; });
  ++generation_;
}

void Program::require(Requirements requirements) {
  const std::lock_guard lock(mutex_);
  requirements_.unified_shared_memory |= requirements.unified_shared_memory;
  requirements_.reverse_offload |= requirements.reverse_offload;
}

Program::Libraries Program::libraries() const {
  const std::lock_guard lock(mutex_);
  return libraries_;
}

std::shared_ptr<const Library> Program::library_holding(Address address) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      libraries_, [=](const auto &library) { return library->extent.contains(address); });
  return found != libraries_.end() ? *found : nullptr;
}

Requirements Program::requirements() const {
  const std::lock_guard lock(mutex_);
  return requirements_;
}

} // namespace ferry
