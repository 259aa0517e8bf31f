// The devices of another machine, through `ferry serve`.
#include "plugin/drivers/remote/remote_stream.h"

#include <sys/mman.h>

#include <map>

namespace ferry::remote {
namespace {

class RemoteModule final : public Module, Proxy {
public:
  RemoteModule(Client &owner, Handle number, int ordinal) : Proxy(owner, number), ordinal_(ordinal) {}
  ~RemoteModule() override {
    for (const Address variable : variables_)
      client.device_memory.remove(variable);
  }

  std::optional<Function> find_function(const std::string &name) override {
    const auto reply = connection.call(wire::CreateFindFunctionDirect, handle, name.c_str());
    const wire::Function *found = reply->function();
    if (found == nullptr)
      return std::nullopt;
    return Function{pointer_to(found->handle()), found->max_threads(), found->prints(),
                    found->allocates(),          found->registers(),   found->has_unbounded_stack()};
  }

  std::optional<Range> find_variable(const std::string &name) override {
    const auto reply = connection.call(wire::CreateFindVariableDirect, handle, name.c_str());
    if (reply->span() == nullptr)
      return std::nullopt;
    const Range range = to_range(*reply->span());
    client.claims.claim(range);
    if (range.size != 0 && client.device_memory.add({MemoryKind::device, range, ordinal_}))
      variables_.push_back(range.begin);
    return range;
  }

  void define_constant(const std::string &name, int value) override {
    connection.call(wire::CreateDefineConstantDirect, handle, name.c_str(), value);
  }

private:
  const int ordinal_;
  std::vector<Address> variables_;
};

/// The server reads the ring, and sends its messages ahead of each checkpoint.
class RemoteRing final : public MessageRing, Proxy {
public:
  RemoteRing(Client &owner, Handle number, Address address) : Proxy(owner, number), address_(address) {}

  Address address() const override { return address_; }
  std::vector<Words> take(bool /*device_has_failed*/) override {
    Connection::RingContents contents = connection.take_ring_contents(handle);
    has_overflowed_ = has_overflowed_ || contents.has_overflowed;
    return std::move(contents.messages);
  }
  bool has_overflowed() override { return has_overflowed_; }
  std::size_t recover_from_overflow() override {
    return std::exchange(has_overflowed_, false) ? connection.call(wire::CreateRecoverRing, handle)->number()
                                                 : 0;
  }

private:
  const Address address_;
  bool has_overflowed_ = false;
};

/// 0 if there is not enough memory.
Address map_host_pages(std::size_t size) {
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages != MAP_FAILED ? address_of(pages) : 0;
}

class PlainStaging final : public Staging {
public:
  explicit PlainStaging(Range pages) : size_(pages.size) { address = pages.begin; }
  ~PlainStaging() override { munmap(pointer_to(address), size_); }

private:
  const std::size_t size_;
};

class RemoteContext final : public Context, Proxy {
public:
  RemoteContext(Client &owner, Handle number, int ordinal) : Proxy(owner, number), ordinal_(ordinal) {}

  Address allocate(MemoryKind kind, std::size_t size) override {
    if (kind == MemoryKind::managed)
      fail("a remote device has no managed memory, as it cannot reach this machine's");
    if (kind == MemoryKind::pinned) {
      const Range pages{map_host_pages(size), size};
      return pages.begin != 0 && pin(pages, /*is_writable=*/true) ? pages.begin : 0;
    }
    const Range range{connection.call(wire::CreateAllocate, handle, size)->number(), size};
    if (range.begin == 0)
      return 0;
    client.claims.claim(range);
    client.device_memory.add({kind, range, ordinal_});
    return range.begin;
  }
  void release(MemoryKind kind, Address address) noexcept override {
    if (kind == MemoryKind::pinned)
      return void(munmap(pointer_to(address), client.pinned_memory.remove(address)));
    client.device_memory.remove(address);
    connection.send(wire::CreateRelease, address);
  }
  std::size_t free_memory() override { return connection.call(wire::CreateAskFreeMemory, handle)->number(); }

  std::unique_ptr<Staging> allocate_staging(std::size_t size) override {
    const Range pages{map_host_pages(size), size};
    return pages.begin != 0 ? std::make_unique<PlainStaging>(pages) : nullptr;
  }
  bool pin(Range range, bool /*is_writable*/) override {
    client.has_pinned_memory = true;
    return client.pinned_memory.add({MemoryKind::pinned, range, ordinal_});
  }
  void unpin(Address address) noexcept override { client.pinned_memory.remove(address); }
  std::optional<MemoryInfo> describe(Address address) override { return client.device_memory.find(address); }
  bool is_device_address(Address address) const override { return server_window.contains(address); }

