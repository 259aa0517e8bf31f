// Interop objects, and the routines that read their properties.
#include "runtime/api/interop.h"

#include "support/base/export.h"

#include <variant>

namespace ferry::api {
namespace {

/// omp_interop_rc_t
enum Code : int {
  no_value = 1,
  has_value = 0,
  empty = -1,
  out_of_range = -2,
  type_int = -3,
  type_ptr = -4,
  type_str = -5
};
/// omp_interop_property_t
enum Property : int {
  fr_id = -1,
  fr_name = -2,
  vendor = -3,
  vendor_name = -4,
  device_num = -5,
  platform = -6,
  device = -7,
  device_context = -8,
  targetsync = -9
};

struct Description {
  const char *name;
  const char *type;
};
constexpr std::array<Description, 9> descriptions{{{"fr_id", "omp_interop_fr_t"},
                                                   {"fr_name", "const char *"},
                                                   {"vendor", "int"},
                                                   {"vendor_name", "const char *"},
                                                   {"device_num", "int"},
                                                   {"platform", nullptr},
                                                   {"device", "CUdevice"},
                                                   {"device_context", "CUcontext"},
                                                   {"targetsync", "CUstream"}}};

Description describe(int property) {
  return property <= fr_id && property >= targetsync ? descriptions.at(-property - 1) : Description{};
}

using Value = std::variant<Code, std::intptr_t, void *, const char *>;

Value read(void *handle, int property) {
  constexpr std::intptr_t cuda_runtime = 1;
  constexpr std::intptr_t nvidia = 11;
  const std::shared_ptr<Interop> interop = Interops::instance().find(handle);
  if (!interop)
    return empty;
  if (describe(property).name == nullptr)
    return out_of_range;
  if (property == device_num)
    return std::intptr_t{interop->target().observed.number};
  const Context::Native native = interop->target().device.context().native();
  if (native.context == nullptr)
    return no_value;
  switch (property) {
  case fr_id: return cuda_runtime;
  case fr_name: return "cuda";
  case vendor: return nvidia;
  case vendor_name: return "nvidia";
  case device: return std::intptr_t{native.device};
  case device_context: return native.context;
  case targetsync: return interop->with_stream([](Stream &stream) { return stream.native(); });
  default: return no_value;
  }
}

template <class T> T read_as(const Value &value, int *code) {
  constexpr std::array types{has_value, type_int, type_ptr, type_str};
  const T *result = std::get_if<T>(&value);
  const Code *failure = std::get_if<Code>(&value);
  if (code != nullptr)
    *code = result != nullptr ? has_value : failure != nullptr ? *failure : types.at(value.index());
  return result != nullptr ? *result : T{};
}

/// All interop objects, including those that the program has destroyed but whose work is still awaited. The
/// list itself is never destroyed.
struct LiveObjects {
  std::mutex mutex;
  std::vector<const Interop *> all; // guarded by mutex
};
LiveObjects &live_objects() {
  static auto &objects = *new LiveObjects;
  return objects;
}

} // namespace

Interop::Interop(Target &target) : target_(target), work_stream_(target.device.work_streams().borrow()) {
  const std::lock_guard lock(live_objects().mutex);
  live_objects().all.push_back(this);
}

Interop::~Interop() {
  const std::lock_guard lock(live_objects().mutex);
  std::erase(live_objects().all, this);
}

std::vector<EventPool::Loan> Interop::record_all(Target &target) {
  std::vector<EventPool::Loan> events;
  const std::lock_guard lock(live_objects().mutex);
  for (const Interop *interop : live_objects().all)
    if (&interop->target_ == &target)
      events.push_back(interop->record());
  return events;
}

FERRY_EXPORT std::intptr_t omp_get_interop_int(void *interop, int property, int *code) noexcept {
  return read_as<std::intptr_t>(read(interop, property), code);
}

FERRY_EXPORT void *omp_get_interop_ptr(void *interop, int property, int *code) noexcept {
  Value value = read(interop, property);
  // Programs that were written for LLVM ask for the device as a pointer.
  if (const auto *number = std::get_if<std::intptr_t>(&value); number != nullptr && property == device)
    value = pointer_to(*number);
  return read_as<void *>(value, code);
}

FERRY_EXPORT const char *omp_get_interop_str(void *interop, int property, int *code) noexcept {
  return read_as<const char *>(read(interop, property), code);
}

FERRY_EXPORT const char *omp_get_interop_name(void * /*interop*/, int property) noexcept {
  return describe(property).name;
}
FERRY_EXPORT const char *omp_get_interop_type_desc(void * /*interop*/, int property) noexcept {
  return describe(property).type;
}
/// It counts only properties beyond the standard ones.
FERRY_EXPORT int omp_get_num_interop_properties(void * /*interop*/) noexcept { return 0; }

FERRY_EXPORT const char *omp_get_interop_rc_desc(void * /*interop*/, int code) noexcept {
  constexpr std::array texts{"the property has no value",
                             "success",
                             "the interop object is not initialised",
                             "there is no such property",
                             "the property is an integer",
                             "the property is a pointer",
                             "the property is a string"};
  return code <= no_value && code >= type_str ? texts.at(no_value - code) : "unknown error";
}

} // namespace ferry::api
