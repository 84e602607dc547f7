"""Cuts libraries of models and runs wedges of a shot, on Dask. It needs the package's `farm` extra."""

from importlib.util import find_spec

if _missing := [name for name in ("distributed", "PIL", "tqdm") if not find_spec(name)]:
    raise ImportError(
        f"spall.farm needs distributed, pillow and tqdm, which spall[farm] brings; {_missing[0]} is missing"
    )

from .library import cut_library
from .results import Results
from .runner import Farm
from .wedges import run_wedge

__all__ = ["Farm", "Results", "cut_library", "run_wedge"]
