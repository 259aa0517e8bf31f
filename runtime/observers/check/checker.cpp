#include "runtime/observers/check/checker.h"

#include "runtime/mapping/table_text.h"
#include "runtime/observers/check/reports.h"
#include "runtime/observers/check/shadow.h"
#include "runtime/observers/check/simulator_checks.h"
#include "support/base/range_map.h"
#include "support/base/text.h"
#include "support/base/values.h"
#include "support/elf/loaded_objects.h"

namespace ferry {
namespace {

using Severity = CheckReports::Severity;

std::string note_finding(Finding finding, const Entry &entry) {
  return note(fmt::format("{}, the first at offset {} of {}", format_count(finding.bytes, "byte"),
                          finding.offset, describe_entry(entry)));
}

class Checker final : public Observer {
  struct Mapping {
    Mapping(const ObservedDevice &owner, const Entry &entry) : shadow(owner.device, entry) {}

    Shadow shadow;
    /// The place of the latest kernel to change the mapping. It is cleared when a later kernel reaches the
    /// mapping but changes only others, since the mapping then probably holds intermediate results.
    std::string writer;
  };

  /// By device address.
  using Mappings = RangeMap<std::unique_ptr<Mapping>>;

  Needs needs() const override { return {.in_step = true}; }

  void device_opened(const ObservedDevice &device) override { simulator_checks_.monitor(device); }

  void began(const Operation &operation) override {
    if (operation.plan == nullptr)
      return;
    construct_mutex_.lock();
    simulator_checks_.stop_watching_host();
  }
  void failed(const Operation &operation) override {
    if (operation.plan == nullptr)
      return;
    simulator_checks_.set_running(*operation.device, nullptr);
    construct_mutex_.unlock();
  }

  void planned(const Operation &operation) override {
    for (const Use &use : operation.plan->uses) {
      if (use.entry == nullptr)
        continue;
      if (use.firstprivate) {
        simulator_checks_.add_mapping(*operation.device, *use.entry, nullptr);
        continue;
      }
      // Several variables may be associated with the same device memory. Only the first of them is checked.
      Mappings &mappings = mappings_[operation.device->number];
      const Range memory{use.entry->device, use.entry->host.size};
      if (mappings.first_overlap(memory) != nullptr)
        continue;
      const auto *added = mappings.insert(memory, std::make_unique<Mapping>(*operation.device, *use.entry));
      simulator_checks_.add_mapping(*operation.device, *use.entry, &added->value->shadow);
    }
  }

  Mapping *find(int device, Address address) {
    const auto *found = mappings_[device].find(address);
    return found != nullptr ? found->value.get() : nullptr;
  }
  /// The mapping that holds the device address. Null unless it maps `host` to that address.
  Mapping *find(int device, Address address, Address host) {
    Mapping *mapping = find(device, address);
    if (mapping == nullptr)
      return nullptr;
    const Entry &entry = mapping->shadow.entry();
    return address - entry.device == host - entry.host.begin ? mapping : nullptr;
  }

  /// `operation` has freed the mapping's device memory. It is null if the memory stays allocated.
  void remove(int device, Address address, const Operation *operation) {
    simulator_checks_.remove_mapping(device, address, operation);
    mappings_[device].erase(address);
  }

  void submitting(const Operation &operation, const Phase &phase) override {
    if (operation.plan == nullptr)
      return;
    if (phase.kind == Phase::Kind::kernel)
      return before_kernel(operation);
    if (phase.kind == Phase::Kind::migration)
      return;
    for (const Transfer &transfer : operation.transfers_of(phase))
      if (Mapping *mapping = find(operation.device->number, transfer.device, transfer.host.begin);
          mapping && phase.kind == Phase::Kind::download)
        before_download(operation, transfer, mapping->shadow);
  }

  void submitted(const Operation &operation, const Phase &phase) override {
    if (operation.plan == nullptr)
      return;
    operation.device->device.work_streams().mine().synchronize();
    if (phase.kind == Phase::Kind::kernel)
      return after_kernel(operation);
    if (phase.kind == Phase::Kind::migration)
      return;
    reports_.copies += phase.transfer_count;
    for (const Transfer &transfer : operation.transfers_of(phase)) {
      if (Mapping *mapping = find(operation.device->number, transfer.device, transfer.host.begin))
        mapping->shadow.note_copy(transfer);
      if (phase.kind == Phase::Kind::download)
        simulator_checks_.note_download(operation.device->number, transfer.host);
    }
  }

