import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest


@pytest.fixture
def installed(tmp_path):
    """The wheel, unpacked away from the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    return tmp_path / "site"


@pytest.mark.slow
async def test_the_wheel_holds_all_that_init_and_the_demo_need(installed, terminal):
    packages = {each.name for each in installed.iterdir() if "dist-info" not in each.name}
    assert packages == {"sayso", "sayso_bot"}
    (installed / "sayso_bot/starter_config/mark").touch()
    terminal.env["PYTHONPATH"] = str(installed)
    await terminal.run("init")
    assert (terminal.folder / "config/mark").exists()
    demo = await terminal.serve("demo", "--port", "0")
    async with httpx.AsyncClient(trust_env=False) as http:
        assert "<title>" in (await http.get(demo.url)).text
