// Turns Ferry's events into OMPT's.
#include "runtime/observers/ompt/callbacks.h"

#include "runtime/observers/ompt/device_trace.h"
#include "runtime/observers/ompt/tool.h"
#include "support/os/thread_id.h"

#include <unistd.h>

#include <map>

namespace ferry::ompt {
namespace {

using Record = ompt_record_ompt_t;

unsigned map_flags(MapFlags flags) {
  const bool moves = flags.to || flags.from;
  return (flags.to ? ompt_target_map_flag_to : 0) | (flags.from ? ompt_target_map_flag_from : 0) |
         (flags.deletes ? ompt_target_map_flag_delete : 0) |
         (flags.implicit ? ompt_target_map_flag_implicit : 0) |
         (moves || flags.deletes ? 0 : ompt_target_map_flag_alloc);
}

class Callbacks final : public Observer {
public:
  explicit Callbacks(Tool tool) : tool_(tool) {}

private:
  /// An operation in flight, with the trace records that it will leave.
  struct OpenOperation {
    Region region;
    /// It began while its device's trace was running.
    bool traced = false;
    std::vector<Record> records;
    /// For each phase, the index of its first record.
    std::vector<std::size_t> phase_records;
  };

  Needs needs() const override {
    const std::lock_guard lock(mutex_);
    return {.start_times =
                std::ranges::any_of(traces_, [](const auto &pair) { return pair.second.running(); })};
  }

  bool watches_operations() const override { return tool_.watches_targets(); }

  void device_opened(const ObservedDevice &device) override {
    const DeviceInfo &info = device.device.info();
    host_ = device.host_number;
    std::unique_lock lock(mutex_);
    DeviceTrace &trace =
        traces_.try_emplace(device.number, device.number, info.multiprocessors).first->second;
    lock.unlock();
    if (const auto call = tool_.find<ompt_callback_device_initialize_t>(ompt_callback_device_initialize))
      call(device.number, info.name.c_str(), &trace, DeviceTrace::lookup, nullptr);
  }

  void image_loaded(const ImageEvent &image) override {
    const std::string path(image.path);
    if (const auto call = tool_.find<ompt_callback_device_load_t>(ompt_callback_device_load))
      call(image.device, path.empty() ? nullptr : path.c_str(), -1, pointer_to(~Address{0}),
           image.image.size(), pointer_to(address_of(image.image.data())), pointer_to(~Address{0}),
           image.library.begin);
  }

  void image_unloaded(const ImageEvent &image) override {
    if (const auto call = tool_.find<ompt_callback_device_unload_t>(ompt_callback_device_unload))
      call(image.device, image.library.begin);
  }

  void memory_changed(const MemoryEvent &event) override {
    constexpr std::array types{ompt_target_data_alloc, ompt_target_data_delete, ompt_target_data_associate,
                               ompt_target_data_disassociate};
    OpenOperation open{{.device = event.device, .caller = pointer_to(event.caller)}};
    change_memory(open, types.at(static_cast<std::size_t>(event.kind)), event.host, event.memory);
    if (DeviceTrace *trace = trace_of(event.device))
      trace->write(open.records);
  }

  void began(const Operation &operation) override {
    OpenOperation &open = open_operation(operation);
    open.region = {.device = operation.device->number, .caller = pointer_to(operation.caller)};
    open.traced = trace_of(operation.device->number)->running();
    if (operation.plan == nullptr)
      return;
    open.region.id = operation.id;
    open.region.kind = static_cast<ompt_target_t>((operation.nowait ? ompt_target_nowait : ompt_target) +
                                                  static_cast<int>(operation.kind));
    tool_.enter(open.region);
    pass_target(open, ompt_scope_begin, operation.began);
  }

  void planned(const Operation &operation) override {
    OpenOperation &open = open_operation(operation);
    for (const Use &use : operation.plan->uses)
      if (use.fresh)
        change_memory(open, ompt_target_data_alloc, use.range.begin, {use.entry->device, use.range.size});
    if (operation.kind != ConstructKind::update && tool_.wants_maps())
      report_maps(open.region, operation);
  }

  void report_maps(Region &region, const Operation &operation) const {
    const Plan &plan = *operation.plan;
    std::vector<void *> host;
    std::vector<void *> device;
    std::vector<std::size_t> bytes;
    std::vector<unsigned> flags;
    for (std::size_t index = 0; index < plan.matches.size(); ++index) {
      const MapItem &item = plan.clauses.items[index];
      const std::uint32_t use = plan.matches[index].object;
      if (use == Plan::none || item.flags.firstprivate || item.flags.uncounted)
        continue;
      host.push_back(pointer_to(item.range.begin));
      device.push_back(pointer_to(plan.uses[use].entry->device_address(item.range.begin)));
      bytes.push_back(item.range.size);
      flags.push_back(map_flags(item.flags));
      if (flags.back() == ompt_target_map_flag_alloc && operation.kind == ConstructKind::exit_data)
        flags.back() = ompt_target_map_flag_release;
    }
    if (!host.empty())
      tool_.on_map(region, {region.id, static_cast<unsigned>(host.size()), host.data(), device.data(),
                            bytes.data(), flags.data()});
  }

