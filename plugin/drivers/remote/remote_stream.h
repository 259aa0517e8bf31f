#pragma once

#include "plugin/drivers/common/address_space.h"
#include "plugin/drivers/remote/addresses.h"
#include "plugin/drivers/remote/connection.h"
#include "support/base/no_copy.h"

namespace ferry::remote {

/// What all of a client's drivers and devices share.
struct Client {
  Client(const std::string &address, Machine::LossHandler on_loss) : connection(address, on_loss) {}

  Connection connection;
  std::atomic<Handle> next_event{first_event_handle};
  AddressClaims claims;
  /// The server's memory. Any other address is the host's.
  AddressSpace device_memory;
  /// What the program has pinned, or allocated as pinned. It is ordinary host memory. `Context::describe`
  /// does not report it, since a direct upload would read it at once and not in the stream's order.
  AddressSpace pinned_memory;
  std::atomic<bool> has_pinned_memory{false};

  /// Throws if `address`, which is about to be used as a device address, is in `pinned_memory`.
  void refuse_pinned(Address address) {
    if (has_pinned_memory && pinned_memory.find(address))
      fail("{:#x} is pinned host memory, which a remote device cannot reach", address);
  }
};

/// Stands for an object on the server, and closes that object when it is destroyed.
class Proxy {
public:
  Proxy(Client &owner, Handle number) : client(owner), connection(owner.connection), handle(number) {}
  FERRY_NO_COPY(Proxy);
  ~Proxy() { connection.send(wire::CreateClose, handle); }

  Client &client;
  Connection &connection;
  const Handle handle;
};

std::unique_ptr<Stream> make_stream(Client &client, Handle device);
std::unique_ptr<Event> make_event(Client &client, Handle device);
std::unique_ptr<Timer> make_timer(Client &client, Handle device);

} // namespace ferry::remote
