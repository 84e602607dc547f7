"""How pip builds the package from a clone or a git URL.

With conda that is `./dev wheel`, which brings every library. Otherwise scikit-build-core uses the system's.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

TOOLS = ["scikit-build-core>=1.1", "nanobind>=2.12,<3"]


def _uses_dev() -> bool:
    tools = ("micromamba", "mamba", "conda", os.environ.get("MAMBA_EXE"), os.environ.get("CONDA_EXE"))
    has_conda = any(tool and shutil.which(tool) for tool in tools)
    is_usual_python = sys.platform == "linux" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return has_conda and is_usual_python and os.environ.get("SPALL_TOOLCHAIN") != "system"


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return [] if _uses_dev() else [*TOOLS, *(tool for tool in ("cmake", "ninja") if not shutil.which(tool))]


def get_requires_for_build_sdist(config_settings: Any = None) -> list[str]:
    return TOOLS


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    if not _uses_dev():
        from scikit_build_core import build

        return build.build_wheel(wheel_directory, config_settings, metadata_directory)
    # These are pip's isolation, which would hide the toolchain's own packages from its Python.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    subprocess.run(["bash", "dev", "wheel"], env={**environment, "SPALL_PYTHON": sys.executable}, check=True)
    (wheel,) = Path("build").glob("spall-*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    from scikit_build_core import build

    return build.build_sdist(sdist_directory, config_settings)
