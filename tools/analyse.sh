#!/usr/bin/env bash
# analyse.sh [PYTHON]: runs clang-tidy on all code, after a build. With a Python that has PyTorch, it
# also checks the code that needs that.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${1:-}

# Clang refuses the flags that only GCC has.
mkdir -p build/tidy
sed -E 's/ -f(no-(thread-jumps|split-paths|tree-[a-z-]+)|vect-cost-model=[a-z]+)//g; s/ --param=[^ ]+//g' \
  build/compile_commands.json >build/tidy/compile_commands.json
# By itself it might read an older GCC's library, which lacks parts of C++23.
gcc_folder=$(dirname "$(g++ -print-libgcc-file-name)")
run-clang-tidy-22 -p build/tidy -quiet -j "$(nproc)" -extra-arg="--gcc-install-dir=$gcc_folder" \
  '\.(cpp|cxx)$' >build/tidy.log 2>&1 || {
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
[[ -n $python ]] || exit 0
# It uses only one core.
"$python" -m mypy --cache-dir build/mypy &
mypy=$!
# Users' machines build these, against their own PyTorch. One file of them all reads its headers once.
printf '#include "%s"\n' "$PWD"/runtime/python/torch_mlu/backend/*.cpp >build/backend.cpp
mapfile -t torch_flags < <("$python" -c 'import sysconfig, torch.utils.cpp_extension as torch
for folder in [*torch.include_paths(), sysconfig.get_path("include")]: print("-isystem" + folder)')
printf '%s\0' build/backend.cpp samples/layer-norm/extension.cpp | xargs -0 -P 2 -I '{}' \
  clang-tidy-22 --quiet --config-file=.clang-tidy --checks='clang-diagnostic-*' '{}' -- -std=c++20 \
  -Wall -Wextra -DTORCH_EXTENSION_NAME=extension -Iruntime/python/torch_mlu/csrc \
  -isystem build/python/torch_mlu/csrc -isystem build/include "${torch_flags[@]}"
wait "$mypy"
