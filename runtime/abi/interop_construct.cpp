// The entry points of the interop construct.
//
// An interop object's stream can be made to wait only for work that is already queued. Waiting for later work
// could deadlock, since streams share hardware queues. So the calling thread waits until the construct's
// predecessors are queued or, if they cannot be queued, complete. Under `nowait`, ordering the successors
// after the stream needs no wait on the host.
#include "include/contract/layouts.h"
#include "runtime/api/interop.h"
#include "runtime/api/routine_task.h"
#include "runtime/constructs/failure.h"
#include "runtime/devices/devices.h"
#include "runtime/mapping/source_text.h"

namespace ferry::abi {
namespace {

template <class Body> void run(const Location *location, Body body) noexcept {
  try {
    body();
  } catch (const std::exception &error) {
    const std::string place = read_place(location != nullptr ? location->source : nullptr).describe();
    report_failure(error, fmt::format("{}interop: {}", place.empty() ? "" : place + ": ", error.what()));
  }
}

/// Makes the stream's later work wait for the construct's predecessors and for earlier blocking constructs.
void precede_stream(const std::shared_ptr<api::Interop> &interop, Dependences dependences, bool nowait) {
  Target &target = interop->target();
  RunAhead::note_exposure();
  if (!nowait || dependences.empty() || !api::can_enqueue_tasks()) {
    api::wait_for_dependences(dependences);
    return target.run_ahead.drain();
  }
  const auto is_ordered = std::make_shared<std::atomic<bool>>(false);
  const auto order = [interop, is_ordered](WorkStream &work_stream) {
    const EventPool::Loan event = work_stream.record_end(interop->target().device.events());
    interop->with_stream([&](Stream &stream) { stream.wait(*event); });
    *is_ordered = true;
  };
  api::spawn_task(dependences, {.routine = "interop", .target = &target, .run = nullptr, .enqueue = order});
  // A host task may need this thread to run it.
  if (task_graph().children_of(current_parent(__kmpc_global_thread_num(nullptr))).held != 0)
    api::wait_for_dependences(dependences);
  // If the driver has shut down, the task ends without setting `is_ordered`.
  wait_until([&] { return *is_ordered || !task_graph().advances(); });
}

/// Work that depends on this construct starts after all that is in the stream now.
void join_stream(const std::shared_ptr<api::Interop> &interop, Dependences dependences, bool nowait) {
  const auto event = std::make_shared<EventPool::Loan>(interop->record());
  const auto await = [event, interop] { wait_until([&] { return (*event)->passed(); }); };
  if (!nowait)
    return await();
  api::spawn_task(dependences,
                  {.routine = "interop",
                   .target = &interop->target(),
                   .run = await,
                   .enqueue = [event](WorkStream &work_stream) { work_stream.stream().wait(**event); },
                   .is_foreign = true});
}

std::shared_ptr<api::Interop> require(std::shared_ptr<api::Interop> interop) {
  if (!interop)
    fail("the interop object has not been initialised, or has been destroyed");
  return interop;
}

} // namespace

// Clang passes `init(target, targetsync)` as plain `target`, so every object gets a stream.
FERRY_EXPORT void __tgt_interop_init(const Location *location, std::int32_t /*thread*/, void **object,
                                     std::int32_t /*type*/, std::int32_t device, std::int32_t count,
                                     const libomp::Dependence *dependences, std::int32_t nowait) noexcept {
  run(location, [&] {
    *object = nullptr;
    Target *target = target_for_construct(device);
    if (target != nullptr && !target->device.info().is_in_process)
      fail("a remote device has no stream or context that a library in this process could use");
    const auto interop = target != nullptr ? std::make_shared<api::Interop>(*target) : nullptr;
    if (!interop)
      return api::wait_for_dependences(Dependences(dependences, count));
    precede_stream(interop, Dependences(dependences, count), nowait != 0);
    *object = api::Interops::instance().add(interop);
  });
}

FERRY_EXPORT void __tgt_interop_use(const Location *location, std::int32_t /*thread*/, void **object,
                                    std::int32_t /*device*/, std::int32_t count,
                                    const libomp::Dependence *dependences, std::int32_t nowait) noexcept {
  run(location, [&] {
    const Dependences list(dependences, count);
    if (*object == nullptr)
      return api::wait_for_dependences(list);
    const std::shared_ptr<api::Interop> interop = require(api::Interops::instance().find(*object));
    precede_stream(interop, list, nowait != 0);
    join_stream(interop, list, nowait != 0);
  });
}

FERRY_EXPORT void __tgt_interop_destroy(const Location *location, std::int32_t /*thread*/, void **object,
                                        std::int32_t /*device*/, std::int32_t count,
                                        const libomp::Dependence *dependences, std::int32_t nowait) noexcept {
  run(location, [&] {
    if (nowait == 0)
      api::wait_for_dependences(Dependences(dependences, count));
    if (void *handle = std::exchange(*object, nullptr))
      join_stream(require(api::Interops::instance().remove(handle)), Dependences(dependences, count),
                  nowait != 0);
  });
}

} // namespace ferry::abi
