#include "runtime/observers/check/system_buffers.h"

#include "support/elf/loaded_objects.h"
#include "support/hooks/imports.h"

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <span>
#include <utility>

namespace ferry {
namespace {

std::atomic<BufferListener> buffer_listener;

// Each kind of signature has one wrapper. Ferry's own imports are not redirected, so `Real` is still libc's.

template <auto Real, bool Writes, class Data, class... Rest>
ssize_t with_buffer(int file, Data *data, std::size_t size, Rest... rest) {
  buffer_listener.load()({address_of(data), size}, Writes, address_of(__builtin_return_address(0)));
  return Real(file, data, size, rest...);
}

template <auto Real, bool Writes, class Data>
std::size_t with_items(Data *data, std::size_t size, std::size_t count, FILE *file) {
  buffer_listener.load()({address_of(data), size * count}, Writes, address_of(__builtin_return_address(0)));
  return Real(data, size, count, file);
}

template <auto Real, bool Writes, class Count, class... Rest>
ssize_t with_vector(int file, const iovec *parts, Count count, Rest... rest) {
  for (const iovec &part : std::span(parts, std::max(count, Count{0})))
    buffer_listener.load()({address_of(part.iov_base), part.iov_len}, Writes,
                           address_of(__builtin_return_address(0)));
  return Real(file, parts, count, rest...);
}

template <class Function> Import stand_in(const char *name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

} // namespace

void listen_to_system_buffers(BufferListener listener) {
  using Size = unsigned long;
  static const std::array imports{
      stand_in("read", with_buffer<read, true, void>),
      stand_in("pread", with_buffer<pread, true, void, off_t>),
      stand_in("pread64", with_buffer<pread, true, void, off_t>),
      stand_in("recv", with_buffer<recv, true, void, int>),
      stand_in("fread", with_items<fread, true, void>),
      stand_in("readv", with_vector<readv, true, int>),
      stand_in("process_vm_readv", with_vector<process_vm_readv, true, Size, const iovec *, Size, Size>),
      stand_in("write", with_buffer<write, false, const void>),
      stand_in("pwrite", with_buffer<pwrite, false, const void, off_t>),
      stand_in("pwrite64", with_buffer<pwrite, false, const void, off_t>),
      stand_in("send", with_buffer<send, false, const void, int>),
      stand_in("fwrite", with_items<fwrite, false, const void>),
      stand_in("writev", with_vector<writev, false, int>)};
  static std::uint64_t covered_loads = 0;
  buffer_listener = listener;
  const std::uint64_t loads = count_loads();
  if (loads != covered_loads && redirect_others_imports(imports))
    covered_loads = loads;
}

} // namespace ferry
