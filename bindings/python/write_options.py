"""write_options.py SCHEMA OUTPUT: writes spall/options.py, the types of keyword arguments, from the scene's schema."""

import json
import keyword
import sys
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

HEAD = '''"""The types of keyword arguments. The build writes this from the schema of scene files."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike
'''
PLAIN_TYPES = {"boolean": "bool", "integer": "int", "number": "float", "string": "str", "object": "Mapping[str, Any]"}


class Types:
    def __init__(self, root: Schema) -> None:
        self.root = root

    def forms(self, schema: Schema) -> list[Schema]:
        """The schema, and all that it refers to or offers as a choice."""
        others = [other for key in ("oneOf", "anyOf", "allOf") for other in schema.get(key, [])]
        if "$ref" in schema:
            target = self.root
            for key in schema["$ref"].split("/")[1:]:
                target = target[key]
            others.append(target)
        return [schema, *(form for other in others for form in self.forms(other))]

    def keys(self, *path: str) -> dict[str, Schema]:
        """Of the object at `path`, or of its items if it is a list."""
        keys = {"": self.root}
        for name in ("", *path):
            forms = self.forms(keys[name])
            forms += [item for form in forms if "items" in form for item in self.forms(form["items"])]
            keys = {}
            for form in forms:
                for key, schema in form.get("properties", {}).items():
                    keys.setdefault(key, {"anyOf": []})["anyOf"].append(schema)
        return keys

    def spell(self, schema: Schema) -> str:
        types = []
        for form in self.forms(schema):
            if values := form.get("enum", [form["const"]] if "const" in form else []):
                types.append(f"Literal{values!r}")
                continue
            kinds = form.get("type", [])
            for kind in [kinds] if isinstance(kinds, str) else kinds:
                is_numeric = kind == "array" and self.spell(form.get("items", {})) in ("int", "float", "ArrayLike")
                types.append(PLAIN_TYPES.get(kind, "ArrayLike" if is_numeric else "Sequence[Any]"))
        return " | ".join(dict.fromkeys(types)) or "Any"


def main(schema: Path, output: Path) -> None:
    types = Types(json.loads(schema.read_text(encoding="utf-8")))
    groups = {
        "Scene": ((), {"$schema"}),
        "Body": (("bodies",), {"name"}),
        "Model": (("models",), {"name", "file"}),
        "Structure": (("structures",), {"name", "kind"}),
        "Bond": (("bonds",), {"name", "a", "b"}),
        "Joint": (("joints",), {"name", "a", "b"}),
        "Motor": (("joints", "motor"), set()),
        "Actions": (("events",), {"step", "time"}),
        "Fire": (("events", "fire"), set()),
        "Shoot": (("events", "shoot"), set()),
        "Explode": (("events", "explode"), set()),
        "Delivery": (("delivery",), set()),
    }
    # What every kind of structure takes is not about its shape.
    kinds = [form["properties"].keys() for form in types.forms(types.root["properties"]["structures"]["items"])[1:]]
    text = HEAD + f"\nPLACING = frozenset({sorted(set.intersection(*map(set, kinds)) - {'kind'})!r})\n"
    for name, (path, left_out) in groups.items():
        text += f"\n\nclass {name}(TypedDict, total=False):\n"
        for key, value in types.keys(*path).items():
            if key not in left_out:
                text += f"    {key}{'_' * keyword.iskeyword(key)}: {types.spell(value)}\n"
    output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
