"""pack.py ENGINE VERSION ZIP: packs the add-on, with the folder that holds its engine."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

SOURCES = Path(__file__).parent / "spall_blender"


def main(engine: Path, version: str, output: Path) -> None:
    numbers = f"({version.replace('.', ', ')})"
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for path in sorted([*SOURCES.glob("*.py"), *SOURCES.glob("*.toml")]):
            text = path.read_text(encoding="utf-8").replace('version = "0.0.0"', f'version = "{version}"')
            archive.writestr(
                f"{SOURCES.name}/{path.name}", text.replace('"version": (0, 0, 0)', f'"version": {numbers}')
            )
        archive.write(SOURCES.parents[2] / "LICENSE", f"{SOURCES.name}/LICENSE")
        archive.writestr(f"{SOURCES.name}/engine/choices.json", subprocess.check_output([engine / "spall-bake"]))
        for path in sorted(engine.rglob("*")):
            archive.write(path, f"{SOURCES.name}/engine/{path.relative_to(engine)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
