"""What the panel's buttons do."""

from typing import Any, ClassVar

import bpy
from bpy.props import EnumProperty

from . import result
from .engine import SpallError
from .job import Job
from .settings import ROLES, suits

_job: Job | None = None


def running_job() -> Job | None:
    return _job


def cancel_job() -> None:
    global _job
    job, _job = _job, None
    if job:
        job.close()


def _own_selection(context: Any) -> list[Any]:
    pieces = {piece.object for piece in context.scene.spall.pieces}
    return [item for item in context.selected_objects if item not in pieces and not item.library]


class _Undoable:
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "OBJECT" and _job is None


class SPALL_OT_assign(_Undoable, bpy.types.Operator):
    """Give the selected objects this role"""

    bl_idname, bl_label = "spall.assign", "Assign Role"
    role: EnumProperty(name="Role", items=ROLES, default="BREAKABLE")

    def execute(self, context: Any) -> set[str]:
        suited = [item for item in _own_selection(context) if suits(self.role, item)]
        for item in suited:
            item.spall.role = self.role
        if not suited:
            self.report({"WARNING"}, "None of the selected objects can have that role")
        return {"FINISHED"} if suited else {"CANCELLED"}


class SPALL_OT_copy_settings(_Undoable, bpy.types.Operator):
    """Give the selected objects the role, the material and the other settings of the active one"""

    bl_idname, bl_label = "spall.copy_settings", "Copy to Selected"

    def execute(self, context: Any) -> set[str]:
        if not context.object:
            return {"CANCELLED"}
        given = context.object.spall
        names = given.__annotations__.keys() - {"is_replaced", "was_hidden", "was_unrendered"}
        for item in _own_selection(context):
            for name in names if suits(given.role, item) else ():
                setattr(item.spall, name, getattr(given, name))
        return {"FINISHED"}


class SPALL_OT_add(_Undoable, bpy.types.Operator):
    """Add an empty at the 3D cursor, which acts at the current frame"""

    bl_idname, bl_label = "spall.add", "Add Empty"
    role: EnumProperty(name="Role", items=[role for role in ROLES if role[0] in ("REGION", "CHARGE")])

    def execute(self, context: Any) -> set[str]:
        is_region = self.role == "REGION"
        bpy.ops.object.empty_add(type="CUBE" if is_region else "SPHERE", radius=0.5 if is_region else 0.2)
        empty = context.object
        empty.name, empty.show_in_front = self.role.title(), True
        empty.spall.role, empty.spall.frame = self.role, context.scene.frame_current
        return {"FINISHED"}


class _Working(_Undoable):
    """From a button it works in the background, and from a script it returns when it is done."""

    bakes: bool
    report: Any

    def execute(self, context: Any) -> set[str]:
        try:
            job = self._start(context)
            while not job.wait(0.1):
                pass
            return self._finish(job, context)
        except SpallError as error:
            return self._fail(error)
        finally:
            cancel_job()

    def invoke(self, context: Any, event: Any) -> set[str]:
        try:
            self._own_job = self._start(context)
        except SpallError as error:
            return self._fail(error)
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome = {"CANCELLED"}
        try:
            if _job is not self._own_job or (event.type == "ESC" and event.value == "PRESS"):
                self.report({"INFO"}, "Spall: cancelled, and nothing was changed")
            # In another mode, the undo step would be that mode's.
            elif event.type == "TIMER" and _job.wait(0) and context.mode == "OBJECT":
                outcome = self._finish(_job, context)
            else:
                outcome = {"PASS_THROUGH"}
                if event.type == "TIMER":
                    _show_status(context, "Spall: {} {:.0%}. Esc cancels".format(*_job.progress))
        except SpallError as error:
            self._fail(error)
        finally:
            if outcome != {"PASS_THROUGH"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        if _job is self._own_job:
            cancel_job()
        context.window_manager.event_timer_remove(self._timer)
        _show_status(context, None)

    def _start(self, context: Any) -> Job:
        global _job
        _job = Job(context, self.bakes)
        return _job

    def _finish(self, job: Job, context: Any) -> set[str]:
        summary, warnings = job.finish(context)
        self.report({"INFO"}, f"Spall: {summary}")
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}

    def _fail(self, error: SpallError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


def _show_status(context: Any, text: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(text)
    for area in context.screen.areas if context.screen else ():
        for region in area.regions if area.type == "VIEW_3D" else ():
            if region.type == "UI":
                region.tag_redraw()


class SPALL_OT_fracture(_Working, bpy.types.Operator):
    """Cut the breakable objects, and find their loads at rest"""

    bl_idname, bl_label = "spall.fracture", "Fracture"
    bakes = False


class SPALL_OT_bake(_Working, bpy.types.Operator):
    """Cut the breakable objects, and simulate the scene's frames into keyframes"""

    bl_idname, bl_label = "spall.bake", "Bake"
    bakes = True


class SPALL_OT_cancel(bpy.types.Operator):
    """Stop, and change nothing"""

    bl_idname, bl_label = "spall.cancel", "Cancel"

    def execute(self, context: Any) -> set[str]:
        cancel_job()
        return {"FINISHED"}


class SPALL_OT_clear(_Undoable, bpy.types.Operator):
    """Delete the pieces, and show your own objects again"""

    bl_idname, bl_label = "spall.clear", "Clear"

    def execute(self, context: Any) -> set[str]:
        result.clear(context.scene)
        return {"FINISHED"}


class SPALL_OT_show_loads(bpy.types.Operator):
    """Colour each piece by its worst bond: from blue, through green and yellow, to red at failure"""

    bl_idname, bl_label = "spall.show_loads", "Show Loads"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.space_data and context.space_data.type == "VIEW_3D")

    def execute(self, context: Any) -> set[str]:
        shading = context.space_data.shading
        shading.color_type = "MATERIAL" if shows_loads(context) else "OBJECT"
        shading.type = "SOLID"
        return {"FINISHED"}


def shows_loads(context: Any) -> bool:
    shading = context.space_data.shading
    return bool(shading.type == "SOLID" and shading.color_type == "OBJECT")


CLASSES = (
    SPALL_OT_assign,
    SPALL_OT_copy_settings,
    SPALL_OT_add,
    SPALL_OT_fracture,
    SPALL_OT_bake,
    SPALL_OT_cancel,
    SPALL_OT_clear,
    SPALL_OT_show_loads,
)
