// Copies and fills that the host asks for. They are checked when called, even if they run later.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

#include "cnrt/queue.h"
#include "cnrt/status.h"
#include "compute/move.h"
#include "memory/gdram.h"
#include "memory/protection_key.h"
#include "observers/races/host_access.h"
#include "report/regions.h"
#include "report/suppressions.h"
#include "support/immortal.h"
#include "support/process_state.h"

using namespace bangcc;

namespace {

using Transfer = std::function<void(const Submission&)>;

enum class Side : std::uint8_t { Host, Device, Either };

// How many of the bytes exist: fewer only for a read that runs over, which draws a warning.
std::size_t checkSide(const Call& call, Side side, Access access, const void* address,
                      std::size_t bytes) {
  const char* role = access == Access::Write ? "destination" : "source";
  if (bytes > static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max()) / 2) {
    throw Report{
        Check::BadSize, call.site,
        fmt::format("the size of {} is {}", call.name, static_cast<std::ptrdiff_t>(bytes))};
  }
  const std::optional<Region> region = immortal<Gdram>().find(address);
  if (side == Side::Host && region) {
    throw Report{
        Check::WrongSpace,
        call.site,
        fmt::format("the {} of {} must be in host memory, but is in GDRAM", role, call.name),
        {describe(*region)}};
  }
  if (side != Side::Device && !region) {
    if (address != nullptr) return bytes;
    throw Report{Check::WrongSpace, call.site,
                 fmt::format("the {} of {} is a null pointer", role, call.name)};
  }

  const Operand operand{role, access, Space::Gdram, asBytes(address), bytes};
  const Region* found = region ? &*region : nullptr;
  if (isInPlace(operand, found)) return bytes;
  Report report = explainMisplaced(call, operand, found);
  if (found == nullptr || !report.isWarning) throw std::move(report);
  if (!isSuppressed(report)) {
    report.isWarning = hostRecovers;
    if (!report.isWarning) throw std::move(report);
    emit(report);
  }
  return found->size - static_cast<std::size_t>(found->offsetOf(address));
}

Transfer planCopy(const Call& call, void* dst, const void* src, std::size_t bytes,
                  cnrtMemTransDir_t direction) {
  const auto sideOf = [&](cnrtMemTransDir_t ifHost) {
    if (direction == cnrtMemcpyNoDirection) return Side::Either;
    return direction == ifHost || direction == cnrtMemcpyHostToHost ? Side::Host : Side::Device;
  };
  checkSide(call, sideOf(cnrtMemcpyDevToHost), Access::Write, dst, bytes);
  const std::size_t readable =
      checkSide(call, sideOf(cnrtMemcpyHostToDev), Access::Read, src, bytes);
  return [=](const Submission& submission) {
    checkHostAccess(call, submission, Access::Read, src, readable);
    checkHostAccess(call, submission, Access::Write, dst, bytes);
    std::memmove(dst, src, readable);
    std::memset(static_cast<std::byte*>(dst) + readable, undefinedByte, bytes - readable);
  };
}

template <class T>
Transfer planFill(const Call& call, void* dst, T value, std::size_t count) {
  checkSide(call, Side::Device, Access::Write, dst,
            count > SIZE_MAX / sizeof value ? SIZE_MAX : count * sizeof value);
  return [=](const Submission& submission) {
    checkHostAccess(call, submission, Access::Write, dst, count * sizeof value);
    compute::fill(sizeof value, dst, value, count);
  };
}

// Without a queue it is done now, and like the card's it waits for no kernel.
template <class Plan>
cnrtRet_t transfer(std::size_t bytes, std::optional<cnrtQueue_t> handle, Plan plan) {
  const std::shared_ptr<Queue> queue = handle ? findQueue(*handle) : nullptr;
  if (handle && !queue) return failWith(cnrtErrorArgsInvalid);
  if (bytes == 0) return cnrtSuccess;
  try {
    if (queue)
      return askScheduler([&](Scheduler& scheduler) { return scheduler.submit(queue, plan()); });
    const DeviceMemoryAccess access;
    plan()(issueOnHost());
    return cnrtSuccess;
  } catch (const Report& report) {
    return failWith(cnrtErrorArgsInvalid, report);
  }
}

