// Convolution as a matrix product. A row of inputs is an output pixel's window, read where it lies
// in the image. The filters are transposed into panels, one at a time.
#include "compute/conv.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>

#include "compute/convert.h"
#include "compute/move.h"
#include "compute/scalar_semantics.h"
#include "compute/window.h"
#include "support/bytes.h"
#include "support/per_thread.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/conv.cpp"
#include <hwy/foreach_target.h>

#include "compute/dot-inl.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

// Kept between calls. No other core runs on this thread during one.
std::int32_t* workspace(std::size_t groups) {
  struct Space {
    hwy::AlignedFreeUniquePtr<std::int32_t[]> memory;
    std::size_t size = 0;
  };
  auto& space = perThread<Space>();
  if (space.size < groups) {
    space = {hwy::AllocateAligned<std::int32_t>(groups), groups};
    if (!space.memory) throw std::bad_alloc();
  }
  return space.memory.get();
}

// Where a tile of sums goes: some output channels of consecutive pixels.
struct Place {
  std::size_t pixel;
  std::size_t rows;
  std::size_t channel;
  std::size_t channels;
  std::size_t width;  // of the tile
};

// Scales sums, adds the addend, and rounds once.
class Output {
 public:
  explicit Output(const ConvTask& task)
      : task_(task),
        shape_(task.shape),
        scale_(std::bit_cast<double>(static_cast<std::uint64_t>(shape_.position + 1023) << 52)) {}

  // Whether float arithmetic on 32-bit sums of this many terms rounds only once.
  bool suitsFloats(std::size_t terms) const {
    if (isFloat(shape_.srcType)) return true;
    const bool isPlain = shape_.addend == Addend::None;
    const bool isExact = terms <= 1024 && (isPlain || shape_.position < 100);
    return task_.isOfBytes() && (shape_.dstType == ElementType::Float
                                     ? isPlain || isExact
                                     : shape_.dstType == ElementType::Half && isPlain && isExact);
  }

  template <bool IsReal>
  HWY_INLINE void writeFromFloats(const std::int32_t* tile, const Place& place) const {
    if (!IsReal && shape_.dstType == ElementType::Half) {
      writeAs<IsReal, half, false>(tile, place);
    } else if (shape_.addend == Addend::None) {
      writeAs<IsReal, float, false>(tile, place);
    } else {
      writeAs<IsReal, float, true>(tile, place);
    }
  }

  void writeFromDoubles(double* sums, const Place& place) const {
    const std::size_t count = place.rows * place.width;
    const std::size_t size = sizeOf(shape_.dstType);
    HWY_ALIGN std::byte elements[tileRows * panelWidth * sizeof(float)];
    const Strided tile = {elements, static_cast<std::ptrdiff_t>(place.width * size)};
    const double scale = scale_;
    if (shape_.addend == Addend::None) {
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) sums[i] *= scale;
    } else {
      if (place.channels != place.width) std::memset(elements, 0, count * size);
      copy(tile, addendsAt(place), place.channels * size, place.rows, false);
      HWY_ALIGN float addends[tileRows * panelWidth];
      convert({ElementType::Float, shape_.dstType}, addends, elements, count);
      BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) sums[i] =
          (sums[i] * scale) + addends[i];
    }
    convertDoubles({.to = shape_.dstType, .from = ElementType::Other, .saturates = task_.saturates},
                   elements, sums, count);
    copy(within(task_.dst, place), tile, place.channels * size, place.rows, false);
  }

 private:
  Strided within(const std::byte* tensor, const Place& place) const {
    const std::size_t size = sizeOf(shape_.dstType);
    const std::size_t stride = shape_.outputChannels * size;
    return {const_cast<std::byte*>(tensor) + (place.pixel * stride) + (place.channel * size),
            static_cast<std::ptrdiff_t>(stride)};
  }

  Strided addendsAt(Place place) const {
    if (shape_.addend == Addend::Tensor) return within(task_.addend, place);
    place.pixel = 0;
    return {within(task_.addend, place).data, 0};
  }

  template <bool IsReal, class Dst, bool Adds>
  HWY_INLINE void writeAs(const std::int32_t* tile, const Place place) const {
    const Floats d;
    const auto scale = hn::Set(d, static_cast<float>(scale_));
    const bool saturates = task_.saturates;
    const Strided out = within(task_.dst, place);
    const Strided addends = Adds ? addendsAt(place) : out;
    forEachVector(d, place.channels, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
      for (std::size_t row = 0; row < place.rows; ++row) {
        const auto rowOf = [&](Strided tensor) {
          return reinterpret_cast<Dst*>(tensor.data + (row * tensor.stride)) + at;
        };
        const SumVector sums = hn::Load(Sums(), tile + (row * place.width) + at);
        auto values = IsReal ? hn::BitCast(d, sums) : hn::Mul(hn::ConvertTo(d, sums), scale);
        if constexpr (Adds) values = hn::Add(values, load(d, rowOf(addends), lanes));
        store(d, saturateIf<Dst>(saturates, d, values), rowOf(out), lanes);
      }
    });
  }

  const ConvTask& task_;
  const Convolution& shape_;
  const double scale_;
};

