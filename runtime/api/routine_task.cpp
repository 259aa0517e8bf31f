#include "runtime/api/routine_task.h"

#include "runtime/constructs/failure.h"

namespace ferry::api {
namespace {

template <class Body> bool run_or_report(const TaskWork &work, const Body &body) noexcept {
  try {
    body();
    return true;
  } catch (const std::exception &error) {
    report_failure(error, fmt::format("{}: {}", work.routine, error.what()));
    return false;
  }
}

/// The general path, on which libomp's helper threads do the work.
std::int32_t run_helper_task(std::int32_t /*thread*/, libomp::Task *task) noexcept {
  const std::unique_ptr<TaskWork> work(static_cast<TaskWork *>(task->data.load()));
  run_or_report(*work, work->run);
  return 0;
}

class RoutineTask final : public TargetTask {
public:
  explicit RoutineTask(TaskWork work) : TargetTask(*work.target), work_(std::move(work)) {
    if (!work_.enqueue)
      device = nullptr;
    has_foreign_work = work_.is_foreign;
  }

private:
  bool run() noexcept override {
    // A routine has no construct that would take the current task, so it is cleared here.
    take_current();
    if (!run_or_report(work_, [this] {
          if (work_.enqueue)
            work_.enqueue(begin_work());
          else
            work_.run();
        }))
      abandon();
    return !work_.writes_host;
  }

  void report(const std::exception_ptr &failure) noexcept override {
    run_or_report(work_, [&] { std::rethrow_exception(failure); });
  }

  const TaskWork work_;
};

LibompDependences translate_if_needed(Dependences dependences) {
  if (has_translated_dependences())
    return translate_for_host(dependences);
  return {{dependences.begin(), dependences.end()}, {}};
}

} // namespace

std::vector<libomp::Dependence> read_depend_objects(int count, void *const *objects) {
  if (count < 0 || (count > 0 && objects == nullptr))
    fail("the list of {} depend objects is not valid", count);
  std::vector<libomp::Dependence> dependences;
  for (void *object : std::span(objects, count)) {
    const auto *first = static_cast<const libomp::Dependence *>(object);
    if (first == nullptr)
      fail("a depend object has not been initialised");
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  return dependences;
}

void wait_for_dependences(Dependences dependences) {
  if (!dependences.empty())
    translate_if_needed(dependences).wait(nullptr, __kmpc_global_thread_num(nullptr));
}

bool can_enqueue_tasks() { return has_translated_dependences() && can_hand_over_child(); }

void spawn_task(Dependences dependences, TaskWork work) {
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  if (work.target != nullptr && can_enqueue_tasks())
    return submit_target_task(
        *make_libomp_task(std::make_unique<RoutineTask>(std::move(work)), nullptr, thread), nullptr, thread,
        dependences);
  auto owned = std::make_unique<TaskWork>(std::move(work));
  libomp::Task *task =
      __kmpc_omp_target_task_alloc(nullptr, thread, 0, sizeof(libomp::Task), 0, run_helper_task, -1);
  task->data = owned.release();
  translate_if_needed(dependences).submit(nullptr, thread, task);
}

} // namespace ferry::api
