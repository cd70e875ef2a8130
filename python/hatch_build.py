"""Builds the package for pip with the project's own configure and make.

SW_CONFIGURE holds options for configure, such as --without-cuda. With SW_WHEEL_TREE, it only packs
what scripts/build-wheel has laid out in that folder.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder

EXTENSION = Path("python/site/swsearch/_core.abi3.so")


def need(found: object, what: str, package: str) -> None:
    if not found:
        sys.exit(f"swsearch needs {what}; on Debian and Ubuntu, install {package}")


def run(folder: Path, *command: str) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode != 0:
        sys.exit(f"swsearch: {shlex.join(command)} failed, for the reason above")


def make_configure(source: Path) -> None:
    if not (source / "configure").exists():
        tools = {"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool"}
        for program, package in tools.items():
            need(shutil.which(program), f"{program} to build from a checkout", package)
        run(source, "autoreconf", "-i")


def copy_source(root: str, folder: Path) -> None:
    """A tree that has been configured in place cannot serve a second build."""
    for file in SdistBuilder(root).recurse_included_files():
        copy = folder / file.relative_path
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file.path, copy)


def compile_package(folder: Path) -> Path:
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit(
            "swsearch cannot be built for a free-threaded Python; use the ordinary build, "
            "in which its searches also run in parallel"
        )
    need(Path(sysconfig.get_path("include"), "Python.h").exists(), "Python.h", "python3-dev")
    need(shutil.which("make"), "GNU make", "make")
    need(os.environ.get("CC") or shutil.which("cc") or shutil.which("gcc"), "a C compiler", "gcc")
    make_configure(folder)
    options = shlex.split(os.environ.get("SW_CONFIGURE", ""))
    run(folder, "sh", "configure", "-q", f"PYTHON={sys.executable}", *options)
    jobs = os.environ.get("SW_JOBS", len(os.sched_getaffinity(0)))
    run(folder, "make", "-s", f"-j{jobs}", "config.h")
    run(folder, "make", "-s", f"-j{jobs}", str(EXTENSION))
    return folder / EXTENSION.parent


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            make_configure(Path(self.root))
            return
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp310-abi3-{platform}")
        if tree := os.environ.get("SW_WHEEL_TREE"):
            outside = f"swsearch-{self.metadata.version}.data"
            build_data["force_include"] |= {
                f"{tree}/swsearch": "swsearch",
                f"{tree}/scripts": f"{outside}/scripts",
                f"{tree}/data": f"{outside}/data",
            }
            return
        self.work = TemporaryDirectory(prefix="swsearch-")  # removed when the backend ends
        folder = Path(self.work.name)
        copy_source(self.root, folder)
        build_data["force_include"][str(compile_package(folder))] = "swsearch"
