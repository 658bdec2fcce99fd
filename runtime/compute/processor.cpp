// Chooses the instructions to use, as the library loads.
#include "compute/processor.h"

#include <hwy/targets.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "bangcc/registers.h"
#include "support/settings.h"

namespace bangcc {

bool hasHalfInstructions = false;

namespace compute {
namespace {

Processor chooseInstructions() {
#ifdef __x86_64__
  const InstructionSet limit = settings().instructionSet;
  hwy::DisableTargets((limit != InstructionSet::Avx512 ? HWY_AVX3 : 0) |
                      (limit == InstructionSet::Baseline ? HWY_AVX2 : 0));
  // Highway's AVX2 includes F16C.
  hasHalfInstructions = (hwy::SupportedTargets() & HWY_AVX2) != 0;
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());

  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  const bool has512 =
      __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_AVX512VNNI) != 0;
  const bool has256 =
      __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
  return {has256 && limit == InstructionSet::Avx512, has512};
#else
  return {};
#endif
}

}  // namespace

// Before the tables of loops are chosen.
__attribute__((init_priority(101))) const Processor processor = chooseInstructions();

}  // namespace compute
}  // namespace bangcc
