// The default implementations, which suit a driver whose devices can reach pinned host memory.
#include "plugin/drivers/driver.h"

#include "plugin/drivers/common/pinned_ring.h"
#include "plugin/drivers/common/strided.h"

namespace ferry {
namespace {

class PinnedStaging final : public Staging {
public:
  PinnedStaging(Context &context, std::size_t size) : context_(context) {
    address = context.allocate(MemoryKind::pinned, size);
  }
  ~PinnedStaging() override {
    if (address != 0)
      context_.release(MemoryKind::pinned, address);
  }

private:
  Context &context_;
};

} // namespace

void Stream::copy_strided_staged(Direction direction, const StridedCopy &copy, Range window, Address stage) {
  const Address start = stage - window.begin;
  copy_strided(direction == Direction::to_host ? with_dense_destination(copy, start)
                                               : with_dense_source(copy, start),
               window);
}

std::unique_ptr<Staging> Context::allocate_staging(std::size_t size) {
  auto staging = std::make_unique<PinnedStaging>(*this, size);
  if (staging->address == 0)
    return nullptr;
  return staging;
}

std::unique_ptr<MessageRing> Context::create_message_ring(std::size_t capacity_in_words) {
  return std::make_unique<PinnedRing>(*this, capacity_in_words);
}

} // namespace ferry
