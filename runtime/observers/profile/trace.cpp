#include "observers/profile/trace.h"

#include <fmt/compile.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <string_view>

#include "observers/profile/tables.h"
#include "report/report.h"
#include "support/units.h"

namespace bangcc {
namespace {

using Json = nlohmann::ordered_json;

constexpr int formatVersion = 2;
constexpr const char* trackNames[] = {"IO", "Move", "Compute", "Scalar and barriers"};
constexpr std::size_t maxAnnotatedLines = 60;
constexpr int linesAround = 3;

constexpr std::string_view page =
#include "profile_page.inc"
    ;

// A page ends its script at a '<', even within a string. Source that is not UTF-8 is shown as far
// as it can be.
std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) | std::views::split('<') |
         std::views::join_with(std::string_view("\\u003c")) | std::ranges::to<std::string>();
}

Json countsOf(const LineTally& tally) {
  return {{"calls", tally.calls}, {"bytes", tally.bytes}, {"multiplyAdds", tally.multiplyAdds}};
}

Json estimated(const Summary& summary, Picoseconds time) {
  return summary.estimate ? Json(microseconds(time)) : Json();
}

Json jsonOf(const Summary::Memory& memory, const Chip& chip) {
  Json buffers = Json::array();
  for (const auto& [variable, touched, parts] : memory.buffers) {
    Json& buffer = buffers.emplace_back(
        Json{{"name", variable->name},
             {"bytes", touched},
             {"declaredBytes", variable->size},
             {"declaredAt", describe({variable->file.c_str(), variable->line})},
             {"parts", Json::array()}});
    for (const Summary::Part& part : parts)
      buffer["parts"].push_back({{"name", part.name}, {"bytes", part.touched}});
  }
  return {{"bytes", memory.touched},
          {"capacity", chip.capacity(memory.space)},
          {"declaredBytes", memory.declared},
          {"buffers", buffers}};
}

void addListsOf(const Summary& summary, Json& kernel) {
  for (const Summary::Line& each : summary.lines) {
    Json& line = kernel["lines"].emplace_back(Json{
        {"file", each.origin->file}, {"line", each.origin->line}, {"call", each.origin->name}});
    line.update(countsOf(each.tally));
    line["estimatedMicroseconds"] = estimated(summary, summary.expected(each.tally.time));
  }
  for (const auto& [index, core] : std::views::enumerate(summary.kernel.tally.cores)) {
    if (core.tasks == 0) continue;
    kernel["cores"].push_back(
        {{"name", nameOfCore(index)},
         {"tasks", core.tasks},
         {"calls", core.calls},
         {"barriers", core.barriers},
         {"estimatedBusyMicroseconds", estimated(summary, summary.expected(core.busy))},
         {"estimatedWaitMicroseconds", estimated(summary, summary.expected(core.waiting))}});
  }
  for (const Advice& advice : adviseOn(summary)) {
    kernel["advice"].push_back({{"kind", advice.kind},
                                {"file", advice.site.file},
                                {"line", advice.site.line},
                                {"message", advice.message},
                                {"savedMicroseconds", estimated(summary, advice.saving)}});
  }
}

Json jsonOf(const Summary& summary) {
  const KernelProfile& profile = summary.kernel;
  Json kernel = {
      {"name", profile.name},
      {"file", profile.file},
      {"line", profile.line},
      {"chip", profile.chip->name()},
      {"shape", profile.shape ? Json{{"type", typeOf(*profile.shape)}, {"dim", profile.shape->dim}}
                              : Json()},
      {"launches", profile.launches},
      {"tasks", profile.tasks},
      {"estimatedMicroseconds", estimated(summary, profile.time)},
      {"bound", summary.estimate ? Json(boundNames[std::to_underlying(summary.bound)]) : Json()},
      {"roofline",
       {{"bytes", profile.tally.gdramBytes},
        {"operations", profile.tally.operations},
        {"trafficMicroseconds", estimated(summary, summary.trafficTime)},
        {"arithmeticMicroseconds", estimated(summary, summary.arithmeticTime)}}},
      {"caveats", summary.caveats},
      {"barriers", summary.barriers}};
  for (const char* map : {"bytes", "transfers", "operations", "memory"})
    kernel[map] = Json::object();
  for (const char* list : {"lines", "cores", "advice"}) kernel[list] = Json::array();
  for (const auto& [name, traffic] : summary.directions) {
    kernel["bytes"][name] = traffic.bytes;
    kernel["transfers"][name] = traffic.transfers;
  }
  for (const auto& [family, tally] : summary.families)
    kernel["operations"][family] = countsOf(tally);
  for (const Summary::Memory& memory : summary.memories)
    kernel["memory"][nameOf(memory.space)] = jsonOf(memory, *profile.chip);
  addListsOf(summary, kernel);
  return kernel;
}

// A process is a core, and a thread one of its pipelines. Process 1 has the launches. The events
// are made as text, since trees of them would take longer than the run.
class Events {
 public:
  explicit Events(const Timeline& timeline) {
    std::map<const KernelProfile*, Place> kernels;
    for (const Timeline::Launch& launch : timeline.launches) {
      const KernelProfile* kernel = launch.kernel;
      Place& place = kernels[kernel];
      if (place.name.empty())
        place = {dump(kernel->name),
                 "\"line\":" + dump(describe({kernel->file.c_str(), kernel->line}))};
      if (tracks_.empty())
        nameTrack(1, 0,
                  timeline.isShortened ? "estimated card time (shortened)" : "estimated card time",
                  "Launches");
      beginSlice(place, 1, 0, launch.start, launch.start + launch.length);
      text += "}}";
    }
    for (const Timeline::Launch& launch : timeline.launches) {
      for (const TaskSlices& task : *launch.tasks) addTask(launch, task);
    }
    // Each begins with a comma.
    text.erase(0, 1);
  }

