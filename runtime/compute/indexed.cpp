#include "compute/indexed.h"

#include "compute/element_size.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/indexed.cpp"
#include <hwy/foreach_target.h>

#include "compute/bit_masks-inl.h"
#include "compute/semantics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

OffsetRange rangeOf(const Offsets& offsets) {
  const hn::ScalableTag<std::uint32_t> d;
  auto least = hn::Set(d, UINT32_MAX);
  auto most = hn::Zero(d);
  auto anyBits = hn::Zero(d);
  const auto include = [&](auto values, auto isChosen) BANGCC_LAMBDA {
    least = hn::IfThenElse(isChosen, hn::Min(least, values), least);
    most = hn::IfThenElse(isChosen, hn::Max(most, values), most);
    anyBits = hn::IfThenElse(isChosen, hn::Or(anyBits, values), anyBits);
  };
  const auto onVector = [&](std::size_t at, auto mask)
                            BANGCC_LAMBDA { include(hn::LoadU(d, offsets.bytes + at), mask); };
  const auto every = hn::Eq(most, most);
  const auto onElement = [&](std::size_t at, bool bit) BANGCC_LAMBDA {
    if (bit) include(hn::Set(d, offsets.bytes[at]), every);
  };
  if (offsets.mask != nullptr) {
    forEachBit(d, offsets.mask, offsets.count, onVector, onElement);
  } else {
    std::size_t at = 0;
    for (; at + hn::Lanes(d) <= offsets.count; at += hn::Lanes(d)) onVector(at, every);
    for (; at < offsets.count; ++at) onElement(at, true);
  }
  HWY_ALIGN std::uint32_t lanes[hn::MaxLanes(d)];
  hn::Store(anyBits, d, lanes);
  OffsetRange range = {hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most)),
                       0};
  for (const std::uint32_t lane : lanes) range.anyBits |= lane;
  return range;
}

// Calls use(index, offset). Stepping from bit to bit spares a branch that cannot be predicted.
template <class Use>
HWY_INLINE void forEachChosen(const Offsets offsets, Use use) {
  if (offsets.mask == nullptr) {
#pragma GCC unroll 8
    for (std::size_t index = 0; index < offsets.count; ++index) use(index, offsets.bytes[index]);
    return;
  }
  for (std::size_t first = 0; first < offsets.count; first += 64) {
    const std::size_t length = std::min<std::size_t>(64, offsets.count - first);
    std::uint64_t word = 0;
    length == 64 ? std::memcpy(&word, offsets.mask + (first / 8), sizeof word)
                 : std::memcpy(&word, offsets.mask + (first / 8), maskBytes(length));
    for (word &= ~std::uint64_t{0} >> (64 - length); word != 0; word &= word - 1) {
      const std::size_t index = first + static_cast<std::size_t>(std::countr_zero(word));
      use(index, offsets.bytes[index]);
    }
  }
}

// A copy of a constant size needs no call.
template <class Copy>
HWY_INLINE void withSize(std::size_t size, Copy copy) {
  switch (size) {
    case 1: return copy(1);
    case 2: return copy(2);
    case 4: return copy(4);
    case 8: return copy(8);
    case 16: return copy(16);
    default: return copy(size);
  }
}

void copyPieces(bool isGather, std::byte* dst, const std::byte* src, std::size_t size,
                std::size_t stride, const Offsets& offsets) {
  withSize(size, [&](std::size_t bytes) BANGCC_LAMBDA {
    if (isGather) {
      forEachChosen(offsets, [=](std::size_t index, std::size_t offset) BANGCC_LAMBDA {
        std::memcpy(dst + (index * stride), src + offset, bytes);
      });
    } else {
      forEachChosen(offsets, [=](std::size_t index, std::size_t offset) BANGCC_LAMBDA {
        std::memcpy(dst + offset, src + (index * stride), bytes);
      });
    }
  });
}