template <class Dot>
class Product {
 public:
  explicit Product(const ConvTask& task)
      : task_(task),
        shape_(task.shape),
        window_(shape_.window),
        output_(task),
        columns_(outputWidth(window_)),
        pixels_(outputHeight(window_) * columns_),
        taps_(std::size_t{window_.kernelHeight} * window_.kernelWidth),
        planes_(!isFloatValue && bitsOf(shape_.srcType) == 16 && bitsOf(shape_.weightType) == 16
                    ? 2
                    : 1),
        hasPanels_(isFloatValue || pixels_ * planes_ > 2),
        tapSteps_((hasPanels_ ? roundUp(window_.channels, group) : task.weights.channels) / group),
        steps_(taps_ * tapSteps_),
        maxSteps_(isFloatValue || task.isOfBytes() ? steps_ : maxWideTerms / group),
        planeSteps_((std::size_t{window_.height} * window_.width * tapSteps_) + floatLanes),
        suitsFloats_(output_.suitsFloats(taps_ * window_.channels)) {
    // The last square of a panel, and the last vector of a plane, may run over.
    const std::size_t panelSize = hasPanels_ ? (steps_ + floatLanes) * panelWidth : 0;
    const std::size_t maxRuns = taps_ + (steps_ / (maxWideTerms / group));
    panel_ = workspace(panelSize + (planes_ * planeSteps_) + (2 * maxRuns));
    layOutImage(panel_ + panelSize);
    listRuns(reinterpret_cast<Run*>(panel_ + panelSize + (planes_ * planeSteps_)));
    for (std::size_t i = 0; i < floatLanes; ++i)
      offsets_[i] = task.weights.filter(i) - task.weights.data;
  }

  void run() {
    for (Place place{}; place.channel < shape_.outputChannels; place.channel += panelWidth) {
      place.channels = std::min(panelWidth, shape_.outputChannels - place.channel);
      place.width = std::bit_ceil(std::max(place.channels, floatLanes));
      if (hasPanels_) layOutPanel(place);
      producePixels(place);
    }
  }

 private:
  using Element = Dot::Element;
  using Rows = std::span<const std::byte* const>;
  static constexpr bool isFloatValue = std::is_same_v<Element, float>;
  static constexpr std::size_t group = groupSize<Dot>;
  // To keep 32-bit sums exact, sums with a 16-bit side are moved to doubles after this many terms,
  // and 16-bit inputs for 16-bit weights are split into planes of their low and high bytes.
  static constexpr std::size_t maxWideTerms = 256;

  void layOutImage(std::int32_t* room) {
    const bool isPadded = tapSteps_ * group != window_.channels;
    image_ = task_.src;
    if (hasPanels_ && !isPadded && planes_ == 1 && Dot::inputOffset == 0 &&
        shape_.srcType == elementType<Element>())
      return;
    image_ = reinterpret_cast<std::byte*>(room);
    if (!hasPanels_ && isPadded) std::fill_n(room, planes_ * planeSteps_, Dot::inputOffset);
    const std::size_t all = std::size_t{window_.height} * window_.width * window_.channels;
    const std::size_t stretch = isPadded ? window_.channels : all;
    withGroups<Dot>(shape_.srcType, [&](auto inputs) BANGCC_LAMBDA {
      layOutStretches<decltype(inputs)>(room, stretch, bytesOf(all, shape_.srcType));
    });
  }

