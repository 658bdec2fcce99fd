#include <atomic>
#include <chrono>
#include <thread>

#include "../../samples/sample.h"
#include "harness.h"

namespace {

void enqueue(cnrtQueue_t queue, const std::function<void()>& body) {
  harness::enqueue(270, {1, 1, 1}, cnrtFuncTypeBlock, queue, body);
}

// A kernel that runs until the test lets it go.
struct Gate {
  std::atomic<bool> isOpen = false;
  std::function<void()> kernel = [this] {
    while (!isOpen) std::this_thread::yield();
  };
};

TEST(Queue, LaunchesAndCopiesAreAsynchronousAndOrdered) {
  const sample::Queue queue;
  const sample::DeviceArray<int> data(std::vector{1});
  Gate gate;
  const std::function<void()> triple = [&] { *data.get() *= 3; };
  const int five = 5;
  int result = 0;
  enqueue(queue.get(), gate.kernel);
  cnrtMemcpyAsync(data.get(), &five, sizeof five, queue.get(), cnrtMemcpyHostToDev);
  enqueue(queue.get(), triple);
  cnrtMemcpyAsync(&result, data.get(), sizeof result, queue.get(), cnrtMemcpyDevToHost);
  cnrtMemsetAsync(data.get(), 0, sizeof(int), queue.get());

  EXPECT_EQ(cnrtQueueQuery(queue.get()), cnrtErrorNotReady);
  EXPECT_EQ(cnrtQueryQueue(queue.get()), CNRT_RET_ERR_NOT_READY);
  EXPECT_EQ(data.read(), std::vector{1});
  gate.isOpen = true;
  queue.sync();
  EXPECT_EQ(cnrtQueueQuery(queue.get()), cnrtSuccess);
  EXPECT_EQ(result, 15);
  EXPECT_EQ(data.read(), std::vector{0});
}

TEST(Queue, WorkRunsWithoutASyncAndOutlivesItsQueue) {
  cnrtQueue_t queue = nullptr;
  cnrtQueueCreate(&queue);
  std::atomic<bool> ran = false;
  const std::function<void()> kernel = [&] { ran = true; };
  enqueue(queue, kernel);
  EXPECT_EQ(cnrtQueueDestroy(queue), cnrtSuccess);
  while (!ran) std::this_thread::yield();
  EXPECT_EQ(cnrtSyncDevice(), cnrtSuccess);
  EXPECT_EQ(cnrtQueueSync(queue), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtDestroyQueue(nullptr), CNRT_RET_ERR_INVALID);
}

TEST(Queue, EachThreadHasOneOfItsOwn) {
  Gate gate;
  enqueue(cnrtQueuePerThread, gate.kernel);
  EXPECT_EQ(cnrtQueueQuery(cnrtQueuePerThread), cnrtErrorNotReady);
  EXPECT_EQ(cnrtQueueQuery(cnrtQueueLegacy), cnrtSuccess);
  std::thread([] { EXPECT_EQ(cnrtQueueQuery(cnrtQueuePerThread), cnrtSuccess); }).join();
  gate.isOpen = true;
  EXPECT_EQ(cnrtQueueSync(cnrtQueuePerThread), cnrtSuccess);
}

TEST(Queue, AFaultSpoilsOnlyItsQueue) {
  const std::function<void()> faulty = [] { __bang_write_zero(harness::nram<float>(0), 0); };
  int runs = 0;
  const std::function<void()> counted = [&] { ++runs; };
  const sample::Queue healthy;
  enqueue(nullptr, faulty);
  enqueue(nullptr, counted);
  enqueue(healthy.get(), counted);
  EXPECT_EQ(cnrtQueueSync(nullptr), cnrtErrorQueue);
  EXPECT_EQ(cnrtSyncQueue(nullptr), CNRT_RET_ERR_QUEUE);
  EXPECT_EQ(cnrtSyncDevice(), cnrtErrorQueue);
  EXPECT_EQ(cnrtQueueSync(healthy.get()), cnrtSuccess);
  EXPECT_EQ(runs, 1);
  cnrtDestroy();
  EXPECT_EQ(cnrtSyncDevice(), cnrtSuccess);
}

TEST(Queue, ManyHostThreadsLaunchAtOnce) {
  std::atomic<int> cores = 0;
  const std::function<void()> kernel = [&] {
    __sync_all();
    ++cores;
  };
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const sample::Queue queue;
        for (int launch = 1; launch <= 300; ++launch) {
          harness::enqueue(270, {8, 1, 1}, cnrtFuncTypeUnion2, queue.get(), kernel);
          if (launch % 3 == 0) queue.sync();
        }
      });
    }
  }
  EXPECT_EQ(cores, 4 * 300 * 10);
}