void repeatPieces(std::byte* dst, const std::byte* src, std::size_t size,
                  const std::uint32_t* repeats, std::size_t count) {
  withSize(size, [&](std::size_t bytes) BANGCC_LAMBDA {
    for (std::size_t index = 0; index < count; ++index, src += bytes) {
#pragma GCC unroll 1
      for (std::uint32_t left = repeats[index]; left != 0; --left, dst += bytes)
        std::memcpy(dst, src, bytes);
    }
  });
}

template <Op Which, class T>
HWY_INLINE void combine(T* target, T old, T operand) {
  if constexpr (sizeof(T) == 4 || std::is_integral_v<T>) {
    *target = Semantics<Which>::of(old, operand);
  } else {
    const hn::FixedTag<float, 1> d;
    const float result =
        Semantics<Which>::of(hn::GetLane(load(d, &old)), hn::GetLane(load(d, &operand)));
    store(d, hn::Set(d, result), target);
  }
}

template <Op Which, class T>
void updateAs(const ScatteredUpdate& task, const Offsets& offsets) {
  const auto run = [&, old = static_cast<T*>(task.old), base = task.base,
                    operands = static_cast<const T*>(task.operand)](auto isWanted) BANGCC_LAMBDA {
    forEachChosen(offsets, [=](std::size_t index, std::size_t offset) BANGCC_LAMBDA {
      auto* target = reinterpret_cast<T*>(base + offset);
      const T value = old[index] = *target;
      if (isWanted(value)) combine<Which>(target, value, operands[index]);
    });
  };
  if constexpr (Which == Op::Replace) {
    if (task.expected != nullptr)
      return run(
          [expected = static_cast<T>(*task.expected)](T value) { return value == expected; });
  }
  run([](T) { return true; });
}

template <Op Which>
HWY_INLINE void updateBy(const ScatteredUpdate& task, const Offsets& offsets) {
  constexpr Domain domain = domainOf(Which);
  const bool isShort = sizeOf(task.type) == 2;
  if constexpr (domain == Domain::Any || domain == Domain::Float) {
    if (isFloat(task.type))
      return withFloatType(task.type,
                           [&]<class T>(T) BANGCC_LAMBDA { updateAs<Which, T>(task, offsets); });
  }
  if constexpr (domain == Domain::Any || domain == Domain::Integer) {
    if (task.type == ElementType::Int16) return updateAs<Which, std::int16_t>(task, offsets);
    if (task.type == ElementType::Int32) return updateAs<Which, std::int32_t>(task, offsets);
  }
  if constexpr (domain != Domain::Float)
    isShort ? updateAs<Which, std::uint16_t>(task, offsets)
            : updateAs<Which, std::uint32_t>(task, offsets);
}

template <std::size_t... Index>
HWY_INLINE void updateByAnyOf(const ScatteredUpdate& task, const Offsets& offsets,
                              std::index_sequence<Index...>) {
  ((task.op == updateOps[Index] ? updateBy<updateOps[Index]>(task, offsets) : void()), ...);
}

void update(const ScatteredUpdate& task, const Offsets& offsets) {
  updateByAnyOf(task, offsets, std::make_index_sequence<std::size(updateOps)>());
}

void lookUp(std::size_t elementSize, std::size_t indexSize, void* dst, const void* indices,
            std::size_t count, const void* table, std::size_t tableLength) {
  withElementOfSize(elementSize, [=]<class T>(T) HWY_ATTR {
    withElementOfSize(indexSize, [=]<class Index>(Index) HWY_ATTR {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < count; ++i) {
        const Index index = static_cast<const Index*>(indices)[i];
        if (HWY_LIKELY(index < tableLength))
          static_cast<T*>(dst)[i] = static_cast<const T*>(table)[index];
      }
    });
  });
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(rangeOf)
BANGCC_DISPATCH(copyPieces)
BANGCC_DISPATCH(repeatPieces)
BANGCC_DISPATCH(update)
BANGCC_DISPATCH(lookUp)
#endif
