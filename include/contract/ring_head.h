// A message ring as kernels see it. A message's first word is its length in words, counting that first word.
// GPU code includes this too, so it uses no library.
#pragma once

namespace ferry::contract {

/// The ring's words follow this head in memory.
struct alignas(64) RingHead {
  /// The number of words reserved for all messages so far. Kernels raise it atomically, and the host must not
  /// write it while a kernel that prints is running.
  unsigned long reserved;
  /// The number of messages that found no room, under the same rules as `reserved`.
  unsigned long lost;
  /// Written by the host: the words that it has read and cleared.
  unsigned long consumed;
  /// Written by the host: it reads the ring while kernels run, so a message may wait for room.
  unsigned long is_drained;
};

/// Added to a message's length once all its words are there.
constexpr unsigned long message_is_complete = 1UL << 63U;

} // namespace ferry::contract
