// Host code that the samples share.
#pragma once

#include <cnrt.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace sample {

class Queue {
 public:
  Queue() { CNRT_CHECK(cnrtQueueCreate(&queue_)); }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { CNRT_CHECK(cnrtQueueDestroy(queue_)); }

  cnrtQueue_t get() const { return queue_; }
  void sync() const { CNRT_CHECK(cnrtQueueSync(queue_)); }

 private:
  cnrtQueue_t queue_ = nullptr;
};

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) {
    CNRT_CHECK(cnrtMalloc(&data_, bytes()));
  }
  explicit DeviceArray(std::vector<T> values) : DeviceArray(values.size()) {
    CNRT_CHECK(cnrtMemcpy(data_, values.data(), bytes(), cnrtMemcpyHostToDev));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { CNRT_CHECK(cnrtFree(data_)); }

  T* get() const { return static_cast<T*>(data_); }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    CNRT_CHECK(cnrtMemcpy(values.data(), data_, bytes(), cnrtMemcpyDevToHost));
    return values;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(T); }

  std::size_t count_;
  void* data_ = nullptr;
};

// Evenly spread from -limit to limit.
template <class T>
std::vector<T> randomValues(std::size_t count, float limit, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> distribution(-limit, limit);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(distribution(generator));
  return values;
}

// Prints the verdict. An element may be off by absolute + relative * |expected|.
template <class T>
bool verify(const char* name, const std::vector<T>& actual, const std::vector<double>& expected,
            double absolute, double relative) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto value = static_cast<double>(actual.at(i));
    if (!(std::abs(value - expected[i]) <= absolute + (relative * std::abs(expected[i])))) {
      std::printf("%s: FAILED: element %zu is %g, expected %g\n", name, i, value, expected[i]);
      return false;
    }
  }
  std::printf("%s: PASSED\n", name);
  return true;
}

// Half a unit in the last place of a half: the most that one rounding to nearest can cost.
constexpr double halfRounding = 1.0 / 2048;

}  // namespace sample
