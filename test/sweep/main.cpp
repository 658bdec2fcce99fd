// Times every family and type of the intrinsic table on one core, beside plain C++ that is compiled
// for this processor. With a pattern, it prints each case whose family or name matches.
#include <fmt/core.h>

#include <chrono>
#include <map>
#include <regex>
#include <set>

#include "case.h"
#include "harness.h"
#include "numbers.h"

namespace sweep {

Memory memory;

namespace {

// Of the widest operand.
constexpr unsigned smallBytes = 128;
constexpr unsigned largeBytes = 64 << 10;
constexpr double maxMemcpyTimes = 5;
// No scalar loop is this fast, so a slower peer counts as one that does not vectorise.
constexpr double scalarNanoseconds = 0.25;
// Equal loops differ by this much from run to run.
constexpr double noise = 0.05;

constexpr int rounds = 6;

constexpr const char* typeNames[] = {"int8",     "uint8", "int16",  "uint16", "int32",
                                     "uint32",   "int64", "uint64", "half",   "float",
                                     "bfloat16", "tf32",  "int4",   "other"};

bool hasDiffered = false;

// In nanoseconds, the best of a few milliseconds.
template <class Run>
double timeOf(Run run) {
  using Clock = std::chrono::steady_clock;
  const auto time = [&](long repeats) {
    const Clock::time_point start = Clock::now();
    run(repeats);
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / repeats;
  };
  double best = std::min(time(1), time(1));
  const long repeats = 1 + static_cast<long>(3e4 / best);
  for (int round = 0; round < (best > 1e5 ? 1 : 15); ++round) best = std::min(best, time(repeats));
  return best;
}

void fill(void* data, ElementType type, Range range, bool mayBeNegative, unsigned seed) {
  std::minstd_rand random(seed);
  const std::size_t size = std::max<std::size_t>(sizeOf(type), 1);
  for (std::size_t at = 0; at < harness::bufferBytes; at += size) {
    const float real = std::uniform_real_distribution(range.least, range.most)(random);
    const std::int64_t whole = 1 + static_cast<int>(random() % 100);
    const bool isSigned = static_cast<int>(type) % 2 == 0;
    const std::uint64_t bits = type == ElementType::Half       ? bitsOfScalar(half(real))
                               : type == ElementType::Bfloat16 ? bitsOfScalar(bfloat16_t(real))
                               : isFloat(type)                 ? bitsOfScalar(real)
                               : mayBeNegative && isSigned && random() % 3 == 0 ? -whole
                                                                                : whole;
    std::memcpy(static_cast<char*>(data) + at, &bits, size);
  }
}

class Trial {
 public:
  Trial(const char* name, const Case& tested, unsigned bytes)
      : name_(name),
        case_(tested),
        count_(std::max<unsigned>(8 * bytes / std::max(bitsOf(tested.from), bitsOf(tested.to)),
                                  tested.minCount)) {
    std::memcpy(a_, sourceOf(tested, 1), harness::bufferBytes);
    std::memcpy(b_, sourceOf(tested, 2), harness::bufferBytes);
    if (tested.prepare != nullptr) tested.prepare(a_, b_, count_);
    if (tested.plain != nullptr && tested.to != ElementType::Other) compareResults();
  }

  unsigned count() const { return count_; }
  double timeOurs() const {
    return timeOf([&](long times) { case_.ours(out_, a_, b_, count_, times); });
  }
  double timePlain() const {
    return timeOf([&](long times) {
      for (; times > 0; --times) case_.plain(out_, a_, b_, count_);
    });
  }

 private:
  static const void* sourceOf(const Case& tested, unsigned seed) {
    static std::map<std::tuple<ElementType, float, float, unsigned>, oracle::Bytes> known;
    oracle::Bytes& bytes = known[{tested.from, tested.range.least, tested.range.most, seed}];
    if (bytes.empty()) {
      bytes.resize(harness::bufferBytes);
      fill(bytes.data(), tested.from, tested.range, seed == 1, seed);
    }
    return bytes.data();
  }

  // The destination, and then GDRAM.
  oracle::Bytes resultOf(bool isOurs) const {
    std::memset(out_, 0, harness::bufferBytes);
    std::memset(memory.spare, 0, harness::bufferBytes);
    std::memcpy(memory.gdram, sourceOf(case_, 3), largeBytes);
    std::memcpy(static_cast<char*>(memory.gdram) + largeBytes, memory.gdram, largeBytes);
    isOurs ? case_.ours(out_, a_, b_, count_, 1) : case_.plain(out_, a_, b_, count_);
    oracle::Bytes result(2 * largeBytes);
    std::memcpy(result.data(), out_, largeBytes);
    std::memcpy(result.data() + largeBytes, memory.gdram, largeBytes);
    return result;
  }

  // The peer may round differently, but must do the same work.
  void compareResults() const {
    const oracle::Bytes ours = resultOf(true);
    const oracle::Bytes plain = resultOf(false);
    if (ours == plain) return;
    for (std::size_t index = 0; index < 8 * ours.size() / bitsOf(case_.to); ++index) {
      const oracle::Number x = oracle::elementAt(case_.to, ours.data(), index);
      const oracle::Number y = oracle::elementAt(case_.to, plain.data(), index);
      if (x == y || (std::isnan(x) && std::isnan(y)) ||
          (isFloat(case_.to) && std::abs(x - y) <= std::abs(y) / 100))
        continue;
      fmt::print(stderr, "{} on {}: element {} of {} is {}, but the peer's is {}\n", name_,
                 typeNames[static_cast<int>(case_.from)], index, count_, x, y);
      hasDiffered = true;
      return;
    }
  }

