#include "runtime/observers/ompt/tool.h"

#include <algorithm>
#include <array>

/// Weak, as libomp can be built without OMPT.
extern "C" [[gnu::weak, gnu::visibility("default")]] void
ompt_libomp_connect(ompt_start_tool_result_t *result);

namespace ferry::ompt {
namespace {

ompt_data_t *target_data_of(Region &region) {
  return region.id != ompt_id_none ? &region.target_data : nullptr;
}

} // namespace

const std::optional<Tool> &Tool::active() {
  static const std::optional<Tool> tool = connect();
  return tool;
}

std::optional<Tool> Tool::connect() {
  static ompt_function_lookup_t lookup = nullptr;
  static ompt_start_tool_result_t ferry{[](ompt_function_lookup_t found, int, ompt_data_t *) {
                                          lookup = found;
                                          return 1;
                                        },
                                        [](ompt_data_t *) {},
                                        {}};
  if (ompt_libomp_connect != nullptr)
    ompt_libomp_connect(&ferry);
  if (lookup == nullptr)
    return std::nullopt;
  Tool tool;
  tool.get_callback_ = reinterpret_cast<ompt_get_callback_t>(lookup("ompt_get_callback"));
  tool.get_task_data_ = reinterpret_cast<ompt_data_t *(*)()>(lookup("ompt_get_task_data"));
  tool.get_target_task_data_ = reinterpret_cast<ompt_data_t *(*)()>(lookup("ompt_get_target_task_data"));
  if (tool.get_callback_ == nullptr || tool.get_task_data_ == nullptr ||
      tool.get_target_task_data_ == nullptr)
    return std::nullopt;
  return tool;
}

bool Tool::watches_targets() const {
  constexpr std::array events{ompt_callback_target,           ompt_callback_target_emi,
                              ompt_callback_target_data_op,   ompt_callback_target_data_op_emi,
                              ompt_callback_target_submit,    ompt_callback_target_submit_emi,
                              ompt_callback_target_map,       ompt_callback_target_map_emi,
                              ompt_callback_device_initialize};
  return std::ranges::any_of(events, [this](auto event) { return find<ompt_callback_t>(event) != nullptr; });
}

void Tool::enter(Region &region) const {
  region.task_data = get_task_data_();
  if (region.kind >= ompt_target_nowait)
    region.target_task_data = get_target_task_data_();
}

void Tool::on_target(ompt_scope_endpoint_t endpoint, Region &region) const {
  if (const auto emi = find<ompt_callback_target_emi_t>(ompt_callback_target_emi))
    emi(region.kind, endpoint, region.device, region.task_data, region.target_task_data, &region.target_data,
        region.caller);
  else if (const auto plain = find<ompt_callback_target_t>(ompt_callback_target))
    plain(region.kind, endpoint, region.device, region.task_data, region.id, region.caller);
}

void Tool::on_data(ompt_scope_endpoint_t endpoint, Region &region, DataOperation &operation) const {
  auto &[id, type, source, source_device, destination, destination_device, bytes, end_time, caller] =
      operation;
  caller = region.caller;
  if (const auto emi = find<ompt_callback_target_data_op_emi_t>(ompt_callback_target_data_op_emi))
    emi(endpoint, region.target_task_data, target_data_of(region), &id, type, source, source_device,
        destination, destination_device, bytes, caller);
  else if (const auto plain = find<ompt_callback_target_data_op_t>(ompt_callback_target_data_op);
           plain != nullptr && endpoint == ompt_scope_begin)
    plain(region.id, id, type, source, source_device, destination, destination_device, bytes, caller);
}

void Tool::on_submit(ompt_scope_endpoint_t endpoint, Region &region,
                     ompt_record_target_kernel_t &kernel) const {
  if (const auto emi = find<ompt_callback_target_submit_emi_t>(ompt_callback_target_submit_emi))
    emi(endpoint, &region.target_data, &kernel.host_op_id, kernel.requested_num_teams);
  else if (const auto plain = find<ompt_callback_target_submit_t>(ompt_callback_target_submit);
           plain != nullptr && endpoint == ompt_scope_begin)
    plain(region.id, kernel.host_op_id, kernel.requested_num_teams);
}

bool Tool::wants_maps() const {
  return find<ompt_callback_t>(ompt_callback_target_map_emi) != nullptr ||
         find<ompt_callback_t>(ompt_callback_target_map) != nullptr;
}

void Tool::on_map(Region &region, ompt_record_target_map_t map) const {
  if (const auto emi = find<ompt_callback_target_map_emi_t>(ompt_callback_target_map_emi))
    emi(&region.target_data, map.nitems, map.host_addr, map.device_addr, map.bytes, map.mapping_flags,
        region.caller);
  else if (const auto plain = find<ompt_callback_target_map_t>(ompt_callback_target_map))
    plain(region.id, map.nitems, map.host_addr, map.device_addr, map.bytes, map.mapping_flags, region.caller);
}

} // namespace ferry::ompt
