#include "plugin/drivers/remote/connection.h"

#include "support/settings/settings.h"

#include <fmt/format.h>

#include <cstdio>

namespace ferry::remote {
namespace {

std::exception_ptr to_exception(const wire::Failure &failure) {
  return failure.is_device_fault() ? std::make_exception_ptr(DeviceFault(failure.text()->str()))
                                   : std::make_exception_ptr(Error(failure.text()->str()));
}

/// The start of the text, quoted on one line.
std::string excerpt(const std::string &text) {
  constexpr std::size_t longest = 200;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

} // namespace

Connection::Connection(const std::string &address, Machine::LossHandler on_loss)
    : address_(address), transport_(address),
      channel_(transport_.copy_socket(), transport_.copy_socket(), /*reads_while_blocked=*/false) {
  try {
    shake_hands();
  } catch (const BrokenChannel &broken) {
    lose(broken.what());
  }
  on_loss_ = on_loss;
  const std::size_t seconds = settings().remote_timeout.value_or(10);
  // Heartbeats that nobody reads would fill the socket, and look like a live server for ever.
  const auto take_in = [this] {
    if (const std::unique_lock lock(receive_mutex_, std::try_to_lock); lock)
      try {
        channel_.take_in();
      } catch (const BrokenChannel &broken) {
        lose(broken.what());
      }
  };
  const auto on_silence = [this, seconds] {
    lose(fmt::format("it has been silent for {} s", seconds) + note("FERRY_REMOTE_TIMEOUT sets that time"));
  };
  watchdog_.emplace(channel_, seconds,
                    Watchdog::Actions{take_in, [this] { read_last_notices(); }, on_silence});
}

void Connection::shake_hands() {
  // A login may ask for a password, and a scheduler may take hours to start the server.
  std::optional<Channel::Greeting> greeting = channel_.read_greeting(std::chrono::seconds(10));
  if (!greeting) {
    print_message("note", fmt::format("still waiting for 'ferry serve' to answer through '{}'", address_));
    greeting = channel_.read_greeting(std::nullopt);
  }
  if (!greeting->version) {
    const std::string end = transport_.describe_end();
    fail("'ferry serve' did not answer{}{}", end.empty() ? "" : note(end),
         greeting->other_text.empty() ? "" : note("it wrote " + excerpt(greeting->other_text)));
  }
  if (*greeting->version != protocol_version)
    fail("the server speaks version {} of the protocol, and this Ferry version {}{}", *greeting->version,
         protocol_version,
         help(*greeting->version < protocol_version ? "upgrade Ferry on the server"
                                                    : "upgrade Ferry on this machine"));
  channel_.send_greeting();

  std::vector<std::string> assignments;
  for (const char *name : forwarded_settings)
    if (const char *value = std::getenv(name))
      assignments.push_back(fmt::format("{}={}", name, value));
  // Ctrl-Z and debuggers stop the heartbeats too, so the server has a timeout only on request.
  const auto seconds = static_cast<std::uint32_t>(settings().remote_timeout.value_or(0));
  const Reply reply = call([&](Builder &builder) {
    return wire::CreateHello(builder, builder.CreateVectorOfStrings(assignments), seconds);
  });
  machine_name_ = flatbuffers::GetString(reply->text());
}

void Connection::announce_exit() noexcept try {
  if (getpid() != process_)
    return;
  Builder builder;
  channel_.queue(finish_request(builder, wire::CreateExiting(builder)));
  channel_.flush();
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the server has gone first
}

void Connection::queue(Bytes request, std::span<const Range> payload) {
  holds_back_ = true;
  try {
    channel_.queue(request, payload);
  } catch (const BrokenChannel &) {
    read_last_notices();
  }
}

void Connection::note_work(Handle stream, HostSide host) {
  Sender &sender = senders_[stream];
  if (!sender.open)
    sender.open = std::make_shared<Checkpoint>();
  for (const Range part : host.uploads)
    sender.bytes_moved += part.size;
  for (const Range part : host.downloads)
    sender.bytes_moved += sender.open->downloads.emplace_back(part).size;
  if (sender.bytes_moved >= largest_transfer)
    send_checkpoint(stream, sender);
}

void Connection::enqueue_count(Handle stream, Address count, std::uint32_t value) {
  {
    const std::lock_guard lock(pending_mutex_);
    receivers_[stream].counts.emplace_back(count, value);
  }
  enqueue(stream, {}, wire::CreateCount);
}

std::shared_ptr<const Checkpoint> Connection::checkpoint(Handle stream) {
  // After this many bytes the checkpoint is sent at once, so that later work cannot delay the copy's report.
  // A small construct still needs only one checkpoint.
  constexpr std::size_t least_for_own_checkpoint = 256 * kib;
  const std::lock_guard lock(send_mutex_);
  Sender &sender = senders_[stream];
  if (sender.bytes_moved >= least_for_own_checkpoint)
    send_checkpoint(stream, sender);
  if (!sender.open)
    return sender.last;
  if (!std::exchange(sender.is_wanted, true))
    wanted_.push_back(stream);
  holds_back_ = true;
  return sender.open;
}

void Connection::send_checkpoint(Handle stream, Sender &sender) {
  sender = {.last = std::move(sender.open)};
  {
    const std::lock_guard lock(pending_mutex_);
    receivers_[stream].checkpoints.push_back(sender.last);
  }
  builder_.Clear();
  queue(finish_request(builder_, wire::CreateCheckpoint(builder_, stream)), {});
}

void Connection::forget_stream(Handle stream) {
  const std::lock_guard sending(send_mutex_);
  const std::lock_guard pending(pending_mutex_);
  senders_.erase(stream);
  receivers_.erase(stream);
  std::erase(wanted_, stream);
}

void Connection::flush() {
  if (!holds_back_)
    return;
  const std::lock_guard lock(send_mutex_);
  flush_locked();
}

void Connection::flush_locked() {
  for (const Handle stream : wanted_)
    if (Sender &sender = senders_[stream]; sender.is_wanted)
      send_checkpoint(stream, sender);
  wanted_.clear();
  try {
    channel_.flush();
  } catch (const BrokenChannel &) {
    read_last_notices();
  }
  holds_back_ = false;
}

Connection::Reply Connection::complete_call(Bytes request, Range payload, std::unique_lock<std::mutex> lock) {
  PendingCall pending;
  {
    const std::lock_guard listing(pending_mutex_);
    calls_.push_back(&pending);
  }
  queue(request, {&payload, 1});
  flush_locked();
  lock.unlock();
  wait_for(pending.is_answered);
  if (const wire::Failure *failure = pending.reply->failure())
    std::rethrow_exception(to_exception(*failure));
  return std::move(pending.reply);
}

bool Connection::has_passed(const Checkpoint &checkpoint) {
  if (!checkpoint.is_passed) {
    flush();
    receive();
    if (!checkpoint.is_passed)
      return false;
  }
  if (checkpoint.failure)
    std::rethrow_exception(checkpoint.failure);
  return true;
}

void Connection::wait_for(const Checkpoint &checkpoint) {
  if (has_passed(checkpoint))
    return;
  wait_for(checkpoint.is_passed);
  has_passed(checkpoint);
}

void Connection::wait_for(const std::atomic<bool> &flag) {
  for (Backoff backoff; !flag;)
    if (!receive() && !backoff.spin() && !receive(&flag))
      Backoff::nap(backoff.nap_time());
}

bool Connection::receive(const std::atomic<bool> *unless) {
  const std::unique_lock lock(receive_mutex_, std::try_to_lock);
  if (!lock)
    return false;
  try {
    if (unless != nullptr && !*unless && !channel_.has_buffered_frame())
      channel_.await_input();
    if (!channel_.has_frame())
      return unless != nullptr;
    // One download at a time, so that the caller can unpack it while the next arrives.
    for (const std::uint64_t start = channel_.bytes_received();
         channel_.bytes_received() == start && channel_.has_buffered_frame();)
      handle_notice();
    return true;
  } catch (const BrokenChannel &broken) {
    lose(broken.what());
  }
}

void Connection::handle_notice() {
  const Bytes message = channel_.read_message();
  const auto &notice = decode<wire::Notice>(message);
  if (notice.body_as_Reply() != nullptr) {
    const std::lock_guard lock(pending_mutex_);
    if (calls_.empty())
      violate("the server has answered a call that was not made");
    calls_.front()->reply.bytes_.assign(message.begin(), message.end());
    calls_.front()->is_answered = true;
    calls_.pop_front();
  } else if (const auto *passed = notice.body_as_Passed()) {
    handle(*passed);
  } else if (const auto *messages = notice.body_as_RingMessages()) {
    handle(*messages);
  } else if (const auto *output = notice.body_as_Output()) {
    const std::string text = channel_.read_whole_payload();
    std::FILE *stream = output->descriptor() == STDOUT_FILENO ? stdout : stderr;
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  } else if (const auto *goodbye = notice.body_as_Goodbye()) {
    throw BrokenChannel(goodbye->reason()->str());
  } else {
    violate("the server has sent an unknown notice");
  }
}

void Connection::handle(const wire::Passed &passed) {
  std::shared_ptr<Checkpoint> checkpoint;
  {
    const std::lock_guard lock(pending_mutex_);
    Receiver &receiver = receivers_[passed.stream()];
    if (receiver.checkpoints.empty() || passed.count() - receiver.counts_stored > receiver.counts.size())
      violate("the server has reported work that it was not given");
    for (; receiver.counts_stored != passed.count(); ++receiver.counts_stored, receiver.counts.pop_front())
      pointer_to<std::atomic<std::uint32_t>>(receiver.counts.front().first)
          ->store(receiver.counts.front().second);
    checkpoint = std::move(receiver.checkpoints.front());
    receiver.checkpoints.pop_front();
  }
  if (passed.failure() != nullptr)
    checkpoint->failure = to_exception(*passed.failure());
  else
    for (const Range part : checkpoint->downloads)
      channel_.read_payload(part);
  checkpoint->is_passed = true;
}

void Connection::handle(const wire::RingMessages &notice) {
  MessageRing::Words words;
  copy_elements(*notice.words(), words);
  const std::lock_guard lock(pending_mutex_);
  RingContents &contents = rings_[notice.ring()];
  contents.has_overflowed = contents.has_overflowed || notice.has_overflowed();
  for (std::span rest(words); !rest.empty(); rest = rest.subspan(1 + rest.front())) {
    if (rest.front() >= rest.size())
      violate("a kernel's message is cut short");
    const std::span message = rest.subspan(1, rest.front());
    contents.messages.emplace_back(message.begin(), message.end());
  }
}

Connection::RingContents Connection::take_ring_contents(Handle ring) {
  const std::lock_guard lock(pending_mutex_);
  return std::exchange(rings_[ring], {});
}

/// The last notices may hold the kernels' final output, and the reason why the server has ended.
void Connection::read_last_notices() {
  const std::lock_guard lock(receive_mutex_);
  try {
    for (;;)
      handle_notice();
  } catch (const BrokenChannel &broken) {
    lose(broken.what());
  }
}

void Connection::lose(const std::string &reason) {
  // Further threads wait here for the end of the process.
  const std::lock_guard lock(loss_mutex_);
  const std::string end = transport_.describe_end();
  const std::string text = reason + (end.empty() ? "" : note(end));
  if (on_loss_ == nullptr)
    throw Error(text);
  on_loss_(fmt::format("the connection to the remote device, '{}', is lost: {}", address_, text));
  std::abort();
}

} // namespace ferry::remote