// The same for a copy, whose direction has an error code of its own.
template <class Plan>
cnrtRet_t copy(const Call& call, cnrtMemTransDir_t direction, std::size_t bytes,
               std::optional<cnrtQueue_t> handle, Plan plan) {
  if (static_cast<unsigned>(direction) <= cnrtMemcpyNoDirection)
    return transfer(bytes, handle, plan);
  return failWith(cnrtErrorMemcpyDirectionInvalid,
                  {Check::WrongSpace, call.site,
                   fmt::format("the direction of {} is {}, which names no pair of spaces",
                               call.name, static_cast<int>(direction))});
}

// One side of a 3D copy.
struct Box {
  const void* base;
  cnrtPos_t corner;
  cnrtPitchedPtr_t pitched;

  bool holds(const cnrtExtent_t& extent) const {
    return extent.width <= pitched.pitch && extent.height <= pitched.ysize;
  }
  std::byte* row(std::size_t y, std::size_t z) const {
    std::byte* start = asBytes(base != nullptr ? base : pitched.ptr);
    if (start == nullptr) return nullptr;
    return start + ((((corner.z + z) * pitched.ysize) + corner.y + y) * pitched.pitch) + corner.x;
  }
};

cnrtRet_t copyBox(const char* name, const Box& dst, const Box& src, const cnrtExtent_t& extent,
                  cnrtMemTransDir_t direction, std::optional<cnrtQueue_t> handle) {
  if (std::min({extent.width, extent.height, extent.depth}) == 0 || !dst.holds(extent) ||
      !src.holds(extent))
    return failWith(cnrtErrorArgsInvalid);
  const Call call = {name, {}, false};
  return copy(call, direction, extent.width, handle, [&]() -> Transfer {
    // Every row is checked before the first is copied.
    std::vector<Transfer> rows;
    for (std::size_t z = 0; z < extent.depth; ++z) {
      for (std::size_t y = 0; y < extent.height; ++y)
        rows.push_back(planCopy(call, dst.row(y, z), src.row(y, z), extent.width, direction));
    }
    return [rows = std::move(rows)](const Submission& submission) {
      for (const Transfer& row : rows) row(submission);
    };
  });
}

cnrtRet_t copy3d(const char* name, const cnrtMemcpy3dParam_t* given,
                 std::optional<cnrtQueue_t> handle) {
  if (given == nullptr) return failWith(cnrtErrorArgsInvalid);
  return copyBox(name, {given->dst, given->dstPos, given->dstPtr},
                 {given->src, given->srcPos, given->srcPtr}, given->extent, given->dir, handle);
}

Box plane(const void* base, std::size_t pitch) { return {base, {}, {pitch, nullptr, 0, SIZE_MAX}}; }

bool staysOnHost(const void* dst, const void* src, cnrtMemTransDir_t direction) {
  if (direction != cnrtMemcpyNoDirection) return direction == cnrtMemcpyHostToHost;
  return !immortal<Gdram>().find(dst) && !immortal<Gdram>().find(src);
}

}  // namespace

cnrtRet_t bangccMemcpy(const char* file, int line, void* dst, const void* src, size_t bytes,
                       cnrtMemTransDir_t direction) {
  const Call call = {"cnrtMemcpy", {file, line}, false};
  return copy(call, direction, bytes, std::nullopt,
              [&] { return planCopy(call, dst, src, bytes, direction); });
}

cnrtRet_t bangccMemcpyAsync(const char* file, int line, void* dst, const void* src, size_t bytes,
                            cnrtQueue_t queue, cnrtMemTransDir_t direction) {
  const Call call = {"cnrtMemcpyAsync", {file, line}, false};
  if (bytes != 0 && staysOnHost(dst, src, direction)) {
    return failWith(cnrtErrorMemcpyDirectionInvalid,
                    {Check::WrongSpace, call.site,
                     "cnrtMemcpyAsync cannot copy from host memory to host memory"});
  }
  return copy(call, direction, bytes, queue,
              [&] { return planCopy(call, dst, src, bytes, direction); });
}

