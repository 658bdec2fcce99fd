// What races and undefined data both need of a buffer of SRAM or an allocation of GDRAM: its latest
// accesses, and which bytes have been written.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "observers/shadow/backlog.h"
#include "observers/shadow/shadow_grid.h"

namespace bangcc {

// One intrinsic's or scalar's access to an operand, and what its pieces find.
struct Visit {
  struct Conflict {
    Epoch other;
    Access otherAccess;
    Bytes bytes;
  };

  const Clock& clock;
  Epoch epoch;
  // The bytes where its core has stored the same as another did, since its last barrier.
  IntervalSet<std::byte*>* agreed = nullptr;

  std::optional<Conflict> conflict = {};
};

// Whether a store has the same values as another, in a part that is this far into its operand. Two
// such stores need no order.
using Agrees = std::function<bool(const Epoch& other, Bytes part, std::size_t offset)>;

class ShadowMemory {
 public:
  explicit ShadowMemory(const Region& region);
  static ShadowMemory& of(const Region& region) {
    return region.attachments->get<ShadowMemory>(region);
  }
  // A plain kernel's scalar stores are not seen, so after one any byte of GDRAM may be defined.
  static void assumeGdramWritten();

  // Whether no read of this launch can conflict with a write so far.
  bool writesPrecede(const Clock& clock) const { return writers_.precedes(clock.launch()); }
  // Takes them all if that holds, and otherwise none.
  bool readIfWritesPrecede(std::span<const LoggedRead> reads, std::span<LoggedGather> gathers,
                           const Clock& clock);
  void read(const Operand& operand, Visit& visit);
  // Before the store.
  void write(const Operand& operand, const Agrees& agrees, Visit& visit);
  // The same for bytes that the core has read, without that read. False, with nothing done, unless
  // it is the launch's first access there.
  bool updateIfFirst(const Operand& operand, Visit visit) {
    visit.epoch.isUpdate = 1;
    return writeIfFirst(operand, visit);
  }
  // Whether all stores there so far come before the visit. It records nothing.
  bool followsWrites(const Operand& operand, Visit visit);
  void updateAtomically(const Operand& operand, Visit& visit);

  bool mayHaveUndefined() const { return wasPoisoned_ || isUnwrittenUndefined(); }
  IntervalSet<std::byte*> undefinedIn(const Operand& operand);
  void setUndefined(const Operand& operand, bool isUndefined);

 private:
  // These are in backlog.cpp. The first three need the backlog's lock.
  const LaunchAccesses* writesOf(const Submission& launch) const;
  void extendBacklog(const Submission& launch, auto add);
  void replayBacklog();
  bool writeIfFirst(const Operand& operand, const Visit& visit);
  // Before an access to the grid.
  void prepareGrid();
  void prepareGridFor(LatestLaunch& accessors, const Submission& launch);

  void readInGrid(const Operand& operand, Visit& visit);
  void overwriteInGrid(Bytes bytes, const Epoch& epoch);
  ShadowGrid& gridFor(const Operand& operand);
  template <class Use>
  void forEachPiece(const Operand& operand, Use use);
  bool isUnwrittenUndefined() const;
  void countWritten(std::size_t bytes);
  void setContents(Columns::Entry& entry, std::size_t rows, Contents contents);

  Bytes bytes_;
  std::optional<std::uint64_t> gdramSerial_;
  std::atomic<bool> hasUnwritten_;
  std::atomic<bool> wasPoisoned_ = false;
  LatestLaunch readers_;
  LatestLaunch writers_;
  std::atomic<bool> isGridInUse_ = false;
  // The second has the pitch of the first strided access, and takes over from the first.
  std::mutex gridMutex_;
  std::unique_ptr<ShadowGrid> plain_;
  std::unique_ptr<ShadowGrid> pitched_;
  std::atomic<ShadowGrid*> grid_ = nullptr;
  // These change all the time, so they stay out of the cache lines above.
  std::atomic<std::size_t> writtenBytes_ = 0;
  Backlog backlog_;
};

}  // namespace bangcc
