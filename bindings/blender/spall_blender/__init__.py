"""Spall in Blender. The add-on writes a scene file, has the engine play it, and makes objects of the result."""

import bpy

from . import operators, panel, settings

# `./dev plugins` puts the version here and in the manifest.
bl_info = {
    "name": "Spall",
    "description": "Fracture objects, see their loads and bake their collapse",
    "author": "The Spall project",
    "version": (0, 0, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Spall",
    "category": "Physics",
}

_register, _unregister = bpy.utils.register_classes_factory((*settings.CLASSES, *operators.CLASSES, *panel.CLASSES))


def register() -> None:
    _register()
    settings.attach()


def unregister() -> None:
    operators.cancel_job()
    settings.detach()
    _unregister()
