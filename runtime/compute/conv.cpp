// Convolution as a matrix product: each output pixel's window is laid out as one row of inputs.
#include "compute/conv.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#include "compute/convert.h"
#include "compute/move.h"
#include "compute/scalar_meanings.h"
#include "compute/window.h"
#include "device/region.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/conv.cpp"
#include <hwy/foreach_target.h>

#include "compute/dot-inl.h"
#include "compute/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bangcc::compute::HWY_NAMESPACE {
namespace {

// Input rows are laid out this much at a time, so that they stay in the second-level cache.
constexpr std::size_t blockGroups = std::size_t{32} << 10;

// Kept between calls. No other core runs on this thread during one.
std::int32_t* workspace(std::size_t groups) {
  static thread_local hwy::AlignedFreeUniquePtr<std::int32_t[]> memory;
  static thread_local std::size_t size = 0;
  if (size < groups) {
    memory = hwy::AllocateAligned<std::int32_t>(groups);
    if (!memory) throw std::bad_alloc();
    size = groups;
  }
  return memory.get();
}

// Returns the end of what it wrote.
template <class Element>
HWY_INLINE Element* loadAs(Element* out, ElementType type, const std::byte* in, std::size_t count) {
  if (type == elementType<Element>())
    return std::copy_n(reinterpret_cast<const Element*>(in), count, out);
  if (type == ElementType::Int8)
    return std::copy_n(reinterpret_cast<const std::int8_t*>(in), count, out);
  convert({elementType<Element>(), type}, out, in, count);
  return out + count;
}

template <class Dot>
class Product {
 public:
  explicit Product(const ConvTask& task)
      : task_(task),
        shape_(task.shape),
        channels_(isReal ? shape_.window.channels : task.weights.channels),
        depth_(std::size_t{shape_.window.kernelHeight} * shape_.window.kernelWidth * channels_),
        steps_(depth_ / groupSize),
        // To keep 32-bit sums exact, 16-bit weights for 16-bit inputs are split into their low and
        // high bytes, and sums with a 16-bit side are moved to doubles after 256 terms.
        planes_(!isReal && bitsOf(shape_.srcType) == 16 && bitsOf(shape_.weightType) == 16 ? 2 : 1),
        mostSteps_(isReal || task.isOfBytes() ? steps_ : 256 / groupSize),
        panels_(roundUp(shape_.outputChannels, panelWidth) / panelWidth),
        blockRows_(roundUp((blockGroups / steps_) + 1, tileRows)),
        scale_(std::ldexp(1.0, shape_.position)),
        // Then one conversion to float is the only rounding, or is exact.
        isDirect_(shape_.addend == Addend::None && (isReal || task.isOfBytes()) &&
                  (shape_.dstType == ElementType::Float ||
                   (shape_.dstType == ElementType::Half && depth_ <= 1024))),
        staging_(workspace((((panels_ * planes_) + 1) * panelWidth * steps_) +
                           (blockRows_ * (steps_ + 1)))),
        weights_(staging_ + (panelWidth * steps_)),
        inputs_(weights_ + (panels_ * planes_ * panelWidth * steps_)),
        starts_(inputs_ + (blockRows_ * steps_)) {}

  void run() {
    const std::size_t pixels =
        std::size_t{outputHeight(shape_.window)} * outputWidth(shape_.window);
    for (std::size_t first = 0; first < pixels; first += blockRows_) {
      const std::size_t rows = std::min(blockRows_, pixels - first);
      layOutInputs(first, rows);
      for (std::size_t panel = 0; panel < panels_; ++panel) {
        // With one block a panel is used once, and all can share a place in the nearest cache.
        std::int32_t* weights =
            weights_ + (pixels > blockRows_ ? panel * planes_ * panelWidth * steps_ : 0);
        if (first == 0) layOutPanel(panel, weights);
        std::size_t row = 0;
        for (; row + tileRows <= rows; row += tileRows)
          produce<tileRows>(first, row, panel, weights);
        for (; row < rows; ++row) produce<1>(first, row, panel, weights);
      }
    }
  }

 private:
  using Element = Dot::Element;
  static constexpr bool isReal = std::is_same_v<Element, float>;
  static constexpr std::size_t groupSize = sizeof(std::int32_t) / sizeof(Element);

