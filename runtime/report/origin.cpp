#include "report/origin.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "support/immortal.h"
#include "support/process_state.h"

namespace bangcc {
namespace {

struct Origins {
  std::mutex mutex;
  std::map<Origin, OriginId> ids;
  std::vector<const Origin*> byId = {nullptr};
};

OriginId intern(const char* name, Site site, const KernelSource* kernel, OriginId caller) {
  auto& origins = immortal<Origins>();
  const std::lock_guard lock(origins.mutex);
  const auto [entry, isNew] =
      origins.ids.try_emplace(Origin{name, site.file == nullptr ? "" : site.file, site.line,
                                     kernel == nullptr ? "" : kernel->name,
                                     kernel == nullptr ? "" : kernel->module->directory, caller},
                              origins.byId.size());
  if (isNew) origins.byId.push_back(&entry->first);
  return entry->second;
}

}  // namespace

__thread CallStack callStack;

const Origin& originOf(OriginId id) {
  auto& origins = immortal<Origins>();
  const std::lock_guard lock(origins.mutex);
  return *origins.byId[id];
}

OriginId originOnHost(const Call& call) { return intern(call.name, call.site, nullptr, 0); }

void addCalls(OriginId caller, std::vector<std::string>& notes, Report& report) {
  while (caller != 0) {
    const Origin& call = originOf(caller);
    notes.push_back("in " + call.name + ", called at " + describe(call.site()));
    report.scopes.push_back(call.name);
    caller = call.caller;
  }
}

void addOther(OriginId id, std::string text, Report& report) {
  const Origin& origin = originOf(id);
  report.other = {origin.site(), origin.directory.c_str(), std::move(text)};
  report.scopes.push_back(origin.kernel);
  addCalls(origin.caller, report.other->notes, report);
}

void OriginCache::begin(const Kernel& kernel) {
  // The entries are found by addresses, which the next library to load may have too.
  if (&kernel != kernel_ || unloads_ != unloads) {
    entries_ = {};
    victims_ = {};
  }
  kernel_ = &kernel;
  outermost = 0;
  unloads_ = unloads;
}

OriginId OriginCache::chainOf(const Frame* frame) {
  if (frame == nullptr) return 0;
  if (frame->origin != 0) return frame->origin;
  // Recursion shows once, or the chains would have no bound.
  for (const Frame* outer = frame->outer; outer != nullptr; outer = outer->outer) {
    if (outer->function == frame->function) return frame->origin = chainOf(outer);
  }
  return frame->origin = find(frame->function, frame->calledAt, chainOf(frame->outer));
}

void OriginCache::refill(Entry& entry, const char* name, Site site, OriginId caller) {
  const auto victim = std::ranges::find_if(
      victims_, [&](const Entry& each) { return each.is(name, site, caller); });
  if (victim != victims_.end()) return std::swap(entry, *victim);
  if (entry.name != nullptr) victims_[victimCount_++ % victims_.size()] = entry;
  entry = {name, site, caller, intern(name, site, &kernel_->source, caller)};
}

}  // namespace bangcc
