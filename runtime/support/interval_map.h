#pragma once

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

namespace bangcc {

// Values for half-open intervals that do not overlap. Neighbours with equal values become one.
// It is a sorted vector: most have a few entries, and Boost.ICL allocates a tree node for each.
template <class Key, class Value = std::monostate>
class IntervalMap {
 public:
  struct Entry {
    Key begin;
    Key end;
    [[no_unique_address]] Value value = {};

    bool operator==(const Entry&) const = default;
  };

  bool operator==(const IntervalMap&) const = default;
  std::span<const Entry> all() const { return entries_; }
  bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }

  // Those that share something with this interval.
  std::span<const Entry> within(Key begin, Key end) const {
    const auto first = entries_.begin() + firstAfter(begin);
    return {first, std::find_if(first, entries_.end(),
                                [&](const Entry& entry) { return entry.begin >= end; })};
  }
  bool meets(Key begin, Key end) const {
    const std::size_t first = firstAfter(begin);
    return first != entries_.size() && entries_[first].begin < end;
  }
  // With one entry.
  bool covers(Key begin, Key end) const {
    const std::size_t first = firstAfter(begin);
    return first != entries_.size() && entries_[first].begin <= begin && end <= entries_[first].end;
  }

  // Calls change for entries that make up exactly this interval. A new one has the default value.
  template <class Change>
  void update(Key begin, Key end, Change change) {
    if (begin == end) return;
    const std::size_t first = splitAt(begin);
    std::size_t index = first;
    for (Key next = begin; next < end; next = entries_[index++].end) {
      const Key found = index == entries_.size() ? end : std::min(end, entries_[index].begin);
      if (next < found) {
        entries_.insert(entries_.begin() + index, {next, found});
      } else if (entries_[index].end > end) {
        splitAt(end);
      }
      change(entries_[index]);
    }
    join(first == 0 ? 0 : first - 1, std::min(index + 1, entries_.size()));
  }
  void assign(Key begin, Key end, const Value& value = {}) {
    // Most extend a neighbour, which needs no entry of their own.
    const auto next = entries_.begin() + firstAfter(begin);
    if (begin == end || (next != entries_.end() && next->begin < end))
      return update(begin, end, [&](Entry& entry) { entry.value = value; });
    const bool joinsNext = next != entries_.end() && next->begin == end && next->value == value;
    if (next != entries_.begin() && next[-1].end == begin && next[-1].value == value) {
      next[-1].end = joinsNext ? next->end : end;
      if (joinsNext) entries_.erase(next);
    } else if (joinsNext) {
      next->begin = begin;
    } else {
      entries_.insert(next, {begin, end, value});
    }
  }

  void erase(Key begin, Key end) {
    if (!meets(begin, end)) return;
    const std::size_t first = splitAt(begin);
    const std::size_t last = splitAt(end);
    entries_.erase(entries_.begin() + first, entries_.begin() + last);
  }
  void eraseAll(const Value& value) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.value == value; });
  }

 private:
  std::size_t firstAfter(Key key) const {
    return std::ranges::partition_point(entries_, [&](const Entry& entry) {
      return entry.end <= key;
    }) - entries_.begin();
  }

  // Returns the index of the first entry from there on.
  std::size_t splitAt(Key key) {
    const std::size_t index = firstAfter(key);
    if (index == entries_.size() || entries_[index].begin >= key) return index;
    entries_.insert(entries_.begin() + index, entries_[index]);
    entries_[index].end = entries_[index + 1].begin = key;
    return index + 1;
  }

  void join(std::size_t first, std::size_t last) {
    std::size_t kept = first;
    for (std::size_t index = first + 1; index < last; ++index) {
      const Entry& entry = entries_[index];
      if (entry.begin == entries_[kept].end && entry.value == entries_[kept].value) {
        entries_[kept].end = entry.end;
      } else if (++kept != index) {
        entries_[kept] = entry;
      }
    }
    entries_.erase(entries_.begin() + kept + 1, entries_.begin() + last);
  }

  std::vector<Entry> entries_;
};

template <class Key>
using IntervalSet = IntervalMap<Key>;

}  // namespace bangcc