  void layOutInputs(std::size_t first, std::size_t rows) {
    const Window window = shape_.window;
    const ElementType type = shape_.srcType;
    const std::size_t pixelBytes = bytesOf(window.channels, type);
    const std::size_t padded = channels_;
    const std::size_t columns = outputWidth(window);
    std::size_t outputRow = first / columns;
    std::size_t outputColumn = first % columns;
    auto* out = reinterpret_cast<Element*>(inputs_);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t y = 0; y < window.kernelHeight; ++y) {
        for (std::size_t x = 0; x < window.kernelWidth; ++x, out += padded) {
          const std::byte* in =
              task_.src + (inputPixel(window, outputRow, outputColumn, y, x) * pixelBytes);
          std::fill(loadAs(out, type, in, window.channels), out + padded, 0);
        }
      }
      starts_[row] = offsetCorrection(inputs_ + (row * steps_));
      if (++outputColumn == columns) {
        outputColumn = 0;
        ++outputRow;
      }
    }
  }

  // Takes back what the offset of the weights will add.
  std::int32_t offsetCorrection(const std::int32_t* row) const {
    if constexpr (Dot::weightOffset == 0) return 0;
    const Sums d;
    SumVector sums = hn::Zero(d);
    for (std::size_t at = 0; at < steps_; at += floatLanes)
      sums = Dot::step(sums, hn::Load(d, row + at), hn::Set(d, 0x01010101));
    return -Dot::weightOffset * hn::GetLane(hn::SumOfLanes(d, sums));
  }

  void layOutPanel(std::size_t panel, std::int32_t* weights) const {
    // Integer filters are taken whole, since their padding meets zeros. A float's may be NaN.
    const std::size_t length = isReal ? channels_ : depth_;
    const std::size_t tapBytes = bytesOf(task_.weights.channels, shape_.weightType);
    for (std::size_t plane = 0; plane < planes_; ++plane) {
      auto* const elements = reinterpret_cast<Element*>(staging_);
      Element* out = elements;
      for (std::size_t channel = 0; channel < panelWidth; ++channel) {
        const std::byte* in = task_.weights.filter((panel * panelWidth) + channel);
        for (std::size_t done = 0; done < depth_; done += length, in += tapBytes)
          out = loadAs(out, shape_.weightType, in, length);
      }
      if constexpr (!isReal) {
        const int shift = plane == 0 ? 0 : 8;
        const int kept = planes_ == 2 && plane == 0 ? 0xff : -1;
        if (Dot::weightOffset != 0)
          std::for_each(elements, out,
                        [](Element& w) { w = static_cast<Element>(w + Dot::weightOffset); });
        if (planes_ == 2)
          std::for_each(elements, out,
                        [=](Element& w) { w = static_cast<Element>((w >> shift) & kept); });
      }
      transpose(sizeof(std::int32_t), weights + (plane * panelWidth * steps_), staging_, panelWidth,
                steps_);
    }
  }

  std::size_t channelsOf(std::size_t panel) const {
    return std::min(panelWidth, shape_.outputChannels - (panel * panelWidth));
  }

  template <std::size_t Rows>
  HWY_INLINE void produce(std::size_t first, std::size_t row, std::size_t panel,
                          const std::int32_t* weights) const {
    const std::int32_t* inputs = inputs_ + (row * steps_);
    const std::size_t corner = ((first + row) * shape_.outputChannels) + (panel * panelWidth);
    HWY_ALIGN std::int32_t tile[Rows * panelWidth];
    if (isDirect_) {
      multiplyTile<Dot, Rows>(tile, starts_ + row, inputs, steps_, weights, steps_);
      shape_.dstType == ElementType::Half
          ? writeDirectly<half>(tile, Rows, corner, channelsOf(panel))
          : writeDirectly<float>(tile, Rows, corner, channelsOf(panel));
      return;
    }
    HWY_ALIGN double exact[Rows * panelWidth] = {};
    for (std::size_t plane = 0; plane < planes_; ++plane) {
      const double scale = plane == 0 ? scale_ : scale_ * 256;
      for (std::size_t step = 0; step < steps_; step += mostSteps_) {
        multiplyTile<Dot, Rows>(tile, starts_ + row, inputs + step, steps_,
                                weights + (((plane * steps_) + step) * panelWidth),
                                std::min(mostSteps_, steps_ - step));
        BANGCC_INDEPENDENT for (std::size_t i = 0; i < Rows * panelWidth; ++i) {
          exact[i] +=
              scale * (isReal ? static_cast<double>(std::bit_cast<float>(tile[i])) : tile[i]);
        }
      }
    }
    for (std::size_t i = 0; i < Rows; ++i)
      addAndWrite(exact + (i * panelWidth), corner + (i * shape_.outputChannels), panel);
  }

  template <class Dst>
  HWY_INLINE void writeDirectly(const std::int32_t* tile, std::size_t rows, std::size_t corner,
                                std::size_t channels) const {
    const Floats d;
    const auto scale = hn::Set(d, static_cast<float>(scale_));
    const std::size_t rowLength = shape_.outputChannels;
    const bool saturates = task_.saturates;
    Dst* out = reinterpret_cast<Dst*>(task_.dst) + corner;
    for (std::size_t row = 0; row < rows; ++row, out += rowLength, tile += panelWidth) {
      forEachVector(d, channels, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
        const SumVector sums = hn::Load(Sums(), tile + at);
        const auto values = isReal ? hn::BitCast(d, sums) : hn::Mul(hn::ConvertTo(d, sums), scale);
        store(d, saturateIf<Dst>(saturates, d, values), out + at, lanes);
      });
    }
  }

  void addAndWrite(double* sums, std::size_t first, std::size_t panel) const {
    const std::size_t channels = channelsOf(panel);
    const std::size_t size = sizeOf(shape_.dstType);
    if (shape_.addend != Addend::None) {
      HWY_ALIGN float addends[panelWidth];
      loadAs(addends, shape_.dstType,
             task_.addend + ((shape_.addend == Addend::Bias ? panel * panelWidth : first) * size),
             channels);
      for (std::size_t i = 0; i < channels; ++i) sums[i] += addends[i];
    }
    convertDoubles({.to = shape_.dstType, .from = ElementType::Other, .saturates = task_.saturates},
                   task_.dst + (first * size), sums, channels);
  }

  const ConvTask& task_;
  const Convolution& shape_;
  const std::size_t channels_;  // of each place in the window, as laid out here
  const std::size_t depth_;     // terms in each sum
  const std::size_t steps_;
  const std::size_t planes_;
  const std::size_t mostSteps_;
  const std::size_t panels_;
  const std::size_t blockRows_;
  const double scale_;
  const bool isDirect_;
  std::int32_t* const staging_;
  std::int32_t* const weights_;
  std::int32_t* const inputs_;
  std::int32_t* const starts_;  // what each row's sums start from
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
namespace bangcc::compute {

HWY_EXPORT(convolve);

void convolve(const ConvTask& task) { HWY_DYNAMIC_DISPATCH(convolve)(task); }

}  // namespace bangcc::compute
#endif
