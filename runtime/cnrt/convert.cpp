// Conversions in host memory. Where the vendor's header is silent, they follow what
// qcrs/mlu-remote-runtime measured on CNRT 6.5.2.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <vector>

#include "bangcc/half_bits.h"
#include "cnrt/handles.h"
#include "compute/scalar_semantics.h"
#include "support/float_mode.h"
#include "support/immortal.h"

using namespace bangcc;

namespace {

// A stored number q stands for q * 2^position / scale.
struct Scale {
  int position;
  float scale;

  float quantize(float value) const { return std::scalbln(value * scale, -long{position}); }
  float dequantize(float value) const { return std::scalbn(value, position) / scale; }
};

struct Quantization {
  std::vector<Scale> channels;
  std::size_t channelStride = 1;
  std::optional<std::size_t> elementCount = {};  // of a tensor that is quantized by channel

  const Scale& at(std::size_t index) const {
    return channels[index / channelStride % channels.size()];
  }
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
constexpr Codec plainCodec = {sizeof(T), std::is_integral_v<T>, [](const std::byte* from) {
  return static_cast<Number>(loadFrom<T>(from));
}, [](std::byte* to, Number value, Rounding mode) {
  using Limits = std::numeric_limits<T>;
  if (std::is_integral_v<T>) {
    value = std::isnan(value) ? 0
                              : std::clamp<Number>(compute::roundToInteger(mode, value),
                                                   Limits::lowest(), Limits::max());
  }
  const auto stored = static_cast<T>(value);
  std::memcpy(to, &stored, sizeof stored);
}};

template <class Format, class Bits>
constexpr Codec narrowCodec = {sizeof(Bits), false, [](const std::byte* from) {
  return static_cast<Number>(Format::decode(loadFrom<Bits>(from)));
}, [](std::byte* to, Number value, Rounding mode) {
  const auto stored = static_cast<Bits>(Format::encode(static_cast<double>(value), mode));
  std::memcpy(to, &stored, sizeof stored);
}};

constexpr Codec booleanCodec = {1, true, [](const std::byte* from) {
  return static_cast<Number>(*from != std::byte{0});
}, [](std::byte* to, Number value, Rounding /*mode*/) {
  *to = static_cast<std::byte>(value != 0);
}};

// How the old call makes a half: it never gives zero for a small number, nor NaN.
void writeOldHalf(std::byte* to, Number value, Rounding /*mode*/) {
  const Number size = std::fabs(value);
  const bool vanishes = size < 0x1p-24 && (size != 0 || std::signbit(value));
  const Number kept = !(size < 0x1p16) ? 65504 : vanishes ? 0x1p-24 : size;
  narrowCodec<HalfFormat, std::uint16_t>.write(
      to, std::copysign(kept, value),
      size < 0x1p-14 ? Rounding::NearestEven : Rounding::NearestAway);
}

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
    {CNRT_FIX8, cnrtChar, plainCodec<std::int8_t>},
    {CNRT_BOOL, cnrtBoolean, booleanCodec},
};

template <class Type>
const TypeRow* rowOf(Type type, Type TypeRow::* column) {
  const TypeRow* row = std::ranges::find(typeRows, type, column);
  return type == 0 || row == std::end(typeRows) ? nullptr : row;
}

struct Cast {
  const TypeRow& from;
  const TypeRow& to;
  Rounding mode;
  decltype(Codec::write) write = to.codec.write;

  bool is(cnrtDataType_V2_t source, cnrtDataType_V2_t result) const {
    return from.newType == source && to.newType == result;
  }
};

Cast oldCast(const TypeRow& from, const TypeRow& to, bool isQuantized) {
  Cast cast = {from, to, to.codec.isInteger ? Rounding::NearestAway : Rounding::NearestEven};
  if (to.newType == cnrtUchar || (cast.is(cnrtShort, cnrtHalf) && !isQuantized)) {
    cast.mode = Rounding::TowardZero;
  } else if (cast.is(cnrtFloat, cnrtHalf) && isQuantized) {
    // The bits are those of a 16-bit integer.
    cast.mode = Rounding::NearestAway;
    cast.write = plainCodec<std::int16_t>.write;
  } else if (to.newType == cnrtHalf) {
    cast.write = writeOldHalf;
  }
  return cast;
}

Cast newCast(const TypeRow& from, const TypeRow& to, Rounding mode) {
  const bool tiesToEven = (from.codec.isInteger && !to.codec.isInteger) ||
                          (to.newType == cnrtHalf && mode == Rounding::NearestAway);
  return {from, to, tiesToEven ? Rounding::NearestEven : mode};
}

cnrtRet_t run(Cast cast, const void* src, void* dst, int count, cnrtQuantizedParam_t param) {
  std::shared_ptr<const Quantization> quantization = immortal<Quantizations>().find(param);
  const auto length = static_cast<std::size_t>(count);
  if (src == nullptr || dst == nullptr || count < 0 || (param != nullptr && !quantization) ||
      (quantization && quantization->elementCount.value_or(length) != length)) {
    return failWith(cnrtErrorArgsInvalid);
  }
  // These take a quantization and ignore it.
  if (quantization && (cast.is(cnrtFloat, cnrtFloat) || cast.is(cnrtFloat, cnrtInt) ||
                       cast.is(cnrtInt, cnrtFloat))) {
    quantization = nullptr;
    if (cast.to.codec.isInteger) cast.mode = Rounding::TowardZero;
  }
  const Codec& from = cast.from.codec;
  const Codec& to = cast.to.codec;
  // For the other pairs of one kind, nothing says which side it describes.
  if (quantization && from.isInteger == to.isInteger && !cast.is(cnrtFloat, cnrtHalf))
    return failWith(cnrtErrorNotSupport);

  const DefaultFloatMode floatMode;
  for (std::size_t index = 0; index < length; ++index) {
    Number value = from.read(static_cast<const std::byte*>(src) + (index * from.size));
    if (quantization) {
      const Scale& scale = quantization->at(index);
      const auto single = static_cast<float>(value);
      value = from.isInteger ? scale.dequantize(single) : scale.quantize(single);
    }
    cast.write(static_cast<std::byte*>(dst) + (index * to.size), value, cast.mode);
  }
  return cnrtSuccess;
}

}  // namespace

