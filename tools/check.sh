#!/usr/bin/env bash
# Installs missing packages, builds, then checks format and lint and runs the tests.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" clang-format-19 clang-tidy-22 libclang-rt-19-dev \
  ccache gdb git libdnnl-dev libgtest-dev libopenblas-dev llvm-19-tools make opencl-c-headers \
  pkgconf python3 shellcheck
build -DBANGCC_BUILD_TESTS=ON -DBANGCC_WERROR=ON

echo "== format"
# The lit tests are laid out for their line numbers.
{
  find include lib runtime samples test tools -name '*.cpp' -print0 -o -name '*.h' -print0
  find samples test/bench -name '*.mlu*' -print0
} | xargs -0 clang-format-19 --dry-run --Werror

echo "== shellcheck"
shellcheck .ci/run tools/*.sh test/bench/run.sh

# Debian 12 does not package ruff. Only the tests have Python.
echo "== ruff"
PATH=$PATH:$PWD/build/ruff/bin
if ! command -v ruff >/dev/null && command -v micromamba >/dev/null; then
  micromamba create --quiet -y -p "$PWD/build/ruff" -c conda-forge ruff
fi
if command -v ruff >/dev/null || [[ -n ${CI:-} ]]; then
  ruff check --no-cache test
  ruff format --no-cache --check test
else
  echo "skipped: install ruff or micromamba to check the tests' Python"
fi

echo "== tests"
ctest --test-dir build --output-on-failure

# Version 22 skips system headers, which took version 19 two thirds of its time.
echo "== clang-tidy"
run-clang-tidy-22 -p build -quiet -j "$(nproc)" '\.cpp$' >build/tidy.log 2>&1 || {
  grep -v 'warnings generated' build/tidy.log
  exit 1
}
# It cannot parse BANG C, so it gets the samples and the benchmarks as translated.
mkdir -p build/translated
for sample in samples/*/*.mlu; do
  build/bin/bangcc --emit-cpp "$sample" -o "build/translated/$(basename "$sample").cpp"
done
for bench in test/bench/*.mlu; do
  build/bin/bangcc --emit-cpp --bang-mlu-arch=mtp_592 -Isamples/gemm "$bench" \
    -o "build/translated/$(basename "$bench").cpp"
done
find build/translated -name '*.cpp' -print0 | xargs -0 -P "$(nproc)" -I '{}' \
  clang-tidy-22 --quiet --config-file=.clang-tidy '{}' -- -std=c++17 -isystem build/include
echo "All checks passed."
