// Arm's vector header has a bfloat16_t of its own. Reading it first puts that under another name.
#pragma once

#define bfloat16_t arm_bfloat16_t
#include <arm_neon.h>
#undef bfloat16_t
