"""What the add-on keeps in a .blend file, as `spall` on objects, materials and scenes."""

import zlib
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .engine import choices

SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
ROLES = [
    ("NONE", "None", "Takes no part"),
    ("BREAKABLE", "Breakable", "Is cut into bonded pieces"),
    ("COLLIDER", "Collider", "Stands or moves as it is animated, and never gives way"),
    ("REGION", "Region", "An empty's box or sphere, which acts on the pieces whose centres it holds"),
    ("CHARGE", "Charge", "An empty that explodes"),
]
_MORE_KEYS = 'More keys of a scene file, as a JSON object such as {"max_hulls": 16}, in metres with y up'


def _menu(key: str, *first: str) -> list[tuple[str, str, str, int]]:
    """A file stores an item's number, so that comes from its name, and outlasts additions to the list."""
    labels = {name: name.replace("_", " ").replace("-", " ").title() for name in (*first, *choices()[key])}
    return [(name, label, "", zlib.crc32(name.encode()) % 2**20) for name, label in labels.items()]


def _is_breakable(_: Any, candidate: Any) -> bool:
    return bool(candidate.spall.role == "BREAKABLE")


class ObjectSettings(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", items=ROLES)
    more: StringProperty(name="More Keys", description=_MORE_KEYS)

    material: EnumProperty(name="Material", items=_menu("material"), default="stone")
    pieces: IntProperty(name="Pieces", default=100, min=1, soft_max=2000, max=100_000)
    pattern: EnumProperty(name="Pattern", items=_menu("pattern", "automatic"), default="automatic")
    focus: PointerProperty(name="Focus", description="Where the pattern centres", type=bpy.types.Object)
    seed: IntProperty(name="Seed", default=1, min=0)
    fill: EnumProperty(name="Fill", description="What the surface encloses", items=_menu("fill"), default="automatic")
    roughness: FloatProperty(name="Roughness", description="Of fresh faces", min=0, soft_max=0.1, unit="LENGTH")
    inside: PointerProperty(name="Inside", description="How fresh faces look", type=bpy.types.Material)
    fixed: BoolProperty(name="Fixed at Base", description="Fix the pieces on which it stands")
    standing_strength: BoolProperty(name="Always Stands", description="Make each bond as strong as its load needs")
    velocity: FloatVectorProperty(name="Velocity", subtype="VELOCITY", unit="VELOCITY")
    hold: BoolProperty(name="Held", description="Stay whole, and follow its own animation, until a frame")

    action: EnumProperty(
        name="Action",
        items=[
            ("break", "Break", "Break the pieces loose, at a frame"),
            ("remove", "Remove", "Take the pieces away, at a frame"),
            ("weaken", "Weaken", "Make their bonds weaker, at a frame"),
            ("pin", "Pin", "Fix the pieces where they are"),
            ("protect", "Protect", "Let nothing break the pieces apart"),
            ("detail", "Small Pieces", "Cut finer here"),
        ],
    )
    target: PointerProperty(name="Only", description="Leave others alone", type=bpy.types.Object, poll=_is_breakable)
    frame: IntProperty(name="Frame", default=12)
    strength: FloatProperty(name="Strength", description="The share that is left", default=0.1, min=0.0001, max=1)
    tnt: FloatProperty(name="TNT (kg)", default=5, min=1e-6, soft_max=100, precision=3)

    # How the object was before its pieces took its place.
    is_replaced: BoolProperty()
    was_hidden: BoolProperty()
    was_unrendered: BoolProperty()


class MaterialSettings(bpy.types.PropertyGroup):
    material: EnumProperty(
        name="Material",
        description="What the faces with this look are made of",
        items=_menu("material", "as_object"),
        default="as_object",
    )


class Piece(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object)


class SceneSettings(bpy.types.PropertyGroup):
    ground: BoolProperty(name="Ground", description="A fixed plane at z = 0", default=True)
    effort: FloatProperty(name="Effort", description="Multiplies the solver's substeps", default=1, min=0.1, max=100)
    more: StringProperty(name="More Keys", description=_MORE_KEYS)

    # Only what is listed here is ever deleted, so the artist's own copies of pieces stay.
    pieces: CollectionProperty(type=Piece)
    collection: PointerProperty(type=bpy.types.Collection)
    summary: StringProperty()
    warnings: StringProperty()


CLASSES = (ObjectSettings, MaterialSettings, Piece, SceneSettings)
_OWNERS = {"Object": ObjectSettings, "Material": MaterialSettings, "Scene": SceneSettings}


def attach() -> None:
    for owner, group in _OWNERS.items():
        getattr(bpy.types, owner).spall = PointerProperty(type=group)


def detach() -> None:
    for owner in _OWNERS:
        del getattr(bpy.types, owner).spall


def suits(role: str, item: Any) -> bool:
    return role == "NONE" or item.type in (("EMPTY",) if role in ("REGION", "CHARGE") else SOLID_TYPES)