  void report(Severity severity, const Operation &operation, const std::string &what,
              const std::string &notes) {
    reports_.report(severity, fmt::format("{}: {}", operation.place().describe(), what),
                    notes + advise_debug_information(operation.location()));
  }

  void before_download(const Operation &operation, const Transfer &transfer, Shadow &shadow) {
    const Entry &entry = shadow.entry();
    if (const Finding finding = shadow.find_unwritten(transfer))
      report(Severity::warning, operation,
             name_entry(entry) + " is copied back, but the device never wrote it",
             note_finding(finding, entry) + help("map it 'tofrom' if the kernels write only part of it"));
    else if (const Finding lost = shadow.find_overwritten(transfer))
      report(Severity::warning, operation,
             name_entry(entry) +
                 " is copied back over the host's changes, though the device never changed it",
             note_finding(lost, entry) + help("map it 'to', or add 'target update to' after the change"));
  }

  /// The mappings that the construct names, and those that their attached pointers lead to.
  void collect_reachable(const Operation &operation) {
    reachable_.clear();
    std::set<const Mapping *> seen;
    const auto add = [&](Address address) {
      if (Mapping *mapping = find(operation.device->number, address); mapping && seen.insert(mapping).second)
        reachable_.push_back(mapping);
    };
    const auto add_pointees = [&](const Entry &entry) {
      for (const auto &[pointer, value] : entry.attachments)
        add(value);
    };
    for (const Use &use : operation.plan->uses) {
      if (use.entry == nullptr)
        continue;
      if (use.firstprivate)
        add_pointees(*use.entry);
      else
        add(use.entry->device);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (std::size_t index = 0; index < reachable_.size(); ++index)
      add_pointees(reachable_[index]->shadow.entry());
  }

  /// A device that checks each access needs no such warning, as it reports any actual use of the pointer.
  void report_unmapped_pointers(const Operation &operation) {
    if (operation.unified || simulator_checks_.monitors(operation.device->number))
      return;
    const auto ends_a_mapping = [&](Address pointer) {
      return std::ranges::any_of(
          reachable_, [=](const Mapping *mapping) { return mapping->shadow.entry().host.end() == pointer; });
    };
    for (const MapItem *item : unmapped_arguments(*operation.plan))
      if (item->flags.implicit && !ends_a_mapping(item->base) &&
          !operation.device->device.context().describe(item->base))
        report(Severity::warning, operation,
               fmt::format("the kernel gets {}, which points at no mapped data",
                           quote_expression(item->name, "a pointer")),
               help("if the kernel follows it, map what it points at, as in map(p[0:n]), or name it in "
                    "is_device_ptr"));
  }

  void report_outdated(Severity severity, const Operation &operation, const Entry &entry, Finding finding) {
    report(severity, operation,
           fmt::format("the host changed {}, but the kernel {} the old device copy", name_entry(entry),
                       severity == Severity::error ? "reads" : "gets"),
           note_finding(finding, entry) +
               help("add 'target update to' after the change, or map it 'always, to'"));
  }

  void before_kernel(const Operation &operation) {
    ++reports_.kernels;
    collect_reachable(operation);
    report_unmapped_pointers(operation);
    for (Mapping *mapping : reachable_)
      if (const Finding finding = mapping->shadow.prepare_for_kernel();
          finding && !simulator_checks_.monitors(operation.device->number))
        report_outdated(Severity::warning, operation, mapping->shadow.entry(), finding);
    simulator_checks_.set_running(*operation.device, &operation);
  }

  void after_kernel(const Operation &operation) {
    simulator_checks_.set_running(*operation.device, nullptr);
    std::vector<Mapping *> inputs;
    for (Mapping *mapping : reachable_) {
      if (const Finding finding = mapping->shadow.find_outdated_reads())
        report_outdated(Severity::error, operation, mapping->shadow.entry(), finding);
      const Shadow::KernelEffect effect = mapping->shadow.review_kernel();
      if (effect.changed) {
        mapping->writer = operation.place().describe();
        simulator_checks_.note_change(operation.device->number, mapping->shadow, mapping->writer);
      } else {
        inputs.push_back(mapping);
      }
      report_stray_writes(operation, mapping->shadow.entry(), effect);
    }
    if (inputs.size() == reachable_.size())
      return;
    for (Mapping *input : inputs)
      input->writer.clear();
  }

  void report_stray_writes(const Operation &operation, const Entry &entry,
                           const Shadow::KernelEffect &effect) {
    if (!effect.before && !effect.after)
      return;
    const std::string notes =
        note("it is " + describe_entry(entry)) + help("check the loop's bounds against the mapped section");
    if (effect.after)
      report(Severity::error, operation, "the kernel wrote past the end of " + name_entry(entry),
             note(fmt::format("{} bytes, from {} bytes after the end", effect.after.bytes,
                              effect.after.offset)) +
                 notes);
    if (effect.before)
      report(Severity::error, operation, "the kernel wrote before the start of " + name_entry(entry),
             note(fmt::format("{} bytes, from {} bytes before the start", effect.before.bytes,
                              effect.before.offset)) +
                 notes);
  }

  void report_unreturned(const Operation &operation, Mapping &leaving) {
    if (leaving.writer.empty())
      return;
    const Entry &entry = leaving.shadow.entry();
    if (const Finding finding = leaving.shadow.find_unreturned();
        finding && !leaving.shadow.has_gained_only_pointers())
      report(
          Severity::warning, operation,
          fmt::format("a kernel changed {}, which is released without being copied back", name_entry(entry)),
          note("the kernel is at " + leaving.writer) + note_finding(finding, entry) +
              help("map it 'from' or 'tofrom', unless it is scratch"));
  }

  void ended(const Operation &operation) override {
    if (operation.plan == nullptr)
      return;
    const int device = operation.device->number;
    for (const Use &use : operation.plan->uses) {
      if (use.entry == nullptr)
        continue;
      if (use.firstprivate) {
        simulator_checks_.remove_mapping(device, use.entry->device, &operation);
      } else if (Mapping *leaving =
                     use.gone ? find(device, use.entry->device, use.entry->host.begin) : nullptr) {
        report_unreturned(operation, *leaving);
        remove(device, use.entry->device, &operation);
      }
    }
    simulator_checks_.watch_host();
    construct_mutex_.unlock();
  }

  void memory_changed(const MemoryEvent &event) override {
    if (event.kind == MemoryEvent::Kind::disassociated) {
      // The mapping's entry is gone, so it can no longer be checked. If another variable is associated with
      // the same device memory, `planned` lists that one at its next use.
      const std::lock_guard lock(construct_mutex_);
      return remove(event.device, event.memory.begin, nullptr);
    }
    simulator_checks_.note_memory(event);
    const std::lock_guard lock(allocations_mutex_);
    if (event.kind == MemoryEvent::Kind::freed)
      allocations_.erase(event.memory.begin);
    if (event.kind == MemoryEvent::Kind::allocated)
      allocations_.insert_or_assign(event.memory.begin, event);
  }

  void image_unloaded(const ImageEvent &image) override {
    const std::lock_guard lock(construct_mutex_);
    std::vector<Address> leaving;
    for (const auto &[memory, mapping] : mappings_[image.device])
      if (const Entry &entry = mapping->shadow.entry();
          entry.permanent() && image.library.contains(entry.host.begin))
        leaving.push_back(memory.begin);
    for (const Address address : leaving)
      remove(image.device, address, nullptr);
  }

  void finish() override {
    simulator_checks_.stop_watching_host();
    // Another thread may be in a construct that will never end.
    if (const std::unique_lock lock(construct_mutex_, std::try_to_lock); lock)
      for (const auto &[device, mappings] : mappings_)
        for (const auto &[memory, mapping] : mappings)
          report_live(mapping->shadow.entry());
    const std::lock_guard lock(allocations_mutex_);
    for (const auto &[address, event] : allocations_)
      reports_.report(Severity::warning,
                      describe_caller(event.caller) + ": device memory is still allocated at exit",
                      note(fmt::format("{} at {:#x} on device {}", format_size(event.memory.size), address,
                                       event.device)) +
                          help("free it with omp_target_free"));
    reports_.finish();
  }

  void report_live(const Entry &entry) {
    if (entry.permanent())
      return;
    const std::string place = read_place(entry.location).describe();
    reports_.report(Severity::warning,
                    (place.empty() ? "" : place + ": ") + name_entry(entry) + " is still mapped at exit",
                    help("release it with 'target exit data'"));
  }

  /// Held from a construct's beginning to its end.
  std::mutex construct_mutex_;
  /// By device number.
  std::map<int, Mappings> mappings_; // guarded by construct_mutex_
  std::vector<Mapping *> reachable_; // guarded by construct_mutex_

  std::mutex allocations_mutex_;
  std::map<Address, MemoryEvent> allocations_; // guarded by allocations_mutex_
  CheckReports reports_;
  SimulatorChecks simulator_checks_{reports_};
};

} // namespace

std::unique_ptr<Observer> make_checker() { return std::make_unique<Checker>(); }

} // namespace ferry
