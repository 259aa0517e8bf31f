#include "plugin/drivers/sim/c_library.h"

#include "plugin/drivers/sim/accesses.h"
#include "plugin/drivers/sim/block.h"
#include "plugin/drivers/sim/formatting.h"

#include <cstring>

namespace ferry::sim {
namespace {

template <class Parameters> Parameters unpack(const void *parameters) {
  Parameters values{};
  std::memcpy(&values, parameters, sizeof values);
  return values;
}

template <class Result> void give_result(void *results, Result value) {
  std::memcpy(results, &value, sizeof value);
}

u64 load_bytes(GpuThread &thread, Range range) {
  u64 value = 0;
  std::memcpy(&value, pointer_to(resolve_access(thread, range, reads, 0)), range.size);
  return value;
}

std::string load_string(GpuThread &thread, Address address, std::size_t limit = SIZE_MAX) {
  std::string text;
  for (char c = 0;
       text.size() < limit && (c = static_cast<char>(load_bytes(thread, {address++, 1}))) != '\0';)
    text += c;
  return text;
}

} // namespace

void device_vprintf(Thread *thread, void *results, const void *parameters) {
  GpuThread &caller = *static_cast<GpuThread *>(thread);
  const auto [format, first_argument] = unpack<std::array<Address, 2>>(parameters);
  if (format == 0)
    return give_result<std::int32_t>(results, -1);
  std::int32_t count = 0;
  Address next = first_argument;
  const FormatArguments arguments{
      [&](std::size_t size) {
        ++count;
        next = round_up(next, size) + size;
        return load_bytes(caller, {next - size, size});
      },
      [&](Address address, std::size_t limit) { return load_string(caller, address, limit); }};
  caller.block->launch().print(format_as_cuda(load_string(caller, format), arguments));
  // CUDA returns the number of arguments, and not of characters.
  give_result(results, count);
}

void device_malloc(Thread *thread, void *results, const void *parameters) {
  give_result(results, static_cast<GpuThread *>(thread)->block->launch().device.heap.allocate(
                           unpack<u64>(parameters)));
}

void device_free(Thread *thread, void * /*results*/, const void *parameters) {
  GpuThread &caller = *static_cast<GpuThread *>(thread);
  const auto address = unpack<Address>(parameters);
  if (address != 0 && !caller.block->launch().device.heap.release(address))
    caller.block->fault(
        caller, 0, fmt::format("freed {:#x}, which malloc did not give or which is free already", address));
}

void device_assert_fail(Thread *thread, void * /*results*/, const void *parameters) {
  struct Parameters {
    Address message;
    Address file;
    u32 line;
    Address function;
  };
  GpuThread &caller = *static_cast<GpuThread *>(thread);
  const auto [message, file, line, function] = unpack<Parameters>(parameters);
  const auto text = [&](Address address) { return address != 0 ? load_string(caller, address) : ""; };
  const auto triple = [](const std::array<u32, 3> &index) {
    return fmt::format("[{},{},{}]", index[0], index[1], index[2]);
  };
  std::fputs(fmt::format("{}:{}: {}: block: {}, thread: {} Assertion `{}` failed.\n", text(file), line,
                         text(function), triple(caller.block_index), triple(caller.thread_index),
                         text(message))
                 .c_str(),
             stderr);
  caller.block->fault(caller, 0, "failed an assertion");
}

} // namespace ferry::sim
