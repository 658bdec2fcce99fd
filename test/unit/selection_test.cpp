#include <bit>

#include "harness.h"
#include "oracle.h"
#include "semantics.h"

namespace {

using namespace bangcc;
using namespace oracle;
using harness::forIntrinsics;
using harness::nram;

bool bitAt(const std::uint8_t* bits, std::size_t index) {
  return ((bits[index / 8] >> (index % 8)) & 1) != 0;
}

Bytes chosenBytes(const Bytes& input, std::size_t size,
                  const std::function<bool(std::size_t)>& isChosen) {
  Bytes chosen;
  for (std::size_t at = 0; at < input.size(); ++at) {
    if (isChosen(at / size)) chosen.push_back(input[at]);
  }
  return chosen;
}

// Runs the body on a few pairs of vectors, whose length is a multiple of the unit.
void withVectors(int arch, ElementType type, unsigned unit,
                 const std::function<void(const Bytes&, const Bytes&, unsigned)>& body) {
  std::mt19937 random(24);
  harness::onCore(arch, [&] {
    for (int round = 0; round < 12; ++round) {
      const unsigned count = unit * between(1, round % 2 == 0 ? 3 : 1100 / unit, random);
      const Bytes a = anyElements(type, count, random);
      body(a, anyElements(type, count, random), count);
    }
  });
}

template <class T>
T* placed(int buffer, const Bytes& bytes) {
  return reinterpret_cast<T*>(nram(buffer, bytes));
}

TEST(Selection, PacksTheChosenElements) {
  const auto compare = []<class T>(const auto& intrinsic, int arch, T) {
    const bool isByBits = intrinsic.name().ends_with("bitindex");
    const std::size_t header = intrinsic.name().starts_with("__bang_select") ? 128 : 0;
    const unsigned unit = arch < 300    ? 1024
                          : header != 0 ? (isByBits ? 512 : 64)
                          : isByBits    ? 8
                                        : 1;
    withVectors(arch, elementType<T>(), unit,
                [&](const Bytes& input, const Bytes& mask, unsigned count) {
      const Bytes expected = chosenBytes(input, sizeof(T), [&](std::size_t i) {
        return isByBits ? bitAt(mask.data(), i) : elementAt(elementType<T>(), mask.data(), i) != 0;
      });
      auto* dst = nram<std::uint8_t>(count % 3 == 0 ? 0 : 2);
      ASSERT_EQ(
          intrinsic(reinterpret_cast<T*>(dst), placed<T>(0, input), placed<T>(1, mask), count),
          expected.size() / sizeof(T));
      ASSERT_EQ(Bytes(dst + header, dst + header + expected.size()), expected) << intrinsic.name();
      ASSERT_TRUE(header == 0 ||
                  elementAt(ElementType::Uint32, dst, 0) * sizeof(T) == expected.size());
    });
  };
  forIntrinsics<Filter, FLOAT_TYPES>(compare);
  forIntrinsics<FilterByBits, FLOAT_TYPES>(compare);
}

TEST(Selection, FiltersByComparison) {
  int mode = CMP_EQ;
  for (const char* name : {"eq", "ne", "lt", "le", "gt", "ge"}) {
    const Semantics semantics(name, ElementType::Half, 372);
    withVectors(372, ElementType::Half, 1, [&](const Bytes& a, const Bytes& b, unsigned count) {
      const Bytes expected = chosenBytes(a, 2, [&](std::size_t i) {
        return semantics.of(elementAt(ElementType::Half, a.data(), i),
                            elementAt(ElementType::Half, b.data(), i)) != 0;
      });
      auto* dst = nram<std::uint8_t>(2);
      __bang_fcmpfilter(static_cast<CompareMode>(mode), nram<half>(2), placed<half>(0, a),
                        placed<half>(1, b), count);
      ASSERT_EQ(elementAt(ElementType::Uint32, dst, 0), expected.size() / 2);
      ASSERT_EQ(Bytes(dst + 4, dst + 4 + expected.size()), expected);
    });
    ++mode;
  }
}

TEST(Selection, ComparesToBits) {
  forIntrinsics<CompareToBits, FLOAT_TYPES>([]<class T>(const auto& intrinsic, int arch, T) {
    constexpr ElementType type = elementType<T>();
    const Semantics semantics(intrinsic.name(), type, arch);
    withVectors(arch, type, arch < 300 ? 512 : 8,
                [&](const Bytes& a, const Bytes& b, unsigned count) {
      intrinsic(nram<T>(0), placed<T>(0, a), placed<T>(1, b), count);
      for (unsigned i = 0; i < count; ++i)
        ASSERT_TRUE(semantics.gives(bitAt(nram<std::uint8_t>(0), i), elementAt(type, a.data(), i),
                                    elementAt(type, b.data(), i)));
    });
  });
}

unsigned tallyPlainly(std::string_view name, ElementType type, const Bytes& input) {
  std::vector<unsigned> places;
  const bool countsBits = name.ends_with("bitindex") || name.ends_with("popcnt");
  for (unsigned i = 0; i < (countsBits ? 8 * input.size() : input.size() / sizeOf(type)); ++i) {
    if (countsBits ? bitAt(input.data(), i) : elementAt(type, input.data(), i) != 0)
      places.push_back(i);
  }
  if (!name.starts_with("__bang_find")) return places.size();
  return places.empty() ? ~0U : name.ends_with("first1") ? places.front() : places.back();
}

TEST(Selection, CountsAndFinds) {
  forIntrinsics<Count, FLOAT_TYPES, std::int8_t, std::uint32_t>(
      []<class T>(const auto& intrinsic, int arch, T) {
    withVectors(arch, elementType<T>(), arch < 300 ? 64 : 1,
                [&](Bytes input, const Bytes& noise, unsigned count) {
      std::fill_n(input.begin(), std::min<std::size_t>(input.size(), noise[0]), 0);
      const unsigned expected = tallyPlainly(intrinsic.name(), elementType<T>(), input);
      ASSERT_EQ(intrinsic(placed<T>(0, input), count), expected) << intrinsic.name();
      intrinsic(nram<unsigned>(0), placed<T>(0, input), count);
      ASSERT_EQ(*nram<unsigned>(0), expected) << intrinsic.name();
    });
  });
  EXPECT_EQ(__popcnt(std::int16_t{-2}), 15);
}

TEST(Selection, MovesMaskedBytesAndExpandsBits) {
  withVectors(592, ElementType::Uint8, 8,
              [](const Bytes& input, const Bytes& mask, unsigned count) {
    std::uint8_t* moved = nram(2, Bytes(count, 7));
    auto* expanded = nram<std::int16_t>(3);
    __bang_maskmove(static_cast<void*>(moved), nram(0, input), nram(1, mask), count);
    __bang_bexpand(expanded, nram(1, mask), 1, count / 8, 1, 8);
    __bang_breduce(nram<char>(1), nram(0, input), 1, 1, count / 8, 8);
    for (unsigned i = 0; i < count; ++i) {
      ASSERT_EQ(moved[i], bitAt(mask.data(), i) ? input[i] : 7);
      ASSERT_EQ(expanded[i], bitAt(mask.data(), i));
      ASSERT_EQ(bitAt(nram<std::uint8_t>(1), i), input[i] != 0);
    }
  });
}

TEST(Selection, LooksUpWhatIsInTheTable) {
  forIntrinsics<LookUp, std::uint16_t, std::uint32_t>(
      []<class T>(const auto& intrinsic, int arch, T) {
    std::mt19937 random(25);
    const auto table = anyValues<T>(128, random);
    withVectors(arch, elementType<T>(), 1, [&](const Bytes& indices, const Bytes&, unsigned count) {
      T* dst = nram(2, std::vector<T>(count, 7));
      const T* index = placed<T>(0, indices);
      intrinsic(dst, index, nram(1, table), count, 128);
      for (unsigned i = 0; i < count; ++i) ASSERT_EQ(dst[i], index[i] < 128 ? table[index[i]] : 7);
    });
  });
}

}  // namespace
