// A message ring as kernels see it. A message's first word is its length, with that word. GPU code includes
// this too, so it uses no library.
#pragma once

namespace ferry::contract {

/// The words follow it.
struct alignas(64) RingHead {
  /// Atomic, and of the GPU's alone while it has a kernel that prints: the words of all messages so far.
  unsigned long reserved;
  /// Atomic likewise: the messages that found no room.
  unsigned long lost;
  /// Written by the host: the words that it has read and cleared.
  unsigned long consumed;
};

/// Added to a message's length once all its words are there.
constexpr unsigned long message_is_complete = 1UL << 63U;

} // namespace ferry::contract
