// Layer norm over the rows of a float matrix, forward and backward.
#pragma once

#include <cnrt.h>

constexpr int maxWidth = 16384;
constexpr int tasks = 8;

void launchForward(cnrtQueue_t queue, float* y, const float* x, const float* weight,
                   const float* bias, int rows, int width, float epsilon);

// Each task sums the gradients of its own rows, so dWeight and dBias have a row for each task.
void launchBackward(cnrtQueue_t queue, float* dx, float* dWeight, float* dBias, const float* dy,
                    const float* x, const float* weight, int rows, int width, float epsilon);
