"""The Spall tab of the 3D viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from .describe import FOCUSED_PATTERNS, TIMED_ACTIONS
from .operators import running_job, shows_loads


class _InSidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Spall"


def _fields(layout: Any, settings: Any, *names: str) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(settings, name)


class SPALL_PT_shot(_InSidebar, bpy.types.Panel):
    bl_label = "Shot"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.spall
        row = layout.row(align=True)
        row.scale_y = 1.4
        if job := running_job():
            row.label(text="{} {:.0%}".format(*job.progress), icon="TIME")
            row.operator("spall.cancel")
        else:
            row.operator("spall.fracture")
            row.operator("spall.bake")
        row = layout.row(align=True)
        row.operator("spall.show_loads", depress=shows_loads(context))
        row.operator("spall.clear")
        column = layout.column(align=True)
        for line in filter(None, settings.summary.split(", ")):
            column.label(text=line)
        if shows_loads(context):
            column.label(text="Blue 0, green 12, red 100%")
        for warning in settings.warnings.splitlines()[:5]:
            for i, line in enumerate(textwrap.wrap(warning, max(context.region.width // 9, 16))):
                column.label(text=line, icon="BLANK1" if i else "ERROR")
        _fields(layout, settings, "ground", "effort", "more")


class SPALL_PT_objects(_InSidebar, bpy.types.Panel):
    bl_label = "Objects"

    def draw(self, context: Any) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        grid.operator("spall.assign", text="Breakable").role = "BREAKABLE"
        grid.operator("spall.assign", text="Collider").role = "COLLIDER"
        grid.operator("spall.add", text="Region", icon="ADD").role = "REGION"
        grid.operator("spall.add", text="Charge", icon="ADD").role = "CHARGE"
        item = context.object
        if item is None:
            return
        self.layout.label(text=item.name, icon="OBJECT_DATA")
        if "spall_load" in item:
            self.layout.label(text=f"Load at rest: {item['spall_load']:.1%}")
            # Its object is hidden, and cannot be clicked on.
            item = context.scene.objects.get(item.get("spall_source", ""))
            if item is None:
                return
            self.layout.label(text=f"A piece of {item.name}:")
        self._draw_settings(item)

    def _draw_settings(self, item: Any) -> None:
        layout, own = self.layout, item.spall
        _fields(layout, own, "role")
        if own.role == "BREAKABLE":
            _fields(layout, own, "material")
            for look in dict.fromkeys(slot.material for slot in item.material_slots if slot.material):
                column = layout.column()
                column.use_property_split, column.use_property_decorate = True, False
                column.prop(look.spall, "material", text=look.name, icon="MATERIAL")
            _fields(layout, own, "pieces", "pattern", *["focus"] * (own.pattern in FOCUSED_PATTERNS), "seed", "fill")
            _fields(layout, own, "roughness", "inside", "fixed", "standing_strength", "hold")
            _fields(layout, own, "frame" if own.hold else "velocity")
        elif own.role == "COLLIDER":
            _fields(layout, own, "material")
        elif own.role == "REGION":
            amount = {"weaken": ["strength"], "detail": ["pieces"]}.get(own.action, [])
            _fields(layout, own, "action", "target", *["frame"] * (own.action in TIMED_ACTIONS), *amount)
        elif own.role == "CHARGE":
            _fields(layout, own, "tnt", "frame")
        if own.role != "NONE":
            _fields(layout, own, "more")
            layout.operator("spall.copy_settings")


CLASSES = (SPALL_PT_shot, SPALL_PT_objects)
