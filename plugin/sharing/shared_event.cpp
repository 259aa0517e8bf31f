#include "plugin/sharing/shared_event.h"
#include "support/os/pages.h"

namespace ferry {
namespace {

constexpr const char *event_names = "event";

} // namespace

SharedEvent::SharedEvent(Device &device, std::unique_ptr<SharedName> name)
    : device_(device), pages_(Descriptor::copy_of(name->contents.memory.get()), page_size()),
      counts_(*pointer_to<Counts>(pages_.range.begin)), name_(std::move(name)) {
  name_->serve([this] { release_waiters(); });
  device_.pins().pin(pages_.range);
}

SharedEvent::~SharedEvent() {
  try {
    for (const EventPool::Loan &use : uses_)
      wait_until([&] { return use->passed(); });
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): a failed stream uses the page no more
  }
  device_.pins().unpin(pages_.range.begin);
}

std::unique_ptr<SharedEvent> SharedEvent::create(Device &device, std::string_view name) {
  std::unique_ptr<SharedName> claimed = SharedName::claim(event_names, name);
  if (!claimed)
    return nullptr;
  claimed->contents.memory = std::move(SharedPages(page_size()).descriptor);
  return std::unique_ptr<SharedEvent>(new SharedEvent(device, std::move(claimed)));
}

std::unique_ptr<SharedEvent> SharedEvent::open(Device &device, std::string_view name,
                                               Clock::time_point deadline) {
  std::unique_ptr<SharedName> found = SharedName::find(event_names, name, deadline);
  return found ? std::unique_ptr<SharedEvent>(new SharedEvent(device, std::move(found))) : nullptr;
}

std::uint64_t SharedEvent::given() const {
  const std::uint32_t low_bits = counts_.given;
  // A signal is in its stream a moment before it counts as submitted.
  const std::uint64_t most = counts_.submitted + 1;
  return most - static_cast<std::uint32_t>(most - low_bits);
}

bool SharedEvent::is_lost(std::uint64_t count) const {
  const std::uint64_t first_lost = counts_.first_lost;
  return first_lost != 0 && count >= first_lost;
}

void SharedEvent::release_waiters() const {
  std::uint64_t none = 0;
  counts_.first_lost.compare_exchange_strong(none, given() + 1);
  counts_.given = static_cast<std::uint32_t>(counts_.submitted);
  if (is_lost(awaited_by_streams_))
    print_error("the creator of a shared event has gone before its signal, so the stream that waited for it "
                "goes on without it");
}

Address SharedEvent::given_on_device() const {
  return device_.context().device_address(address_of(&counts_.given));
}

/// The caller holds the mutex.
void SharedEvent::track(Stream &stream) {
  while (!uses_.empty() && uses_.front()->passed())
    uses_.pop_front();
  uses_.push_back(device_.events().record(stream));
}

void SharedEvent::signal(Stream *stream) {
  if (!name_->is_creator())
    refuse(FERRY_ERROR_PERMISSION, "only the event's creator can signal it");
  const std::lock_guard lock(mutex_);
  const std::uint64_t earlier = counts_.submitted;
  // Signals keep their order, whichever streams they are in.
  if (stream == nullptr) {
    for (; !uses_.empty(); uses_.pop_front())
      wait_until([this] { return uses_.front()->passed(); });
    counts_.given = static_cast<std::uint32_t>(earlier + 1);
  } else {
    if (given() != earlier)
      stream->wait_for_count(given_on_device(), static_cast<std::uint32_t>(earlier));
    stream->write_count(given_on_device(), static_cast<std::uint32_t>(earlier + 1));
    track(*stream);
  }
  counts_.submitted = earlier + 1;
}

void SharedEvent::wait(std::uint64_t count, Stream *stream, Clock::time_point deadline) {
  const auto is_ready = [&] { return (stream != nullptr ? counts_.submitted.load() : given()) >= count; };
  for (Backoff backoff; !is_ready() && !is_lost(count); backoff.pause())
    if (Clock::now() >= deadline)
      refuse(FERRY_ERROR_TIMEOUT, "signal {} has not come; there have been {}", count, given());
  if (stream != nullptr && given() < count && !is_lost(count)) {
    const std::lock_guard lock(mutex_);
    awaited_by_streams_ = std::max(awaited_by_streams_.load(), count);
    stream->wait_for_count(given_on_device(), static_cast<std::uint32_t>(count));
    track(*stream);
  }
  if (is_lost(count))
    refuse(FERRY_ERROR_ABANDONED, "the creator has gone without giving signal {}", count);
}

} // namespace ferry
