"""Install what the tests need into `.venv`, then run them. Further arguments go to pytest."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def run(*command: object) -> None:
    if status := subprocess.run([str(word) for word in command], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install() -> None:
    if not BIN.exists():
        run(sys.executable, "-m", "venv", VENV)
    run(BIN / "python", "-m", "pip", "install", "--quiet", "uv")
    uv = [BIN / "uv", "pip", "install", "--quiet", "--python", BIN / "python", "--compile-bytecode"]
    run(*uv, "--only-binary", ":all:", "--requirement", "requirements.lock")
    run(*uv, "--no-deps", "--editable", ".")
    run(BIN / "python", "-m", "compileall", "-q", "cli", "ingest", "query", "shared")


if __name__ == "__main__":
    install()
    if sys.argv[1:] != ["--install-only"]:
        os.environ["PATH"] = os.pathsep.join([str(BIN), str(ROOT / ".tools" / "bin"), os.environ["PATH"]])
        run(BIN / "python", "-m", "pytest", "--numprocesses=2", *sys.argv[1:])
