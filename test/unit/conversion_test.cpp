#include <map>
#include <regex>

#include "harness.h"
#include "numbers.h"
#include "oracle.h"

namespace {

using namespace oracle;
using harness::nram;
using harness::Tested;

struct Request {
  void* dst;
  const void* src;
  unsigned count;
  int toPosition;
  int fromPosition;
};

using Descriptor = bangcc::Descriptor<bangcc::Rounding>;

// A line of the table. What it should do is read from its name alone.
struct Case {
  Descriptor descriptor;
  bool isScalar;
  void (*call)(const Descriptor&, const Request&);
};

template <class From, class To>
constexpr Case caseOf(const Tested<bangcc::Conversion<From, To>>& tested) {
  return {tested.family.descriptor, false, [](const Descriptor& descriptor, const Request& x) {
    const Tested<bangcc::Conversion<From, To>> convert = {{descriptor}};
    auto* dst = static_cast<typename To::Storage*>(x.dst);
    const auto* src = static_cast<const typename From::Storage*>(x.src);
    if constexpr (From::hasPosition && To::hasPosition) {
      convert(dst, src, x.count, x.toPosition, x.fromPosition);
    } else if constexpr (From::hasPosition || To::hasPosition) {
      convert(dst, src, x.count, x.toPosition + x.fromPosition);
    } else {
      convert(dst, src, x.count);
    }
  }};
}

template <class From, class To>
constexpr Case caseOf(const Tested<bangcc::ScalarConversion<From, To>>& tested) {
  return {tested.family.descriptor, true, [](const Descriptor& descriptor, const Request& x) {
    const bangcc::ScalarConversion<From, To> convert = {descriptor};
    harness::noteCall(descriptor.name);
    for (unsigned i = 0; i < x.count; ++i)
      static_cast<typename To::Storage*>(x.dst)[i] =
          convert(static_cast<const typename From::Storage*>(x.src)[i]);
  }};
}

constexpr Case cases[] = {
#define BANGCC_SECTION(title)
#define BANGCC_FORM(text)
#define BANGCC_RULES(text)
#define BANGCC_BLOCKING(name, ...) caseOf(name),
#include <bangcc/conversions.def>
};

struct Spelling {
  ElementType type;
  bool hasPosition;
};

struct Expectation {
  Spelling from;
  Spelling to;
  Rounding mode;

  explicit Expectation(const Case& tested) {
    using enum ElementType;
    static const std::map<std::string, ElementType> types = {
        {"half", Half},     {"float", Float}, {"bfloat16", Bfloat16}, {"tf32", Tf32},
        {"char", Int8},     {"uchar", Uint8}, {"short", Int16},       {"ushort", Uint16},
        {"int", Int32},     {"uint", Uint32}, {"int4", Int4},         {"int8", Int8},
        {"int16", Int16},   {"int32", Int32}, {"uint8", Uint8},       {"uint16", Uint16},
        {"uint32", Uint32}, {"fix8", Int8},   {"fix16", Int16}};
    static const std::map<std::string, Rounding> modes = {
        {"", Rounding::TowardZero},      {"_tz", Rounding::TowardZero},
        {"_oz", Rounding::AwayFromZero}, {"_up", Rounding::Up},
        {"_dn", Rounding::Down},         {"_rd", Rounding::NearestAway},
        {"_rn", Rounding::NearestEven},  {"_rm", Rounding::NearestUp},
        {"__", Rounding::NearestEven}};
    static const std::regex parts("__(?:bang_)?([a-z]+(?:4|8|16|32)?)2([a-z]+[0-9]*)(.*)");
    std::cmatch match;
    std::regex_match(tested.descriptor.name, match, parts);
    // Between char, short and int the old names take both positions.
    const auto isOldName = [](const std::string& word) {
      return word == "char" || word == "short" || word == "int";
    };
    const auto spelled = [&](const std::string& word) {
      const bool isFixedPoint = word.find("int") != word.npos || word.starts_with("fix") ||
                                (isOldName(match[1]) && isOldName(match[2]));
      return Spelling{types.at(word), isFixedPoint && !tested.isScalar};
    };
    from = spelled(match[1]);
    to = spelled(match[2]);
    mode = modes.at(match[3]);
  }

