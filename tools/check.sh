#!/usr/bin/env bash
# Installs missing packages, builds, then checks format and lint and runs the tests.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" clang-format-22 clang-tidy-22 libclang-rt-22-dev \
  ccache gdb git libdnnl-dev libgtest-dev libopenblas-dev llvm-22-tools make opencl-c-headers \
  pkgconf python3 shellcheck
find_python
build -DBANGCC_BUILD_TESTS=ON -DBANGCC_WERROR=ON -DBANGCC_TEST_PYTHON="$python"

echo "== format"
# The lit tests are laid out for their line numbers.
{
  find include lib runtime samples test tools -name '*.cpp' -print0 -o -name '*.h' -print0
  find samples test/bench -name '*.mlu*' -print0
} | xargs -0 clang-format-22 --dry-run --Werror

echo "== shellcheck"
shellcheck .ci/run tools/*.sh test/bench/run.sh

if [[ -n $python ]]; then
  echo "== ruff and mypy"
  "$python" -m ruff check --no-cache runtime samples test
  "$python" -m ruff format --no-cache --check runtime samples test
  "$python" -m mypy --cache-dir build/mypy
fi

echo "== tests"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"

echo "== clang-tidy"
# Clang refuses the flags that only GCC has.
mkdir -p build/tidy
sed -E 's/ -f(no-(thread-jumps|split-paths|tree-[a-z-]+)|vect-cost-model=[a-z]+)//g' \
  build/compile_commands.json >build/tidy/compile_commands.json
run-clang-tidy-22 -p build/tidy -quiet -j "$(nproc)" '\.(cpp|cxx)$' >build/tidy.log 2>&1 || {
  grep -v 'warnings generated' build/tidy.log
  exit 1
}
# It cannot parse BANG C, so it gets the samples and the benchmarks as translated.
mkdir -p build/translated
for sample in samples/*/*.mlu; do
  build/bin/bangcc --emit-cpp --bang-mlu-arch=mtp_372 "$sample" \
    -o "build/translated/$(basename "$sample").cpp"
done
for bench in test/bench/*.mlu; do
  build/bin/bangcc --emit-cpp --bang-mlu-arch=mtp_592 -Isamples/gemm "$bench" \
    -o "build/translated/$(basename "$bench").cpp"
done
find build/translated -name '*.cpp' -print0 | xargs -0 -P "$(nproc)" -I '{}' \
  clang-tidy-22 --quiet --config-file=.clang-tidy '{}' -- -std=c++17 -isystem build/include
if [[ -z $python ]]; then
  echo "All checks passed, but those that need PyTorch were skipped."
  exit
fi
# Users' machines build these, against their own PyTorch. One file of them all reads its headers once.
printf '#include "%s"\n' "$PWD"/runtime/python/torch_mlu/backend/*.cpp >build/backend.cpp
mapfile -t torch_flags < <("$python" -c 'import sysconfig, torch.utils.cpp_extension as torch
for folder in [*torch.include_paths(), sysconfig.get_path("include")]: print("-isystem" + folder)')
printf '%s\0' build/backend.cpp samples/layer-norm/extension.cpp | xargs -0 -P 2 -I '{}' \
  clang-tidy-22 --quiet --config-file=.clang-tidy --checks='clang-diagnostic-*' '{}' -- -std=c++20 \
  -Wall -Wextra -DTORCH_EXTENSION_NAME=extension -Iruntime/python/torch_mlu/csrc \
  -isystem build/python/torch_mlu/csrc -isystem build/include "${torch_flags[@]}"
echo "All checks passed."
