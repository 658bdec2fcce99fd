#!/usr/bin/env bash
# Installs missing packages, builds into build/, and runs the GEMM sample.
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}"
build -DBANGCC_BUILD_SAMPLES=ON
build/samples/gemm_sample
echo "To use it: export NEUWARE_HOME=${PWD@Q}/build PATH=${PWD@Q}/build/bin:\$PATH"
