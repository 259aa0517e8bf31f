// The functions from which compiler/passes/library/message_writer.cpp builds a message. Those that put
// something into the ring take the place of the next word, and return the place after what they have written.
#include "include/contract/messages.h"

#include "include/contract/format.h"
#include "runtime/gpu/gpu.h"

extern "C" {
int vprintf(const char *format, void *arguments);
[[gnu::weak, gnu::visibility("protected")]] ferry::contract::RingHead *__ferry_print_ring;
[[gnu::weak, gnu::visibility("protected")]] ferry::contract::RingHead *__ferry_stop_ring;
}

namespace ferry::device {
namespace {

constexpr u64 no_room = ~u64{0};

using contract::RingHead;

FERRY_INLINE u64 *word_at(RingHead *ring, u64 capacity, u64 place) {
  return reinterpret_cast<u64 *>(ring + 1) + place % capacity;
}

FERRY_INLINE void system_fence() { __nvvm_membar_sys(); }

} // namespace

FERRY_HOT_ENTRY RingHead *__ferry_find_print_ring() { return __ferry_print_ring; }
FERRY_HOT_ENTRY RingHead *__ferry_find_stop_ring() { return __ferry_stop_ring; }

/// The size in bytes of a string, up to `most` characters. A negative precision means no limit, and so does
/// the large number that it becomes in `most`.
FERRY_HOT_ENTRY u64 __ferry_measure_string(const char *text, u64 most, bool is_wide) {
  if (text == nullptr)
    return 0;
  u64 length = 0;
#pragma nounroll
  while (length < most && (is_wide ? reinterpret_cast<const wchar_t *>(text)[length] : text[length]) != 0)
    ++length;
  return is_wide ? length * sizeof(wchar_t) : length;
}

/// `length` counts all the message's words. Returns its start, or `no_room`.
FERRY_HOT_ENTRY u64 __ferry_begin_message(RingHead *ring, u64 capacity, u64 length) {
  const u64 start = fetch_add(&ring->reserved, length);
  while (start + length - peek(&ring->consumed) > capacity) {
    // The host cannot read past a message that was lost.
    if (length > capacity || peek(&ring->is_drained) == 0 || peek(&ring->lost) != 0) {
      fetch_add(&ring->lost, u64{1});
      return no_room;
    }
    relax();
  }
  poke(word_at(ring, capacity, start), length);
  return start;
}

FERRY_HOT_ENTRY u64 __ferry_put_word(RingHead *ring, u64 capacity, u64 place, u64 value) {
  poke(word_at(ring, capacity, place), value);
  return place + 1;
}

FERRY_HOT_ENTRY u64 __ferry_put_string(RingHead *ring, u64 capacity, u64 place, const char *text, u64 size) {
  place = __ferry_put_word(ring, capacity, place,
                           text != nullptr ? contract::string_follows + size : contract::null_string);
  u64 word = 0;
#pragma nounroll
  for (u64 at = 0; at < size; ++at) {
    word |= u64{static_cast<u8>(text[at])} << at % 8 * 8;
    if (at % 8 == 7 || at == size - 1) {
      place = __ferry_put_word(ring, capacity, place, word);
      word = 0;
    }
  }
  return place;
}

FERRY_HOT_ENTRY void __ferry_end_message(RingHead *ring, u64 capacity, u64 start, u64 end) {
  system_fence();
  poke(word_at(ring, capacity, start), (end - start) | contract::message_is_complete);
}

/// A trap ends all threads, so the caller first waits until the message that the host will read is complete.
FERRY_HOT_ENTRY [[noreturn]] void __ferry_stop_kernel() {
  wait_until([] {
    return (peek(word_at(__ferry_stop_ring, contract::stop_ring_words, 0)) & contract::message_is_complete) !=
           0;
  });
  system_fence();
  asm volatile("trap;");
  __builtin_unreachable();
}

/// Clang 19's name for CUDA's `vprintf`. A call remains only where the passes cannot find its arguments.
FERRY_HOT_ENTRY i32 __llvm_omp_vprintf(const char *format, void *arguments, u32) {
  return vprintf(format, arguments);
}

/// Writes a whole message, for a format that is not a constant.
FERRY_ENTRY [[gnu::noinline]] void __ferry_print_message(u64 destination, const char *format,
                                                         const u64 *arguments, u32 count) {
  RingHead *const ring = __ferry_print_ring;
  constexpr u64 capacity = contract::print_ring_words;
  const auto for_each_part = [=](auto use_word, auto use_string) {
    use_word(destination);
    use_word(count);
    use_string(format, __ferry_measure_string(format, ~u64{0}, false));
    for (u32 index = 0; index < count; ++index) {
      contract::Conversion conversion;
      if (!contract::FormatReader::find_string(format, index, conversion)) {
        use_word(arguments[index]);
        continue;
      }
      const bool is_given = static_cast<u64>(conversion.precision_argument) < count;
      const auto *text = reinterpret_cast<const char *>(arguments[index]);
      use_string(text, __ferry_measure_string(
                           text, is_given ? arguments[conversion.precision_argument] : conversion.precision,
                           conversion.is_wide()));
    }
  };
  u64 length = 1;
  for_each_part([&](u64) { ++length; }, [&](const char *, u64 size) { length += 1 + (size + 7) / 8; });
  const u64 start = __ferry_begin_message(ring, capacity, length);
  if (start == no_room)
    return;
  u64 place = start + 1;
  for_each_part(
      [&](u64 word) { place = __ferry_put_word(ring, capacity, place, word); },
      [&](const char *text, u64 size) { place = __ferry_put_string(ring, capacity, place, text, size); });
  __ferry_end_message(ring, capacity, start, place);
}

} // namespace ferry::device