  Number of(Number value, int shift, int arch, bool isScalar) const {
    const Number exact = std::ldexp(value, shift);
    if (bangcc::isFloat(to.type))
      return roundTo(to.type, exact, mode, arch < 300 && to.type != ElementType::Bfloat16);
    // Without a scratch vector the 2xx chips stop at 127.
    const Number most =
        arch < 300 && !isScalar && to.type == ElementType::Uint8 ? 127 : maxOf(to.type);
    if (std::isnan(exact)) return arch < 500 ? most : 0;
    return std::clamp(roundToInteger(exact, mode), minOf(to.type), most) + 0;
  }
};

void compare(const Case& tested, int arch, const Bytes& input, unsigned count,
             std::mt19937& random) {
  const Expectation expected(tested);
  const auto position = [&](Spelling side) {
    const unsigned reach = random() % 4 == 0 ? 60 : 5;
    return side.hasPosition ? static_cast<int>(between(0, 2 * reach, random) - reach) : 0;
  };
  const int toPosition = position(expected.to);
  const int fromPosition = position(expected.from);
  const std::uint8_t* src = nram(0, input);
  const std::size_t end = bangcc::bytesOf(count, expected.to.type);
  const bool mayBeInPlace = !tested.isScalar && (end <= input.size() || !harness::isSanitized());
  auto* dst = nram<std::uint8_t>(mayBeInPlace && random() % 2 == 0 ? 0 : 1);
  dst[std::max(end, input.size())] = 77;
  tested.call(tested.descriptor, {dst, src, count, toPosition, fromPosition});
  for (unsigned i = 0; i < count; ++i) {
    const Number value = elementAt(expected.from.type, input.data(), i);
    const Number result = expected.of(value, fromPosition - toPosition, arch, tested.isScalar);
    const Number actual = elementAt(expected.to.type, dst, i);
    if (actual == result && std::signbit(actual) == std::signbit(result)) continue;
    ASSERT_TRUE(std::isnan(actual) && std::isnan(result))
        << tested.descriptor.name << " of " << value << " at positions " << toPosition << ", "
        << fromPosition << " on " << arch << " is " << result << ", not " << actual;
  }
  ASSERT_EQ(dst[std::max(end, input.size())], 77);
}

TEST(Conversion, EveryNameOnEveryChip) {
  std::mt19937 random(13);
  for (const int arch : harness::archs) {
    harness::onCore(arch, [&] {
      for (const Case& tested : cases) {
        if (tested.descriptor.types.on(arch) == 0) continue;
        const Expectation expected(tested);
        const bool hasNibbles =
            expected.from.type == ElementType::Int4 || expected.to.type == ElementType::Int4;
        for (int round = 0; round < 2; ++round) {
          const unsigned count = (arch < 300   ? 128
                                  : hasNibbles ? 2
                                               : 1) *
                                 between(1, arch < 300 ? 5 : 600, random);
          compare(tested, arch, anyElements(expected.from.type, count, random), count, random);
        }
      }
    });
  }
}

TEST(Conversion, EverySixteenBitValue) {
  constexpr unsigned chunk = 16384;
  std::mt19937 random(14);
  for (const int arch : {270, 592}) {
    harness::onCore(arch, [&] {
      for (const Case& tested : cases) {
        if (tested.isScalar || tested.descriptor.types.on(arch) == 0 ||
            bangcc::bitsOf(Expectation(tested).from.type) != 16)
          continue;
        for (unsigned first = 0; first < 65536; first += chunk) {
          Bytes input;
          for (unsigned bits = first; bits < first + chunk; ++bits) {
            input.push_back(bits % 256);
            input.push_back(bits / 256);
          }
          compare(tested, arch, input, chunk, random);
        }
      }
    });
  }
}

// A vector of small integers takes a shorter way.
TEST(Conversion, IntegersAroundWhatAFloatHolds) {
  std::mt19937 random(27);
  harness::onCore(592, [&] {
    for (const Case& tested : cases) {
      const ElementType from = Expectation(tested).from.type;
      if (from != ElementType::Int32 && from != ElementType::Uint32) continue;
      for (const int bits : {12, 23, 24, 25}) {
        Bytes input(4 * 64);
        for (std::size_t at = 0; at < input.size(); at += 4) {
          const std::uint32_t value = between(0, (1U << bits) - 1, random) -
                                      (from == ElementType::Int32 ? 1U << (bits - 1) : 0);
          std::memcpy(&input[at], &value, sizeof value);
        }
        compare(tested, 592, input, 64, random);
      }
    }
  });
}

TEST(Conversion, StridedScratchAndCastForms) {
  harness::onCore(372, [] {
    auto* wide = nram(1, std::vector<float>(6, 9));
    __bang_int162float(wide, nram<std::int16_t>(0, {2, 4, 0, 6, 8}), 2, -1, 16, 6, 1);
    EXPECT_EQ(std::vector(wide, wide + 6), std::vector<float>({1, 2, 9, 9, 3, 4}));
    auto* whole = nram<std::int32_t>(2);
    __cn_vector_cast_f32_to_s32(2, whole, nram<float>(0, {-2.75F, 2.75F}));
    whole[2] = (1 << 24) + 3;
    __cn_vector_cast_s32_to_f32(3, wide, whole);
    EXPECT_EQ(std::vector(wide, wide + 3), std::vector<float>({-2, 2, (1 << 24) + 4}));
  });
  harness::onCore(270, [] {
    auto* bytes = nram<unsigned char>(1);
    __bang_half2uchar_dn(bytes, nram(0, std::vector<half>(128, 200.5)), nram<half>(2), 128);
    EXPECT_EQ(bytes[127], 200);
    auto* wide = nram<float>(1);
    __bang_int2float(wide, nram<float>(2), nram(0, std::vector(64, -70000)), nram<float>(3), 64);
    EXPECT_EQ(wide[63], -70000);
  });
}

}  // namespace
