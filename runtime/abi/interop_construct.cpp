// The entry points of the interop construct.
//
// OpenMP work is ordered before the stream's by making the calling thread wait for the construct's
// dependences. Holding the stream back instead could deadlock: streams share hardware queues, and the work
// that it would wait for may not have been submitted yet. The other direction needs no wait under `nowait`.
#include "runtime/abi/layouts.h"
#include "runtime/api/interop.h"
#include "runtime/api/target_task.h"
#include "runtime/launch/completion.h"
#include "runtime/launch/devices.h"
#include "runtime/mapping/source_text.h"

namespace ferry::abi {
namespace {

using Dependences = std::span<const libomp::Dependence>;

template <class Body> void run(const Location *location, Body body) noexcept {
  try {
    body();
  } catch (const std::exception &error) {
    const std::string place = read_place(location != nullptr ? location->source : nullptr).describe();
    report_failure(error, fmt::format("{}interop: {}", place.empty() ? "" : place + ": ", error.what()));
  }
}

/// Work that depends on this construct starts after all that is in the stream now.
void join_stream(std::shared_ptr<api::Interop> interop, Dependences dependences, bool nowait) {
  const auto event = std::make_shared<EventPool::Loan>(
      interop->with_stream([&](Stream &stream) { return interop->target().device.events().record(stream); }));
  const auto await = [event, kept = std::move(interop)] { wait_until([&] { return (*event)->passed(); }); };
  if (nowait)
    api::spawn_target_task("interop", dependences, await);
  else
    await();
}

std::shared_ptr<api::Interop> require(std::shared_ptr<api::Interop> interop) {
  if (!interop) fail("the interop object has not been initialised, or has been destroyed");
  return interop;
}

} // namespace

// Clang passes `init(target, targetsync)` as plain `target`, so every object gets a stream.
FERRY_EXPORT void __tgt_interop_init(const Location *location, std::int32_t /*thread*/, void **object,
                                     std::int32_t /*type*/, std::int32_t device, std::int32_t count,
                                     const libomp::Dependence *dependences,
                                     std::int32_t /*nowait*/) noexcept {
  run(location, [&] {
    *object = nullptr;
    api::wait_for_dependences(Dependences(dependences, count));
    if (Target *target = target_for_construct(device))
      *object = api::Interops::instance().add(std::make_shared<api::Interop>(*target));
  });
}

FERRY_EXPORT void __tgt_interop_use(const Location *location, std::int32_t /*thread*/, void **object,
                                    std::int32_t /*device*/, std::int32_t count,
                                    const libomp::Dependence *dependences, std::int32_t nowait) noexcept {
  run(location, [&] {
    api::wait_for_dependences(Dependences(dependences, count));
    if (*object != nullptr)
      join_stream(require(api::Interops::instance().find(*object)), Dependences(dependences, count),
                  nowait != 0);
  });
}

FERRY_EXPORT void __tgt_interop_destroy(const Location *location, std::int32_t /*thread*/, void **object,
                                        std::int32_t /*device*/, std::int32_t count,
                                        const libomp::Dependence *dependences, std::int32_t nowait) noexcept {
  run(location, [&] {
    if (nowait == 0) api::wait_for_dependences(Dependences(dependences, count));
    if (void *handle = std::exchange(*object, nullptr))
      join_stream(require(api::Interops::instance().remove(handle)), Dependences(dependences, count),
                  nowait != 0);
  });
}

} // namespace ferry::abi