TEST(Notifier, FlagsSwitchItsTimesOff) {
  for (const unsigned flags : {CNRT_NOTIFIER_DISABLE_TIMING_SW, CNRT_NOTIFIER_DISABLE_TIMING_ALL}) {
    cnrtNotifier_t notifier = nullptr;
    ASSERT_EQ(cnrtNotifierCreateWithFlags(&notifier, flags), cnrtSuccess);
    cnrtPlaceNotifier(notifier, nullptr);
    float time = 0;
    EXPECT_EQ(cnrtNotifierElapsedTime(notifier, notifier, &time), cnrtErrorArgsInvalid);
    EXPECT_EQ(cnrtNotifierDuration(notifier, notifier, &time) == cnrtSuccess,
              flags == CNRT_NOTIFIER_DISABLE_TIMING_SW);
    cnrtNotifierDestroy(notifier);
  }
}

TEST(Queue, AKernelCanWaitForAnotherQueue) {
  std::atomic<int> turn = 0;
  const std::vector<sample::Queue> queues(6);
  std::vector<std::function<void()>> kernels;
  for (int own = 5; own >= 0; --own) {
    kernels.emplace_back([&turn, own] {
      while (turn != own) bangcc::poll();
      ++turn;
    });
  }
  for (std::size_t index = 0; index < queues.size(); ++index)
    enqueue(queues[index].get(), kernels[index]);
  for (const sample::Queue& queue : queues) queue.sync();
  EXPECT_EQ(turn, 6);
}

TEST(Notifier, OrdersQueuesAndMeasuresTime) {
  const sample::Queue first;
  const sample::Queue second;
  cnrtNotifier_t start = nullptr;
  cnrtNotifier_t end = nullptr;
  cnrtNotifierCreate(&start);
  cnrtCreateNotifier(&end);
  float microseconds = 0;
  EXPECT_EQ(cnrtWaitNotifier(end), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierDuration(start, end, &microseconds), cnrtErrorCndrvFuncCall);

  Gate gate;
  const std::function<void()> follower = [&] { EXPECT_TRUE(gate.isOpen); };
  cnrtPlaceNotifier(start, first.get());
  enqueue(first.get(), gate.kernel);
  cnrtPlaceNotifier(end, first.get());
  cnrtQueueWaitNotifier(end, second.get(), 0);
  enqueue(second.get(), follower);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(cnrtQueryNotifier(start), cnrtSuccess);
  EXPECT_EQ(cnrtQueryNotifier(end), cnrtErrorNotReady);
  EXPECT_EQ(cnrtQueueQuery(second.get()), cnrtErrorNotReady);
  gate.isOpen = true;
  second.sync();

  float milliseconds = 0;
  EXPECT_EQ(cnrtNotifierDuration(start, end, &microseconds), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierElapsedTime(start, end, &milliseconds), cnrtSuccess);
  EXPECT_GE(milliseconds, 5);
  EXPECT_FLOAT_EQ(microseconds, 1000 * milliseconds);
  EXPECT_EQ(cnrtNotifierDestroy(start), cnrtSuccess);
  EXPECT_EQ(cnrtDestroyNotifier(&end), cnrtSuccess);
  EXPECT_EQ(cnrtWaitNotifier(end), cnrtErrorArgsInvalid);
}

}  // namespace
