import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "examples/python"))


@pytest.fixture(scope="session", autouse=True)
def triton_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.mktemp("triton")))
        yield


@pytest.fixture
def root():
    return ROOT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current one, with the listings that the manual speaks of."""
    (tmp_path / "gemm.sass").write_bytes((ROOT / "examples/sgemm.sm_86.sass").read_bytes())
    (tmp_path / "gemm.s").write_bytes((ROOT / "examples/sgemm.gfx1100.s").read_bytes())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def launches(monkeypatch):
    """Gives Triton a driver for an A100 that runs nothing, and lists each launch's kernel."""
    from types import SimpleNamespace

    from triton.backends.compiler import GPUTarget
    from triton.runtime import driver

    launched = []
    fake = SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", 80, 32),
        launcher_cls=lambda source, metadata: lambda *arguments: launched.append(metadata),
        utils=SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": 166912},
            load_binary=lambda *arguments: (None, 1, 0, 0, 1024),
        ),
    )
    monkeypatch.setattr(driver, "_active", fake)
    return launched
