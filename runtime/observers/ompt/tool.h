#pragma once

#include <omp-tools.h>

#include <atomic>
#include <optional>

namespace ferry::ompt {

/// An operation on data, as callbacks and trace records describe it. The caller of `Tool::on_data` sets
/// `bytes` and the fields before it.
using DataOperation = ompt_record_target_data_op_t;

/// A target construct, as the tool sees it. A routine has a `Region` too, whose `id` is `ompt_id_none`.
struct Region {
  ompt_target_t kind = ompt_target;
  int device = 0;
  ompt_id_t id = ompt_id_none;
  const void *caller = nullptr;
  ompt_data_t *task_data = nullptr;
  ompt_data_t *target_task_data = nullptr;
  ompt_data_t target_data{};
};

/// Calls the tool's callbacks, which libomp keeps. Where the tool has both forms of one, the `emi` form wins.
class Tool {
public:
  /// Empty if libomp has no active tool. Any thread may ask, and the first one connects to libomp.
  static const std::optional<Tool> &active();

  /// Null if the tool has not registered this callback, or has been finalised.
  template <class Callback> Callback find(ompt_callbacks_t which) const {
    ompt_callback_t callback = nullptr;
    return get_callback_(which, &callback) != 0 ? reinterpret_cast<Callback>(callback) : nullptr;
  }

  /// Whether the tool has asked for any event of a target construct, or for devices' initialisation.
  bool watches_targets() const;

  /// Notes the calling thread's tasks in `region`.
  void enter(Region &region) const;

  void on_target(ompt_scope_endpoint_t endpoint, Region &region) const;
  void on_data(ompt_scope_endpoint_t endpoint, Region &region, DataOperation &operation) const;
  void on_submit(ompt_scope_endpoint_t endpoint, Region &region, ompt_record_target_kernel_t &kernel) const;
  void on_map(Region &region, ompt_record_target_map_t map) const;
  bool wants_maps() const;

private:
  /// Runs only once, since libomp answers through a static variable.
  static std::optional<Tool> connect();

  ompt_get_callback_t get_callback_ = nullptr;
  ompt_data_t *(*get_task_data_)() = nullptr;
  ompt_data_t *(*get_target_task_data_)() = nullptr;
};

} // namespace ferry::ompt
