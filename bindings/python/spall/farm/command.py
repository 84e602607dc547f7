"""The `spall-farm` command."""

import argparse
import json
import sys
from typing import Any

from ..errors import BadInputError, Error
from .library import cut_library
from .results import Results
from .runner import Farm
from .wedges import run_wedge


def _value(text: str) -> Any:
    """JSON, or else a plain word."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _values(text: str) -> list[Any]:
    values = _value(f"[{text}]")
    return values if isinstance(values, list) else [_value(word.strip()) for word in text.split(",")]


def _pairs(texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not (key and equals) or key in pairs:
            raise BadInputError(f"{text}: give each key once, as KEY=VALUE")
        pairs[key] = value
    return pairs


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="spall-farm", description="Runs Spall on many processes or machines.")
    commands = parser.add_subparsers(dest="command", required=True)
    cut = commands.add_parser("cut", help="cut every model of a library")
    cut.add_argument("models", nargs="+", help="files, or folders to search")
    cut.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a model's key, as in pieces=50")
    wedge = commands.add_parser("wedge", help="bake a scene with every combination of some values")
    wedge.add_argument("scene")
    wedge.add_argument(
        "--vary", action="append", required=True, metavar="PATH=VALUE,...", help="as in events.0.explode.tnt=0.5,1,2"
    )
    wedge.add_argument("--steps", type=int, help="by default the scene's duration, or else 600")
    wedge.add_argument("--form", choices=["glb", "skinned", "usdz"], default="glb")
    for command in (cut, wedge):
        command.add_argument("-o", "--output", required=True, metavar="FOLDER")
        command.add_argument("--scheduler", metavar="ADDRESS", help="of Dask, in place of local processes")
        command.add_argument("--workers", type=int, metavar="N", help="local processes; 0 works in this one")
        command.add_argument("--render", action="store_true", help="draw the contact sheet with Vulkan")
        command.add_argument("--allow-outside-files", action="store_true", help="let models read outside their folders")
        command.add_argument("-q", "--quiet", action="store_true", help="print no progress and no table")
    return parser


def _run(given: argparse.Namespace) -> Results:
    farm = Farm(
        scheduler=given.scheduler,
        workers=given.workers,
        progress=not given.quiet,
        render=given.render,
        allow_outside_files=given.allow_outside_files,
    )
    if given.command == "cut":
        keys = {key: _value(text) for key, text in _pairs(given.set).items()}
        if own := keys.keys() & {"farm", "threads", "progress"}:
            raise BadInputError(f"--set: {min(own)} is not a key of a model")
        return cut_library(given.models, given.output, farm, **keys)
    vary = {path: _values(text) for path, text in _pairs(given.vary).items()}
    return run_wedge(given.scene, given.output, vary, steps=given.steps, form=given.form, farm=farm)


def main() -> None:
    given = _parser().parse_args()
    try:
        results = _run(given)
    except Error as error:
        print(f"spall-farm: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInputError) else 1)
    except KeyboardInterrupt:
        print("spall-farm: stopped. What is finished is kept: run it again to go on", file=sys.stderr)
        sys.exit(130)
    if not given.quiet:
        print(results)
    for row in results.rows:
        if note := row["error"] or row["warnings"]:
            print(f"{'error' if row['error'] else 'warning'}: {row['output']}: {note}", file=sys.stderr)
    sys.exit(2 if results.failed else 0)