  void submitting(const Operation &operation, const Phase &phase) override {
    OpenOperation &open = open_operation(operation);
    open.phase_records.push_back(open.records.size());
    if (phase.kind == Phase::Kind::kernel) {
      auto &kernel = add_record(open, ompt_callback_target_submit).record.target_kernel;
      const auto &blocks = operation.grid.blocks;
      kernel = {++ids_, operation.request.teams[0], blocks[0] * blocks[1] * blocks[2]};
      return tool_.on_submit(ompt_scope_begin, open.region, kernel);
    }
    for (const Transfer &transfer : operation.transfers_of(phase)) {
      DataOperation &copy = add_record(open, ompt_callback_target_data_op).record.target_data_op;
      void *host = pointer_to(transfer.host.begin);
      void *device = pointer_to(transfer.device);
      if (phase.kind == Phase::Kind::download || device == nullptr)
        copy = {++ids_,
                ompt_target_data_transfer_from_device,
                device != nullptr ? device : host,
                open.region.device,
                host,
                host_,
                transfer.bytes};
      else
        copy = {
            ++ids_,        ompt_target_data_transfer_to_device,
            host,          phase.kind == Phase::Kind::device_copy ? operation.source_device : host_.load(),
            device,        open.region.device,
            transfer.bytes};
      tool_.on_data(ompt_scope_begin, open.region, copy);
    }
  }

  void submitted(const Operation &operation, const Phase &phase) override {
    OpenOperation &open = open_operation(operation);
    for (Record &record : std::span(open.records).subspan(open.phase_records.back())) {
      if (phase.kind == Phase::Kind::kernel)
        tool_.on_submit(ompt_scope_end, open.region, record.record.target_kernel);
      else
        tool_.on_data(ompt_scope_end, open.region, record.record.target_data_op);
    }
  }

  void ended(const Operation &operation) override {
    OpenOperation &open = open_operation(operation);
    for (std::size_t index = 0; index < operation.phases.size(); ++index)
      set_times(std::span(open.records).subspan(open.phase_records[index]), operation.phases[index]);
    if (operation.plan != nullptr) {
      for (const Use &use : operation.plan->uses)
        if (use.gone || use.firstprivate)
          change_memory(open, ompt_target_data_delete, use.range.begin, {use.entry->device, use.range.size});
      pass_target(open, ompt_scope_end, Clock::now());
    }
    if (open.traced)
      trace_of(operation.device->number)->write(open.records);
    failed(operation);
  }

  void failed(const Operation &operation) override {
    const std::lock_guard lock(mutex_);
    open_operations_.erase(operation.id);
  }

  void finish() override {
    std::unique_lock lock(mutex_);
    for (auto &[number, trace] : traces_) {
      lock.unlock();
      trace.flush();
      if (const auto call = tool_.find<ompt_callback_device_finalize_t>(ompt_callback_device_finalize))
        call(number);
      trace.stop();
      lock.lock();
    }
  }

  /// Copies that were packed together share their times.
  static void set_times(std::span<Record> records, const Phase &phase) {
    const bool is_kernel = phase.kind == Phase::Kind::kernel;
    for (Record &record : records.first(is_kernel ? 1 : phase.transfer_count)) {
      record.time = DeviceTrace::time_of(phase.start);
      (is_kernel ? record.record.target_kernel.end_time : record.record.target_data_op.end_time) =
          DeviceTrace::time_of(phase.start + phase.duration);
    }
  }

  static Record &add_record(OpenOperation &open, ompt_callbacks_t type,
                            Clock::time_point time = Clock::now()) {
    return open.records.emplace_back(
        Record{type, DeviceTrace::time_of(time), static_cast<ompt_id_t>(thread_id()), open.region.id, {}});
  }

  void pass_target(OpenOperation &open, ompt_scope_endpoint_t endpoint, Clock::time_point time) const {
    Region &region = open.region;
    tool_.on_target(endpoint, region);
    add_record(open, ompt_callback_target, time).record.target = {
        region.kind, endpoint,     region.device, region.task_data != nullptr ? region.task_data->value : 0,
        region.id,   region.caller};
  }

  void change_memory(OpenOperation &open, ompt_target_data_op_t type, Address host, Range memory) {
    Record &record = add_record(open, ompt_callback_target_data_op);
    DataOperation &change = record.record.target_data_op;
    if (type == ompt_target_data_delete)
      change = {++ids_,      type,       pointer_to(memory.begin), open.region.device, nullptr, -1,
                memory.size, record.time};
    else
      change = {
          ++ids_,      type,       pointer_to(host), host_, pointer_to(memory.begin), open.region.device,
          memory.size, record.time};
    for (const auto endpoint : {ompt_scope_begin, ompt_scope_end})
      tool_.on_data(endpoint, open.region, change);
  }

  OpenOperation &open_operation(const Operation &operation) {
    const std::lock_guard lock(mutex_);
    return open_operations_[operation.id];
  }

  DeviceTrace *trace_of(int device) {
    const std::lock_guard lock(mutex_);
    const auto found = traces_.find(device);
    return found != traces_.end() ? &found->second : nullptr;
  }

  const Tool tool_;
  std::atomic<int> host_{0};
  std::atomic<ompt_id_t> ids_{0};
  /// Guards the two maps, but not their elements.
  mutable std::mutex mutex_;
  std::map<int, DeviceTrace> traces_;
  std::map<std::uint64_t, OpenOperation> open_operations_;
};

} // namespace

std::unique_ptr<Observer> connect_tool() {
  const std::optional<Tool> &tool = Tool::active();
  return tool ? std::make_unique<Callbacks>(*tool) : nullptr;
}

bool tool_watches_targets() {
  const std::optional<Tool> &tool = Tool::active();
  return tool && tool->watches_targets();
}

} // namespace ferry::ompt
