#include "plugin/drivers/remote/server/server.h"

#include "support/settings/settings.h"

namespace ferry::remote {
namespace {

using DevicePointer = ClientObjects::DevicePointer;
template <class Object> using Owned = ClientObjects::Owned<Object>;

/// While a stream holds more staging memory than this, the server handles no further request.
constexpr std::size_t most_staged_bytes = 128 * mib;

flatbuffers::Offset<wire::Failure> encode_failure(Builder &builder, const std::exception_ptr &failure) try {
  if (failure)
    std::rethrow_exception(failure);
  return {};
} catch (const std::exception &error) {
  return wire::CreateFailureDirect(builder, error.what(),
                                   dynamic_cast<const DeviceFault *>(&error) != nullptr);
}

flatbuffers::Offset<wire::Device> encode_device(Builder &builder, const DeviceInfo &info) {
  return wire::CreateDeviceDirect(builder, info.name.c_str(), info.architecture.c_str(),
                                  info.identity.c_str(), info.uuid.c_str(),
                                  static_cast<std::uint8_t>(info.code), info.compute_capability, info.memory,
                                  info.multiprocessors, info.threads_per_multiprocessor, info.warp_size);
}

DriverKind to_driver_kind(std::uint8_t number) {
  if (number >= driver_kinds.size())
    violate("there is no driver of kind {}", number);
  return static_cast<DriverKind>(number);
}

} // namespace

struct Server::Reply {
  std::uint64_t number = 0;
  std::optional<wire::Span> span;
  std::optional<wire::Function> function;
  std::string text;
  std::span<const DeviceInfo> devices;
};

template <class Body> void Server::queue(flatbuffers::Offset<Body> notice, std::span<const Range> payload) {
  channel_.queue(finish_notice(builder_, notice), payload);
  builder_.Clear();
}

Hello Server::accept() {
  const wire::Hello *request = decode<wire::Request>(channel_.read_message()).body_as_Hello();
  if (request == nullptr)
    violate("the first request is not Hello");
  Hello hello{.timeout_seconds = request->timeout_seconds()};
  for (const flatbuffers::String *assignment : *request->settings()) {
    const std::string text = assignment->str();
    const std::string name = text.substr(0, text.find('='));
    if (name == text || std::ranges::find(forwarded_settings, name) == forwarded_settings.end())
      violate("Hello has a setting that is not forwarded");
    hello.settings.emplace_back(name, text.substr(name.size() + 1));
  }
  queue(wire::CreateReplyDirect(builder_, {}, 0, nullptr, nullptr, machine_.name().c_str()));
  channel_.flush();
  return hello;
}

void Server::run() {
  for (Backoff backoff;;) {
    const bool has_requests = channel_.has_frame();
    while (channel_.has_buffered_frame())
      handle_request();
    if (report_checkpoints() || has_requests) {
      channel_.flush();
      backoff = {};
    } else if (!backoff.spin()) {
      if (output_ != nullptr)
        output_->forward(channel_);
      for (const Handle handle : rings_)
        if (const auto &ring = objects_.get<Owned<MessageRing>>(handle, "a ring");
            ring.object->is_half_full())
          forward_messages(*ring.device);
      channel_.flush();
      if (!channel_.has_buffered_frame())
        channel_.await_input(busy_streams_.empty() ? std::nullopt : std::optional(backoff.nap_time()));
    }
  }
}

void Server::handle_request() {
  const auto &request = decode<wire::Request>(channel_.read_message());
  if (stream_requests_.handle(request) || answer(request))
    return;
  if (const auto *checkpoint = request.body_as_Checkpoint())
    return add_checkpoint(checkpoint->stream());
  if (request.body_as_Exiting() != nullptr)
    return is_client_exiting_.store(true);
  if (const auto *event = request.body_as_AddEvent())
    return objects_.add_event(event->device(), event->handle());
  if (const auto *closing = request.body_as_Close())
    return close(closing->handle());
  if (const auto *release = request.body_as_Release())
    return objects_.release(release->address());
  const auto *connection = request.body_as_Connect();
  if (connection == nullptr)
    violate("a request is of an unknown kind");
  const auto &device = objects_.get<DevicePointer>(connection->device(), "a device");
  const auto &peer = objects_.get<DevicePointer>(connection->peer(), "a device");
  require_one_driver(*device, *peer);
  device->context->connect(*peer->context);
}

bool Server::answer(const wire::Request &request) {
  std::optional<Reply> reply;
  std::exception_ptr failure;
  try {
    reply = carry_out(request);
    if (!reply)
      return false;
  } catch (const Error &) {
    failure = std::current_exception();
    reply.emplace();
  }
  // Loading an image may have run its constructors.
  if (output_ != nullptr && request.body_as_Load() != nullptr)
    output_->forward(channel_);
  std::vector<flatbuffers::Offset<wire::Device>> devices;
  devices.reserve(reply->devices.size());
  for (const DeviceInfo &info : reply->devices)
    devices.push_back(encode_device(builder_, info));
  queue(wire::CreateReplyDirect(
      builder_, encode_failure(builder_, failure), reply->number, reply->span ? &*reply->span : nullptr,
      reply->function ? &*reply->function : nullptr, reply->text.c_str(), &devices));
  return true;
}

std::optional<Server::Reply> Server::carry_out(const wire::Request &request) {
  if (const auto *call = request.body_as_OpenDriver())
    return open_driver(*call);
  if (const auto *call = request.body_as_OpenDevice())
    return open_device(*call);
  if (const auto *call = request.body_as_Create())
    return create(*call);
  if (const auto *call = request.body_as_CreateRing())
    return create_ring(*call);
  if (const auto *call = request.body_as_Load())
    return load(*call);
  if (const auto *call = request.body_as_FindFunction())
    return find_function(*call);
  if (const auto *call = request.body_as_FindVariable())
    return find_variable(*call);
  if (const auto *call = request.body_as_AskElapsed())
    return ask_elapsed(*call);
  if (const auto *call = request.body_as_Allocate())
    return Reply{objects_.allocate(call->device(), call->size())};
  if (const auto *call = request.body_as_AskFreeMemory())
    return Reply{objects_.get<DevicePointer>(call->device(), "a device")->context->free_memory()};
  if (const auto *call = request.body_as_RecoverRing())
    return Reply{objects_.get<Owned<MessageRing>>(call->ring(), "a ring").object->recover_from_overflow()};
  if (const auto *call = request.body_as_DefineConstant()) {
    objects_.get<Owned<Module>>(call->module_(), "a module")
        .object->define_constant(call->name()->str(), call->value());
    return Reply{};
  }
  if (const auto *call = request.body_as_AskResidentBlocks()) {
    const auto &kernel = objects_.get<ClientObjects::Kernel>(call->function(), "a kernel");
    if (call->threads() == 0)
      violate("a block has no threads");
    return Reply{
        kernel.device->context->resident_blocks(kernel.function, call->threads(), call->shared_bytes())};
  }
  return std::nullopt;
}

Server::Reply Server::open_driver(const wire::OpenDriver &request) {
  if (request.device_count() == 0 || request.device_count() > most_cpu_devices)
    violate("a driver cannot have {} devices", request.device_count());
  std::unique_ptr<Driver> &driver = drivers_[to_driver_kind(request.kind())];
  if (!driver)
    driver = machine_.open(to_driver_kind(request.kind()), request.device_count());
  return {.text = driver->description(), .devices = driver->devices()};
}

Server::Reply Server::open_device(const wire::OpenDevice &request) {
  const std::unique_ptr<Driver> &driver = drivers_[to_driver_kind(request.kind())];
  if (!driver || request.ordinal() >= driver->devices().size())
    violate("there is no device {}", request.ordinal());
  return {objects_.add(
      std::make_shared<ServedDevice>(*driver, driver->open(static_cast<int>(request.ordinal()))))};
}

Server::Reply Server::create(const wire::Create &request) {
  const auto &device = objects_.get<DevicePointer>(request.device(), "a device");
  switch (request.object()) {
  case wire::Object::stream: return {objects_.add(std::make_unique<ServedStream>(device))};
  case wire::Object::timer: return {objects_.add(Owned<Timer>{device, device->context->create_timer()})};
  }
  violate("an object is of an unknown kind");
}

Server::Reply Server::create_ring(const wire::CreateRing &request) {
  constexpr std::size_t most_words = mib;
  const auto &device = objects_.get<DevicePointer>(request.device(), "a device");
  if (request.capacity() == 0 || request.capacity() > most_words)
    violate("a ring cannot have {} words", request.capacity());
  std::unique_ptr<MessageRing> ring = device->context->create_message_ring(request.capacity());
  const wire::Span span(ring->address(), 0);
  ring->let_kernels_wait();
  return {*rings_.insert(objects_.add(Owned<MessageRing>{device, std::move(ring)})).first, span};
}

Server::Reply Server::load(const wire::Load &request) {
  const auto &device = objects_.get<DevicePointer>(request.device(), "a device");
  // A driver reads PTX as a C string, so the image needs the terminating zero that std::string adds.
  const std::string image = channel_.read_whole_payload();
  return {objects_.add(Owned<Module>{device, device->context->load(std::as_bytes(std::span(image)))})};
}

Server::Reply Server::find_function(const wire::FindFunction &request) {
  const auto &module = objects_.get<Owned<Module>>(request.module_(), "a module");
  const std::optional<Function> found = module.object->find_function(request.name()->str());
  if (!found)
    return {};
  const Handle handle = objects_.add(ClientObjects::Kernel{request.module_(), module.device.get(), *found});
  return {.function = wire::Function(handle, found->max_threads, found->registers, found->prints,
                                     found->allocates, found->has_unbounded_stack)};
}

Server::Reply Server::find_variable(const wire::FindVariable &request) {
  const auto &module = objects_.get<Owned<Module>>(request.module_(), "a module");
  const std::optional<Range> found = module.object->find_variable(request.name()->str());
  if (!found)
    return {};
  objects_.add_variable(request.module_(), *found);
  return {.span = to_span(*found)};
}

Server::Reply Server::ask_elapsed(const wire::AskElapsed &request) {
  const auto &earlier = objects_.get<Owned<Timer>>(request.earlier(), "a timer");
  const auto &later = objects_.get<Owned<Timer>>(request.later(), "a timer");
  require_one_device(*earlier.device, *later.device);
  return {static_cast<std::uint64_t>(later.object->since(*earlier.object).count())};
}

void Server::add_checkpoint(Handle handle) {
  ServedStream &stream = objects_.stream(handle);
  if (!stream.has_checkpoints())
    busy_streams_.push_back(handle);
  stream.add_checkpoint();
  if (stream.staged_bytes() <= most_staged_bytes)
    return;
  wait_until([&] {
    if (report_checkpoints())
      channel_.flush();
    return stream.staged_bytes() <= most_staged_bytes;
  });
}

void Server::close(Handle handle) {
  objects_.close(handle);
  std::erase(busy_streams_, handle);
  rings_.erase(handle);
}

bool Server::report_checkpoints() {
  bool has_reported = false;
  std::erase_if(busy_streams_, [&](Handle handle) {
    ServedStream &stream = objects_.stream(handle);
    const auto report = [&](std::span<const Range> downloads) {
      forward_messages(stream.device());
      queue(wire::CreatePassed(builder_, handle, stream.count(),
                               encode_failure(builder_, stream.device().failure)),
            downloads);
    };
    while (stream.pass_checkpoint(std::ref(report)))
      has_reported = true;
    return !stream.has_checkpoints();
  });
  return has_reported;
}

void Server::forward_messages(const ServedDevice &device) {
  if (output_ != nullptr && (stream_requests_.may_have_printed() || device.failure))
    output_->forward(channel_);
  for (const Handle handle : rings_) {
    const auto &ring = objects_.get<Owned<MessageRing>>(handle, "a ring");
    if (ring.device.get() != &device)
      continue;
    MessageRing::Words words;
    const auto send = [&] {
      queue(wire::CreateRingMessagesDirect(builder_, handle, &words, ring.object->has_overflowed()));
      words.clear();
    };
    for (const MessageRing::Words &message : ring.object->take(device.failure != nullptr)) {
      if (words.size() + message.size() > 64 * kib)
        send();
      words.push_back(message.size());
      words.insert(words.end(), message.begin(), message.end());
    }
    if (!words.empty() || ring.object->has_overflowed())
      send();
  }
}

bool say_goodbye(Channel &channel, CapturedOutput &output, const std::string &reason) noexcept try {
  output.forward(channel);
  Builder builder;
  channel.queue(finish_notice(builder, wire::CreateGoodbyeDirect(builder, reason.c_str())));
  channel.flush();
  return true;
} catch (const std::exception &) {
  return false;
}

} // namespace ferry::remote
