// <string.h> and <strings.h>, in the C locale. `strtok` and `strerror` are left out: their state would be
// shared by all the threads.
#include "runtime/gpu/heap.h"

namespace ferry::device {
namespace {

constexpr u64 unlimited = ~u64{0};

FERRY_INLINE i32 fold_case(u8 character) {
  return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
}

template <class Fold> FERRY_INLINE i32 compare(const char *left, const char *right, u64 most, Fold fold) {
  for (u64 at = 0; at < most; ++at)
    if (const i32 difference = fold(left[at]) - fold(right[at]); difference != 0 || left[at] == '\0')
      return difference;
  return 0;
}

} // namespace

FERRY_ENTRY void *memcpy(void *to, const void *from, u64 size) { return __builtin_memcpy(to, from, size); }
FERRY_ENTRY void *mempcpy(void *to, const void *from, u64 size) {
  return static_cast<u8 *>(memcpy(to, from, size)) + size;
}
FERRY_ENTRY void *memmove(void *to, const void *from, u64 size) { return __builtin_memmove(to, from, size); }
FERRY_ENTRY void *memset(void *memory, i32 value, u64 size) { return __builtin_memset(memory, value, size); }
FERRY_ENTRY void bzero(void *memory, u64 size) { memset(memory, 0, size); }

FERRY_ENTRY i32 memcmp(const void *left, const void *right, u64 size) {
  for (u64 at = 0; at < size; ++at)
    if (const i32 difference = static_cast<const u8 *>(left)[at] - static_cast<const u8 *>(right)[at])
      return difference;
  return 0;
}
FERRY_ENTRY i32 bcmp(const void *left, const void *right, u64 size) { return memcmp(left, right, size); }

FERRY_ENTRY const void *memchr(const void *memory, i32 value, u64 size) {
  for (const u8 *at = static_cast<const u8 *>(memory); size != 0; ++at, --size)
    if (*at == static_cast<u8>(value))
      return at;
  return nullptr;
}

FERRY_ENTRY const void *memrchr(const void *memory, i32 value, u64 size) {
  for (const u8 *at = static_cast<const u8 *>(memory) + size; at != memory;)
    if (*--at == static_cast<u8>(value))
      return at;
  return nullptr;
}

FERRY_ENTRY void *memccpy(void *to, const void *from, i32 last, u64 size) {
  const auto *end = static_cast<const u8 *>(memchr(from, last, size));
  void *after = mempcpy(to, from, end != nullptr ? end + 1 - static_cast<const u8 *>(from) : size);
  return end != nullptr ? after : nullptr;
}

FERRY_ENTRY u64 strnlen(const char *text, u64 most) {
  u64 length = 0;
  while (length < most && text[length] != '\0')
    ++length;
  return length;
}
FERRY_ENTRY u64 strlen(const char *text) { return strnlen(text, unlimited); }

FERRY_ENTRY i32 strncmp(const char *left, const char *right, u64 most) {
  return compare(left, right, most, [](u8 character) -> i32 { return character; });
}
FERRY_ENTRY i32 strcmp(const char *left, const char *right) { return strncmp(left, right, unlimited); }
FERRY_ENTRY i32 strcoll(const char *left, const char *right) { return strcmp(left, right); }
FERRY_ENTRY i32 strncasecmp(const char *left, const char *right, u64 most) {
  return compare(left, right, most, fold_case);
}
FERRY_ENTRY i32 strcasecmp(const char *left, const char *right) {
  return strncasecmp(left, right, unlimited);
}

FERRY_ENTRY char *stpcpy(char *to, const char *from) {
  return static_cast<char *>(mempcpy(to, from, strlen(from) + 1)) - 1;
}
FERRY_ENTRY char *strcpy(char *to, const char *from) {
  stpcpy(to, from);
  return to;
}
FERRY_ENTRY char *strcat(char *to, const char *from) {
  stpcpy(to + strlen(to), from);
  return to;
}

FERRY_ENTRY char *stpncpy(char *to, const char *from, u64 size) {
  const u64 length = strnlen(from, size);
  return static_cast<char *>(memset(mempcpy(to, from, length), 0, size - length));
}
FERRY_ENTRY char *strncpy(char *to, const char *from, u64 size) {
  stpncpy(to, from, size);
  return to;
}

FERRY_ENTRY char *strncat(char *to, const char *from, u64 most) {
  *static_cast<char *>(mempcpy(to + strlen(to), from, strnlen(from, most))) = '\0';
  return to;
}

FERRY_ENTRY u64 strxfrm(char *to, const char *from, u64 size) {
  const u64 length = strlen(from);
  if (length < size)
    stpcpy(to, from);
  return length;
}

FERRY_ENTRY char *strndup(const char *text, u64 most) {
  const u64 length = strnlen(text, most);
  auto *copy = static_cast<char *>(__ferry_malloc(length + 1));
  if (copy != nullptr)
    *static_cast<char *>(mempcpy(copy, text, length)) = '\0';
  return copy;
}
FERRY_ENTRY char *strdup(const char *text) { return strndup(text, unlimited); }

FERRY_ENTRY const char *strchrnul(const char *text, i32 character) {
  while (*text != '\0' && *text != static_cast<char>(character))
    ++text;
  return text;
}

FERRY_ENTRY const char *strchr(const char *text, i32 character) {
  const char *found = strchrnul(text, character);
  return *found == static_cast<char>(character) ? found : nullptr;
}

FERRY_ENTRY const char *strrchr(const char *text, i32 character) {
  return static_cast<const char *>(memrchr(text, character, strlen(text) + 1));
}

FERRY_ENTRY u64 strspn(const char *text, const char *accepted) {
  u64 length = 0;
  while (*strchrnul(accepted, text[length]) != '\0')
    ++length;
  return length;
}

FERRY_ENTRY u64 strcspn(const char *text, const char *rejected) {
  u64 length = 0;
  while (strchr(rejected, text[length]) == nullptr)
    ++length;
  return length;
}

FERRY_ENTRY const char *strpbrk(const char *text, const char *wanted) {
  text += strcspn(text, wanted);
  return *text != '\0' ? text : nullptr;
}

FERRY_ENTRY const char *strstr(const char *text, const char *wanted) {
  for (const u64 length = strlen(wanted); strncmp(text, wanted, length) != 0;)
    if (*text++ == '\0')
      return nullptr;
  return text;
}

FERRY_ENTRY char *strtok_r(char *text, const char *separators, char **rest) {
  if (text == nullptr)
    text = *rest;
  text += strspn(text, separators);
  *rest = text + strcspn(text, separators);
  if (**rest != '\0')
    *(*rest)++ = '\0';
  return *text != '\0' ? text : nullptr;
}

FERRY_ENTRY i32 ffs(i32 bits) { return __builtin_ffs(bits); }

// With _FORTIFY_SOURCE, glibc's headers call these, which also take the size of the destination.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_CHECKED(name, parameters, arguments, needed)                                                   \
  FERRY_ENTRY void *__##name##_chk parameters {                                                              \
    if ((needed) > room)                                                                                     \
      fail(#name " would write past the end of its destination");                                            \
    return name arguments;                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_CHECKED(memcpy, (void *to, const void *from, u64 size, u64 room), (to, from, size), size)
FERRY_CHECKED(memmove, (void *to, const void *from, u64 size, u64 room), (to, from, size), size)
FERRY_CHECKED(memset, (void *to, i32 value, u64 size, u64 room), (to, value, size), size)
FERRY_CHECKED(strcpy, (char *to, const char *from, u64 room), (to, from), strlen(from) + 1)
FERRY_CHECKED(stpcpy, (char *to, const char *from, u64 room), (to, from), strlen(from) + 1)
FERRY_CHECKED(strncpy, (char *to, const char *from, u64 size, u64 room), (to, from, size), size)
FERRY_CHECKED(strcat, (char *to, const char *from, u64 room), (to, from), strlen(to) + strlen(from) + 1)
FERRY_CHECKED(strncat, (char *to, const char *from, u64 most, u64 room), (to, from, most),
              strlen(to) + strnlen(from, most) + 1)

} // namespace ferry::device
