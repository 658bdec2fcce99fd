#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "harness.h"

namespace {

using Identity = std::array<int, 8>;

std::multiset<Identity> identities(int arch, cnrtDim3_t dim, cnrtFunctionType_t type) {
  std::mutex mutex;
  std::multiset<Identity> seen;
  const cnrtRet_t result = harness::run(arch, dim, type, [&] {
    const std::lock_guard lock(mutex);
    EXPECT_EQ(std::vector({taskDimX, taskDimY, taskDimZ, taskDim}),
              std::vector<int>({static_cast<int>(dim.x), static_cast<int>(dim.y),
                                static_cast<int>(dim.z), static_cast<int>(dim.x * dim.y * dim.z)}));
    seen.insert({taskId, taskIdX, taskIdY, taskIdZ, clusterId, clusterDim, coreId, coreDim});
  });
  EXPECT_EQ(result, cnrtSuccess);
  return seen;
}

TEST(Grid, BlockTasksAreSingleCores) {
  const auto seen = identities(270, {3, 2, 2}, cnrtFuncTypeBlock);
  EXPECT_EQ(seen.size(), 12U);
  EXPECT_EQ(seen.count({10, 1, 1, 1, 0, 0, 0, 1}), 1U);
}

TEST(Grid, ClusterIdsRestartInEveryJob) {
  const auto seen = identities(372, {16, 2, 1}, cnrtFuncTypeUnion2);
  EXPECT_EQ(seen.size(), 40U);
  EXPECT_EQ(seen.count({29, 13, 1, 0, 1, 2, 1, 4}), 1U);
  EXPECT_EQ(seen.count({8, 8, 0, 0, 0, 2, 0, 4}), 1U);
  EXPECT_EQ(seen.count({28, 12, 1, 0, 1, 2, 0x80, 4}), 1U);
}

struct BarrierCase {
  harness::Tested<bangcc::BarrierSync> wait;
  bool spansJob;
  int computeCores;  // in each cluster
  int memoryCores;
};

// Nobody leaves a round before all have entered it, and nobody enters the next but one.
void expectLockstep(const BarrierCase& barrier, int clusters) {
  std::array<std::atomic<int>, 32> arrivals{};
  const int party =
      (barrier.computeCores + barrier.memoryCores) * (barrier.spansJob ? clusters : 1);
  const cnrtRet_t result = harness::run(290, {4U * static_cast<unsigned>(clusters), 2, 1},
                                        static_cast<cnrtFunctionType_t>(4 * clusters), [&] {
    const bool takesPart = (__is_mpu() ? barrier.memoryCores : barrier.computeCores) != 0;
    std::atomic<int>& count =
        arrivals.at(static_cast<std::size_t>(barrier.spansJob ? taskIdY : taskId / 4));
    for (int round = 1; round <= 50; ++round) {
      count += takesPart ? 1 : 0;
      barrier.wait();
      const int seen = count;
      ASSERT_TRUE(!takesPart || (seen >= round * party && seen < (round + 1) * party)) << seen;
    }
  });
  EXPECT_EQ(result, cnrtSuccess);
  EXPECT_EQ(arrivals[1], 50 * party);
}

TEST(Barrier, EachKindHoldsItsOwnCores) {
  for (const BarrierCase& barrier :
       {BarrierCase{__sync_cluster, false, 4, 1},
        BarrierCase{__sync_all_ipu_within_cluster, false, 4, 0},
        BarrierCase{__sync_all, true, 4, 1}, BarrierCase{__sync_all_ipu, true, 4, 0},
        BarrierCase{__sync_all_mpu, true, 0, 1}}) {
    for (const int clusters : {1, 2, 16}) expectLockstep(barrier, clusters);
  }
}

TEST(Barrier, BlockTasksDoNotWait) {
  std::atomic<int> finished = 0;
  harness::run(270, {5, 1, 1}, cnrtFuncTypeBlock, [&] {
    for (int round = 0; round < taskId; ++round) __sync_all();
    ++finished;
  });
  EXPECT_EQ(finished, 5);
}

TEST(MemoryCore, GoesFirstBetweenBarriers) {
  std::atomic<int> reached = -1;
  const cnrtRet_t result = harness::run(270, {4, 1, 1}, cnrtFuncTypeUnion1, [&] {
    for (int round = 0; round < 200; ++round) {
      if (__is_mpu()) reached = round;
      ASSERT_EQ(reached, round);
      __sync_cluster();
    }
  });
  EXPECT_EQ(result, cnrtSuccess);
}

TEST(Grid, MemoryDoesNotGrowWithTasks) {
  std::mutex mutex;
  std::set<void*> buffers;
  harness::run(270, {20000, 1, 1}, cnrtFuncTypeUnion1, [&] {
    const std::lock_guard lock(mutex);
    buffers.insert(harness::nramBuffer(0));
  });
  EXPECT_GE(buffers.size(), 1U);
  EXPECT_LE(buffers.size(), 64U);
}

TEST(Fault, StopsCoresThatWaitOrSpin) {
  for (int round = 0; round < 50; ++round) {
    const cnrtRet_t result = harness::run(270, {16, 4, 1}, cnrtFuncTypeUnion4, [&] {
      __sync_all();
      if (taskId == round % 16) __bang_write_zero(harness::nram<float>(0), 0);
      while (taskId == 16) bangcc::poll();
      __sync_all();
    });
    ASSERT_EQ(result, cnrtErrorQueue);
  }
}

// Core 0 of each cluster signals without waiting, so the others must see what it wrote before.
TEST(Barrier, CountedWaitsForEverySignal) {
  for (const bool spansJob : {false, true}) {
    std::array<std::atomic<int>, 2> ready{};
    const cnrtRet_t result = harness::run(372, {8, 1, 1}, cnrtFuncTypeUnion2, [&] {
      if (__is_mpu()) return;
      const unsigned party = spansJob ? 8 : 4;
      if (coreId == 0) {
        for (int round = 0; round < 5000; ++round) __sync();
        ++ready.at(clusterId);
        spansJob ? __sync_all_arrive(1, party) : __sync_cluster_arrive(1, party);
      } else {
        spansJob ? __sync_all_wait(1, party) : __sync_cluster_wait(1, party);
        EXPECT_EQ(ready.at(spansJob ? 1 - clusterId : clusterId), 1);
      }
    });
    EXPECT_EQ(result, cnrtSuccess);
  }
}

TEST(Lock, AdmitsOneCoreAtATime) {
  std::atomic<int> total = 0;
  const cnrtRet_t result = harness::run(592, {4, 1, 1}, cnrtFuncTypeUnion1, [&] {
    for (int round = 0; round < 200 && __is_ipu(); ++round) {
      __bang_lock(0, 0);
      const int seen = total;
      // None of these waits for another core, so holding the lock is safe.
      for (const auto& drain : harness::intrinsicsOf<bangcc::PipelineSync>()) drain();
      __sync_io_move_compute(true, false);
      __prefetch_smmu(&total, 4);
      total = seen + 1;
      __bang_unlock(0, 0);
    }
  });
  EXPECT_EQ(result, cnrtSuccess);
  EXPECT_EQ(total, 800);
}

}  // namespace
