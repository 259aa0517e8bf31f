#include "runtime/launch/messages.h"

#include "support/error.h"
#include "support/fortran_units.h"
#include "support/values.h"
#include "support/waiting.h"

#include <charconv>
#include <cstring>

namespace ferry {
namespace {

/// The GPU writes these words at any time.
std::uint64_t read_shared(std::uint64_t &word) {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}

contract::MessageRing &allocate_ring(Context &context, std::size_t capacity) {
  const std::size_t size = sizeof(contract::MessageRing) + capacity * sizeof(std::uint64_t);
  const Address memory = context.allocate(MemoryKind::pinned, size);
  if (memory == 0) fail("cannot pin {} for the messages of its kernels", format_size(size));
  return *static_cast<contract::MessageRing *>(std::memset(pointer_to(memory), 0, size));
}

void write_out(const Message &message) {
  const auto is = [&](std::uint64_t number, std::FILE *stream) {
    return message.destination == number || message.destination == address_of(stream);
  };
  if (is(contract::to_stdout, stdout) || is(contract::to_stderr, stderr)) {
    std::fwrite(message.text.data(), 1, message.text.size(),
                is(contract::to_stdout, stdout) ? stdout : stderr);
    return;
  }
  die("GPU code wrote to a stream other than stdout and stderr, which is not supported" +
      note("it wrote: " + message.text));
}

} // namespace

MessageRing::MessageRing(Context &context, std::size_t capacity)
    : context_(context), capacity_(capacity), head_(allocate_ring(context, capacity)) {}

MessageRing::~MessageRing() { context_.release(MemoryKind::pinned, address()); }

std::vector<Message> MessageRing::take(const ConstantStrings &constants, bool device_has_failed) {
  std::vector<Message> messages;
  std::vector<std::uint64_t> words;
  for (const std::uint64_t end = read_shared(head_.reserved); head_.consumed < end;) {
    const std::uint64_t start = head_.consumed;
    // A message that has found no room will never be there, nor will one whose kernel has faulted meanwhile.
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
    const auto is_complete = [&] { return (read_shared(word(start)) & contract::message_is_complete) != 0; };
    wait_until([&] {
      return is_complete() || device_has_failed || read_shared(head_.lost) != 0 || Clock::now() > deadline;
    });
    const bool is_readable = is_complete();
    const std::uint64_t length = read_shared(word(start)) & ~contract::message_is_complete;
    if (length == 0 || length > capacity_ || (!is_readable && !device_has_failed)) break;

    words.clear();
    for (std::uint64_t place = start; place < start + length; ++place)
      words.push_back(std::exchange(word(place), 0));
    std::atomic_ref(head_.consumed).store(start + length, std::memory_order_release);
    if (is_readable) messages.push_back(read_message(std::span(words).subspan(1), constants));
  }
  return messages;
}

std::size_t MessageRing::recover_from_overflow() {
  if (head_.lost == 0) return 0;
  // Messages after the first that was lost cannot be found.
  std::size_t lost = head_.lost;
  for (std::uint64_t place = 0; place < capacity_; ++place) word(place) = 0;
  head_ = {};
  return lost;
}

Messages::Messages(Context &context, std::span<const ElfFile::Symbol> symbols) : context_(context) {
  constexpr std::string_view prefix = contract::constant_string_prefix;
  for (const ElfFile::Symbol &symbol : symbols) {
    std::uint64_t word = 0;
    if (!symbol.name.starts_with(prefix) ||
        std::from_chars(symbol.name.begin() + prefix.size(), symbol.name.end(), word, 16).ec != std::errc())
      continue;
    // An empty string is all zeros, which an image does not store.
    constants_[word].assign(reinterpret_cast<const char *>(symbol.data.data()),
                            std::max<std::size_t>(symbol.data.size(), 1) - 1);
  }
}

Address Messages::add_print_ring() {
  printed_ = std::make_unique<MessageRing>(context_, contract::print_ring_words);
  return printed_->address();
}

Address Messages::add_stop_ring() {
  stopped_ = std::make_unique<MessageRing>(context_, contract::stop_ring_words);
  return stopped_->address();
}

void Messages::count_kernel() {
  const std::lock_guard lock(mutex_);
  ++running_kernels_;
}

void Messages::print(bool device_has_failed) {
  const std::lock_guard lock(mutex_);
  const std::vector<Message> messages = printed_->take(constants_, device_has_failed);
  if (!messages.empty()) flush_fortran_units();
  for (const Message &message : messages) write_out(message);
  if (!messages.empty()) std::fflush(stdout);
  if (!device_has_failed && --running_kernels_ != 0) return;
  if (const std::size_t lost = printed_->recover_from_overflow())
    print_warning(fmt::format("GPU code printed more than the {} that can wait for the host, so at least {} "
                              "lines of its output are lost",
                              format_size(contract::print_ring_words * sizeof(std::uint64_t)), lost));
}

std::optional<Message> Messages::kernel_failed() {
  if (printed_) print(/*device_has_failed=*/true);
  const std::lock_guard lock(mutex_);
  if (stopped_ && !stop_reason_)
    if (const std::vector<Message> reasons = stopped_->take(constants_, /*device_has_failed=*/true);
        !reasons.empty())
      stop_reason_ = reasons.front();
  return stop_reason_;
}

} // namespace ferry
