#include "runtime/observers/log.h"

#include "runtime/mapping/table_text.h"
#include "support/base/text.h"

namespace ferry {
namespace {

enum Bit : std::uint32_t {
  arguments = 0x01,
  mapping_exists = 0x02,
  table_dump = 0x04,
  mapping_changed = 0x08,
  launches = 0x10,
  copies = 0x20,
  empty_mapping = 0x40,
};

const char *map_type(MapFlags flags) {
  if (flags.literal || flags.firstprivate)
    return "firstprivate";
  if (flags.attach_only)
    return "attach";
  if (flags.deletes)
    return "delete";
  return flags.to ? (flags.from ? "tofrom" : "to") : (flags.from ? "from" : "alloc");
}

std::string describe_transfer(const Phase &phase, const Transfer &transfer) {
  const std::string name = quote_expression(transfer.name, "data");
  if (phase.kind == Phase::Kind::migration)
    return fmt::format("migrating {} bytes of {} at {:#x} to the {}", transfer.bytes, name,
                       transfer.host.begin, transfer.device != 0 ? "device" : "host");
  const bool downloads = phase.kind == Phase::Kind::download;
  return fmt::format("copying {} bytes of {} {} {:#x} {} device address {:#x}", transfer.bytes, name,
                     downloads ? "to" : "from", transfer.host.begin, downloads ? "from" : "to",
                     transfer.device);
}

class Log final : public Observer {
public:
  explicit Log(const std::atomic<std::uint32_t> &bits) : bits_(bits) {}

  void began(const Operation &operation) override {
    if (!wants(arguments) || operation.plan == nullptr)
      return;
    const std::vector<MapItem> &items = operation.plan->clauses.items;
    std::string text = fmt::format("{} with {}", operation.name(), format_count(items.size(), "item"));
    for (const MapItem &item : items)
      text += fmt::format("\n  {}{} {}", item.flags.implicit ? "implicit " : "", map_type(item.flags),
                          item.flags.literal ? quote_expression(item.name, "value") : item.describe());
    say(operation, text);
  }

  void planned(const Operation &operation) override {
    for (const Use &use : operation.plan->uses) {
      if (use.entry == nullptr || use.firstprivate || !wants(use.fresh ? mapping_changed : mapping_exists))
        continue;
      say(operation, fmt::format("{} {}, at device address {:#x}", use.fresh ? "mapped" : "found",
                                 describe_variable(use.entry->name, use.range), use.entry->device));
    }
  }

  void submitting(const Operation &operation, const Phase &phase) override {
    if (phase.kind == Phase::Kind::kernel && wants(launches)) {
      const auto &[blocks, threads, shared_bytes] = operation.grid;
      say(operation,
          fmt::format("launching {} with {} blocks of {} threads, {} registers each{}", operation.kernel,
                      std::size_t{blocks[0]} * blocks[1] * blocks[2], threads[0] * threads[1] * threads[2],
                      operation.registers, operation.is_specialized ? ", specialized" : ""));
    }
    if (!wants(copies))
      return;
    for (const Transfer &transfer : operation.transfers_of(phase))
      say(operation, describe_transfer(phase, transfer));
  }

  void ended(const Operation &operation) override {
    if (operation.plan == nullptr)
      return;
    for (const Use &use : operation.plan->uses) {
      if (use.gone && wants(mapping_changed))
        say(operation, "unmapped " + describe_variable(use.entry->name, use.range));
    }
    if (wants(empty_mapping))
      note_unmapped_items(operation);
    if (operation.kind == ConstructKind::target)
      dump_table(operation);
  }

  void failed(const Operation &operation) override { dump_table(operation); }

private:
  bool wants(Bit bit) const { return (bits_.load(std::memory_order_relaxed) & bit) != 0; }

  static void say(const Operation &operation, std::string_view text) {
    print_message("info", fmt::format("{}: device {}: {}", operation.place().describe(),
                                      operation.device->number, text));
  }

  static void note_unmapped_items(const Operation &operation) {
    const Plan &plan = *operation.plan;
    for (std::size_t index = 0; index < plan.matches.size(); ++index) {
      const MapItem &item = plan.clauses.items[index];
      if (!item.flags.literal && !item.flags.firstprivate && plan.matches[index].object == Plan::none)
        say(operation, "no mapping for " + item.describe());
    }
  }

  void dump_table(const Operation &operation) const {
    if (wants(table_dump))
      print_message("info", describe_table(operation.device->table, operation.device->number));
  }

  const std::atomic<std::uint32_t> &bits_;
};

} // namespace

std::unique_ptr<Observer> make_log(const std::atomic<std::uint32_t> &bits) {
  return std::make_unique<Log>(bits);
}

} // namespace ferry
