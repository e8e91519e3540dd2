"""docs/python.md, followed literally."""

import os
import re
import subprocess
import sys
from pathlib import Path


def test_the_examples_run_and_print_what_is_shown(root):
    page = (root / "docs/python.md").read_text()
    Path("test_example.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))

    def run(*words, **variables):
        done = subprocess.run(
            [sys.executable, *words], capture_output=True, text=True, env=os.environ | variables, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    printed = run("test_example.py")
    # The figures change with Triton's version.
    [shown] = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    for line in shown.splitlines():
        assert line.split("  ")[0] in printed
    run("-m", "pytest", "test_example.py", WARPWAVE_UPDATE_BASELINE="1")
    assert "1 passed" in run("-m", "pytest", "test_example.py")
