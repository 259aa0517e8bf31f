#include "runtime/constructs/queued_construct.h"

#include "runtime/constructs/failure.h"
#include "runtime/observers/ompt/callbacks.h"

namespace ferry {

bool can_share_queues() {
  return !settings().synchronous && !settings().check && !settings().record_line &&
         !ompt::tool_watches_targets();
}

QueuedConstruct::QueuedConstruct(Target &target, Queue::Claim claim)
    : target_(&target), claim_(std::move(claim)), construct_(target.constructs.borrow()) {}

void QueuedConstruct::finish(const std::exception_ptr &failure) noexcept {
  try {
    if (failure)
      std::rethrow_exception(failure);
    if (claim_) {
      claim_->work_stream().mark_finished();
      construct().finish();
    } else {
      // The construct needs a stream to download on if its data region has ended meanwhile.
      construct().finish_on(*target_->device.work_streams().borrow()->object);
    }
  } catch (const std::exception &error) {
    fail_construct(*target_, construct(), error);
  }
  claim_.reset();
  construct_.reset();
}

} // namespace ferry
