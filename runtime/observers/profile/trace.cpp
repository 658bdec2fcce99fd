#include "observers/profile/trace.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <string_view>

#include "observers/profile/advice.h"
#include "observers/profile/tables.h"
#include "report/report.h"

namespace bangcc {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* trackNames[] = {"IO", "Move", "Compute", "Scalar and barriers"};

constexpr std::string_view page =
#include "profile_page.inc"
    ;

// A page ends its script at a '<', even within a string. Source that is not UTF-8 is shown as far
// as it can be.
void write(std::ostream& out, const Json& value) {
  const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::size_t done = 0;
  for (std::size_t next = 0; (next = text.find('<', done)) != std::string::npos; done = next + 1)
    out << std::string_view(text).substr(done, next - done) << "\\u003c";
  out << std::string_view(text).substr(done);
}

Json countsOf(const LineTally& tally) {
  return {{"calls", tally.calls}, {"bytes", tally.bytes}, {"multiplyAdds", tally.multiplyAdds}};
}

void addListsOf(const Summary& summary, Json& kernel) {
  const auto estimated = [&](Picoseconds time) {
    return summary.estimate ? Json(microseconds(time)) : Json();
  };
  for (const auto& [origin, family, tally] : summary.lines) {
    Json& line = kernel["lines"].emplace_back(
        Json{{"file", origin->file}, {"line", origin->line}, {"call", origin->name}});
    line.update(countsOf(tally));
    line["estimatedMicroseconds"] = estimated(tally.time);
  }
  for (std::size_t index = 0; index < summary.cores.size(); ++index) {
    const CoreTally& core = summary.cores[index];
    if (core.tasks == 0) continue;
    kernel["cores"].push_back({{"name", nameOfCore(index)},
                               {"tasks", core.tasks},
                               {"calls", core.calls},
                               {"barriers", core.barriers},
                               {"estimatedBusyMicroseconds", estimated(core.busy)},
                               {"estimatedWaitMicroseconds", estimated(core.waiting)}});
  }
  for (const auto& [space, used, buffers] : summary.memories) {
    Json& memory =
        kernel["memory"][nameOf(space)] = {{"bytes", used},
                                           {"capacity", summary.kernel.chip->capacity(space)},
                                           {"buffers", Json::array()}};
    for (const Buffer& buffer : buffers)
      memory["buffers"].push_back(
          {{"name", buffer.name}, {"bytes", buffer.size}, {"declaredAt", buffer.place}});
  }
  for (const Advice& advice : adviseOn(summary)) {
    kernel["advice"].push_back({{"kind", advice.kind},
                                {"file", advice.site.file},
                                {"line", advice.site.line},
                                {"message", advice.message}});
  }
}

Json jsonOf(const Summary& summary) {
  const KernelProfile& profile = summary.kernel;
  Json kernel = {
      {"name", profile.name},
      {"file", profile.file},
      {"line", profile.line},
      {"chip", profile.chip->name()},
      {"launches", profile.launches},
      {"tasks", profile.tasks},
      {"estimatedMicroseconds", summary.estimate ? Json(microseconds(*summary.estimate)) : Json()},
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
  addListsOf(summary, kernel);
  return kernel;
}

// A process is a core, and a thread one of its pipelines. Process 1 has the launches.
void writeEvents(std::ostream& out, const Timeline& timeline) {
  const char* separator = "\n";
  const auto add = [&](const Json& event) { write(out << std::exchange(separator, ",\n"), event); };
  std::set<std::size_t> named;
  const auto trackOf = [&](std::size_t process, std::size_t thread, const auto& processName,
                           const char* threadName) {
    const std::size_t track = 1000 + (process * pipelineCount) + thread;
    if (named.insert(process).second) {
      add({{"ph", "M"},
           {"name", "process_name"},
           {"pid", process},
           {"args", {{"name", processName()}}}});
      add({{"ph", "M"},
           {"name", "process_sort_index"},
           {"pid", process},
           {"args", {{"sort_index", process}}}});
    }
    if (named.insert(track).second)
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", process},
           {"tid", track},
           {"args", {{"name", threadName}}}});
    return track;
  };
  // Viewers round both ends to nanoseconds, and slices that meet must not then overlap.
  const auto addSlice = [&](const std::string& name, std::size_t process, std::size_t track,
                            Picoseconds start, Picoseconds length, Json arguments) {
    const std::uint64_t first = start / 1000;
    const std::uint64_t last = (start + length) / 1000;
    add({{"ph", "X"},
         {"name", name},
         {"pid", process},
         {"tid", track},
         {"ts", first / 1e3},
         {"dur", (last - first) / 1e3},
         {"args", std::move(arguments)}});
  };

  for (const auto& [kernel, start, length] : timeline.launches) {
    const auto title = [&] {
      return timeline.isShortened ? "estimated card time (shortened)" : "estimated card time";
    };
    addSlice(kernel->name, 1, trackOf(1, 0, title, "Launches"), start, length,
             {{"line", describe({kernel->file.c_str(), kernel->line})}});
  }
  std::map<OriginId, Json> places;
  for (const Slice& slice : timeline.slices) {
    const Origin& origin = originOf(slice.origin);
    Json& place = places[slice.origin];
    if (place.is_null()) place = {{"line", describe(origin.site())}, {"source", sourceOf(origin)}};
    place["calls"] = slice.calls;
    place["bytes"] = slice.bytes;
    const auto pipeline = static_cast<std::size_t>(slice.pipeline);
    const std::size_t track = trackOf(slice.core + 2, pipeline,
                                      [&] { return nameOfCore(slice.core); }, trackNames[pipeline]);
    addSlice(origin.name, slice.core + 2, track, slice.start, slice.length, place);
  }
}

}  // namespace

void writeTrace(std::ostream& out, std::span<const Summary> summaries, const Timeline& timeline) {
  Json kernels = Json::array();
  for (const Summary& summary : summaries) kernels.push_back(jsonOf(summary));
  // The events are written one by one, since a tree of them would take far more memory.
  out << R"({"traceEvents":[)";
  writeEvents(out, timeline);
  write(out << "],\n\"kernels\":", kernels);
  write(out << ",\n\"timelineIsShortened\":", timeline.isShortened);
  out << "}\n";
}

void writePage(std::ostream& out, std::span<const Summary> summaries, const Timeline& timeline) {
  Json sections = Json::array();
  for (const Summary& summary : summaries) {
    const Section section = sectionOf(summary, true);
    Json& entry = sections.emplace_back(Json{
        {"title", section.title}, {"sentences", section.sentences}, {"tables", Json::array()}});
    for (const Table& table : section.tables)
      entry["tables"].push_back({{"alignments", table.alignments}, {"rows", table.rows}});
  }
  constexpr std::string_view slot = "DATA";
  out << page.substr(0, page.find(slot));
  write(out << "{\"sections\":", sections);
  writeTrace(out << ",\"trace\":", summaries, timeline);
  out << "}" << page.substr(page.find(slot) + slot.size());
}

}  // namespace bangcc
