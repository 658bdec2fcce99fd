#include "bangcc/Driver/compare.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

#include "bangcc/Driver/command_line.h"
#include "support/units.h"

namespace bangcc {
namespace {

namespace json = llvm::json;

constexpr std::int64_t newestVersion = 2;

// An entry of a profile's "kernels", or the sum of several.
struct ProfiledKernel {
  std::string name;
  std::string shape;
  std::optional<double> time;
  std::string bound;
  std::map<std::string, double> counts;  // by the row's label, as the next two
  std::map<std::string, double> traffic;
  std::map<std::string, double> memory;
  std::map<std::string, std::string> advice;  // by kind

  void add(const ProfiledKernel& other) {
    if (other.time > time) bound = other.bound;
    time = time && other.time ? std::optional(*time + *other.time) : std::nullopt;
    shape = "all shapes";
    for (const auto& [label, value] : other.counts) counts[label] += value;
    for (const auto& [label, value] : other.traffic) traffic[label] += value;
    for (const auto& [label, value] : other.memory) memory[label] = std::max(memory[label], value);
    advice.insert(other.advice.begin(), other.advice.end());
  }
};

struct StoredProfile {
  std::int64_t version = 1;
  std::vector<ProfiledKernel> kernels;
};

// The members of the objects in the file that matter here.
struct Amounts {
  double calls = 0;
  double multiplyAdds = 0;
  double bytes = 0;
  std::optional<double> declaredBytes;
  std::string kind;
  std::string message;
};

bool fromJSON(const json::Value& value, Amounts& amounts, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.mapOptional("calls", amounts.calls) &&
         object.mapOptional("multiplyAdds", amounts.multiplyAdds) &&
         object.mapOptional("bytes", amounts.bytes) &&
         object.map("declaredBytes", amounts.declaredBytes) &&
         object.mapOptional("kind", amounts.kind) && object.mapOptional("message", amounts.message);
}

std::string shapeOf(const json::Object& kernel) {
  const json::Object* shape = kernel.getObject("shape");
  const json::Array* dim = shape == nullptr ? nullptr : shape->getArray("dim");
  if (dim == nullptr) return "";
  std::vector<std::int64_t> sides;
  for (const json::Value& side : *dim) sides.push_back(side.getAsInteger().value_or(0));
  return fmt::format("{}, {}", shape->getString("type").value_or("").str(),
                     fmt::join(sides, " x "));
}

bool fromJSON(const json::Value& value, ProfiledKernel& kernel, json::Path path) {
  json::ObjectMapper object(value, path);
  std::optional<std::string> bound;
  std::map<std::string, double> transfers;
  std::map<std::string, Amounts> families;
  std::map<std::string, Amounts> memories;
  std::vector<Amounts> advice;
  if (!object || !object.map("name", kernel.name) ||
      !object.map("estimatedMicroseconds", kernel.time) || !object.map("bound", bound) ||
      !object.map("launches", kernel.counts["Launches"]) ||
      !object.map("tasks", kernel.counts["Tasks"]) ||
      !object.map("barriers", kernel.counts["Arrivals at barriers"]) ||
      !object.map("bytes", kernel.traffic) || !object.map("transfers", transfers) ||
      !object.map("operations", families) || !object.map("memory", memories) ||
      !object.map("advice", advice))
    return false;
  kernel.bound = bound.value_or("-");
  kernel.shape = shapeOf(*value.getAsObject());
  for (const auto& [direction, count] : transfers) kernel.counts[direction + " transfers"] = count;
  for (const auto& [family, amounts] : families) {
    kernel.counts["Calls: " + family] = amounts.calls;
    kernel.counts["Multiply-adds"] += amounts.multiplyAdds;
  }
  for (const auto& [space, amounts] : memories) {
    // Version 1 has only what is declared.
    kernel.memory[space + " declared"] = amounts.declaredBytes.value_or(amounts.bytes);
    if (amounts.declaredBytes) kernel.memory[space + " touched"] = amounts.bytes;
  }
  for (const Amounts& each : advice) kernel.advice.emplace(each.kind, each.message);
  return true;
}

bool fromJSON(const json::Value& value, StoredProfile& profile, json::Path path) {
  const json::Value* trace =
      value.getAsObject() == nullptr ? nullptr : value.getAsObject()->get("trace");
  json::ObjectMapper object(trace == nullptr ? value : *trace, path);
  return object && object.mapOptional("version", profile.version) &&
         (profile.version > newestVersion || object.map("kernels", profile.kernels));
}

StoredProfile readProfile(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    throw DriverError(fmt::format("cannot read '{}': {}", path, file.getError().message()));
  llvm::StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  if (text.starts_with("<"))
    text =
        text.split(R"(<script id="data" type="application/json">)").second.split("</script>").first;
  llvm::Expected<StoredProfile> profile = json::parse<StoredProfile>(text, "the file");
  if (!profile) {
    throw DriverError(fmt::format("'{}' is not a profile that BANGCC_PROFILE has written: {}", path,
                                  llvm::toString(profile.takeError())));
  }
  if (profile->version > newestVersion)
    throw DriverError(fmt::format("'{}' is from a later bangcc than this one", path));
  return *profile;
}

std::string rowOf(std::string_view label, std::string_view before, std::string_view after,
                  std::string_view change = "") {
  return llvm::StringRef(fmt::format("  {:<42}{:>12}{:>12}  {}", label, before, after, change))
             .rtrim()
             .str() +
         '\n';
}

std::string timeRow(std::optional<double> before, std::optional<double> after) {
  std::string change;
  if (before && after && *before > 0 && *after > 0) {
    const double ratio = std::max(*before / *after, *after / *before);
    change = ratio < 1.005 ? "the same"
                           : fmt::format("{:.2f}x {}", ratio, after < before ? "faster" : "slower");
  }
  return rowOf("Estimated card time", before ? timeText(*before) : "none",
               after ? timeText(*after) : "none", change);
}

std::string changedRows(std::map<std::string, double> before, std::map<std::string, double> after,
                        std::string (*textOf)(double)) {
  for (const auto& [label, value] : after) before.try_emplace(label);
  std::string text;
  for (const auto& [label, old] : before) {
    const double now = after[label];
    if (now != old)
      text += rowOf(label, textOf(old), textOf(now),
                    old == 0 ? "" : fmt::format("{:+.0f}%", 100 * (now - old) / old));
  }
  return text;
}

std::string titleOf(const ProfiledKernel& kernel) {
  return kernel.shape.empty() ? kernel.name : fmt::format("{} ({})", kernel.name, kernel.shape);
}

std::string changesOf(ProfiledKernel before, ProfiledKernel after, bool isSameVersion) {
  std::string text = titleOf(before);
  if (titleOf(after) != text) text += " -> " + titleOf(after);
  text += '\n' + rowOf("", "Old", "New") + timeRow(before.time, after.time);
  if (before.bound != after.bound) text += rowOf("Bound by", before.bound, after.bound);
  // What version 1 does not count has not changed from zero.
  for (ProfiledKernel* kernel : {&before, &after}) {
    if (isSameVersion) break;
    kernel->counts.erase("Calls: Scalar loads and stores");
    std::erase_if(kernel->memory, [](const auto& row) { return row.first.ends_with("touched"); });
  }
  text += changedRows(before.traffic, after.traffic, sizeText) +
          changedRows(before.counts, after.counts, [](double count) {
    return fmt::format("{:.0f}", count);
  }) + changedRows(before.memory, after.memory, sizeText);
  for (const auto& [kind, message] : before.advice) {
    if (!after.advice.contains(kind))
      text += fmt::format("  Advice that is gone: {} [{}]\n", message, kind);
  }
  for (const auto& [kind, message] : after.advice) {
    if (!before.advice.contains(kind))
      text += fmt::format("  New advice: {} [{}]\n", message, kind);
  }
  return text + '\n';
}

ProfiledKernel sumOf(llvm::ArrayRef<ProfiledKernel> kernels) {
  if (kernels.empty()) return {};
  ProfiledKernel sum = kernels.front();
  for (const ProfiledKernel& kernel : kernels.drop_front()) sum.add(kernel);
  return sum;
}

}  // namespace

std::string compareProfiles(const std::string& oldPath, const std::string& newPath) {
  const std::array profiles = {readProfile(oldPath), readProfile(newPath)};
  using Sides = std::array<std::vector<ProfiledKernel>, 2>;
  llvm::MapVector<llvm::StringRef, Sides> byName;
  for (std::size_t side = 0; side < profiles.size(); ++side) {
    for (const ProfiledKernel& kernel : profiles[side].kernels)
      byName[kernel.name][side].push_back(kernel);
  }
  const auto isOnlyIn = [](std::size_t side) {
    return [side](const auto& entry) { return entry.second[1 - side].empty(); };
  };
  // One that is gone and one that is new are taken to be the same, renamed.
  if (llvm::count_if(byName, isOnlyIn(0)) == 1 && llvm::count_if(byName, isOnlyIn(1)) == 1) {
    const auto renamed = llvm::find_if(byName, isOnlyIn(1));
    llvm::find_if(byName, isOnlyIn(0))->second[1] = renamed->second[1];
    byName.erase(renamed);
  }

  const bool isSameVersion = profiles[0].version == profiles[1].version;
  std::string text = byName.empty() ? "No kernel ran in either.\n" : "";
  for (auto& [name, sides] : byName) {
    auto& [before, after] = sides;
    if (before.empty() || after.empty()) {
      const ProfiledKernel kernel = sumOf(before.empty() ? after : before);
      text += fmt::format("{} is only in the {} profile{}\n\n", titleOf(kernel),
                          before.empty() ? "new" : "old",
                          kernel.time ? ": " + timeText(*kernel.time) : "");
      continue;
    }
    if (before.size() != after.size()) sides = {{{sumOf(before)}, {sumOf(after)}}};
    for (const auto& [old, now] : llvm::zip(before, after))
      text += changesOf(old, now, isSameVersion);
  }
  if (byName.size() > 1)
    text +=
        "All kernels\n" + timeRow(sumOf(profiles[0].kernels).time, sumOf(profiles[1].kernels).time);
  if (!isSameVersion) {
    text +=
        "note: two releases wrote these, and their estimates and advice come from different "
        "models; "
        "compare the counts\n";
  }
  return text;
}

}  // namespace bangcc
