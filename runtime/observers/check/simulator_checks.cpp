#include "runtime/observers/check/simulator_checks.h"

#include "runtime/observers/check/system_buffers.h"
#include "support/elf/loaded_objects.h"
#include "support/os/c_streams.h"
#include "support/os/pages.h"

#include <cstdio>

namespace ferry {
namespace {

/// The fault filter and the buffer listener are plain functions, and find the object here.
std::atomic<SimulatorChecks *> simulator_checks{nullptr};

} // namespace

AccessCheck *SimulatorChecks::check_of(int device) const {
  return static_cast<std::size_t>(device) < access_checks_.size() ? access_checks_[device].load() : nullptr;
}

void SimulatorChecks::monitor(const ObservedDevice &device) {
  auto check = std::make_unique<AccessCheck>(device, reports_);
  if (!device.device.context().monitor_accesses(*check))
    return;
  device.device.memory().add_red_zones();
  access_checks_.at(device.number) = check.release();
  reports_.sees_accesses = true;
  simulator_checks = this;
  filter_memory_faults(filter_fault);
}

bool SimulatorChecks::filter_fault(const MemoryFault &fault) {
  SimulatorChecks &self = *simulator_checks;
  // All the devices have the same range of addresses, and the one that owns this address can name it.
  AccessCheck *reporter = nullptr;
  for (AccessCheck *check : self.access_checks_)
    if (check != nullptr && (reporter == nullptr || check->permit(fault.address)))
      reporter = check;
  if (!reporter->report_host_access(fault))
    return self.stale_reads_.handle(fault);
  // The access cannot be made, so the program cannot go on.
  self.reports_.print_summary();
  flush_c_streams();
  _exit(EXIT_FAILURE);
}

void SimulatorChecks::note_memory(const MemoryEvent &event) {
  AccessCheck *check = check_of(event.device);
  if (check != nullptr && event.kind == MemoryEvent::Kind::allocated)
    check->add_allocation(event);
  if (check != nullptr && event.kind == MemoryEvent::Kind::freed)
    check->remove_allocation(event.memory.begin, "and freed by " + describe_caller(event.caller));
}

void SimulatorChecks::add_mapping(const ObservedDevice &device, const Entry &entry, Shadow *shadow) {
  if (AccessCheck *check = check_of(device.number))
    check->add_mapping(entry, shadow);
}

void SimulatorChecks::remove_mapping(int device, Address address, const Operation *operation) {
  AccessCheck *check = check_of(device);
  if (check == nullptr)
    return;
  check->remove_mapping(address,
                        operation != nullptr ? "and unmapped at " + operation->place().describe() : "");
  if (changed_.erase({device, address}) != 0)
    stop_watching_host();
}

void SimulatorChecks::set_running(const ObservedDevice &device, const Operation *operation) {
  if (AccessCheck *check = check_of(device.number))
    check->set_running(operation);
}

void SimulatorChecks::note_change(int device, Shadow &shadow, const std::string &writer) {
  if (check_of(device) != nullptr && whole_pages_within(shadow.entry().host).size != 0)
    changed_[{device, shadow.entry().device}] = {&shadow, writer};
}

// A download shows which device's values the program wants, so other devices' changes no longer make those
// host bytes stale.
void SimulatorChecks::note_download(int device, Range host) {
  const auto forget = [host](auto first, auto last) {
    for (; first != last; ++first)
      first->second.shadow->forget_staleness(host);
  };
  forget(changed_.begin(), changed_.lower_bound({device, 0}));
  forget(changed_.lower_bound({device + 1, 0}), changed_.end());
}

void SimulatorChecks::watch_host() {
  std::vector<StaleReads::Watched> watched;
  for (const auto &[key, mapping] : changed_)
    if (!mapping.shadow->stale_pages().empty())
      watched.push_back(mapping);
  if (watched.empty())
    return;
  filter_memory_faults(filter_fault);
  listen_to_system_buffers([](Range buffer, bool writes, Address caller) {
    simulator_checks.load()->stale_reads_.before_system_call(buffer, writes, caller);
  });
  stale_reads_.arm(std::move(watched));
}

} // namespace ferry
