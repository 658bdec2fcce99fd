// The latest accesses to one buffer of SRAM or allocation of GDRAM.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "checks/operand.h"
#include "sanitizer/runs.h"

namespace bangcc {

// A plain kernel's scalar stores are not seen, so after one any byte of GDRAM may be defined.
inline std::atomic<std::uint64_t> plainLaunches = 0;

// The bytes where a core has stored the same as another did, since its last barrier.
class Agreements {
 public:
  void clear() { endByBegin_.clear(); }
  void add(Bytes bytes);
  bool cover(Bytes bytes) const;

 private:
  std::map<const std::byte*, const std::byte*> endByBegin_;
};

// One intrinsic's or scalar's access to an operand, and what its pieces find.
struct Visit {
  struct Conflict {
    Stamp other;
    Access otherAccess;
    Bytes bytes;
  };

  const Clock& clock;
  Stamp stamp;
  Agreements* agreements = nullptr;

  std::optional<Conflict> conflict = {};
  std::vector<Bytes> undefined = {};  // what was read
  Bytes safe = {};                    // where the same read would find nothing, and change nothing
};

class History {
 public:
  static constexpr std::size_t pageSize = 4096;

  History(const Region& region, bool startsUndefined);
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  const Region& region() const { return region_; }

  void read(Bytes bytes, Visit& visit);
  // Given the values, it also stores them, so that no other store comes between.
  void write(Bytes bytes, const std::byte* values, Visit& visit);
  void updateAtomically(Bytes bytes, Visit& visit);
  void setUndefined(Bytes bytes, bool isUndefined);

 private:
  struct Page;
  struct Piece;
  static constexpr std::size_t pagesPerChunk = 64;

  template <class Use>
  void forEachPiece(Bytes bytes, Use use);
  void findUndefined(const Piece& piece, std::span<const Run> writes, Visit& visit) const;

  Region region_;
  std::optional<std::uint64_t> undefinedWhilePlainLaunchesAre_;
  std::vector<std::atomic<Page*>> chunks_;
};

}  // namespace bangcc
