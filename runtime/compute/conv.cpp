// Convolution as a matrix product: each output pixel's window is laid out as one row of inputs.
#include "compute/conv.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#include "compute/move.h"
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

// Rounds to odd, so that rounding the result to half is still only one rounding.
template <class D>
HWY_INLINE hn::Vec<D> roundToOddFloat(D d, hn::Vec<D> values) {
  const hn::RebindToUnsigned<D> bits;
  const auto dropped = hn::Set(bits, (std::uint64_t{1} << 29) - 1);
  const auto raw = hn::BitCast(bits, values);
  return hn::BitCast(d, hn::AndNot(dropped, hn::Or(raw, hn::Add(hn::And(raw, dropped), dropped))));
}

template <class Dot, class Src, class Weight, class Dst>
class Product {
 public:
  explicit Product(const ConvTask& task)
      : task_(task),
        window_(task.shape.window),
        depth_(std::size_t{window_.kernelHeight} * window_.kernelWidth * task.weights.channels),
        steps_(depth_ / groupSize),
        panels_(roundUp(task.shape.outputChannels, panelWidth) / panelWidth),
        blockRows_(roundUp((blockGroups / steps_) + 1, tileRows)),
        scale_(std::ldexp(1.0, task.shape.position)),
        // Then one conversion to float is the only rounding, or is exact.
        isDirect_(task.bias == nullptr && sizeof(Src) + sizeof(Weight) == 2 &&
                  (std::is_same_v<Dst, float> || depth_ <= 1024)),
        staging_(workspace((((panels_ * planes) + 1) * panelWidth * steps_) +
                           (blockRows_ * (steps_ + 1)))),
        weights_(staging_ + (panelWidth * steps_)),
        inputs_(weights_ + (panels_ * planes * panelWidth * steps_)),
        starts_(inputs_ + (blockRows_ * steps_)) {}

