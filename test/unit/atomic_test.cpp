#include <numeric>

#include "../../samples/sample.h"
#include "harness.h"
#include "oracle.h"
#include "semantics.h"

namespace {

using namespace bangcc;
using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

#define ATOMIC_TYPES FLOAT_TYPES, std::int16_t, std::uint32_t

Number updated(std::string_view name, ElementType type, int arch, Number old, Number operand) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  const auto as = [&](const std::string& plain) {
    return Semantics(plain, type, arch).of(old, operand);
  };
  if (has("_exch")) return operand;
  if (has("_inc")) return old >= operand ? 0 : old + 1;
  if (has("_dec"))
    return old == 0 || old > operand ? operand : wrapTo(type, static_cast<__int128>(old) - 1);
  for (const std::string bitwise : {"and", "or", "xor"}) {
    if (has("_" + bitwise)) return as("b" + bitwise);
  }
  if (has("_add")) return as("add");
  const std::string extreme = has("_max") ? "max" : "min";
  if (has("nan_") || has("number_")) return as((has("nan_") ? "nan_" : "") + extreme + "imum");
  // With a NaN on either side the plain forms store the operand.
  const Number chosen = (has("_max") ? old > operand : old < operand) ? old : operand;
  return std::isnan(chosen) && arch < 300 ? maxOf(type) : chosen;
}

using Update = std::function<void(void* old, void* target, void* operand, unsigned count)>;

// A discrete form is given offsets that reverse the target.
void compare(std::string_view name, int arch, ElementType type, const Update& update) {
  std::mt19937 random(26);
  const unsigned count = between(100, 300, random);
  const Bytes before = anyElements(type, count + 1, random);
  const Bytes operands = anyElements(type, count, random);
  const sample::DeviceArray<std::uint8_t> target(before);
  Bytes old;
  harness::onCore(arch, [&] {
    for (unsigned i = 0; i < count; ++i) nram<std::uint32_t>(2)[i] = (count - 1 - i) * sizeOf(type);
    update(nram<char>(0), target.get(), nram(1, operands), count);
    old.assign(nram<char>(0), nram<char>(0) + operands.size());
  });
  const Bytes after = target.read();
  for (unsigned i = 0; i < count; ++i) {
    const unsigned at = name.starts_with("__bang_discrete") ? count - 1 - i : i;
    const Number was = elementAt(type, before.data(), at);
    ASSERT_TRUE(same(elementAt(type, after.data(), at),
                     updated(name, type, arch, was, elementAt(type, operands.data(), i))))
        << name << " on " << arch;
    ASSERT_TRUE(name.find("reduce") != name.npos || same(elementAt(type, old.data(), i), was))
        << name;
  }
  EXPECT_EQ(after.back(), before.back());
}

#define COMPARE_ATOMIC(...)                                                                \
  []<class T>(const auto& intrinsic, int arch, T) {                                        \
    compare(intrinsic.name(), arch, elementType<T>(),                                      \
            [&]([[maybe_unused]] void* old, void* target, void* operand, unsigned count) { \
      intrinsic(__VA_ARGS__);                                                              \
    });                                                                                    \
  }

TEST(Atomic, EveryOperationAndForm) {
  forIntrinsics<Atomic, ATOMIC_TYPES>(
      COMPARE_ATOMIC(old, static_cast<T*>(target), static_cast<T*>(operand), count));
  forIntrinsics<AtomicReduce, ATOMIC_TYPES>(
      COMPARE_ATOMIC(static_cast<T*>(target), static_cast<T*>(operand), count));
  forIntrinsics<AtomicScattered, ATOMIC_TYPES>(COMPARE_ATOMIC(
      old, static_cast<T*>(target), nram<std::uint32_t>(2), static_cast<T*>(operand), count));
}

TEST(Atomic, SwapsOnlyWhatWasExpected) {
  const sample::DeviceArray<int> target({1, 1, 1, 1, 1, 1, 1});
  harness::onCore(592, [&] {
    int* old = nram<int>(0);
    __bang_atomic_cas(old, target.get(), 1, 5);
    __bang_atomic_cas_async(old + 1, target.get(), 1, 6);
    __bang_atomic_reduce_cas(target.get() + 1, 1, 7);
    __bang_atomic_reduce_cas_async(target.get() + 1, 7, 8);
    __bang_discrete_atomic_cas(old + 2, target.get(), nram<std::uint8_t>(1, {0, 8, 12}),
                               nram<int>(2, {20, 21, 22}), nram<std::uint8_t>(3, {3}), 1, 3);
    EXPECT_EQ(std::vector(old, old + 4), std::vector({1, 5, 5, 1}));
    __bang_atomic_reduce_add(target.get() + 4, nram<int>(2), 1, 1, 0, 8, 0, 4, 0);
  });
  EXPECT_EQ(target.read(), std::vector({5, 8, 21, 1, 21, 1, 22}));
}

TEST(Atomic, ConcurrentTasksLoseNoUpdate) {
  const sample::DeviceArray<int> counter(std::vector(1, 0));
  std::vector<int> tickets(48 * 200);
  const cnrtRet_t result = harness::run(592, {48, 1, 1}, cnrtFuncTypeBlock, [&] {
    for (int round = 0; round < 200; ++round) {
      __bang_atomic_add(nram<int>(0), counter.get(), 1, 1);
      tickets[(taskId * 200) + round] = *nram<int>(0);
    }
  });
  EXPECT_EQ(result, cnrtSuccess);
  std::ranges::sort(tickets);
  for (int i = 0; i < 48 * 200; ++i) ASSERT_EQ(tickets[i], i);
}

}  // namespace
