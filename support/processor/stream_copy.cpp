#include "support/processor/stream_copy.h"

#include <cstring>

#if defined(__x86_64__)

#include <immintrin.h>

namespace ferry {
namespace {

constexpr std::size_t line = 64;
constexpr std::size_t page = 4 * kib;

// Each copies one cache line to an aligned destination.

void stream_line_sse2(Address to, Address from) {
  for (std::size_t at = 0; at < line; at += sizeof(__m128i))
    _mm_stream_si128(pointer_to<__m128i>(to + at), _mm_loadu_si128(pointer_to<__m128i>(from + at)));
}

[[gnu::target("avx")]] void stream_line_avx(Address to, Address from) {
  for (std::size_t at = 0; at < line; at += sizeof(__m256i))
    _mm256_stream_si256(pointer_to<__m256i>(to + at), _mm256_loadu_si256(pointer_to<__m256i>(from + at)));
}

[[gnu::target("avx512f")]] void stream_line_avx512(Address to, Address from) {
  _mm512_stream_si512(pointer_to<__m512i>(to), _mm512_loadu_si512(pointer_to(from)));
}

/// Hardware prefetchers stop at the end of a page, so reading several pages side by side keeps more loads
/// in flight than reading one after the other.
template <void (*StreamLine)(Address, Address)>
[[gnu::always_inline]] inline void stream_lines(Address to, Address from, std::size_t size) {
  constexpr std::size_t pages = 4;
  constexpr std::size_t prefetch_distance = 4 * line;
  std::size_t done = 0;
  for (; done + pages * page <= size; done += pages * page)
    for (std::size_t in_page = 0; in_page < page; in_page += line)
      for (std::size_t at = done + in_page; at < done + pages * page; at += page) {
        __builtin_prefetch(pointer_to(from + at + prefetch_distance));
        StreamLine(to + at, from + at);
      }
  for (; done < size; done += line)
    StreamLine(to + done, from + done);
}

[[gnu::flatten]] void stream_sse2(Address to, Address from, std::size_t size) {
  stream_lines<stream_line_sse2>(to, from, size);
}
[[gnu::flatten, gnu::target("avx")]] void stream_avx(Address to, Address from, std::size_t size) {
  stream_lines<stream_line_avx>(to, from, size);
}
[[gnu::flatten, gnu::target("avx512f")]] void stream_avx512(Address to, Address from, std::size_t size) {
  stream_lines<stream_line_avx512>(to, from, size);
}

} // namespace

void stream_copy(Address to, Address from, std::size_t size) {
  static const auto widest = __builtin_cpu_supports("avx512f") ? stream_avx512
                             : __builtin_cpu_supports("avx")   ? stream_avx
                                                               : stream_sse2;
  const std::size_t head = std::min(size, -to % line);
  const std::size_t tail = size - (size - head) % line;
  std::memcpy(pointer_to(to), pointer_to(from), head);
  widest(to + head, from + head, tail - head);
  std::memcpy(pointer_to(to + tail), pointer_to(from + tail), size - tail);
  // Streaming stores are not ordered before the store that tells others the copy is done.
  _mm_sfence();
}

} // namespace ferry

#elif defined(__aarch64__)

// Arm's server cores see by themselves that whole lines are being written, and then pass their caches by.
void ferry::stream_copy(Address to, Address from, std::size_t size) {
  std::memcpy(pointer_to(to), pointer_to(from), size);
}

#endif
