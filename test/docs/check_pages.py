"""Runs the wrong and the right kernel of each check's page, and compares with the page's report."""

import os
import re
import subprocess
import sys
from pathlib import Path

OPTIONAL: set[str] = {"filter-layout", "leak", "nonfinite"}
LAUNCH: str = """
void launch(float* data) { example<<<cnrtDim3_t{4, 1, 1}, cnrtFuncTypeUnion1, nullptr>>>(data); }
"""
MAIN: str = """
int main() {
  void* data = nullptr;
  CNRT_CHECK(cnrtMalloc(&data, 4096));
  CNRT_CHECK(cnrtMemset(data, 0, 4096));
  launch(static_cast<float*>(data));
  cnrtQueueSync(nullptr);
  cnrtFree(data);
}
"""


def run(kernel: str, check: str, seconds: str) -> subprocess.CompletedProcess[str]:
    Path("example.mlu").write_text(kernel + ("" if "void launch" in kernel else LAUNCH) + MAIN)
    chip: str = "mtp_372" if check == "nonfinite" else "MLU270"
    optional: dict[str, str] = {"BANGCC_CHECKS": check} if check in OPTIONAL else {}
    return subprocess.run(
        ["bangcc", "-fsanitize=bang", f"--bang-mlu-arch={chip}", "--run", "example.mlu"],
        env=os.environ | optional | {"BANGCC_THREADS": "1", "BANGCC_TIMEOUT": seconds},
        capture_output=True,
        text=True,
        check=False,
    )


docs: Path = Path(sys.argv[1])
names: list[str] = re.findall(r"\(checks/([\w-]+)\.md\)", (docs / "checks.md").read_text())
assert sorted(set(names)) == sorted(page.stem for page in (docs / "checks").iterdir())
for name in sorted(set(names)):
    page: str = (docs / "checks" / f"{name}.md").read_text()
    wrong, report, right = re.findall(r"```\w*\n(.*?)```", page, re.DOTALL)[:3]
    printed: str = run(wrong, name, "0.1" if name == "timeout" else "0").stderr
    assert f"[bang-{name}]" in report and printed.startswith(report), f"{name}:\n{printed}"
    mended: subprocess.CompletedProcess[str] = run(right, name, "0")
    assert (mended.returncode, mended.stderr) == (0, ""), f"{name}:\n{mended.stderr}"
