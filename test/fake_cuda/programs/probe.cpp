#include "test/fake_cuda/programs/probe.h"

#include "test/fake_cuda/control.h"

#include <atomic>
#include <cstdio>

namespace probe {
namespace {

/// Set while allocations are being counted.
std::atomic<fake_cuda::Control *> watched{nullptr};
std::atomic<std::size_t> allocations{0};
std::atomic<bool> holds_kernels{false};

template <class... Arguments> int call_cuda(const char *symbol, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), symbol))(
      arguments...);
}

template <class Items, class Write> std::string join(const Items &items, Write write) {
  std::string text;
  for (const auto &item : items)
    text += (text.empty() ? "" : ", ") + write(item);
  return text;
}

template <class Numbers> std::string json_list(const Numbers &numbers) {
  return "[" + join(numbers, [](auto number) { return std::to_string(number); }) + "]";
}

std::string json_launch(const fake_cuda::Launch &launch) {
  std::vector<std::uint64_t> words(launch.words());
  for (std::size_t index = 0; index < words.size(); ++index)
    words[index] = launch.word(index);
  return R"({"kernel": ")" + launch.kernel + R"(", "device": )" + std::to_string(launch.device) +
         R"(, "stream": )" + std::to_string(launch.stream) + R"(, "grid": )" + json_list(launch.grid) +
         R"(, "block": )" + json_list(launch.block) + R"(, "shared": )" +
         std::to_string(launch.shared_bytes) + R"(, "words": )" + json_list(words) + "}";
}

} // namespace

bool driver_is_loaded() { return dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr; }

void count_allocation() {
  if (fake_cuda::Control *control = watched; control != nullptr && !control->inside_call())
    ++allocations;
}

void start() {
  fake_cuda::Control *control = fake_cuda::find_control();
  control->take_calls();
  control->take_launches();
  allocations = 0;
  watched = control;
}

void report(const char *name) {
  fake_cuda::Control *control = watched.exchange(nullptr);
  const auto json_count = [](const auto &call) {
    return '"' + call.first + "\": " + std::to_string(call.second);
  };
  const fake_cuda::Usage usage = control->usage();
  std::printf(
      R"({"%s": {"allocations": %zu, "peak_pinned": %zu, "objects": %zu, "device_bytes": %zu, "open": %s, "calls": {%s}, "launches": [%s]}})"
      "\n",
      name, allocations.load(), usage.peak_pinned_bytes, usage.objects, usage.device_bytes,
      json_list(usage.open_devices).c_str(), join(control->take_calls(), json_count).c_str(),
      join(control->take_launches(), json_launch).c_str());
}

void report_value(const char *name, unsigned long value) { std::printf("{\"%s\": %lu}\n", name, value); }

void *use_cuda_device(int ordinal) {
  void *context = nullptr;
  call_cuda("cuInit", 0U);
  call_cuda("cuDevicePrimaryCtxRetain", &context, ordinal);
  call_cuda("cuCtxSetCurrent", context);
  return context;
}

void *current_context() {
  void *context = nullptr;
  call_cuda("cuCtxGetCurrent", &context);
  return context;
}

void break_last_kernel() {
  fake_cuda::Control *control = fake_cuda::find_control();
  control->emulate(control->take_launches().back().kernel, [control](const fake_cuda::Launch & /*launch*/) {
    return control->reach(0, 1) == nullptr;
  });
}

void hold_last_kernel() {
  fake_cuda::Control *control = fake_cuda::find_control();
  holds_kernels = true;
  control->emulate(control->take_launches().back().kernel,
                   [](const fake_cuda::Launch & /*launch*/) { return !holds_kernels; });
}

void release_kernels() { holds_kernels = false; }

} // namespace probe
