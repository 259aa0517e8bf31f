#pragma once

#include "plugin/transfer/batch.h"
#include "runtime/mapping/plan.h"
#include "runtime/mapping/present_table.h"

namespace ferry {

/// Works out which bytes of a plan move, and attaches its pointers.
///
/// An attached pointer is cut out of every copy: an upload carries its device value in its place, and a
/// download passes it by. The host's pointer is thus never written, not even for a moment.
class CopyPlanner {
public:
  /// A strided copy, with its device side filled in.
  struct Strided {
    StridedCopy copy;
    DeviceRange device;
  };

  enum class Occasion : std::uint8_t {
    /// `to` items that are fresh or `always`, and the pointers to attach.
    entry,
    /// `from` items that are gone or `always`.
    exit,
    /// Predicts `exit` before the counts have fallen, by assuming that only the fresh entries will be gone.
    expected_exit,
    update_to,
    update_from,
  };

  /// Whether unfinished work could still write what an upload is to read. If so, pinned and managed memory
  /// is read in stream order, by a direct copy, however small the copy is.
  enum class HostBytes : std::uint8_t { settled, settled_unless_pinned, unsettled };

  CopyPlanner(PresentTable &table, Memory &memory, const Plan &plan)
      : table_(table), memory_(memory), plan_(plan) {}

  /// Fills `batch` with the copies of the occasion. The plan's entries have their device memory, and
  /// `work_stream` has awaited their uploads.
  void collect(Occasion occasion, WorkStream &work_stream, Batch &batch,
               HostBytes host_bytes = HostBytes::settled);
  /// The uses that have bytes in the latest `collect`'s copies. One may be listed several times.
  std::span<const std::uint32_t> moved_uses() const { return moved_uses_; }

  /// The copies of the latest `collect` that are not in its batch.
  std::span<const Strided> strided() const { return strided_; }

  /// Sets whether `collect` also lists its copies by variable, in `transfers`.
  void list_transfers(bool wanted) { listing_ = wanted; }
  std::span<const Transfer> transfers() const { return transfers_; }

  /// Whether the latest `collect` has stored the work stream's next upload ticket in an entry. The caller
  /// must then publish its uploads, since other constructs may wait for them.
  bool promised_upload_ticket() const { return promised_upload_ticket_; }

private:
  struct Move {
    Address device;
    Range host;
    std::uint32_t use;
  };

  /// Part of a move, between attached pointers or in place of one.
  struct Piece {
    Range host;
    std::uint32_t use;
    std::optional<Address> attached;
  };
  struct Section {
    const Entry *entry;
    Range host;
    const StridedCopy *shape;
  };

  bool moves(const MapItem &item, const Use &use) const;
  PresentTable::Shards shards_needed() const;
  void note_foreign_upload(const Use &use);
  bool is_declared_descriptor(const MapItem &item, const Use &use) const;
  void refresh_descriptor(std::uint32_t use, const MapItem &item, WorkStream &work_stream);
  void list(const MapItem &item, const Use &use, const StridedCopy *shape);
  void add_move(std::uint32_t use, Range host);
  void add_strided(std::uint32_t use, const MapItem &item, const StridedCopy &shape);
  void attach(std::size_t index, WorkStream &work_stream);
  void emit_all(Batch &batch);
  void emit(const Move &move, Batch &batch);
  void add_or_postpone(const Piece &piece, Batch &batch);
  bool update_mirror(const Piece &piece, const Entry &entry, Batch &batch) const;
  void add(const Piece &piece, Batch &batch);
  DeviceRange device_range(const Entry &entry, Range host);

  PresentTable &table_;
  Memory &memory_;
  const Plan &plan_;
  Occasion occasion_ = Occasion::entry;
  HostBytes host_bytes_ = HostBytes::settled;
  const WorkStream *work_stream_ = nullptr;
  bool uploading_ = true;
  bool promised_upload_ticket_ = false;
  std::vector<Move> moves_;
  std::vector<std::uint32_t> moved_uses_;
  /// For each use, its latest move.
  std::vector<std::uint32_t> last_move_;
  /// Adding these pieces may call the driver, so they wait until the table's lock has been released.
  std::vector<Piece> postponed_;
  std::vector<Section> sections_;
  std::vector<Strided> strided_;
  std::vector<UploadTicket> foreign_uploads_;
  bool listing_ = false;
  std::vector<Transfer> transfers_;
};

} // namespace ferry
