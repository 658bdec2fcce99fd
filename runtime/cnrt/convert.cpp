// Conversions in host memory.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "bangcc/half_bits.h"
#include "cnrt/handles.h"
#include "compute/scalar_meanings.h"
#include "device/immortal.h"

using namespace bangcc;

namespace {

// A stored number q stands for q * 2^position / scale.
struct Quantization {
  int position = 0;
  float scale = 1;
};
using Quantizations = Handles<cnrtQuantizedParam_t, Quantization>;

// Holds every value of every type exactly.
using Number = long double;

struct Codec {
  std::size_t size;
  bool isInteger;
  Number (*read)(const std::byte*);
  void (*write)(std::byte*, Number, Rounding);
};

template <class T>
T loadFrom(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
constexpr Codec plainCodec = {
    sizeof(T), std::is_integral_v<T>,
    [](const std::byte* from) { return static_cast<Number>(loadFrom<T>(from)); },
    [](std::byte* to, Number value, Rounding mode) {
      using Limits = std::numeric_limits<T>;
      if (std::is_integral_v<T>) {
        value = std::isnan(value) ? 0
                                  : std::clamp<Number>(compute::roundWhole(mode, value),
                                                       Limits::lowest(), Limits::max());
      }
      const auto stored = static_cast<T>(value);
      std::memcpy(to, &stored, sizeof stored);
    }};

template <class Format, class Bits>
constexpr Codec narrowCodec = {
    sizeof(Bits), false,
    [](const std::byte* from) { return static_cast<Number>(Format::decode(loadFrom<Bits>(from))); },
    [](std::byte* to, Number value, Rounding mode) {
      const auto stored = static_cast<Bits>(Format::encode(static_cast<double>(value), mode));
      std::memcpy(to, &stored, sizeof stored);
    }};

constexpr Codec booleanCodec = {
    1, true, [](const std::byte* from) { return static_cast<Number>(*from != std::byte{0}); },
    [](std::byte* to, Number value, Rounding /*mode*/) {
      *to = static_cast<std::byte>(value != 0);
    }};

struct TypeRow {
  cnrtDataType_t oldType;
  cnrtDataType_V2_t newType;
  Codec codec;
};

constexpr TypeRow typeRows[] = {
    {CNRT_FLOAT64, cnrtDouble, plainCodec<double>},
    {CNRT_FLOAT32, cnrtFloat, narrowCodec<FloatFormat, std::uint32_t>},
    {CNRT_FLOAT16, cnrtHalf, narrowCodec<HalfFormat, std::uint16_t>},
    {CNRT_INVALID, cnrtBfloat, narrowCodec<Bfloat16Format, std::uint16_t>},
    {CNRT_INVALID, cnrtUlonglong, plainCodec<std::uint64_t>},
    {CNRT_UINT32, cnrtUint, plainCodec<std::uint32_t>},
    {CNRT_UINT16, cnrtUshort, plainCodec<std::uint16_t>},
    {CNRT_UINT8, cnrtUchar, plainCodec<std::uint8_t>},
    {CNRT_INT64, cnrtLonglong, plainCodec<std::int64_t>},
    {CNRT_INT32, cnrtInt, plainCodec<std::int32_t>},
    {CNRT_INT16, cnrtShort, plainCodec<std::int16_t>},
    {CNRT_INT8, cnrtChar, plainCodec<std::int8_t>},
    {CNRT_FIX8, cnrtUnknown, plainCodec<std::int8_t>},
    {CNRT_BOOL, cnrtBoolean, booleanCodec},
};

template <class Type>
const Codec* codecOf(Type type, Type TypeRow::* column) {
  const TypeRow* row = std::ranges::find(typeRows, type, column);
  return type == 0 || row == std::end(typeRows) ? nullptr : &row->codec;
}

cnrtRet_t cast(const void* src, const Codec* from, void* dst, const Codec* to, int count,
               cnrtQuantizedParam_t param, Rounding mode) {
  const auto quantization = immortal<Quantizations>().find(param);
  if (src == nullptr || dst == nullptr || from == nullptr || to == nullptr || count < 0 ||
      (param != nullptr && !quantization)) {
    return failWith(cnrtErrorArgsInvalid);
  }
  // Nothing says which side a quantization describes unless just one is an integer.
  if (quantization && from->isInteger == to->isInteger) return failWith(cnrtErrorNotSupport);

  const Number factor =
      quantization ? std::ldexp(Number{quantization->scale}, -quantization->position) : 1;
  for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
    const Number value = from->read(static_cast<const std::byte*>(src) + (index * from->size));
    to->write(static_cast<std::byte*>(dst) + (index * to->size),
              to->isInteger ? value * factor : value / factor, mode);
  }
  return cnrtSuccess;
}

}  // namespace

cnrtRet_t cnrtConvertFloatToHalf(uint16_t* result, float value) {
  return give(result, narrow<Rounding::NearestEven>(value)[0], CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtConvertDoubleToHalf(uint16_t* result, double value) {
  return give(result, narrowInSoftware(value, Rounding::NearestEven)[0], CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtConvertHalfToFloat(float* result, uint16_t value) {
  return give(result, widen(value), CNRT_RET_ERR_INVALID);
}
cnrtRet_t cnrtConvertHalfToDouble(double* result, uint16_t value) {
  return give(result, widen(value), CNRT_RET_ERR_INVALID);
}

int cnrtDataTypeSize(cnrtDataType_t type) {
  const Codec* codec = codecOf(type, &TypeRow::oldType);
  return codec == nullptr ? 0 : static_cast<int>(codec->size);
}

// The vendor does not say how an offset enters the formula.
cnrtRet_t cnrtCreateQuantizedParam(cnrtQuantizedParam_t* param, int position, float scale,
                                   int offset) {
  if (offset != 0) return failWith(cnrtErrorNotSupport);
  return immortal<Quantizations>().create(param, cnrtErrorArgsInvalid, {position, scale});
}

cnrtRet_t cnrtDestroyQuantizedParam(cnrtQuantizedParam_t param) {
  return immortal<Quantizations>().destroy(param, cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtCastDataType(const void* src, cnrtDataType_t srcType, void* dst,
                           cnrtDataType_t dstType, int count, cnrtQuantizedParam_t param) {
  const Codec* to = codecOf(dstType, &TypeRow::oldType);
  return cast(src, codecOf(srcType, &TypeRow::oldType), dst, to, count, param,
              to != nullptr && to->isInteger ? Rounding::NearestAway : Rounding::NearestEven);
}

cnrtRet_t cnrtCastDataType_V2(const void* src, cnrtDataType_V2_t srcType, void* dst,
                              cnrtDataType_V2_t dstType, int count, cnrtQuantizedParam_t param,
                              cnrtRoundingMode_t rounding) {
  // In the order of cnrtRoundingMode_t.
  constexpr Rounding modes[] = {Rounding::NearestEven,  Rounding::TowardZero,
                                Rounding::Down,         Rounding::Up,
                                Rounding::AwayFromZero, Rounding::NearestAway};
  if (static_cast<std::size_t>(rounding) >= std::size(modes)) return failWith(cnrtErrorArgsInvalid);
  return cast(src, codecOf(srcType, &TypeRow::newType), dst, codecOf(dstType, &TypeRow::newType),
              count, param, modes[rounding]);
}
