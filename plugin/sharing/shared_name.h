#pragma once

#include "plugin/drivers/driver.h"
#include "plugin/sharing/refusal.h"
#include "support/base/no_copy.h"
#include "support/sync/waiting.h"

#include <functional>
#include <thread>

namespace ferry {

/// A name under which one user's processes find a piece of memory.
///
/// The name is an abstract Unix socket. Each holder has the listening socket itself, and a thread that hands
/// it, with the memory, to whoever connects. So Linux makes creation atomic and counts the holders, and
/// nothing is left behind however they end. The creator also holds the writing end of a pipe, through which
/// the others learn that it has published or gone.
class SharedName {
public:
  FERRY_NO_COPY(SharedName);

  struct Contents {
    std::size_t size = 0;
    /// `DeviceInfo::identity`
    std::string device;
    Descriptor memory;
  };
  enum class Creator : std::uint8_t { working, published, gone };

  /// `kind` keeps the names of different things apart. Null if the name exists. Openers wait until `serve`.
  static std::unique_ptr<SharedName> claim(const char *kind, std::string_view name);
  /// Null if the name does not exist by the deadline.
  static std::unique_ptr<SharedName> find(const char *kind, std::string_view name,
                                          Clock::time_point deadline);
  ~SharedName();

  /// The creator fills these in before it serves.
  Contents contents;

  /// Starts answering openers. If the creator goes without publishing, another thread calls `on_abandoned`.
  void serve(std::function<void()> on_abandoned = {});

  bool is_creator() const { return is_creator_; }
  void publish();
  /// Waits until the deadline for a state other than `working`.
  Creator await_creator(Clock::time_point deadline) const;

private:
  SharedName();

  bool receive(int connection, Clock::time_point deadline, std::string_view name);
  void answer() const;
  void run(const std::function<void()> &on_abandoned) const;
  static void drop_all_in_child();

  Descriptor listener_;
  Descriptor status_reader_;
  Descriptor status_writer_;
  Descriptor stop_;
  bool is_creator_ = false;
  std::atomic_flag published_;
  std::thread server_;
};

} // namespace ferry
