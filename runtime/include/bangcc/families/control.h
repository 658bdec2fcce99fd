// Intrinsics that move no data.
#ifndef BANGCC_FAMILIES_CONTROL_H
#define BANGCC_FAMILIES_CONTROL_H

#include "../registers.h"
#include "family.h"

// No format attribute: the card's printf takes what compilers warn about, such as a size_t for %d.
BANGCC_API int __bang_printf(const char* format, ...);

// A failed assert stops the kernel, not the process. On the host it is the C library's.
extern "C" BANGCC_API __attribute__((noreturn)) void bangccAssertFailed(
    const char* condition, const char* file, unsigned line, const char* function) noexcept;
#ifndef BANGCC_BUILDING_RUNTIME
#define __assert_fail bangccAssertFailed
#endif

namespace bangcc {

enum class BarrierKind : std::uint8_t { Cluster, ClusterCompute, Job, JobCompute, JobMemory };
enum class CountedKind : std::uint8_t { ClusterArrive, ClusterWait, JobArrive, JobWait };

enum class Pipeline : std::uint8_t { Io, Move, Compute, Scalar };
using PipelineSet = unsigned;
constexpr PipelineSet only(Pipeline pipeline) { return 1U << static_cast<int>(pipeline); }
constexpr PipelineSet allPipelines = 15;

// The op of a sync: whose earlier work is waited for, and by whom.
constexpr int syncOf(PipelineSet producers, PipelineSet consumers = allPipelines) {
  return static_cast<int>(producers | (consumers << 4));
}
constexpr int fullSync = syncOf(allPipelines);

// What the translator makes of exit and abort in device code.
BANGCC_API __attribute__((noreturn)) void exitKernel(int status, BANGCC_SITE);
BANGCC_API __attribute__((noreturn)) void abortKernel(BANGCC_SITE);

// Precedes a call that the chip lacks, and stops the kernel.
BANGCC_API void lack(const char* reason, BANGCC_SITE);

namespace operations {

BANGCC_API void barrier(const Call& call);
BANGCC_API void countedBarrier(const Call& call, unsigned id, unsigned count);
BANGCC_API void drainPipelines(const Call& call);
// The call's op is true to lock, and false to unlock.
BANGCC_API void lock(const Call& call, int id);

}  // namespace operations

struct Meet {
  Row row;
  void operator()(BANGCC_SITE) const { operations::barrier(row.at(site)); }
};

struct MeetCounted {
  Row row;
  void operator()(unsigned id, unsigned count, BANGCC_SITE) const {
    need<ElementType::Other, from2xx>();
    operations::countedBarrier(row.at(site), id, count);
  }
};

struct Drain {
  Row row;
  void operator()(BANGCC_SITE) const { operations::drainPipelines(row.at(site)); }
};

struct DrainSome {
  Row row;
  void operator()(bool ioProducer = true, bool moveProducer = true, bool computeProducer = true,
                  bool ioConsumer = true, bool moveConsumer = true, bool computeConsumer = true,
                  BANGCC_SITE) const {
    const bool holdsAll = ioConsumer && moveConsumer && computeConsumer;
    operations::drainPipelines(
        {row.name, site,
         syncOf(setOf(ioProducer, moveProducer, computeProducer),
                holdsAll ? allPipelines : setOf(ioConsumer, moveConsumer, computeConsumer))});
  }

  static PipelineSet setOf(bool io, bool move, bool compute) {
    return (io ? only(Pipeline::Io) : 0) | (move ? only(Pipeline::Move) : 0) |
           (compute ? only(Pipeline::Compute) : 0);
  }
};

struct Lock {
  Row row;
  void operator()(int id, int /*sameId*/, BANGCC_SITE) const { operations::lock(row.at(site), id); }
};

// Its op is true if it asks for the memory core.
struct CoreTest {
  Row row;
  bool operator()() const { return (read(CoreId) == memoryCoreId) == (row.op != 0); }
};

// It changes only how long the card takes.
struct Prefetch {
  Row row;
  void operator()(const void* /*address*/, unsigned /*size*/) const {
    need<ElementType::Other, from2xx>();
  }
};

}  // namespace bangcc

#endif