  std::string text;

 private:
  // As JSON.
  struct Place {
    std::string name;
    std::string arguments;
  };

  static Place placeOf(const Origin& origin) {
    const std::string line = readSourceLine(origin.site(), origin.directory.c_str()).value_or("");
    return {dump(origin.name),
            fmt::format(R"("line":{},"source":{})", dump(describe(origin.site())),
                        dump(line.substr(std::min(line.find_first_not_of(" \t"), line.size()))))};
  }
  static std::size_t trackOf(std::size_t process, std::size_t thread) {
    return 1000 + (process * pipelineCount) + thread;
  }

  void addTask(const Timeline::Launch& launch, const TaskSlices& task) {
    const std::size_t process = task.core + 2;
    for (const Slice& slice : task.slices) {
      Place& place = origins_[slice.origin];
      if (place.name.empty()) place = placeOf(originOf(slice.origin));
      const std::size_t thread = std::to_underlying(slice.pipeline);
      if (!tracks_.contains(trackOf(process, thread)))
        nameTrack(process, thread, nameOfCore(task.core), trackNames[thread]);
      beginSlice(place, process, thread, launch.timeOf(task, slice.start),
                 launch.timeOf(task, slice.start + slice.length));
      text += fmt::format(FMT_COMPILE(R"(,"calls":{},"bytes":{}}}}})"), slice.calls, slice.bytes);
    }
  }

  void nameTrack(std::size_t process, std::size_t thread, const std::string& processName,
                 const char* threadName) {
    const auto add = [&](const char* name, Json event) {
      event.update({{"ph", "M"}, {"name", name}, {"pid", process}});
      text += ",\n" + dump(event);
    };
    if (tracks_.insert(process).second) {
      add("process_name", {{"args", {{"name", processName}}}});
      add("process_sort_index", {{"args", {{"sort_index", process}}}});
    }
    tracks_.insert(trackOf(process, thread));
    add("thread_name", {{"tid", trackOf(process, thread)}, {"args", {{"name", threadName}}}});
  }

  // Viewers round both ends to nanoseconds, and slices that meet must not then overlap.
  void beginSlice(const Place& place, std::size_t process, std::size_t thread, Picoseconds start,
                  Picoseconds end) {
    const std::uint64_t first = start / nanosecond;
    const std::uint64_t duration = (end / nanosecond) - first;
    fmt::format_to(
        std::back_inserter(text),
        FMT_COMPILE(
            ",\n"
            R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"args":{{{})"),
        place.name, process, trackOf(process, thread), first / 1000, first % 1000, duration / 1000,
        duration % 1000, place.arguments);
  }

  std::map<OriginId, Place> origins_;
  std::set<std::size_t> tracks_;  // and processes
};

// The costliest lines and those around them, in the order of their files.
Json listingOf(const Summary& summary) {
  std::map<std::pair<std::string, int>, LineTally> lines;
  for (const Summary::Line& line : summary.lines | std::views::take(maxAnnotatedLines)) {
    const Origin& origin = *line.origin;
    for (int near = std::max(1, origin.line - linesAround); near <= origin.line + linesAround;
         ++near)
      lines[{origin.file, near}];
    lines[{origin.file, origin.line}].add(line.tally);
  }
  Json listing = Json::array();
  for (const auto& [place, tally] : lines) {
    const auto& [file, number] = place;
    const auto source = readSourceLine({file.c_str(), number}, summary.kernel.directory.c_str());
    if (!source && tally.calls == 0) continue;
    const double whole = std::max<Picoseconds>(1, summary.expected(summary.total.time));
    listing.push_back({{"file", file},
                       {"line", number},
                       {"source", source.value_or("")},
                       {"calls", tally.calls},
                       {"each", tally.bytes == 0 ? "" : sizeText(1.0 * tally.bytes / tally.calls)},
                       {"share", summary.estimate ? summary.expected(tally.time) / whole : 0}});
  }
  return listing;
}

}  // namespace

std::string asKernelList(const Profile& profile) {
  Json kernels = Json::array();
  for (const Summary& summary : summarise(profile)) kernels.push_back(jsonOf(summary));
  return dump(kernels);
}

std::string asTrace(const Profile& profile) {
  return fmt::format(
      "{{\"traceEvents\":[{}],\n\"kernels\":{},\n\"timelineIsShortened\":{},\n\"version\":{}}}\n",
      Events(profile.timeline).text, asKernelList(profile), profile.timeline.isShortened,
      formatVersion);
}

std::string asPage(const Profile& profile) {
  Json sections = Json::array();
  for (const Summary& summary : summarise(profile)) {
    const Section section = sectionOf(summary, true);
    Json& entry = sections.emplace_back(Json{{"title", section.title},
                                             {"sentences", section.sentences},
                                             {"savings", Json::array()},
                                             {"tables", Json::array()},
                                             {"listing", listingOf(summary)}});
    for (const Advice& advice : adviseOn(summary))
      entry["savings"].push_back(savingText(summary, advice));
    for (const Table& table : section.tables)
      entry["tables"].push_back({{"alignments", table.alignments}, {"rows", table.rows}});
  }
  constexpr std::string_view slot = "DATA";
  return fmt::format(R"({}{{"sections":{},"trace":{}}}{})", page.substr(0, page.find(slot)),
                     dump(sections), asTrace(profile), page.substr(page.find(slot) + slot.size()));
}

}  // namespace bangcc
