// The sanitizer's findings in words.
#pragma once

#include "checks/report.h"
#include "sanitizer/history.h"
#include "sanitizer/pipelines.h"

namespace bangcc {

// How reports name the loads and stores of scalar code.
inline constexpr const char* scalarCode = "scalar code";

// The element size is that of the access, where it has one.
Report explainRace(const Call& call, Access access, std::size_t elementSize, const Region& region,
                   const Visit& visit);
Report explainHazard(const Call& call, const Operand& operand, Pipeline pipeline,
                     const Region& region, const Pipelines::Hazard& hazard);
Report explainUndefinedUse(const Call& call, std::size_t elementSize, const Region& region,
                           Bytes bytes);
Report explainUndefinedResult(const Call& call, const Region& region, Bytes bytes);

// Adds a note for each device call that leads to an access, and lets suppressions name them.
void addCalls(OriginId caller, std::vector<std::string>& notes, Report& report);

}  // namespace bangcc
