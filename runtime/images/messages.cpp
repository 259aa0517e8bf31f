#include "runtime/images/messages.h"

#include "runtime/images/fortran_records.h"
#include "support/base/error.h"
#include "support/base/values.h"
#include "support/os/fortran_units.h"
#include "support/sync/threads.h"

#include <charconv>

namespace ferry {
namespace {

void write_out(const Message &message) {
  const auto is = [&](std::uint64_t number, std::FILE *stream) {
    return message.destination == number || message.destination == address_of(stream);
  };
  if (is(contract::to_stdout, stdout) || is(contract::to_stderr, stderr)) {
    std::fwrite(message.text.data(), 1, message.text.size(),
                is(contract::to_stdout, stdout) ? stdout : stderr);
    return;
  }
  if ((message.destination & contract::to_fortran_unit) != 0) {
    // C's buffers and Fortran's may be for the same stream.
    std::fflush(stdout);
    write_fortran_record(static_cast<std::int32_t>(message.destination), message.text);
    flush_fortran_units();
    return;
  }
  die("GPU code wrote to a stream other than stdout and stderr, which is not supported" +
      note("it wrote: " + message.text));
}

} // namespace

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

Messages::~Messages() {
  is_ending_ = true;
  if (drainer_.joinable() && getpid() == process_)
    drainer_.join();
  else if (drainer_.joinable())
    drainer_.detach();
}

// It polls, since waking it would cost each launch a system call.
void Messages::drain() {
  constexpr std::chrono::milliseconds interval{5};
  while (!is_ending_) {
    std::this_thread::sleep_for(interval);
    const std::lock_guard lock(mutex_);
    if (running_kernels_ != 0 && printed_->is_half_full())
      write_messages(/*device_has_failed=*/false);
  }
}

Address Messages::add_print_ring() {
  printed_ = context_.create_message_ring(contract::print_ring_words);
  if (printed_->let_kernels_wait())
    drainer_ = start_thread("ferry-output", [this] { drain(); });
  return printed_->address();
}

Address Messages::add_stop_ring() {
  stopped_ = context_.create_message_ring(contract::stop_ring_words);
  return stopped_->address();
}

void Messages::count_kernel() {
  const std::lock_guard lock(mutex_);
  ++running_kernels_;
}

/// The caller holds the mutex.
void Messages::write_messages(bool device_has_failed) {
  const std::vector<MessageRing::Words> messages = printed_->take(device_has_failed);
  if (!messages.empty())
    flush_fortran_units();
  for (const MessageRing::Words &words : messages)
    write_out(read_message(words, constants_));
  if (!messages.empty())
    std::fflush(stdout);
}

void Messages::print(bool device_has_failed) {
  const std::lock_guard lock(mutex_);
  write_messages(device_has_failed);
  if (!device_has_failed && --running_kernels_ != 0)
    return;
  if (const std::size_t lost = printed_->recover_from_overflow())
    print_warning(fmt::format("GPU code printed more than the {} that can wait for the host, so at least {} "
                              "lines of its output are lost",
                              format_size(contract::print_ring_words * sizeof(std::uint64_t)), lost));
}

std::optional<Message> Messages::kernel_failed() {
  if (printed_)
    print(/*device_has_failed=*/true);
  const std::lock_guard lock(mutex_);
  if (stopped_ && !stop_reason_)
    if (const auto reasons = stopped_->take(/*device_has_failed=*/true); !reasons.empty())
      stop_reason_ = read_message(reasons.front(), constants_);
  return stop_reason_;
}

} // namespace ferry
