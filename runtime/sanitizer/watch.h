// The checks that follow a core from one access to the next.
#pragma once

#include <array>
#include <vector>

#include "sanitizer/history.h"
#include "sanitizer/pipelines.h"
#include "sanitizer/recent_work.h"

namespace bangcc {

class Core;

// Pipelines are followed if the kernel's file has asynchronous calls, and the rest if it is
// sanitized. A finding goes to Core::raise, which may throw.
class Watch {
 public:
  void begin(Core& core);
  bool isSanitized() const { return isSanitized_; }
  bool isOn() const { return isSanitized_ || followsPipelines_; }
  OriginId callChain() { return isSanitized_ ? origins_.chain() : 0; }

  void issue(const Call& call, const Operand& operand, Pipeline pipeline, bool isAsync);
  // Does the same for contiguous NRAM that is neither sanitized nor asynchronous. It does nothing,
  // and returns false, if there may be a hazard.
  bool issueIfClear(const Call& call, const char* role, Access access, Pipeline pipeline,
                    std::byte* data, std::size_t size);
  void order(PipelineSet producers, PipelineSet consumers) {
    if (followsPipelines_) orderPipelines(producers, consumers);
  }

  // These need a checked operand, and a sanitized kernel. Undefined bytes are added to the list.
  void read(const Call& call, const Operand& operand, std::vector<Bytes>& undefined);
  // Stores too, unless the source is null.
  void writeShared(const Call& call, const Operand& dst, const Operand* source,
                   bool streams = false);
  void updateAtomically(const Call& call, const Operand& target, std::vector<Bytes>& undefined);
  void setUndefined(const Operand& operand, Bytes bytes, bool isUndefined);

  void setFlag(const void* address);
  // The order that a flag gives counts from when its value is used: when these bytes are read, or
  // without any, at the next access.
  void readFlag(const void* address, Bytes valueAt = {});
  void arrive(Knowledge& barrier);
  void leave(const Knowledge& barrier) { clock_.leave(barrier); }

  // For scalar code: stretches where an access needs no check for now.
  bool isSafe(const std::byte* address, std::size_t size, bool writes) const {
    const Window& window = windows_[indexOf(address)];
    return window.era == era_ && window.bytes.begin <= address &&
           address + size <= window.bytes.end && (window.isWritable || !writes);
  }
  void noteSafe(const std::byte* address, Bytes bytes, bool isWritable = false) {
    windows_[indexOf(address)] = {bytes, era_, isWritable};
  }
  // Looks for such a stretch around an address in the core's own memory.
  void findSafe(std::byte* address, const Region& region);

  // The lines where a memory core has read the NRAM that it lacks.
  std::vector<int>& nramReads() { return nramReads_; }

 private:
  struct Window {
    Bytes bytes;
    std::uint64_t era;
    bool isWritable;
  };
  struct UnusedFlag {
    const void* address;
    Bytes valueAt;
  };
  static constexpr std::size_t windowCount = 512;
  static constexpr std::size_t windowSize = 1024;

  static std::size_t indexOf(const std::byte* address) {
    return reinterpret_cast<std::uintptr_t>(address) / windowSize % windowCount;
  }
  Visit visit(const Call& call, const Operand& operand);
  void raiseRace(const Call& call, const Operand& operand, const Visit& visit);
  void useFlags(Bytes read);
  void orderPipelines(PipelineSet producers, PipelineSet consumers);
  void addToPipelines(const RecentWork::Entry& entry);

  Core* core_ = nullptr;
  bool isSanitized_ = false;
  bool followsPipelines_ = false;
  OriginCache origins_;
  Pipelines pipelines_;
  RecentWork recent_;
  Clock clock_;
  Agreements agreements_;
  std::vector<UnusedFlag> unusedFlags_;
  std::vector<int> nramReads_;
  std::array<Window, windowCount> windows_{};
  std::uint64_t era_ = 0;
};

}  // namespace bangcc
