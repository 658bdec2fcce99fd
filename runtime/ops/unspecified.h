#pragma once

#include <span>

#include "ops/invocation.h"

namespace bangcc {

// For the results whose inputs were outside the call's range: those with a byte of 1 here.
inline void noteUnspecified(const Call& call, std::string message, std::byte* results,
                            ElementType type, std::span<const std::uint8_t> outside) {
  Core& core = *Core::current();
  const auto report = std::make_shared<const Report>(Report{
      .check = Check::Range,
      .site = call.site,
      .message = std::move(message),
      .notes = {"the card's result is then unspecified, and differs from the one computed here"},
      .isWarning = true});
  // The first element is never padding.
  if (outside.front() != 0) {
    core.raise(*report);
    return;
  }
  const auto resultOf = [&](auto place) {
    return results + ((place - outside.begin()) * sizeOf(type));
  };
  for (auto begin = std::ranges::find(outside, 1); begin != outside.end();) {
    const auto end = std::find(begin, outside.end(), 0);
    core.executor().notify(&Observer::markUnspecified, {resultOf(begin), resultOf(end)}, report);
    begin = std::find(end, outside.end(), 1);
  }
}

}  // namespace bangcc
