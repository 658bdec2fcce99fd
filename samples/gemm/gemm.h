// C = A * B, from a scalar loop to a pipeline over all of an MLU270. C is m x n halves.
#pragma once

#include <cnrt.h>

// A is m x k halves and B is k x n halves. Step 2 takes at most 256 on each side.
struct HalfGemm {
  void* c;
  void* a;
  void* b;
  int m;
  int k;
  int n;
};

void launchStep1(const HalfGemm& gemm, cnrtQueue_t queue);
void launchStep2(const HalfGemm& gemm, cnrtQueue_t queue);

// A is m x k bytes and B is stored transposed, as n x k bytes. C is scaled by 2^position.
// m and k are at most 256. Except for launchPadded, 64 divides k and 256 divides n.
struct ByteGemm {
  void* c;
  int8_t* a;
  int8_t* b;
  int m;
  int k;
  int n;
  int position;
};

void launchStep3(const ByteGemm& gemm, cnrtQueue_t queue);
void launchStep4(const ByteGemm& gemm, cnrtQueue_t queue);
void launchStep5(const ByteGemm& gemm, cnrtQueue_t queue);
void launchStep6(const ByteGemm& gemm, cnrtQueue_t queue);
void launchPadded(const ByteGemm& gemm, cnrtQueue_t queue);