  // Each stretch of elements is followed by zeros, which cancel the padding of the filters.
  template <class Inputs>
  HWY_NOINLINE void layOutStretches(std::int32_t* out, std::size_t length,
                                    std::size_t allBytes) const {
    const Sums d;
    const hn::Repartition<Element, Sums> elements;
    const std::size_t stretchBytes = bytesOf(length, shape_.srcType);
    const std::size_t tapSteps = tapSteps_;
    const std::size_t highPlane = std::is_same_v<Dot, WordDot> && planes_ == 2 ? planeSteps_ : 0;
    const std::byte* const end = task_.src + allBytes;
    for (const std::byte* in = task_.src; in != end; in += stretchBytes, out += tapSteps) {
      forEachVector(elements, length, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
        const std::byte* from = in + (at / group * Inputs::bytesOfOne);
        std::array<std::byte, Inputs::bytes> last;
        if (lanes != hn::Lanes(elements) && from + Inputs::bytes > end) {
          last = {};
          std::copy(from, end, last.begin());
          from = last.data();
        }
        auto values = hn::BitCast(elements, Inputs::read(from));
        if (lanes != hn::Lanes(elements))
          values = hn::IfThenElseZero(hn::FirstN(elements, lanes), values);
        std::int32_t* to = out + (at / group);
        if constexpr (std::is_same_v<Dot, WordDot>) {
          if (highPlane != 0) {
            hn::StoreU(hn::BitCast(d, hn::ShiftRight<8>(values)), d, to + highPlane);
            values = hn::And(values, hn::Set(elements, 0xff));
          }
        }
        hn::StoreU(hn::Xor(hn::BitCast(d, values), hn::Set(d, Dot::inputOffset)), d, to);
      });
    }
  }

  // No run crosses a multiple of maxSteps_.
  void listRuns(Run* first) {
    const std::size_t tapsTogether = window_.dilationWidth == 1 ? window_.kernelWidth : 1;
    Run* next = first;
    std::size_t room = maxSteps_;
    for (std::size_t y = 0; y < window_.kernelHeight; ++y) {
      for (std::size_t x = 0; x < window_.kernelWidth; x += tapsTogether) {
        std::size_t offset = inputPixel(window_, 0, 0, y, x) * tapSteps_;
        for (const std::size_t end = offset + (tapsTogether * tapSteps_); offset < end;) {
          const std::size_t steps = std::min(room, end - offset);
          *next++ = {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(steps)};
          offset += steps;
          room = room == steps ? maxSteps_ : room - steps;
        }
      }
    }
    runs_ = {first, next};
  }

  void layOutPanel(const Place& place) {
    for (std::size_t at = 0; at < place.width; at += floatLanes) {
      withGroups<Dot>(shape_.weightType, [&](auto weights) BANGCC_LAMBDA {
        transposeFilters<decltype(weights)>(panel_ + at, place.width,
                                            task_.weights.filter(place.channel + at));
      });
    }
    starts_ = {};
    if constexpr (Dot::inputOffset != 0) {
      // Takes back what the offset of the inputs will add.
      const Sums d;
      std::array<SumVector, panelVectors> excess;
      excess.fill(hn::Zero(d));
      for (const std::int32_t* in = panel_; in != panel_ + (steps_ * place.width);
           in += place.width) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < panelVectors; ++i) {
          excess[i] = Dot::step(excess[i], hn::Set(d, Dot::inputOffset),
                                hn::Load(d, in + (i * floatLanes)));
        }
      }
      for (std::size_t i = 0; i < panelVectors; ++i)
        hn::Store(hn::Neg(excess[i]), d, &starts_[i * floatLanes]);
    }
  }

  // In WRAM a tap is whole vectors. The next tap overwrites what the padding gives.
  template <class Weights>
  HWY_NOINLINE void transposeFilters(std::int32_t* panel, std::size_t width,
                                     const std::byte* filters) const {
    const std::size_t tapBytes = task_.weights.channels / group * Weights::bytesOfOne;
    for (std::size_t tap = 0; tap < taps_; ++tap) {
      for (std::size_t step = 0; step < tapSteps_; step += floatLanes) {
        const std::byte* in = filters + (tap * tapBytes) + (step * Weights::bytesOfOne);
        std::int32_t* out = panel + (((tap * tapSteps_) + step) * width);
        transposeSquare(Sums(), [&](std::size_t i) BANGCC_LAMBDA {
          return Weights::read(in + offsets_[i]);
        }, [&](std::size_t i, SumVector groups) BANGCC_LAMBDA {
          hn::Store(groups, Sums(), out + (i * width));
        });
      }
    }
  }

  void producePixels(Place& place) const {
    const std::size_t pixelBytes = tapSteps_ * sizeof(std::int32_t);
    const std::size_t across = inputPixel(window_, 0, 1, 0, 0) * pixelBytes;
    const std::size_t down = inputPixel(window_, 1, 0, 0, 0) * pixelBytes;
    std::size_t rowStart = 0;
    std::size_t column = 0;
    for (place.pixel = 0; place.pixel < pixels_; place.pixel += tileRows) {
      place.rows = std::min(tileRows, pixels_ - place.pixel);
      std::array<const std::byte*, tileRows> corners;
      for (std::size_t row = 0; row < place.rows; ++row) {
        corners[row] = image_ + rowStart + (column * across);
        if (++column != columns_) continue;
        column = 0;
        rowStart += down;
      }
      if (isFloatValue || suitsFloats_) {
        HWY_ALIGN std::int32_t tile[tileRows * panelWidth];
        multiply(tile, place, {corners.data(), place.rows}, runs_, 0);
        output_.writeFromFloats<isFloatValue>(tile, place);
      } else {
        produceInDoubles(place, corners);
      }
    }
  }

  HWY_NOINLINE void produceInDoubles(const Place& place,
                                     std::array<const std::byte*, tileRows> corners) const {
    const std::size_t count = place.rows * place.width;
    HWY_ALIGN std::int32_t tile[tileRows * panelWidth];
    HWY_ALIGN double sums[tileRows * panelWidth];
    std::fill_n(sums, count, 0);
    for (std::size_t plane = 0; plane < planes_; ++plane) {
      const double scale = plane == 0 ? 1 : 256;
      auto next = runs_.begin();
      for (std::size_t step = 0; step < steps_; step += maxSteps_) {
        const auto first = next;
        for (std::size_t done = 0; done < maxSteps_ && next != runs_.end(); ++next)
          done += next->steps;
        multiply(tile, place, {corners.data(), place.rows}, {first, next}, step);
        BANGCC_INDEPENDENT for (std::size_t i = 0; i < count; ++i) sums[i] += scale * tile[i];
      }
      for (std::size_t row = 0; row < place.rows; ++row)
        corners[row] += planeSteps_ * sizeof(std::int32_t);
    }
    output_.writeFromDoubles(sums, place);
  }

  HWY_INLINE void multiply(std::int32_t* tile, const Place& place, Rows rows, Runs runs,
                           std::size_t firstStep) const {
    if (hasPanels_) {
      multiplyPanel<Dot>(tile, starts_.data(), rows, runs, panel_ + (firstStep * place.width),
                         place.width);
    } else if constexpr (!isFloatValue) {
      multiplyWithoutPanel(tile, place, rows, runs, firstStep);
    }
  }

  HWY_NOINLINE void multiplyWithoutPanel(std::int32_t* tile, const Place& place, Rows rows,
                                         Runs runs, std::size_t firstStep) const {
    withGroups<Dot>(shape_.weightType, [&]<class Weights>(Weights) BANGCC_LAMBDA {
      for (const std::byte* row : rows) {
        for (std::size_t at = 0; at < place.width; at += floatLanes, tile += floatLanes) {
          const std::byte* filters =
              task_.weights.filter(place.channel + at) + (firstStep * Weights::bytesOfOne);
          hn::Store(multiplyFilters<Dot, Weights>(row, runs, filters, offsets_), Sums(), tile);
        }
      }
    });
  }

  HWY_ALIGN std::array<std::int32_t, panelWidth> starts_;  // of the panel's sums
  const ConvTask& task_;
  const Convolution& shape_;
  const Window& window_;
  const Output output_;
  const std::size_t columns_;
  const std::size_t pixels_;
  const std::size_t taps_;  // places in the window
  const std::size_t planes_;
  // A panel is not worth making for a row or two, unless the order of a sum matters.
  const bool hasPanels_;
  const std::size_t tapSteps_;
  const std::size_t steps_;
  const std::size_t maxSteps_;
  const std::size_t planeSteps_;
  const bool suitsFloats_;
  std::int32_t* panel_;
  const std::byte* image_;
  Runs runs_;
  FilterOffsets offsets_;
};

void convolve(const ConvTask& task) {
  if (isFloat(task.shape.srcType)) {
    Product<FloatDot>(task).run();
  } else if (task.isOfBytes() && ByteDot::isAvailable()) {
    Product<ByteDot>(task).run();
  } else {
    Product<WordDot>(task).run();
  }
}

}  // namespace
}  // namespace bangcc::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
BANGCC_DISPATCH(convolve)
#endif
