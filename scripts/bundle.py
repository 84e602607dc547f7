"""bundle.py BINARY LIBRARIES LICENCES [HEADER...]: copies the shared libraries that BINARY needs, and their licences.

Only the C library is left to the user's machine. Each HEADER stands for a package that was compiled into BINARY.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

C_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so")
PREFIX = os.environ.get("CONDA_PREFIX") if os.environ.get("SPALL_TOOLCHAIN") != "system" else None


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed(binary):
    found = dict(re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", output("ldd", binary), re.M))
    for name, path in found.items():
        if path == "not found":
            sys.exit(f"{binary} needs {name}, which is not on this machine")
    return {name: Path(path).resolve() for name, path in found.items() if not C_LIBRARY.match(name)}


def unpacked(record):
    """The package's folder in conda's cache, which alone has its licences. It is fetched again if that was cleaned."""
    folder = Path(record.get("extracted_package_dir") or "")
    if (folder / "info/about.json").exists():
        return folder
    with tempfile.TemporaryDirectory() as scratch:
        output(os.environ["SPALL_CONDA"], "create", "--yes", "--quiet", "--no-deps", "--prefix", f"{scratch}/env",
               "--override-channels", "--channel", "conda-forge", "{name}={version}={build}".format(**record))
        again = next(Path(scratch, "env/conda-meta").glob(record["name"] + "-[0-9]*.json"))
        return Path(json.loads(again.read_text())["extracted_package_dir"])


def conda_licences(record):
    info = unpacked(record) / "info"
    files = [path for path in (info / "licenses").rglob("*") if path.is_file()]
    files = files or [Path(PREFIX, path) for path in record["files"] if path.startswith("share/licenses/")]
    home = json.loads((info / "about.json").read_text()).get("home", "")
    return record["name"], "{name} {version}, under {license}. Source: ".format(**record) + home, files


def debian_licences(path):
    # dpkg may know a file of /usr/lib by its older place.
    name = output("dpkg-query", "--search", "*" + str(path).removeprefix("/usr")).split(":")[0]
    version = output("dpkg-query", "--show", "--showformat=${Version}", name)
    return name, f"{name} {version}. Source: apt-get source {name}", [Path("/usr/share/doc", name, "copyright")]


def main(binary, libraries, licences, *headers):
    records = [json.loads(path.read_text()) for path in Path(PREFIX, "conda-meta").glob("*.json")] if PREFIX else []
    owners = {Path(PREFIX, file): record for record in records for file in record["files"]}
    copies = needed(binary)
    Path(libraries).mkdir(parents=True, exist_ok=True)
    for name, path in copies.items():
        subprocess.run(["strip", "--strip-unneeded", "-o", Path(libraries, name), path], check=True)
    included = [Path(PREFIX or "/usr", "include", header) for header in headers]
    for path in [*copies.values(), *filter(Path.exists, included)]:
        name, notice, files = conda_licences(owners[path]) if path in owners else debian_licences(path)
        if not files:
            sys.exit(f"no licence was found for {path}")
        if "GCC-exception" in notice:
            files += filter(Path.exists, [Path("/usr/share/common-licenses/GPL-3")])
        folder = Path(licences, name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ORIGIN").write_text(notice + "\n")
        for file in files:
            shutil.copyfile(file, folder / file.name)


main(*sys.argv[1:])
