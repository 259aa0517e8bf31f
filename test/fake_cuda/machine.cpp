// How calls are counted and failed, and the tests' control over that.
#include "test/fake_cuda/machine.h"

#include <cstdlib>
#include <sstream>
#include <utility>

namespace fake_cuda {
namespace {

/// Allocation hooks ask for this, so reading it must not allocate.
[[gnu::tls_model("initial-exec")]] thread_local bool calling = false;

std::vector<std::string> list_from_environment(const char *name, const char *otherwise) {
  const char *value = std::getenv(name);
  std::istringstream text(value != nullptr ? value : otherwise);
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, ',');)
    words.push_back(word);
  return words;
}

class StandIn final : public Control {
public:
  StandIn() {
    std::vector<unsigned> capabilities;
    for (const std::string &word : list_from_environment("FAKE_CUDA_DEVICES", "90"))
      capabilities.push_back(std::stoul(word));
    reset(capabilities);
    if (const auto words = list_from_environment("FAKE_CUDA_FAIL", ""); !words.empty())
      fail(words.at(0), std::stoul(words.at(1)), std::stoi(words.at(2)));
  }

  void reset(const std::vector<unsigned> &capabilities) override {
    const std::lock_guard lock(state.mutex);
    state.initialized = state.shut_down = false;
    state.allocations.clear();
    state.queues.clear();
    state.devices.clear();
    for (const unsigned capability : capabilities)
      state.devices.push_back({static_cast<int>(state.devices.size()), capability});
    state.failures.clear();
    state.emulations = copy_kernel_emulations();
    state.calls.clear();
    state.launches.clear();
    state.usage = {};
  }

  void fail(const std::string &function, std::size_t nth, int result) override {
    const std::lock_guard lock(state.mutex);
    state.failures[function] = {nth, static_cast<CUresult>(result)};
  }
  void emulate(const std::string &kernel, Emulation emulation) override {
    const std::lock_guard lock(state.mutex);
    state.emulations[kernel] = std::move(emulation);
  }
  void *reach(std::uint64_t address, std::size_t size) override {
    const std::lock_guard lock(state.mutex);
    return fake_cuda::reach(address, size);
  }
  void shut_down() override {
    const std::lock_guard lock(state.mutex);
    state.shut_down = true;
  }

  std::map<std::string, std::size_t> take_calls() override {
    const std::lock_guard lock(state.mutex);
    return std::exchange(state.calls, {});
  }
  std::vector<Launch> take_launches() override {
    const std::lock_guard lock(state.mutex);
    return std::exchange(state.launches, {});
  }
  Usage usage() override {
    const std::lock_guard lock(state.mutex);
    Usage usage = state.usage;
    for (const Device &device : state.devices) {
      usage.device_bytes += device.allocated;
      if (device.retains != 0)
        usage.open_devices.push_back(device.ordinal);
    }
    return usage;
  }
  bool inside_call() override { return calling; }

  Machine state;
};

StandIn &stand_in() {
  static auto *const instance = new StandIn;
  return *instance;
}

void admit(std::string_view function) {
  Machine &state = machine();
  ++state.calls[std::string(function)];
  if (const auto found = state.failures.find(function); found != state.failures.end()) {
    require(found->second.calls_left != 0, found->second.result);
    if (--found->second.calls_left == 0)
      throw Refusal{state.failures.extract(found).mapped().result};
  }
  require(!state.shut_down, CUDA_ERROR_DEINITIALIZED);
  require(state.initialized || function == "cuInit" || function == "cuDriverGetVersion",
          CUDA_ERROR_NOT_INITIALIZED);
}

} // namespace

Machine &machine() { return stand_in().state; }

CUresult run_entry_point(std::string_view symbol, const std::function<void()> &body) {
  const std::lock_guard lock(machine().mutex);
  CUresult result = CUDA_SUCCESS;
  calling = true;
  try {
    admit(symbol.substr(0, symbol.find("_v")));
    body();
  } catch (const Refusal &refusal) {
    result = refusal.result;
  }
  calling = false;
  return result;
}

extern "C" [[gnu::visibility("default")]] Control *fake_cuda_control() { return &stand_in(); }

} // namespace fake_cuda
