#include "runtime/observers/ompt/device_trace.h"

#include "support/base/range.h"

#include <cstring>
#include <map>
#include <string_view>
#include <utility>

extern "C" [[gnu::visibility("default")]] double omp_get_wtime();

namespace ferry::ompt {
namespace {

constexpr std::size_t record_size = sizeof(ompt_record_ompt_t);

constexpr std::uint64_t bit(unsigned type) { return type < 64 ? std::uint64_t{1} << type : 0; }

constexpr std::uint64_t plain_types =
    bit(ompt_callback_target) | bit(ompt_callback_target_data_op) | bit(ompt_callback_target_submit);
constexpr std::uint64_t emi_types = bit(ompt_callback_target_emi) | bit(ompt_callback_target_data_op_emi) |
                                    bit(ompt_callback_target_submit_emi);

ompt_callbacks_t emi_form(ompt_callbacks_t type) {
  return type == ompt_callback_target           ? ompt_callback_target_emi
         : type == ompt_callback_target_data_op ? ompt_callback_target_data_op_emi
                                                : ompt_callback_target_submit_emi;
}

DeviceTrace &trace_of(ompt_device_t *device) { return *static_cast<DeviceTrace *>(device); }

template <class Signature> ompt_interface_fn_t entry(Signature function) {
  return reinterpret_cast<ompt_interface_fn_t>(function);
}

// A cursor is a record's address.
int advance_cursor(ompt_device_t * /*device*/, ompt_buffer_t *buffer, std::size_t size,
                   ompt_buffer_cursor_t current, ompt_buffer_cursor_t *next) {
  if (!Range{address_of(buffer), size}.contains(Range{current + record_size, record_size}))
    return 0;
  *next = current + record_size;
  return 1;
}

double translate_time(ompt_device_t * /*device*/, ompt_device_time_t time) {
  static const double offset =
      omp_get_wtime() - static_cast<double>(DeviceTrace::time_of(Clock::now())) / 1e9;
  return offset + static_cast<double>(time) / 1e9;
}

} // namespace

ompt_interface_fn_t DeviceTrace::lookup(const char *name) {
  using Device = ompt_device_t *;
  using Buffer = ompt_buffer_t *;
  using Cursor = ompt_buffer_cursor_t;
  static const auto &entries = *new std::map<std::string_view, ompt_interface_fn_t>{
      {"ompt_get_device_num_procs",
       entry<ompt_get_device_num_procs_t>([](Device device) { return trace_of(device).processors(); })},
      {"ompt_get_device_time", entry<ompt_get_device_time_t>([](Device) { return time_of(Clock::now()); })},
      {"ompt_translate_time", entry<ompt_translate_time_t>(translate_time)},
      {"ompt_set_trace_ompt", entry<ompt_set_trace_ompt_t>([](Device device, unsigned enable, unsigned type) {
         return trace_of(device).select(enable != 0, type);
       })},
      {"ompt_start_trace", entry<ompt_start_trace_t>([](Device device, auto request, auto complete) -> int {
         return trace_of(device).start(request, complete);
       })},
      {"ompt_pause_trace", entry<ompt_pause_trace_t>([](Device device, int begin) -> int {
         return trace_of(device).pause(begin != 0);
       })},
      {"ompt_flush_trace",
       entry<ompt_flush_trace_t>([](Device device) -> int { return trace_of(device).flush(); })},
      {"ompt_stop_trace",
       entry<ompt_stop_trace_t>([](Device device) -> int { return trace_of(device).stop(); })},
      {"ompt_advance_buffer_cursor", entry<ompt_advance_buffer_cursor_t>(advance_cursor)},
      {"ompt_get_record_type", entry<ompt_get_record_type_t>([](Buffer, Cursor at) {
         return at != 0 ? ompt_record_ompt : ompt_record_invalid;
       })},
      {"ompt_get_record_ompt",
       entry<ompt_get_record_ompt_t>([](Buffer, Cursor at) { return pointer_to<ompt_record_ompt_t>(at); })},
      // There are no native records.
      {"ompt_set_trace_native",
       entry<ompt_set_trace_native_t>([](Device, int, int) { return ompt_set_never; })},
      {"ompt_get_record_native",
       entry<ompt_get_record_native_t>([](Buffer, Cursor, ompt_id_t *) -> void * { return nullptr; })},
      {"ompt_get_record_abstract",
       entry<ompt_get_record_abstract_t>([](void *) -> ompt_record_abstract_t * { return nullptr; })}};
  const auto found = entries.find(name != nullptr ? name : "");
  return found != entries.end() ? found->second : nullptr;
}

ompt_device_time_t DeviceTrace::time_of(Clock::time_point point) {
  return std::chrono::nanoseconds(point.time_since_epoch()).count();
}

ompt_set_result_t DeviceTrace::select(bool enable, unsigned type) {
  const std::uint64_t types =
      type != 0 ? bit(type) & (plain_types | emi_types) : plain_types | (enable ? 0 : emi_types);
  if (types == 0)
    return ompt_set_never;
  const std::lock_guard lock(mutex_);
  selected_ = enable ? selected_ | types : selected_ & ~types;
  return ompt_set_always;
}

bool DeviceTrace::start(ompt_callback_buffer_request_t request, ompt_callback_buffer_complete_t complete) {
  if (request == nullptr || complete == nullptr)
    return false;
  const std::lock_guard lock(mutex_);
  flush();
  request_ = request;
  complete_ = complete;
  return running_ = true;
}

bool DeviceTrace::pause(bool paused) {
  const std::lock_guard lock(mutex_);
  running_ = !paused && request_ != nullptr;
  return request_ != nullptr;
}

bool DeviceTrace::flush() {
  const std::lock_guard lock(mutex_);
  if (ompt_buffer_t *full = std::exchange(buffer_, nullptr))
    complete_(device_, full, used_, used_ != 0 ? address_of(full) : 0, 1);
  return true;
}

bool DeviceTrace::stop() {
  const std::lock_guard lock(mutex_);
  running_ = false;
  request_ = nullptr;
  return flush();
}

/// False if the tool gives no buffer, and the record is then dropped.
bool DeviceTrace::make_room() {
  if (buffer_ != nullptr && capacity_ - used_ < record_size)
    flush();
  if (buffer_ == nullptr && running()) {
    capacity_ = used_ = 0;
    request_(device_, &buffer_, &capacity_);
    if (capacity_ < record_size)
      flush();
  }
  return buffer_ != nullptr;
}

void DeviceTrace::write(std::span<const ompt_record_ompt_t> records) {
  const std::lock_guard lock(mutex_);
  for (ompt_record_ompt_t record : records) {
    if ((selected_ & bit(emi_form(record.type))) != 0)
      record.type = emi_form(record.type);
    if (!running() || (selected_ & bit(record.type)) == 0 || !make_room())
      continue;
    std::memcpy(pointer_to(address_of(buffer_) + used_), &record, record_size);
    used_ += record_size;
  }
}

} // namespace ferry::ompt
