"""The lit suites. ctest passes the build folder as `prefix` and LLVM's programs as `llvm_tools`."""

# ruff: noqa: F821 (lit defines config and lit_config)

import os
import subprocess
from pathlib import Path

import lit.formats

prefix: Path = Path(lit_config.params["prefix"])
root: Path = Path(__file__).parent.parent

config.name = "bangcc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlu", ".test"]
config.excludes = ["Inputs", "bench", "sweep", "unit"]
config.test_source_root = str(root / "test")
config.test_exec_root = str(prefix / "test" / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(prefix / "bin"), lit_config.params["llvm_tools"], os.environ["PATH"]]
)
config.environment["BANGCC_CACHE"] = str(prefix / "test" / "header-cache")
config.recursiveExpansionLimit = 4
if "ospke" in Path("/proc/cpuinfo").read_text().split():
    config.available_features.add("protection-keys")

libgcc: Path = Path(subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True).strip())
strict: str = "-Wall -Wextra -Werror"
check: str = "%t.exe 2>&1 | FileCheck %s --implicit-check-not=bang-"
emitted: str = f"-std=c++17 -O2 {strict} -fno-strict-aliasing -ffp-contract=off"
config.substitutions += [
    # Builds and runs %{source}, then does the same with its translation under both compilers.
    (
        "%{check-everywhere}",
        f"bangcc {strict} %{{flags}} %{{source}} -o %t.exe && {check}"
        " && bangcc --emit-cpp %{flags} %{source} -o %t.cpp"
        f" && g++ %{{emitted}} %t.cpp %{{cnrt}} -o %t.exe && {check}"
        f" && clang++ %{{emitted}} %t.cpp %{{cnrt}} -o %t.exe && {check}",
    ),
    ("%{source}", "%s"),
    ("%{flags}", ""),
    ("%{seed}", lit_config.params.get("seed", "1")),
    ("%{emitted}", emitted),
    ("%{gcc-library}", f"--gcc-install-dir={libgcc.parent}"),
    ("%{cnrt}", "-I%{prefix}/include -L%{prefix}/lib64 -Wl,-rpath,%{prefix}/lib64 -lcnrt"),
    ("%{split}", "rm -rf %t && split-file --leading-lines %s %t && cd %t"),
    ("%{read-trace}", f'python3 "{root}/test/Inputs/check_trace.py"'),
    ("%{samples}", f'"{root}/samples"'),
    ("%{prefix}", f'"{prefix}"'),
]
