#include "runtime/mapping/copy_planner.h"

#include "plugin/drivers/common/strided.h"
#include "runtime/mapping/source_text.h"

namespace ferry {
namespace {

constexpr std::size_t pointer_size = sizeof(Address);

bool touch(Range a, Range b) { return a.begin <= b.end() && b.begin <= a.end(); }

/// The first attached pointer that ends after `address`.
auto first_attachment_from(const Entry &entry, Address address) {
  return entry.attachments.lower_bound(address - std::min(address, pointer_size - 1));
}

} // namespace

bool CopyPlanner::moves(const MapItem &item, const Use &use) const {
  if (item.range.size == 0 || use.withdrawn)
    return false;
  switch (occasion_) {
  case Occasion::entry: return item.flags.to && (use.fresh || item.flags.always);
  case Occasion::exit: return item.flags.from && !use.firstprivate && (use.gone || item.flags.always);
  case Occasion::expected_exit:
    return item.flags.from && !use.firstprivate && (use.fresh || item.flags.always);
  case Occasion::update_to: return item.flags.to;
  case Occasion::update_from: return item.flags.from;
  }
  return false;
}

PresentTable::Shards CopyPlanner::shards_needed() const {
  PresentTable::Shards shards = 0;
  for (std::size_t index = 0; index < plan_.matches.size() && shards != PresentTable::all_shards; ++index) {
    const auto [object, holder] = plan_.matches[index];
    if (object != Plan::none && moves(plan_.clauses.items[index], plan_.uses[object]))
      shards |= PresentTable::shard_of(plan_.uses[object].range.begin);
    if (holder != Plan::none && occasion_ == Occasion::entry)
      shards |= PresentTable::shard_of(plan_.uses[holder].range.begin);
  }
  return shards;
}

void CopyPlanner::collect(Occasion occasion, WorkStream &work_stream, Batch &batch, HostBytes host_bytes) {
  occasion_ = occasion;
  host_bytes_ = host_bytes;
  work_stream_ = &work_stream;
  moved_uses_.clear();
  uploading_ = occasion == Occasion::entry || occasion == Occasion::update_to;
  promised_upload_ticket_ = false;
  batch.clear(host_bytes == HostBytes::settled ? Batch::quickest_direct_size : 0);
  strided_.clear();
  transfers_.clear();
  const PresentTable::Shards shards = shards_needed();
  if (shards == 0)
    return;

  moves_.clear();
  last_move_.assign(plan_.uses.size(), Plan::none);
  foreign_uploads_.clear();
  postponed_.clear();
  sections_.clear();
  {
    const PresentTable::Lock lock(table_, shards);
    auto shape = plan_.clauses.shapes.begin();
    for (std::size_t index = 0; index < plan_.matches.size(); ++index) {
      const MapItem &item = plan_.clauses.items[index];
      const auto [object, holder] = plan_.matches[index];
      if (object != Plan::none && is_declared_descriptor(item, plan_.uses[object])) {
        refresh_descriptor(object, item, work_stream);
      } else if (object != Plan::none && moves(item, plan_.uses[object])) {
        if (listing_)
          list(item, plan_.uses[object], item.flags.strided ? &*shape : nullptr);
        if (uploading_)
          plan_.uses[object].entry->forget_descriptor();
        if (item.flags.strided)
          add_strided(object, item, *shape);
        else
          add_move(object, item.range);
      }
      if (item.flags.strided)
        ++shape;
      if (holder != Plan::none && occasion == Occasion::entry)
        attach(index, work_stream);
    }
    emit_all(batch);
  }
  for (const Piece &piece : postponed_)
    add(piece, batch);
  for (const auto &[entry, host, shape] : sections_) {
    Strided &added = strided_.emplace_back(Strided{*shape, device_range(*entry, host)});
    (uploading_ ? added.copy.to : added.copy.from) = added.device.begin();
  }
  for (const UploadTicket ticket : foreign_uploads_)
    work_stream.await(ticket);
}

/// Since the plan was made, another construct may have attached a pointer in the entry or sent it a
/// descriptor, and may still be writing that.
void CopyPlanner::note_foreign_upload(const Use &use) {
  const UploadTicket &ticket = use.entry->upload_ticket;
  if (!use.fresh && ticket != use.upload_ticket &&
      (foreign_uploads_.empty() || foreign_uploads_.back() != ticket))
    foreign_uploads_.push_back(ticket);
}

bool CopyPlanner::is_declared_descriptor(const MapItem &item, const Use &use) const {
  return item.flags.descriptor && occasion_ == Occasion::entry &&
         use.entry->origin == Entry::Origin::declare_target;
}

/// A kernel may have associated or allocated the variable. That stands until the host changes its own.
void CopyPlanner::refresh_descriptor(std::uint32_t use, const MapItem &item, WorkStream &work_stream) {
  Entry &entry = *plan_.uses[use].entry;
  const std::string_view bytes(static_cast<const char *>(pointer_to(entry.host.begin)), entry.host.size);
  if (entry.host_descriptor == bytes) {
    note_foreign_upload(plan_.uses[use]);
    return;
  }
  entry.host_descriptor = bytes;
  const bool has_data = bytes.substr(0, pointer_size).find_first_not_of('\0') != std::string_view::npos;
  if (!has_data && !entry.has_been_uploaded)
    return;
  entry.has_been_uploaded = true;
  if (listing_)
    list({.range = entry.host, .name = item.name}, plan_.uses[use], nullptr);
  add_move(use, entry.host);
  entry.upload_ticket = work_stream.next_upload_ticket();
  promised_upload_ticket_ = true;
}

void CopyPlanner::list(const MapItem &item, const Use &use, const StridedCopy *shape) {
  const Range host = item.range.intersection(use.entry->host);
  if (host.size == 0)
    return;
  const bool bounds_mapping = (use.fresh || use.gone) && !use.firstprivate;
  transfers_.push_back({host, use.entry->device_address(host.begin),
                        shape != nullptr ? dense_size(*shape) : host.size,
                        use.fresh && is_nameless(item.name) ? use.name : item.name, bounds_mapping, shape});
}

void CopyPlanner::add_move(std::uint32_t use, Range host) {
  const Entry &entry = *plan_.uses[use].entry;
  // An implicit map may name more than is mapped.
  host = host.intersection(entry.host);
  if (host.size == 0)
    return;
  std::uint32_t &last = last_move_[use];
  if (last != Plan::none && touch(moves_[last].host, host)) {
    host = host.hull(moves_[last].host);
  } else {
    last = static_cast<std::uint32_t>(moves_.size());
    moves_.emplace_back();
  }
  moves_[last] = {entry.device_address(host.begin), host, use};
}

void CopyPlanner::add_strided(std::uint32_t use, const MapItem &item, const StridedCopy &shape) {
  const Entry &entry = *plan_.uses[use].entry;
  const auto attachment = first_attachment_from(entry, item.range.begin);
  if (attachment != entry.attachments.end() && attachment->first < item.range.end()) {
    for_each_row(shape, {0, dense_size(shape)},
                 [&](Address row, Address, std::size_t size) { add_move(use, {row, size}); });
    return;
  }
  if (Mirror *mirror = entry.mirror; mirror != nullptr && uploading_)
    mirror->forget();
  moved_uses_.push_back(use);
  sections_.push_back({&entry, item.range, &shape});
}

void CopyPlanner::attach(std::size_t index, WorkStream &work_stream) {
  const MapItem &item = plan_.clauses.items[index];
  const Address pointer = item.pointer;
  const auto [object, holder] = plan_.matches[index];
  const Use &use = plan_.uses[holder];
  if ((object == Plan::none && item.flags.attach_only) || (item.flags.attach_if_new && !use.fresh))
    return;
  Entry &entry = *use.entry;

  note_foreign_upload(use);

  bool changed = false;
  if (object == Plan::none) {
    // With nothing to attach it to, the pointer has the host's value.
    changed = entry.attachments.erase(pointer) != 0 || use.fresh;
  } else {
    const Address value = plan_.device_base(index);
    Entry &target = *plan_.uses[object].entry;
    target.note_pointer();
    if (value - target.device >= target.host.size && !table_.has_displaced_pointers)
      table_.has_displaced_pointers = true;
    const std::size_t known = entry.attachments.size();
    Address &attached = entry.attachments.try_emplace(entry.attachments.end(), pointer, value)->second;
    changed = entry.attachments.size() != known || std::exchange(attached, value) != value;
  }
  if (!changed)
    return;
  add_move(holder, {pointer, pointer_size});
  entry.upload_ticket = work_stream.next_upload_ticket();
  promised_upload_ticket_ = true;
}

void CopyPlanner::emit_all(Batch &batch) {
  if (!std::ranges::is_sorted(moves_, {}, &Move::device))
    std::ranges::sort(moves_, {}, &Move::device);
  for (auto next = moves_.begin(); next != moves_.end();) {
    Move whole = *next++;
    for (; next != moves_.end() && next->use == whole.use && touch(whole.host, next->host); ++next)
      whole.host = whole.host.hull(next->host);
    emit(whole, batch);
  }
}

DeviceRange CopyPlanner::device_range(const Entry &entry, Range host) {
  const Range range{entry.device_address(host.begin), host.size};
  // The program owns associated memory, and may have freed it.
  if (entry.origin == Entry::Origin::associated)
    return *memory_.validate(entry.device, range);
  return {{entry.device, entry.host.size}, range};
}

void CopyPlanner::emit(const Move &move, Batch &batch) {
  const Entry &entry = *plan_.uses[move.use].entry;
  const auto add_bytes = [&](Range host) {
    if (host.size != 0)
      add_or_postpone({host, move.use, {}}, batch);
  };

  Address done = move.host.begin;
  for (auto at = first_attachment_from(entry, done);
       at != entry.attachments.end() && at->first < move.host.end(); ++at) {
    const Range slot{at->first, pointer_size};
    add_bytes(Range::between(done, slot.begin));
    if (uploading_ && move.host.contains(slot))
      add_or_postpone({slot, move.use, at->second}, batch);
    done = slot.end();
  }
  add_bytes(Range::between(done, move.host.end()));
}

/// The pieces keep their order, or a joined copy could pass over one that is added later.
void CopyPlanner::add_or_postpone(const Piece &piece, Batch &batch) {
  if (postponed_.empty() && !batch.asks_driver(piece.host.size) &&
      plan_.uses[piece.use].entry->origin != Entry::Origin::associated)
    add(piece, batch);
  else
    postponed_.push_back(piece);
}

/// Returns false if the device is known to have these bytes already.
bool CopyPlanner::update_mirror(const Piece &piece, const Entry &entry, Batch &batch) const {
  Mirror *mirror = entry.trusted_mirror();
  if (mirror == nullptr)
    return true;
  const std::size_t offset = piece.host.begin - entry.host.begin;
  if (piece.attached)
    return mirror->update(offset, std::as_bytes(std::span(&*piece.attached, 1)), *work_stream_) || listing_;
  if (host_bytes_ == HostBytes::settled ||
      (host_bytes_ == HostBytes::settled_unless_pinned && !batch.is_known_to_driver(piece.host.begin)))
    return mirror->update(offset,
                          {static_cast<const std::byte *>(pointer_to(piece.host.begin)), piece.host.size},
                          *work_stream_) ||
           listing_;
  mirror->forget();
  return true;
}

void CopyPlanner::add(const Piece &piece, Batch &batch) {
  const Use &use = plan_.uses[piece.use];
  if (uploading_ && !update_mirror(piece, *use.entry, batch))
    return;
  if (moved_uses_.empty() || moved_uses_.back() != piece.use)
    moved_uses_.push_back(piece.use);
  // A fresh block holds nothing yet that an upload could spoil.
  const Batch::Joining joining{use.entry->block, !uploading_ || use.fresh};
  const DeviceRange device = device_range(*use.entry, piece.host);
  if (piece.attached)
    batch.add_word(device, *piece.attached, joining);
  else
    batch.add(device, piece.host.begin, joining);
}

} // namespace ferry
