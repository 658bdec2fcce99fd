#pragma once

// An m x k matrix by one that is stored transposed, as n x k.
struct GemmShape {
  int m;
  int k;
  int n;
};

// With a square window, and no padding.
struct ConvShape {
  int images;
  int height;
  int width;
  int channels;
  int filters;
  int window;
  int stride;

  int outHeight() const { return ((height - window) / stride) + 1; }
  int outWidth() const { return ((width - window) / stride) + 1; }
};