  void run() {
    const std::size_t pixels = std::size_t{outputHeight(window_)} * outputWidth(window_);
    for (std::size_t first = 0; first < pixels; first += blockRows_) {
      const std::size_t rows = std::min(blockRows_, pixels - first);
      layOutInputs(first, rows);
      for (std::size_t panel = 0; panel < panels_; ++panel) {
        // With one block a panel is used once, and all can share a place in the nearest cache.
        std::int32_t* weights =
            weights_ + (pixels > blockRows_ ? panel * planes * panelWidth * steps_ : 0);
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
  static constexpr std::size_t groupSize = sizeof(std::int32_t) / sizeof(Element);
  // To keep 32-bit sums exact, 16-bit weights for 16-bit inputs are split into their low and high
  // bytes, and sums with a 16-bit side are moved to doubles after 256 terms.
  static constexpr std::size_t planes = sizeof(Src) == 2 && sizeof(Weight) == 2 ? 2 : 1;
  static constexpr std::size_t mostSteps =
      (sizeof(Src) + sizeof(Weight) == 2 ? 65536 : 256) / groupSize;

  void layOutInputs(std::size_t first, std::size_t rows) {
    const Window window = window_;
    const std::size_t padded = task_.weights.channels;
    const std::size_t columns = outputWidth(window);
    std::size_t outputRow = first / columns;
    std::size_t outputColumn = first % columns;
    auto* out = reinterpret_cast<Element*>(inputs_);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t y = 0; y < window.kernelHeight; ++y) {
        for (std::size_t x = 0; x < window.kernelWidth; ++x, out += padded) {
          const Src* in = reinterpret_cast<const Src*>(task_.src) +
                          inputOffset(window, outputRow, outputColumn, y, x);
          std::fill(std::copy_n(in, window.channels, out), out + padded, 0);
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
    for (std::size_t at = 0; at < steps_; at += floatLanes) {
      sums = Dot::step(sums, hn::Load(d, row + at), hn::Set(d, 0x01010101));
    }
    return -Dot::weightOffset * hn::GetLane(hn::SumOfLanes(d, sums));
  }

  void layOutPanel(std::size_t panel, std::int32_t* weights) const {
    const std::size_t depth = depth_;
    for (std::size_t plane = 0; plane < planes; ++plane) {
      for (std::size_t channel = 0; channel < panelWidth; ++channel) {
        const auto* HWY_RESTRICT in =
            reinterpret_cast<const Weight*>(task_.weights.filter((panel * panelWidth) + channel));
        auto* HWY_RESTRICT out = reinterpret_cast<Element*>(staging_) + (channel * depth);
        for (std::size_t i = 0; i < depth; ++i) {
          out[i] = static_cast<Element>(planes == 1  ? in[i] + Dot::weightOffset
                                        : plane == 0 ? in[i] & 0xff
                                                     : in[i] >> 8);
        }
      }
      transpose(sizeof(std::int32_t), weights + (plane * panelWidth * steps_), staging_, panelWidth,
                steps_);
    }
  }

  template <std::size_t Rows>
  HWY_INLINE void produce(std::size_t first, std::size_t row, std::size_t panel,
                          const std::int32_t* weights) const {
    const Floats d;
    const std::int32_t* inputs = inputs_ + (row * steps_);
    HWY_ALIGN std::int32_t tile[Rows * panelWidth];
    if (isDirect_) {
      multiplyTile<Dot, Rows>(tile, starts_ + row, inputs, steps_, weights, steps_);
      const auto scale = hn::Set(d, static_cast<float>(scale_));
      write<Rows>(first + row, panel, [&](std::size_t at) BANGCC_LAMBDA {
        return hn::Mul(hn::ConvertTo(d, hn::Load(Sums(), tile + at)), scale);
      });
      return;
    }

    const hn::ScalableTag<double> wide;
    HWY_ALIGN double exact[Rows * panelWidth] = {};
    for (std::size_t plane = 0; plane < planes; ++plane) {
      const auto scale = hn::Set(wide, plane == 0 ? scale_ : scale_ * 256);
      for (std::size_t step = 0; step < steps_; step += mostSteps) {
        multiplyTile<Dot, Rows>(tile, starts_ + row, inputs + step, steps_,
                                weights + (((plane * steps_) + step) * panelWidth),
                                std::min(mostSteps, steps_ - step));
        for (std::size_t at = 0; at < Rows * panelWidth; at += hn::Lanes(wide)) {
          const auto sums =
              hn::PromoteTo(wide, hn::Load(hn::Rebind<std::int32_t, decltype(wide)>(), tile + at));
          hn::Store(hn::Add(hn::Mul(sums, scale), hn::Load(wide, exact + at)), wide, exact + at);
        }
      }
    }
    HWY_ALIGN float rounded[Rows * panelWidth];
    addBiasAndRound<Rows>(rounded, exact, panel);
    write<Rows>(first + row, panel,
                [&](std::size_t at) BANGCC_LAMBDA { return hn::Load(d, rounded + at); });
  }

  std::size_t channelsOf(std::size_t panel) const {
    return std::min(panelWidth, task_.shape.outputChannels - (panel * panelWidth));
  }

  template <std::size_t Rows>
  HWY_INLINE void addBiasAndRound(float* rounded, const double* exact, std::size_t panel) const {
    const Floats d;
    HWY_ALIGN float bias[panelWidth] = {};
    if (task_.bias != nullptr) {
      const Dst* from = reinterpret_cast<const Dst*>(task_.bias) + (panel * panelWidth);
      forEachVector(d, channelsOf(panel), [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
        hn::Store(load(d, from + at, lanes), d, bias + at);
      });
    }
    const hn::ScalableTag<double> wide;
    const hn::Rebind<float, decltype(wide)> narrow;
    for (std::size_t at = 0; at < Rows * panelWidth; at += hn::Lanes(wide)) {
      auto sum = hn::Add(hn::Load(wide, exact + at),
                         hn::PromoteTo(wide, hn::Load(narrow, bias + (at % panelWidth))));
      if constexpr (std::is_same_v<Dst, half>) sum = roundToOddFloat(wide, sum);
      hn::Store(hn::DemoteTo(narrow, sum), narrow, rounded + at);
    }
  }

  template <std::size_t Rows, class Values>
  HWY_INLINE void write(std::size_t pixel, std::size_t panel, Values valuesAt) const {
    const Floats d;
    const std::size_t rowLength = task_.shape.outputChannels;
    const std::size_t channels = channelsOf(panel);
    const bool saturates = task_.saturates;
    Dst* out = reinterpret_cast<Dst*>(task_.dst) + (pixel * rowLength) + (panel * panelWidth);
    for (std::size_t row = 0; row < Rows; ++row, out += rowLength) {
      forEachVector(d, channels, [&](std::size_t at, std::size_t lanes) BANGCC_LAMBDA {
        store(d, saturateIf<Dst>(saturates, d, valuesAt((row * panelWidth) + at)), out + at, lanes);
      });
    }
  }

  const ConvTask& task_;
  const Window& window_;
  const std::size_t depth_;  // terms in each sum
  const std::size_t steps_;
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
  withFloatType(task.shape.dstType, [&]<class Dst>(Dst) BANGCC_LAMBDA {
    const bool wideSrc = task.shape.srcType == ElementType::Int16;
    const bool wideWeights = task.shape.weightType == ElementType::Int16;
    if (wideSrc && wideWeights) {
      Product<WordDot, std::int16_t, std::int16_t, Dst>(task).run();
    } else if (wideSrc) {
      Product<WordDot, std::int16_t, std::int8_t, Dst>(task).run();
    } else if (wideWeights) {
      Product<WordDot, std::int8_t, std::int16_t, Dst>(task).run();
    } else if (ByteDot::isAvailable()) {
      Product<ByteDot, std::int8_t, std::int8_t, Dst>(task).run();
    } else {
      Product<WordDot, std::int8_t, std::int8_t, Dst>(task).run();
    }
  });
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