  void connect(Context &peer) override {
    const Handle other = static_cast<RemoteContext &>(peer).handle;
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(peers_, other) == 0)
      connection.send(wire::CreateConnect, handle, peers_.emplace_back(other));
  }

  std::unique_ptr<Stream> create_stream() override { return make_stream(client, handle); }
  std::unique_ptr<Event> create_event() override { return make_event(client, handle); }
  std::unique_ptr<Timer> create_timer() override { return make_timer(client, handle); }
  std::unique_ptr<MessageRing> create_message_ring(std::size_t capacity) override {
    const auto reply = connection.call(wire::CreateCreateRing, handle, capacity);
    return std::make_unique<RemoteRing>(client, reply->number(),
                                        reply->span() != nullptr ? reply->span()->begin() : 0);
  }
  std::unique_ptr<Module> load(Bytes image) override {
    const auto reply =
        connection.call_with({address_of(image.data()), image.size()}, wire::CreateLoad, handle);
    return std::make_unique<RemoteModule>(client, reply->number(), ordinal_);
  }

  unsigned resident_blocks(const Function &function, unsigned threads, std::size_t shared_bytes) override {
    const Handle kernel = address_of(function.handle);
    const std::tuple question(kernel, threads, shared_bytes);
    std::unique_lock lock(mutex_);
    if (const auto known = resident_blocks_.find(question); known != resident_blocks_.end())
      return known->second;
    lock.unlock();
    const unsigned blocks =
        connection.call(wire::CreateAskResidentBlocks, kernel, threads, shared_bytes)->number();
    lock.lock();
    return resident_blocks_[question] = std::max(blocks, 1U);
  }

private:
  const int ordinal_;
  std::mutex mutex_;
  std::vector<Handle> peers_; // guarded by mutex_
  /// The answers so far, each of which took a round trip.
  std::map<std::tuple<Handle, unsigned, std::size_t>, unsigned> resident_blocks_; // guarded by mutex_
};

DeviceInfo to_info(const wire::Device &device, const std::string &machine) {
  return {.name = fmt::format("{} on {}", device.name()->str(), machine),
          .architecture = device.architecture()->str(),
          .code = static_cast<DeviceCode>(device.code()),
          .compute_capability = device.compute_capability(),
          .memory = device.memory(),
          .multiprocessors = std::max(device.multiprocessors(), 1U),
          .threads_per_multiprocessor = std::max(device.threads_per_multiprocessor(), 1U),
          .warp_size = std::max(device.warp_size(), 1U),
          .is_in_process = false,
          .identity = device.identity()->str(),
          .uuid = device.uuid()->str()};
}

class RemoteDriver final : public Driver {
public:
  RemoteDriver(std::shared_ptr<Client> client, DriverKind kind, std::size_t device_count)
      : client_(std::move(client)), kind_(static_cast<std::uint8_t>(kind)) {
    const std::string &machine = client_->connection.machine_name();
    try {
      const auto reply =
          client_->connection.call(wire::CreateOpenDriver, kind_, static_cast<std::uint32_t>(device_count));
      description_ = fmt::format("{} on {}", flatbuffers::GetString(reply->text()), machine);
      if (reply->devices() == nullptr || reply->devices()->size() == 0)
        fail("the server lists no device");
      for (const wire::Device *device : *reply->devices())
        devices_.push_back(to_info(*device, machine));
    } catch (const Error &error) {
      fail("on {}, {}", machine, error.what());
    }
  }

  std::string description() const override { return description_; }
  const std::vector<DeviceInfo> &devices() const override { return devices_; }
  std::unique_ptr<Context> open(int ordinal) override {
    const auto reply =
        client_->connection.call(wire::CreateOpenDevice, kind_, static_cast<std::uint32_t>(ordinal));
    return std::make_unique<RemoteContext>(*client_, reply->number(), ordinal);
  }

private:
  const std::shared_ptr<Client> client_;
  const std::uint8_t kind_;
  std::string description_;
  std::vector<DeviceInfo> devices_;
};

class RemoteMachine final : public Machine {
public:
  RemoteMachine(const std::string &address, LossHandler on_loss)
      : client_(std::make_shared<Client>(address, on_loss)) {}

  std::string name() const override { return client_->connection.machine_name(); }
  void announce_exit() noexcept override { client_->connection.announce_exit(); }
  std::unique_ptr<Driver> open(DriverKind kind, std::size_t device_count) override {
    return std::make_unique<RemoteDriver>(client_, kind, device_count);
  }

private:
  const std::shared_ptr<Client> client_;
};

} // namespace
} // namespace ferry::remote

std::unique_ptr<ferry::Machine> ferry::connect_machine(const std::string &address,
                                                       Machine::LossHandler on_loss) try {
  return std::make_unique<remote::RemoteMachine>(address, on_loss);
} catch (const Error &error) {
  fail("cannot reach the remote device, '{}': {}", address, error.what());
}