cnrtRet_t bangccMemset(const char* file, int line, void* pointer, int value, size_t bytes) {
  return transfer(bytes, std::nullopt, [&] {
    return planFill({"cnrtMemset", {file, line}, false}, pointer, std::uint8_t(value), bytes);
  });
}

cnrtRet_t bangccMemsetAsync(const char* file, int line, void* pointer, int value, size_t bytes,
                            cnrtQueue_t queue) {
  return transfer(bytes, queue, [&] {
    return planFill({"cnrtMemsetAsync", {file, line}, false}, pointer, std::uint8_t(value), bytes);
  });
}

cnrtRet_t cnrtMemcpy(void* dst, const void* src, size_t bytes, cnrtMemTransDir_t direction) {
  return bangccMemcpy(nullptr, 0, dst, src, bytes, direction);
}

cnrtRet_t cnrtMemcpyAsync(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction) {
  return bangccMemcpyAsync(nullptr, 0, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemset(void* pointer, int value, size_t bytes) {
  return bangccMemset(nullptr, 0, pointer, value, bytes);
}

cnrtRet_t cnrtMemsetAsync(void* pointer, int value, size_t bytes, cnrtQueue_t queue) {
  return bangccMemsetAsync(nullptr, 0, pointer, value, bytes, queue);
}
BANGCC_ALIAS(cnrtMemcpyAsync_V2, cnrtMemcpyAsync);
BANGCC_ALIAS(cnrtMemcpyAsync_V3, cnrtMemcpyAsync);

cnrtRet_t cnrtMemcpy2D(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, cnrtMemTransDir_t direction) {
  return copyBox("cnrtMemcpy2D", plane(dst, dstPitch), plane(src, srcPitch), {1, height, width},
                 direction, std::nullopt);
}

cnrtRet_t cnrtMemcpy2DAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                            size_t width, size_t height, cnrtMemTransDir_t direction,
                            cnrtQueue_t queue) {
  return copyBox("cnrtMemcpy2DAsync", plane(dst, dstPitch), plane(src, srcPitch),
                 {1, height, width}, direction, queue);
}

cnrtRet_t cnrtMemcpy3D(const cnrtMemcpy3dParam_t* copy) {
  return copy3d("cnrtMemcpy3D", copy, std::nullopt);
}

cnrtRet_t cnrtMemcpy3DAsync(const cnrtMemcpy3dParam_t* copy, cnrtQueue_t queue) {
  return copy3d("cnrtMemcpy3DAsync", copy, queue);
}

cnrtRet_t cnrtMemcpyPeer(void* dst, int dstOrdinal, const void* src, int srcOrdinal, size_t bytes) {
  if (dstOrdinal != 0 || srcOrdinal != 0) return failWith(cnrtErrorDeviceInvalid);
  return cnrtMemcpy(dst, src, bytes, cnrtMemcpyPeerToPeer);
}

cnrtRet_t cnrtMemcpyPeerAsync(void* dst, int dstOrdinal, const void* src, int srcOrdinal,
                              size_t bytes, cnrtQueue_t queue) {
  if (dstOrdinal != 0 || srcOrdinal != 0) return failWith(cnrtErrorDeviceInvalid);
  return cnrtMemcpyAsync(dst, src, bytes, queue, cnrtMemcpyPeerToPeer);
}

cnrtRet_t cnrtMemsetD8(void* pointer, uint8_t value, size_t count) {
  return cnrtMemset(pointer, value, count);
}

cnrtRet_t cnrtMemsetD8Async(void* pointer, uint8_t value, size_t count, cnrtQueue_t queue) {
  return cnrtMemsetAsync(pointer, value, count, queue);
}

cnrtRet_t cnrtMemsetD32(void* pointer, uint32_t value, size_t count) {
  return transfer(count, std::nullopt,
                  [&] { return planFill({"cnrtMemsetD32", {}, false}, pointer, value, count); });
}

cnrtRet_t cnrtMemsetD32Async(void* pointer, uint32_t value, size_t count, cnrtQueue_t queue) {
  return transfer(count, queue, [&] {
    return planFill({"cnrtMemsetD32Async", {}, false}, pointer, value, count);
  });
}
