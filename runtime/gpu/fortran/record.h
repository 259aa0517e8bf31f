// Gathers an output statement for the host's Fortran library, which knows the formats and the open units.
#pragma once

#include "include/contract/messages.h"
#include "runtime/gpu/fortran/arrays.h"

namespace ferry::device {

[[noreturn]] FERRY_INLINE void report_no_room_to_print() {
  fail("the device heap has no room for so many threads to print; raise LIBOMPTARGET_HEAP_SIZE");
}

class Record {
public:
  void begin() {
    text_ = nullptr;
    size_ = room_ = 0;
  }

  [[gnu::noinline]] void add(contract::FortranItem kind, const void *bytes, u64 count) {
    make_room(2 * count + 3);
    text_[size_++] = static_cast<char>(kind);
    for (u64 at = 0; at < 2 * count; ++at)
      text_[size_++] =
          "0123456789abcdef"[static_cast<const u8 *>(bytes)[at / 2] >> (at % 2 == 0 ? 4 : 0) & 15];
    text_[size_++] = ' ';
    text_[size_] = '\0';
  }

  const char *text() const { return text_ != nullptr ? text_ : ""; }
  void end() { free(text_); }

private:
  void make_room(u64 more) {
    if (size_ + more <= room_)
      return;
    room_ = 2 * (size_ + more);
    auto *larger = static_cast<char *>(malloc(room_));
    if (larger == nullptr)
      report_no_room_to_print();
    for (u64 at = 0; at < size_; ++at)
      larger[at] = text_[at];
    free(text_);
    text_ = larger;
  }

  char *text_;
  u64 size_;
  u64 room_;
};

} // namespace ferry::device
