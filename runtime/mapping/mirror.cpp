#include "runtime/mapping/mirror.h"

#include <algorithm>

namespace ferry {

bool Mirror::read(std::size_t offset, std::span<std::byte> into) const {
  const std::lock_guard lock(mutex_);
  if (offset + into.size() > bytes_.size())
    return false;
  std::ranges::copy(std::span(bytes_).subspan(offset, into.size()), into.begin());
  return true;
}

bool Mirror::is_known() const {
  const std::lock_guard lock(mutex_);
  return !bytes_.empty();
}

void Mirror::forget() {
  const std::lock_guard lock(mutex_);
  bytes_.clear();
  ++changes_;
}

bool Mirror::update(std::size_t offset, Bytes bytes, const WorkStream &work_stream) {
  const std::lock_guard lock(mutex_);
  ++changes_;
  if (bytes_.empty())
    return true;
  const std::span known = std::span(bytes_).subspan(offset, bytes.size());
  const bool is_in_order = !has_several_uploaders_ && (uploader_ == nullptr || uploader_ == &work_stream);
  if (std::ranges::equal(known, bytes))
    return !is_in_order;
  std::ranges::copy(bytes, known.begin());
  has_several_uploaders_ = !is_in_order;
  uploader_ = &work_stream;
  return true;
}

std::uint64_t Mirror::begin_learning() {
  const std::lock_guard lock(mutex_);
  ++times_learnt_;
  return changes_;
}

void Mirror::learn(std::uint64_t ticket, std::vector<std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  if (ticket != changes_)
    return;
  bytes_ = std::move(bytes);
  uploader_ = nullptr;
  has_several_uploaders_ = false;
}

unsigned Mirror::times_learnt() const {
  const std::lock_guard lock(mutex_);
  return times_learnt_;
}

} // namespace ferry