// Both work on the bits, which neither the host's rounding mode nor its traps can affect.
cnrtRet_t cnrtConvertFloatToHalf(uint16_t* result, float value) {
  // A cast could trap. This gets zero and subnormals wrong, but they still round to zero.
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint64_t exponent = (bits >> 23) & 0xff;
  const std::uint64_t widened = (std::uint64_t{bits >> 31} << 63) |
                                (std::uint64_t{bits & 0x7fffff} << 29) |
                                ((exponent == 0xff ? 0x7ff : exponent + 1023 - 127) << 52);
  return cnrtConvertDoubleToHalf(result, std::bit_cast<double>(widened));
}

cnrtRet_t cnrtConvertDoubleToHalf(uint16_t* result, double value) {
  return give(result, HalfFormat::encode(value, Rounding::NearestEven), CNRT_RET_ERR_INVALID);
}

cnrtRet_t cnrtConvertHalfToFloat(float* result, uint16_t value) {
  return give(result, widen(value), CNRT_RET_ERR_INVALID);
}
cnrtRet_t cnrtConvertHalfToDouble(double* result, uint16_t value) {
  return give(result, widen(value), CNRT_RET_ERR_INVALID);
}

int cnrtDataTypeSize(cnrtDataType_t type) {
  const TypeRow* row = rowOf(type, &TypeRow::oldType);
  return row == nullptr ? 0 : static_cast<int>(row->codec.size);
}

// The vendor does not say how an offset enters the formula.
cnrtRet_t cnrtCreateQuantizedParam(cnrtQuantizedParam_t* param, int position, float scale,
                                   int offset) {
  if (offset != 0) return failWith(cnrtErrorNotSupport);
  return immortal<Quantizations>().create(param, cnrtErrorArgsInvalid,
                                          {.channels = {{position, scale}}});
}

cnrtRet_t cnrtCreateQuantizedParamByChannel(cnrtQuantizedParam_t* param, const int* positions,
                                            const float* scales, const float* offsets, int rank,
                                            const int* shape, int channelAxis) {
  if (positions == nullptr || scales == nullptr || offsets == nullptr || shape == nullptr ||
      channelAxis < 0 || channelAxis >= rank)
    return failWith(cnrtErrorArgsInvalid);
  Quantization quantization;
  int count = 1;
  for (int axis = rank; axis-- > 0;) {
    if (axis == channelAxis) quantization.channelStride = count;
    if (shape[axis] <= 0 || __builtin_mul_overflow(count, shape[axis], &count))
      return failWith(cnrtErrorArgsInvalid);
  }
  quantization.elementCount = count;
  for (int channel = 0; channel < shape[channelAxis]; ++channel) {
    if (offsets[channel] != 0) return failWith(cnrtErrorNotSupport);
    quantization.channels.push_back({positions[channel], scales[channel]});
  }
  return immortal<Quantizations>().create(param, cnrtErrorArgsInvalid, std::move(quantization));
}

cnrtRet_t cnrtDestroyQuantizedParam(cnrtQuantizedParam_t param) {
  return immortal<Quantizations>().destroy(param, cnrtErrorArgsInvalid);
}

cnrtRet_t cnrtCastDataType(const void* src, cnrtDataType_t srcType, void* dst,
                           cnrtDataType_t dstType, int count, cnrtQuantizedParam_t param) {
  const TypeRow* from = rowOf(srcType, &TypeRow::oldType);
  const TypeRow* to = rowOf(dstType, &TypeRow::oldType);
  if (from == nullptr || to == nullptr) return failWith(cnrtErrorArgsInvalid);
  return run(oldCast(*from, *to, param != nullptr), src, dst, count, param);
}

cnrtRet_t cnrtCastDataType_V2(const void* src, cnrtDataType_V2_t srcType, void* dst,
                              cnrtDataType_V2_t dstType, int count, cnrtQuantizedParam_t param,
                              cnrtRoundingMode_t rounding) {
  // In the order of cnrtRoundingMode_t.
  constexpr Rounding modes[] = {Rounding::NearestEven,  Rounding::TowardZero,
                                Rounding::Down,         Rounding::Up,
                                Rounding::AwayFromZero, Rounding::NearestAway};
  static_assert(std::size(modes) == cnrtRounding_max);
  if (count == 0) return cnrtSuccess;
  const TypeRow* from = rowOf(srcType, &TypeRow::newType);
  const TypeRow* to = rowOf(dstType, &TypeRow::newType);
  if (from == nullptr || to == nullptr || rounding >= cnrtRounding_max)
    return failWith(cnrtErrorArgsInvalid);
  return run(newCast(*from, *to, modes[rounding]), src, dst, count, param);
}
