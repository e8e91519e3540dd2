"""The functions, held to the command."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import warpwave

ONE = {"kernel": "sgemm_8x8", "block_size": 256}
LAUNCH = {**ONE, "grid": (10, 10), "args": ["ptr", "ptr", "ptr", 1280]}
FLAGS = "--kernel sgemm_8x8 --block-size 256"


def command(words):
    program = Path(sys.executable).with_name("warpwave")
    return subprocess.run([program, *words.split()], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: warpwave.analyze("gemm.sass", **ONE), "analyze gemm.sass"),
        (lambda: warpwave.analyze(Path("gemm.s"), memory="L2", waves=2, **ONE), "analyze gemm.s --memory l2 --waves 2"),
        (lambda: warpwave.compare("gemm.sass", "gemm.s", **ONE), "compare gemm.sass gemm.s"),
        (lambda: warpwave.predict("gemm.s", **LAUNCH), "predict gemm.s --grid 10x10 --args ptr,ptr,ptr,1280"),
        (lambda: warpwave.check("gemm.s", min_fma_utilization=50, **ONE), "check gemm.s --min-fma-utilization 50"),
        (lambda: warpwave.tune("gemm.sass", **ONE), "tune gemm.sass"),
    ],
)
def test_a_result_is_the_commands_json(call, words):
    assert call().to_dict() == json.loads(command(f"{words} {FLAGS} --format json").stdout)


def test_text_and_bytes_are_read_as_the_file_is():
    [expected] = warpwave.analyze("gemm.s", **ONE)
    text = Path("gemm.s").read_text()
    for listing in (text, text.replace("\n", "\r\n"), text.encode(), text.encode("utf-16")):
        [kernel] = warpwave.analyze(listing, **ONE)
        assert kernel.hot_region == expected.hot_region
        assert "/" not in kernel.file


def test_results_have_fields_rows_and_tables():
    launches = warpwave.predict(["gemm.sass", "gemm.s"], **LAUNCH)
    assert [it.flops for it in launches] == [2 * 1280**3] * 2
    assert list(pandas.DataFrame(launches.rows())["target"]) == ["sm_86", "gfx1100"]
    assert "Bound by" in str(launches)
    assert pickle.loads(pickle.dumps(launches)).to_dict() == launches.to_dict()
    with pytest.raises(AttributeError, match="no field 'seconds'"):
        _ = launches[0].seconds

    marked = Path("gemm.sass").read_text().replace("sgemm_8x8", "<b>k")
    table = warpwave.analyze(marked, block_size=256)._repr_html_()
    assert "&lt;b&gt;k" in table and "<b>" not in table


def test_a_verdict_is_true_only_if_it_passes():
    assert warpwave.check("gemm.s", min_fma_utilization=50, **ONE)
    assert not warpwave.check("gemm.s", min_fma_utilization=99, **ONE)
    doubted = warpwave.check(
        Path("gemm.s").read_text().replace("v_dual_fmac_f32", "v_frob"), min_fma_utilization=1, **ONE
    )
    assert not doubted and doubted.outcome == "cannot_tell"


def test_outputs_are_the_commands_and_replace_no_input():
    chart = warpwave.plot("gemm.s", chart="cycles", output="own.svg", **ONE)
    command(f"plot gemm.s --chart cycles -o command.svg {FLAGS}")
    assert chart._repr_svg_() == Path("own.svg").read_text() == Path("command.svg").read_text()
    assert chart.png().startswith(b"\x89PNG") and chart.rows()
    before = Path("gemm.s").read_bytes()
    for write in (warpwave.report, warpwave.tune):
        with pytest.raises(warpwave.Error):
            write("gemm.s", output="gemm.s", **ONE)
    assert Path("gemm.s").read_bytes() == before


@pytest.mark.parametrize(
    ("listing", "options", "flags"),
    [("absent.s", {}, ""), ("gemm.s", {"kernel": "none"}, "--kernel none"), ("gemm.s", {"device": "x"}, "--device x")],
)
def test_an_error_has_the_commands_message(listing, options, flags):
    with pytest.raises(warpwave.Error) as raised:
        warpwave.analyze(listing, **options)
    refusal = command(f"analyze {listing} {flags}")
    assert refusal.returncode == 2 and str(raised.value) in refusal.stderr


@pytest.mark.parametrize(
    "options",
    [{"block_size": 0}, {"block_size": 2.5}, {"shared_bytes": -1}, {"waves": 2**70}, {"lines": "x"}, {"memory": "l9"}],
)
def test_a_bad_value_is_an_error_that_names_it(options):
    with pytest.raises(warpwave.Error, match=next(iter(options))):
        warpwave.analyze("gemm.s", **options)


def test_other_mistakes_have_their_own_kinds():
    with pytest.raises(TypeError, match="blocksize"):
        warpwave.analyze("gemm.s", blocksize=256)
    with pytest.raises(warpwave.CannotLaunch):
        warpwave.predict("gemm.s", shared_bytes=100_000, **LAUNCH)
    for junk in (b"", b"\x7fELF" + bytes(100), "no listing\nat all", []):
        with pytest.raises(warpwave.Error):
            warpwave.analyze(junk)


def test_python_runs_while_a_call_waits():
    # Were the GIL held while the pipe is read, nothing could fill it.
    script = """if True:
        import os, threading, warpwave
        os.mkfifo("pipe.s")
        threading.Timer(0.5, lambda: open("pipe.s", "w").write(open("gemm.s").read())).start()
        print(len(warpwave.analyze("pipe.s")))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, check=True).stdout == b"3\n"


def test_the_result_classes_follow_the_schemas(root):
    declared = subprocess.run(
        [sys.executable, root / "bindings/python/declare_findings.py"], capture_output=True, check=True
    )
    assert declared.stdout == Path(warpwave.findings.__file__).read_bytes()


def test_mypy_knows_the_types():
    Path("use.py").write_text(
        "import warpwave\n"
        "time: float = warpwave.predict('gemm.s', grid=(4, 4), block_size=256)[0].microseconds\n"
        "name: int = warpwave.analyze('gemm.s')[0].name\n"
        "warpwave.analyze('gemm.s', blocksize=256)\n"
    )
    said = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "use.py"], capture_output=True, text=True, check=False
    )
    assert [line.split(":")[1] for line in said.stdout.splitlines() if ": error:" in line] == ["3", "4"]
