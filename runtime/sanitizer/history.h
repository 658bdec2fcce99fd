// The latest accesses to one buffer of SRAM or allocation of GDRAM.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "checks/operand.h"
#include "sanitizer/sheet.h"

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
  bool readsUndefined = false;
  Bytes safe = {};  // where the same read would find nothing, and change nothing
};

class History {
 public:
  History(const Region& region, bool startsUndefined);

  const Region& region() const { return region_; }

  void read(const Operand& operand, Visit& visit);
  // Given a source, it also stores, so that another core can compare its values with these.
  void write(const Operand& operand, const Operand* source, bool streams, Visit& visit);
  void updateAtomically(const Operand& operand, Visit& visit);
  // Adds them in order.
  void listUndefined(Bytes bytes, std::vector<Bytes>& undefined);
  void setUndefined(Bytes bytes, bool isUndefined);

 private:
  Sheet& sheetFor(const Operand& operand);
  template <class Use>
  void forEachPiece(const Operand& operand, const Operand* source, bool streams, Use use);
  bool areGapsUndefined() const;

  Region region_;
  std::optional<std::uint64_t> undefinedWhilePlainLaunchesAre_;
  // The second has the pitch of the first strided access, and takes over from the first.
  std::mutex sheetMutex_;
  std::unique_ptr<Sheet> plain_;
  std::unique_ptr<Sheet> pitched_;
  std::atomic<Sheet*> sheet_ = nullptr;
};

}  // namespace bangcc
