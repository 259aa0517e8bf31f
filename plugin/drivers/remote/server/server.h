#pragma once

#include "plugin/drivers/platforms.h"
#include "plugin/drivers/remote/server/captured_output.h"
#include "plugin/drivers/remote/server/stream_requests.h"

#include <set>

namespace ferry::remote {

struct Hello {
  /// Names and values of `forwarded_settings`.
  std::vector<std::pair<std::string, std::string>> settings;
  std::size_t timeout_seconds = 0;
};

/// Serves one client, on one thread. Its functions throw a BrokenChannel when the connection ends.
class Server {
public:
  /// `output` may be null.
  Server(Channel &channel, Machine &machine, CapturedOutput *output)
      : channel_(channel), machine_(machine), output_(output), stream_requests_(channel, objects_) {}

  /// Answers the client's first request, which follows the greetings.
  Hello accept();
  [[noreturn]] void run();
  /// For any thread.
  bool is_client_exiting() const { return is_client_exiting_; }

private:
  void handle_request();
  /// False if the request is not a call.
  bool answer(const wire::Request &request);
  struct Reply;
  std::optional<Reply> carry_out(const wire::Request &request);
  Reply open_driver(const wire::OpenDriver &request);
  Reply open_device(const wire::OpenDevice &request);
  Reply create(const wire::Create &request);
  Reply create_ring(const wire::CreateRing &request);
  Reply load(const wire::Load &request);
  Reply find_function(const wire::FindFunction &request);
  Reply find_variable(const wire::FindVariable &request);
  Reply ask_elapsed(const wire::AskElapsed &request);
  void add_checkpoint(Handle handle);
  void close(Handle handle);

  /// False if no checkpoint has passed.
  bool report_checkpoints();
  void forward_messages(const ServedDevice &device);
  template <class Body> void queue(flatbuffers::Offset<Body> notice, std::span<const Range> payload = {});

  Channel &channel_;
  Machine &machine_;
  CapturedOutput *const output_;
  Builder builder_;
  std::map<DriverKind, std::unique_ptr<Driver>> drivers_;
  ClientObjects objects_;
  StreamRequests stream_requests_;
  /// The streams that have checkpoints still to be reported.
  std::vector<Handle> busy_streams_;
  std::set<Handle> rings_;
  std::atomic<bool> is_client_exiting_{false};
};

/// Tells the client why the server ends. False if the client no longer listens.
bool say_goodbye(Channel &channel, CapturedOutput &output, const std::string &reason) noexcept;

} // namespace ferry::remote