  const char* name_;
  const Case& case_;
  const unsigned count_;
  void* const out_ = harness::nramBuffer(0);
  void* const a_ = harness::nramBuffer(1);
  void* const b_ = harness::nramBuffer(2);
};

struct Figures {
  std::string name;
  double memcpyTimes;
  double speed;  // over the peer's; 0 for a call without a length
  double goal;

  bool holdsSmall() const { return memcpyTimes <= maxMemcpyTimes; }
  bool holdsLarge() const { return speed >= goal * (1 - noise); }
};

double timeOfMemcpy() {
  static volatile unsigned size = smallBytes;
  static constexpr auto copy = [](void* to, const void* from, const void*, unsigned n) {
    std::memcpy(to, from, n);
  };
  return timeOf([out = harness::nramBuffer(0), in = harness::nramBuffer(1)](long times) {
    repeated<copy>(out, in, in, size, times);
  });
}

// Each side is timed in turns with the other, since the machine's speed drifts.
Figures measure(const char* name, int arch, const Case& tested, bool prints) {
  double small = HUGE_VAL;
  double memcpyTime = HUGE_VAL;
  const Trial trial(name, tested, smallBytes);
  for (int round = 0; round < rounds; ++round) {
    small = std::min(small, trial.timeOurs());
    memcpyTime = std::min(memcpyTime, timeOfMemcpy());
  }
  Figures figures = {fmt::format("{} {}{}", name, typeNames[static_cast<int>(tested.from)],
                                 arch == 270 ? " MLU270" : ""),
                     small / memcpyTime, 0, 0};
  double ours = 0;
  if (tested.plain != nullptr) {
    const Trial large(name, tested, largeBytes);
    double plain = ours = HUGE_VAL;
    for (int round = 0; round < rounds; ++round) {
      plain = std::min(plain, large.timePlain());
      ours = std::min(ours, large.timeOurs());
    }
    figures.speed = plain / ours;
    const bool isBound = tested.isPeerBound || std::strstr(name, "rsqrt") != nullptr;
    figures.goal = plain / large.count() > scalarNanoseconds && !isBound ? 2 : 1;
  }
  if (prints) {
    fmt::print("{:48} {:6.1f} ns {:5.1f}{} {:8.0f} ns {:6.2f}x of {}{}\n", figures.name, small,
               figures.memcpyTimes, figures.holdsSmall() ? ' ' : '!', ours, figures.speed,
               figures.goal, figures.holdsLarge() ? "" : " !");
  }
  return figures;
}

void summarise(const std::string& family, std::vector<Figures> cases) {
  const auto small = std::ranges::count_if(cases, &Figures::holdsSmall);
  std::ranges::sort(cases, {}, &Figures::memcpyTimes);
  fmt::print("{:22} {:4} of {:4} {:5.1f} {:6.1f}", family, small, cases.size(),
             cases[cases.size() / 2].memcpyTimes, cases.back().memcpyTimes);
  std::erase_if(cases, [](const Figures& figures) { return figures.goal == 0; });
  std::ranges::sort(cases, {}, &Figures::speed);
  if (!cases.empty()) {
    fmt::print("   {:4} of {:4} {:6.2f}x {:5.2f}x  {}",
               std::ranges::count_if(cases, &Figures::holdsLarge), cases.size(),
               cases[cases.size() / 2].speed, cases.front().speed, cases.front().name);
  }
  fmt::print("\n");
}

void run(const char* pattern) {
  const std::regex wanted(pattern == nullptr ? "" : pattern);
  harness::onCore(592, [] {
    fmt::print("A call of memcpy on {} bytes takes {:.1f} ns\n", smallBytes, timeOfMemcpy());
  });

  std::map<std::string, std::vector<Figures>> families;
  std::set<decltype(Entry::casesOn)> seen;
  for (const Entry& entry : entries()) {
    const std::string family(entry.family, std::strcspn(entry.family, "<"));
    if (!std::regex_search(family + " " + entry.name, wanted) || !seen.insert(entry.casesOn).second)
      continue;
    for (const int arch : {592, 270}) {
      harness::onCore(arch, [&] {
        memory.spare = harness::nramBuffer(3);
        memory.wram = harness::wram(arch);
        for (const Case& tested : entry.casesOn(arch)) {
          const Figures figures = measure(entry.name, arch, tested, pattern != nullptr);
          families[family].push_back(figures);
          families["~all"].push_back(figures);
        }
      });
    }
  }
  fmt::print("{:22} {:25}   {}\n{:22} {:>12} {:>5} {:>6}   {:>12} {:>7} {:>6}\n", "",
             "128 bytes, memcpy times", "64 KB, speed over the plain loop", "", "hold", "mid",
             "worst", "hold", "mid", "worst");
  for (const auto& [family, cases] : families) summarise(family, cases);
}

}  // namespace
}  // namespace sweep

int main(int argc, char** argv) try {
  CNRT_CHECK(cnrtMalloc(&sweep::memory.gdram, harness::bufferBytes));
  sweep::run(argc > 1 ? argv[1] : nullptr);
  return sweep::hasDiffered ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
