#include "plugin/streams/work_stream.h"

#include "include/contract/images.h"
#include "support/settings/settings.h"

namespace ferry {
namespace {

void raise_to(std::atomic<std::uint64_t> &count, std::uint64_t value) {
  for (std::uint64_t old = count.load(std::memory_order_relaxed);
       old < value && !count.compare_exchange_weak(old, value, std::memory_order_release);) {
  }
}

} // namespace

WorkStream::WorkStream(Context &context, Memory &memory, unsigned number)
    : context_(context), memory_(memory), number_(number), synchronous_(settings().synchronous),
      uploaded_(context.create_event()), stream_(context.create_stream()) {}

WorkStream::~WorkStream() {
  stream_.reset();
  if (scratch_.size != 0)
    memory_.release_parts({&scratch_.begin, 1});
}

void WorkStream::synchronize() {
  if (busy_)
    stream_->synchronize();
  mark_finished();
}

void WorkStream::mark_finished() {
  busy_ = false;
  // The ring starts again at its beginning, which is in the caches.
  staging_taken_ = round_up(staging_taken_, staging_size);
  mark_passed(end());
}

void WorkStream::mark_passed(Point point) {
  raise_to(staging_freed_, point.staged);
  raise_to(finished_uploads_, point.uploads);
}

bool WorkStream::ensure_staging() {
  if (!staging_)
    staging_ = context_.allocate_staging(staging_size + result_space_size);
  return staging_ != nullptr;
}

Range WorkStream::result_space() {
  return ensure_staging() ? Range{staging_->address + staging_size, result_space_size} : Range{};
}

Address WorkStream::take_staging(std::size_t size) {
  const bool wraps = size > staging_size - staging_taken_ % staging_size;
  const std::uint64_t begin = wraps ? round_up(staging_taken_, staging_size) : staging_taken_;
  if (size > staging_size || begin + size - staging_freed_.load(std::memory_order_acquire) > staging_size)
    return 0;
  if (!ensure_staging())
    return 0;
  staging_taken_ = begin + round_up(size, Pool::alignment);
  return staging_->address + begin % staging_size;
}

WorkStream::Segment WorkStream::enter_segment(const Function &kernel, bool can_announce) {
  using contract::StartMark;
  if (std::exchange(segment_kernel_, &kernel) == &kernel)
    return {segment_};
  if (segment_count_ == 0) {
    count_memory_ = context_.allocate_staging(sizeof(std::uint32_t));
    if (!count_memory_)
      return {segment_};
    new (pointer_to(count_memory_->address)) std::atomic<std::uint32_t>(segment_);
    segment_count_ = count_memory_->address;
  }
  segment_ =
      kernel_numbers_.try_emplace(&kernel, 1 + kernel_numbers_.size() % StartMark::last_number).first->second;
  if (busy_ && can_announce)
    return {segment_, std::uint64_t{segment_} << StartMark::address_bits | segment_count_};
  if (busy_)
    stream_->write_count(segment_count_, segment_);
  else
    *pointer_to<std::atomic<std::uint32_t>>(segment_count_) = segment_;
  return {segment_};
}

std::uint32_t WorkStream::reached_segment() const {
  return segment_count_ != 0 ? pointer_to<std::atomic<std::uint32_t>>(segment_count_)->load() : 0;
}

Range WorkStream::replace_scratch(std::size_t size) {
  if (scratch_.size != 0)
    synchronize();
  usable_scratch_ = 0;
  if (std::exchange(scratch_.size, 0) != 0)
    memory_.release_parts({&scratch_.begin, 1});
  Range part{0, size};
  memory_.allocate_pack({&part, 1});
  return scratch_ = part;
}

void WorkStream::publish_uploads() {
  const std::uint64_t serial = next_upload_ticket().serial;
  if (busy_)
    stream_->record(*uploaded_);
  else
    raise_to(finished_uploads_, serial);
  submitted_uploads_.store(serial, std::memory_order_release);
}

void WorkStream::await(UploadTicket upload_ticket) {
  if (upload_ticket.work_stream == this || upload_ticket.is_finished())
    return;
  wait_until([&] { return upload_ticket.is_submitted(); });
  // The event may by now stand for later uploads of that work stream, which only makes the wait longer.
  if (!upload_ticket.is_finished())
    stream().wait(*upload_ticket.work_stream->uploaded_);
}

} // namespace ferry
