#include "table.h"

#include <gtest/gtest.h>

#include <mutex>
#include <set>

namespace harness {
namespace {

std::mutex calledLock;
std::set<std::string_view> called;

class Coverage : public testing::Environment {
  void TearDown() override {
    if (GTEST_FLAG_GET(filter) != "*") return;
    for (const Entry& entry : table()) {
      EXPECT_TRUE(called.contains(entry.name)) << entry.name << " has no test";
    }
  }
};

[[maybe_unused]] const testing::Environment* const coverage =
    testing::AddGlobalTestEnvironment(new Coverage);

}  // namespace

void noteCall(const char* name) {
  const std::lock_guard lock(calledLock);
  called.insert(name);
}

std::span<const Entry> table() {
  static constexpr Entry entries[] = {
#define BANGCC_DESCRIPTOR(name, ...) {#name, &typeid(name), &name},
#include <bangcc/intrinsics.def>
  };
  return entries;
}

}  // namespace harness
