#include "observers/profile/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "observers/profile/advice.h"
#include "report/report.h"

namespace bangcc {
namespace {

using fmt::to_string;

constexpr std::size_t shortList = 5;
constexpr std::size_t longList = 50;

std::string timeText(Picoseconds time) {
  const double us = microseconds(time);
  return us < 1000 ? fmt::format("{:.1f} us", us) : fmt::format("{:.1f} ms", us / 1000);
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? "-" : fmt::format("{:.0f}%", 100.0 * part / whole);
}

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string balance(const Summary& summary) {
  std::string text = fmt::format("Cores: {} of {}", summary.computeCores.size(),
                                 summary.kernel.chip->clusters * coresPerCluster);
  if (summary.computeCores.empty()) return text;
  const auto [fewest, most] = std::ranges::minmax(summary.computeCores, {}, &CoreTally::calls);
  text += fewest.calls == most.calls
              ? fmt::format(", with {} calls each", most.calls)
              : fmt::format(", with {} to {} calls each", fewest.calls, most.calls);
  if (summary.barriers == 0) return text + "; no barriers";
  text += "; " + counted(summary.barriers, "arrival at a barrier", "arrivals at barriers");
  const CoreTally& all = summary.allComputeCores;
  if (summary.estimate && all.waiting != 0)
    text += fmt::format(", where they wait for an estimated {} of the time",
                        percent(all.waiting, all.busy + all.waiting));
  return text;
}

Table directionsOf(const Summary& summary) {
  Table table = {"<>>", {{"Direction", "Bytes", "Transfers"}}};
  for (const auto& [name, traffic] : summary.directions)
    table.rows.push_back({name, to_string(traffic.bytes), to_string(traffic.transfers)});
  return table;
}

Table familiesOf(const Summary& summary) {
  Table table = {"<>>>", {{"Family", "Calls", "Bytes", "Multiply-adds"}}};
  for (const auto& [name, tally] : summary.families) {
    table.rows.push_back({name, to_string(tally.calls), to_string(tally.bytes),
                          tally.multiplyAdds == 0 ? "" : to_string(tally.multiplyAdds)});
  }
  return table;
}

Table linesOf(const Summary& summary, bool isLong) {
  const bool hasTimes = summary.total.time != 0;
  Table table = {"<<>>><",
                 {{"Line", "Call", "Calls", "Bytes", hasTimes ? "Estimated share" : "",
                   isLong ? "Source" : ""}}};
  for (const auto& [origin, family, tally] :
       summary.lines | std::views::take(isLong ? longList : shortList)) {
    table.rows.push_back(
        {describe(origin->site()), origin->name, to_string(tally.calls), to_string(tally.bytes),
         hasTimes ? percent(tally.time, summary.total.time) : "", isLong ? sourceOf(*origin) : ""});
  }
  return table;
}

Table memoriesOf(const Summary& summary, bool isLong) {
  Table table = {"<>>><", {{"Memory", "Bytes", "Capacity", "Full", "Buffers"}}};
  for (const auto& [space, used, buffers] : summary.memories) {
    if (used == 0) continue;
    std::vector<std::string> names;
    for (const Buffer& buffer : buffers | std::views::take(isLong ? longList : shortList))
      names.push_back(fmt::format("{} {}", buffer.name, buffer.size));
    if (names.size() < buffers.size())
      names.push_back(fmt::format("and {} more", buffers.size() - names.size()));
    const std::size_t capacity = summary.kernel.chip->capacity(space);
    table.rows.push_back({nameOf(space), to_string(used), to_string(capacity),
                          percent(used, capacity), to_string(fmt::join(names, ", "))});
  }
  return table;
}

Table coresOf(const Summary& summary) {
  Table table = {
      "<>>>>>",
      {{"Core", "Tasks", "Calls", "Barriers", "Busy, estimated", "At barriers, estimated"}}};
  for (std::size_t index = 0; index < summary.cores.size(); ++index) {
    const CoreTally& core = summary.cores[index];
    if (core.tasks == 0) continue;
    table.rows.push_back({nameOfCore(index), to_string(core.tasks), to_string(core.calls),
                          to_string(core.barriers), summary.estimate ? timeText(core.busy) : "-",
                          summary.estimate ? timeText(core.waiting) : "-"});
  }
  return table;
}

}  // namespace

std::string sourceOf(const Origin& origin) {
  const std::string line = readSourceLine(origin.site(), origin.directory.c_str()).value_or("");
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

Section sectionOf(const Summary& summary, bool isLong) {
  const KernelProfile& kernel = summary.kernel;
  Section section = {fmt::format("{} at {}: {}, {}, on {}", kernel.name,
                                 describe({kernel.file.c_str(), kernel.line}),
                                 counted(kernel.launches, "launch", "launches"),
                                 counted(kernel.tasks, "task", "tasks"), kernel.chip->name()),
                     {},
                     {directionsOf(summary), familiesOf(summary), linesOf(summary, isLong),
                      memoriesOf(summary, isLong)}};
  if (isLong) section.tables.push_back(coresOf(summary));
  std::erase_if(section.tables, [](const Table& table) { return table.rows.size() == 1; });

  if (summary.estimate) {
    section.sentences.push_back(fmt::format(
        "Estimated card time: {}{}, without the cost of launching", timeText(*summary.estimate),
        kernel.launches == 1
            ? ""
            : fmt::format(" ({} a launch)", timeText(*summary.estimate / kernel.launches))));
  }
  for (const std::string& caveat : summary.caveats)
    section.sentences.push_back(fmt::format("{}: {}",
                                            summary.estimate
                                                ? "The estimate may not cover it"
                                                : "No estimate, as the model does not cover it",
                                            caveat));
  section.sentences.push_back(balance(summary));
  for (const Advice& advice : adviseOn(summary))
    section.sentences.push_back(
        fmt::format("{}: advice: {} [{}]", describe(advice.site), advice.message, advice.kind));
  return section;
}

std::string asText(const Section& section) {
  std::string text = fmt::format("bangcc profile of {}\n", section.title);
  for (const Table& table : section.tables) {
    std::vector<std::size_t> widths(table.alignments.size());
    for (const auto& row : table.rows) {
      for (std::size_t column = 0; column < row.size(); ++column)
        widths[column] = std::max(widths[column], row[column].size());
    }
    for (const auto& row : table.rows) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        const std::string padding(widths[column] - row[column].size(), ' ');
        text += "  " +
                (table.alignments[column] == '<' ? row[column] + padding : padding + row[column]);
      }
      text.erase(text.find_last_not_of(' ') + 1);
      text += '\n';
    }
    text += '\n';
  }
  for (const std::string& sentence : section.sentences) text += sentence + '\n';
  return text + '\n';
}

}  // namespace bangcc
