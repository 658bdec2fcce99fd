#include "observers/profile/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "report/report.h"
#include "support/units.h"

namespace bangcc {
namespace {

using fmt::to_string;

constexpr std::size_t shortList = 5;
constexpr std::size_t longList = 50;

std::string textOf(Picoseconds time) { return timeText(microseconds(time)); }

std::string bytesText(std::uint64_t bytes, bool isForPage) {
  return isForPage ? sizeText(bytes) : to_string(bytes);
}

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string titleOf(const KernelProfile& kernel) {
  std::string title = fmt::format("{} at {}: {}, {}, on {}", kernel.name,
                                  describe({kernel.file.c_str(), kernel.line}),
                                  counted(kernel.launches, "launch", "launches"),
                                  counted(kernel.tasks, "task", "tasks"), kernel.chip->name());
  if (!kernel.shape) return title + " (all further shapes)";
  return fmt::format("{} ({}, {})", title, typeOf(*kernel.shape),
                     fmt::join(kernel.shape->dim, " x "));
}

void addSpeedOfLight(const Summary& summary, Picoseconds time,
                     std::vector<std::string>& sentences) {
  static constexpr const char* meanings[] = {
      "memory: most of the time goes to copies",
      "compute: most of the time goes to vector and matrix calls",
      "scalar code: most of the time goes to single loads and stores",
      "latency: most of the time goes to starting launches, tasks and calls, and waiting for them"};
  const KernelProfile& kernel = summary.kernel;
  sentences.push_back(fmt::format(
      "Estimated card time: {}{}", textOf(time),
      kernel.launches == 1 ? "" : fmt::format(" ({} a launch)", textOf(time / kernel.launches))));
  sentences.push_back(fmt::format("Bound by {}", meanings[std::to_underlying(summary.bound)]));
  if (kernel.tally.gdramBytes != 0)
    sentences.push_back(fmt::format(
        "GDRAM: {} at {}, which is {} of the chip's peak", sizeText(kernel.tally.gdramBytes),
        inUnits(kernel.tally.gdramBytes / microseconds(time), 1000, {"MB/s", "GB/s"}),
        percentText(summary.trafficTime, time)));
  if (kernel.tally.operations != 0)
    sentences.push_back(fmt::format(
        "Arithmetic: {}, which is {} of the chip's peak for these calls",
        inUnits(kernel.tally.operations / microseconds(time), 1000, {"MOP/s", "GOP/s", "TOP/s"}),
        percentText(summary.arithmeticTime, time)));
  if (const Picoseconds least = std::max(summary.trafficTime, summary.arithmeticTime); least != 0) {
    sentences.push_back(
        fmt::format("Least time that its {} allows: {}; the estimate is {:.1f} times that",
                    least == summary.trafficTime ? "traffic" : "arithmetic", textOf(least),
                    static_cast<double>(time) / least));
  }
}

std::string balance(const Summary& summary) {
  std::string text = fmt::format("Cores: {} of {}", summary.computeCores.size(),
                                 summary.kernel.chip->clusters * coresPerCluster);
  if (summary.computeCores.empty()) return text;
  const auto [fewest, most] = std::ranges::minmax(summary.computeCores, {}, &CoreTally::calls);
  text += fewest.calls == most.calls
              ? fmt::format(", with {} each", counted(most.calls, "call", "calls"))
              : fmt::format(", with {} to {} calls each", fewest.calls, most.calls);
  if (summary.barriers == 0) return text + "; no barriers";
  text += "; " + counted(summary.barriers, "arrival at a barrier", "arrivals at barriers");
  const CoreTally& all = summary.allComputeCores;
  if (summary.estimate && all.waiting.contended != 0)
    text += fmt::format(
        ", where they wait for an estimated {} of the time",
        percentText(summary.expected(all.waiting), summary.expected(all.busy + all.waiting)));
  return text;
}

Table directionsOf(const Summary& summary, bool isForPage) {
  Table table = {"<>>", {{"Direction", "Bytes", "Transfers"}}};
  for (const auto& [name, traffic] : summary.directions)
    table.rows.push_back({name, bytesText(traffic.bytes, isForPage), to_string(traffic.transfers)});
  return table;
}

Table familiesOf(const Summary& summary, bool isForPage) {
  Table table = {"<>>>", {{"Family", "Calls", "Bytes", "Multiply-adds"}}};
  for (const auto& [name, tally] : summary.families) {
    table.rows.push_back({name, to_string(tally.calls),
                          tally.bytes == 0 ? "" : bytesText(tally.bytes, isForPage),
                          tally.multiplyAdds == 0 ? "" : to_string(tally.multiplyAdds)});
  }
  return table;
}

Table linesOf(const Summary& summary) {
  Table table = {"<<>>>",
                 {{"Line", "Call", "Calls", "Bytes", summary.estimate ? "Estimated share" : ""}}};
  for (const Summary::Line& line : summary.lines | std::views::take(shortList)) {
    table.rows.push_back(
        {describe(line.origin->site()), line.origin->name, to_string(line.tally.calls),
         line.isScalar() ? "" : to_string(line.tally.bytes),
         summary.estimate
             ? percentText(summary.expected(line.tally.time), summary.expected(summary.total.time))
             : ""});
  }
  return table;
}

Table memoriesOf(const Summary& summary, bool isForPage) {
  Table table = {"<>>>><",
                 {{"Memory", "Touched", "Capacity", "Full", "Declared", "Touched in each buffer"}}};
  for (const auto& [space, touched, declared, buffers] : summary.memories) {
    if (declared == 0) continue;
    std::vector<std::string> names;
    for (const auto& [variable, inBuffer, parts] : buffers) {
      if (parts.empty())
        names.push_back(fmt::format("{} {}", variable->name, bytesText(inBuffer, isForPage)));
      for (const Summary::Part& part : parts)
        names.push_back(fmt::format("{} in {} {}", part.name, variable->name,
                                    bytesText(part.touched, isForPage)));
    }
    if (const std::size_t most = isForPage ? longList : shortList; names.size() > most) {
      names[most] = fmt::format("and {} more", names.size() - most);
      names.resize(most + 1);
    }
    const std::size_t capacity = summary.kernel.chip->capacity(space);
    table.rows.push_back({nameOf(space), bytesText(touched, isForPage),
                          bytesText(capacity, isForPage), percentText(touched, capacity),
                          bytesText(declared, isForPage), to_string(fmt::join(names, ", "))});
  }
  return table;
}

// Cores that have the same row share it.
Table coresOf(const Summary& summary) {
  Table table = {"<>>>>>", {{"Core", "Tasks", "Calls", "Barriers", "Busy", "At barriers"}}};
  std::vector<std::size_t> alike = {0};
  const auto estimated = [&](TimeBounds time) {
    return summary.estimate ? textOf(summary.expected(time)) : "-";
  };
  for (const auto& [index, core] : std::views::enumerate(summary.kernel.tally.cores)) {
    if (core.tasks == 0) continue;
    const std::vector row = {nameOfCore(index),     to_string(core.tasks),
                             to_string(core.calls), to_string(core.barriers),
                             estimated(core.busy),  estimated(core.waiting)};
    const auto same = std::ranges::find_if(table.rows, [&](const auto& other) {
      return std::equal(row.begin() + 1, row.end(), other.begin() + 1);
    });
    if (same != table.rows.end()) {
      ++alike[same - table.rows.begin()];
    } else {
      table.rows.push_back(row);
      alike.push_back(0);
    }
  }
  for (const auto& [row, more] : std::views::zip(table.rows, alike)) {
    if (more != 0) row.front() += fmt::format(" and {} like it", more);
  }
  return table;
}

std::string asText(const Table& table) {
  std::vector<std::size_t> widths(table.alignments.size());
  for (const auto& row : table.rows) {
    for (const auto& [width, cell] : std::views::zip(widths, row))
      width = std::max(width, cell.size());
  }
  std::string text = "\n";
  for (const auto& row : table.rows) {
    for (const auto& [alignment, width, cell] : std::views::zip(table.alignments, widths, row)) {
      const std::string padding(width - cell.size(), ' ');
      text += "  " + (alignment == '<' ? cell + padding : padding + cell);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

Section sectionOf(const Summary& summary, bool isForPage) {
  Section section = {
      titleOf(summary.kernel),
      {},
      {directionsOf(summary, isForPage), familiesOf(summary, isForPage),
       isForPage ? coresOf(summary) : linesOf(summary), memoriesOf(summary, isForPage)}};
  std::erase_if(section.tables, [](const Table& table) { return table.rows.size() == 1; });
  if (summary.estimate) addSpeedOfLight(summary, *summary.estimate, section.sentences);
  for (const std::string& caveat : summary.caveats)
    section.sentences.push_back(fmt::format("{}: {}",
                                            summary.estimate
                                                ? "The estimate may not cover it"
                                                : "No estimate, as the model does not cover it",
                                            caveat));
  section.sentences.push_back(balance(summary));
  return section;
}

std::string savingText(const Summary& summary, const Advice& advice) {
  const std::string part = percentText(advice.saving, summary.kernel.time);
  if (summary.estimate) return fmt::format("would save about {} ({})", textOf(advice.saving), part);
  return CardModel::covers(*summary.kernel.chip)
             ? fmt::format("would save about {} of what is counted", part)
             : fmt::format("would save about {} at the speeds of an MLU370", part);
}

std::string asText(const Profile& profile) {
  std::string text;
  for (const Summary& summary : summarise(profile)) {
    const Section section = sectionOf(summary, false);
    text += fmt::format("bangcc profile of {}\n{}\n", section.title,
                        fmt::join(section.sentences, "\n"));
    for (const Advice& advice : adviseOn(summary)) {
      text += fmt::format("{}: advice: {}; {} [{}]\n", describe(advice.site), advice.message,
                          savingText(summary, advice), advice.kind);
    }
    for (const Table& table : section.tables) text += asText(table);
    text += '\n';
  }
  if (profile.timeline.isShortened)
    text +=
        "bangcc: note: the timeline is shortened; the counts and estimates are of the whole run\n";
  return text;
}

}  // namespace bangcc
