#!/usr/bin/env bash
# run.sh [SUITE...]: builds the benchmarks, and runs each case beside its peer.
# A ratio is the peer's cost over ours. A wrong result stops the run; a missed goal says SHORT.
# BANGCC_ISA=avx2 holds the peers to AVX2 as well.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"

declare -A commands=(
  [gemm]="bench/matrix_bench gemm"
  [matmul]="bench/matrix_bench matmul"
  [conv]="bench/matrix_bench conv"
  [tiled]=bench/tiled_bench
  [scheduler]=bench/scheduler_bench
  [scalar]=bench/scalar_bench
  [compile]=bench/compile_bench
  [intrinsics]=sweep/intrinsics_sweep
  [sanitizer]=bench/sanitizer_bench
  [python]=bangcc
)
all=(gemm matmul conv tiled scheduler scalar compile intrinsics sanitizer python)
(($#)) || set -- "${all[@]}"
targets=()
for suite; do
  if [[ -z $suite || -z ${commands[$suite]:-} ]]; then
    echo "usage: test/bench/run.sh [SUITE...], with any of: ${all[*]}" >&2
    exit 2
  fi
  targets+=("$(basename "${commands[$suite]% *}")")
done

install_packages "${build_packages[@]}" libdnnl-dev libgtest-dev libopenblas-dev llvm-22-tools \
  ocl-icd-opencl-dev pkgconf pocl-opencl-icd python3

march=native
if [[ ${BANGCC_ISA:-} == avx2 ]]; then
  march=haswell
  export OPENBLAS_CORETYPE=Haswell ONEDNN_MAX_CPU_ISA=AVX2
  export POCL_LLVM_CPU_NAME=haswell POCL_KERNELLIB_NAME=avx2
elif grep -qw avx512vl /proc/cpuinfo; then
  # OpenBLAS takes a processor that is newer than itself for an old one.
  export OPENBLAS_CORETYPE=${OPENBLAS_CORETYPE:-SkylakeX}
fi

# With the tests on, building everything would take minutes more.
[[ -e build/CMakeCache.txt ]] || build -DBANGCC_BUILD_SAMPLES=ON
cmake -B build -DBANGCC_BUILD_TESTS=ON -DBANGCC_SWEEP_MARCH="$march" --log-level=WARNING
cmake --build build --parallel "$(nproc)" --target "${targets[@]}"

echo "$(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2), ${BANGCC_ISA:-any} ISA"
for suite; do
  echo "== $suite"
  if [[ $suite == python ]]; then
    find_python
    PYTHONPATH=build/python "${python:?}" test/bench/python_bench.py
  else
    read -ra command <<<"${commands[$suite]}"
    "build/test/${command[0]}" "${command[@]:1}"
  fi
done
