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

enum class LockAction : std::uint8_t { Acquire, Release };
enum class CoreKind : std::uint8_t { Compute, Memory };

// What the translator makes of exit and abort in device code.
BANGCC_API __attribute__((noreturn)) void exitKernel(int status, BANGCC_SITE);
BANGCC_API __attribute__((noreturn)) void abortKernel(BANGCC_SITE);

// Precedes a call that the chip lacks, and stops the kernel.
BANGCC_API void lack(const char* reason, BANGCC_SITE);

namespace operations {

BANGCC_API void barrier(const CallOf<BarrierKind>& call);
BANGCC_API void countedBarrier(const CallOf<CountedKind>& call, unsigned id, unsigned count);
// The consumers' later work waits for the producers' earlier work.
BANGCC_API void syncPipelines(const Call& call, PipelineSet producers,
                              PipelineSet consumers = allPipelines);
BANGCC_API void lock(const CallOf<LockAction>& call, int id);

}  // namespace operations

struct BarrierSync {
  Descriptor<BarrierKind> descriptor;
  void operator()(BANGCC_SITE) const { operations::barrier(descriptor.at(site)); }
};

struct CountedBarrierSync {
  Descriptor<CountedKind> descriptor;
  void operator()(unsigned id, unsigned count, BANGCC_SITE) const {
    need<ElementType::Other, from2xx>();
    operations::countedBarrier(descriptor.at(site), id, count);
  }
};

struct PipelineSync {
  Descriptor<PipelineSet> descriptor;
  void operator()(BANGCC_SITE) const {
    operations::syncPipelines(descriptor.at(site), descriptor.semantics);
  }
};

struct PartialPipelineSync {
  Descriptor<> descriptor;
  void operator()(bool ioProducer = true, bool moveProducer = true, bool computeProducer = true,
                  bool ioConsumer = true, bool moveConsumer = true, bool computeConsumer = true,
                  BANGCC_SITE) const {
    const bool holdsAll = ioConsumer && moveConsumer && computeConsumer;
    operations::syncPipelines(
        descriptor.at(site), setOf(ioProducer, moveProducer, computeProducer),
        holdsAll ? allPipelines : setOf(ioConsumer, moveConsumer, computeConsumer));
  }

  static PipelineSet setOf(bool io, bool move, bool compute) {
    return (io ? only(Pipeline::Io) : 0) | (move ? only(Pipeline::Move) : 0) |
           (compute ? only(Pipeline::Compute) : 0);
  }
};

struct Lock {
  Descriptor<LockAction> descriptor;
  void operator()(int id, int /*sameId*/, BANGCC_SITE) const {
    operations::lock(descriptor.at(site), id);
  }
};

struct CoreTest {
  Descriptor<CoreKind> descriptor;
  bool operator()() const {
    return (read(CoreId) == memoryCoreId) == (descriptor.semantics == CoreKind::Memory);
  }
};

// It changes only how long the card takes.
struct Prefetch {
  Descriptor<> descriptor;
  void operator()(const void* /*address*/, unsigned /*size*/) const {
    need<ElementType::Other, from2xx>();
  }
};

}  // namespace bangcc

#endif
