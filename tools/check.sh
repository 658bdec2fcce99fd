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
  echo "== ruff"
  "$python" -m ruff check --no-cache runtime samples test
  "$python" -m ruff format --no-cache --check runtime samples test
fi

echo "== lit"
ctest --test-dir build --output-on-failure --tests-regex '^lit$'

# The Python tests leave a core idle.
echo "== the other tests, clang-tidy and mypy"
nice tools/analyse.sh "$python" &
analysis=$!
status=0
ctest --test-dir build --output-on-failure --parallel "$(nproc)" --exclude-regex '^lit$' || status=$?
wait "$analysis"
((status == 0))
if [[ -n $python ]]; then
  echo "All checks passed."
else
  echo "All checks passed, but those that need PyTorch were skipped."
fi
