@tool
extends RefCounted
## From Godot's meshes and values to Spall's, and back.

const Handle := preload("handle.gd")
const PALETTES: JSON = preload("palettes.json")
## By the number that the native library gives.
const KINDS: PackedStringArray = [
	"stone", "concrete", "brick", "mortar", "wood", "metal", "glass", "ceramic", "tile", "ice"
]

static var _plain: Dictionary[Vector2i, Material] = {}


## Vectors and quaternions become lists, as in a scene file.
static func to_json(options: Dictionary) -> String:
	return JSON.stringify(_listed(options), "", true, true)


static func pose_of(transform: Transform3D) -> Dictionary:
	return {"position": transform.origin, "rotation": transform.basis.get_rotation_quaternion()}


## Without its scale or mirror, which `Basis.get_scale` holds.
static func rigid(transform: Transform3D) -> Transform3D:
	return Transform3D(Basis(transform.basis.get_rotation_quaternion()), transform.origin)


## Lines and points are left out.
static func arrays_of(mesh: Mesh) -> Array[Array]:
	var surfaces: Array[Array] = []
	for surface: int in mesh.get_surface_count():
		var listed := mesh as ArrayMesh
		var is_solid := not listed or listed.surface_get_primitive_type(surface) == Mesh.PRIMITIVE_TRIANGLES
		surfaces.append(mesh.surface_get_arrays(surface) if is_solid else [])
	return surfaces


static func native_mesh(mesh: Mesh, scale: Vector3) -> Handle:
	return Handle.new(SpallNative.mesh_create(arrays_of(mesh), scale))


## The materials are those of `source`, where there is one and it has them, and otherwise suit the `kind`.
static func drawn_mesh(surfaces: Dictionary, kind: int, source: MeshInstance3D) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for surface: int in surfaces:
		var material: Material = null
		if source:
			material = source.get("interior_material") if surface < 0 else source.get_active_material(surface)
		var arrays: Array = surfaces[surface]
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		if not material and (surface < 0 or not source):
			material = plain_material(kind)
		mesh.surface_set_material(mesh.get_surface_count() - 1, material)
	return mesh


## [param tone] runs from -2 to 2, and tells one brick from the next.
static func plain_material(kind: int, tone := 0) -> Material:
	var key := Vector2i(kind, tone)
	if not _plain.has(key):
		var palette: Dictionary = PALETTES.data[KINDS[kind]]
		var material := StandardMaterial3D.new()
		for i: int in 3:
			material.albedo_color[i] = lerpf(palette.dark[i], palette.light[i], 0.5 + 0.25 * tone * palette.variation)
		material.albedo_color = material.albedo_color.linear_to_srgb()
		material.roughness = palette.roughness
		material.metallic = palette.metallic
		if palette.opacity < 1:
			material.albedo_color.a = palette.opacity
			material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		_plain[key] = material
	return _plain[key]


static func _listed(value: Variant) -> Variant:
	match typeof(value):
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return [value.x, value.y, value.z]
		TYPE_QUATERNION:
			return [value.x, value.y, value.z, value.w]
		TYPE_ARRAY, TYPE_PACKED_VECTOR3_ARRAY:
			var list := []
			for item: Variant in value:
				list.append(_listed(item))
			return list
		TYPE_DICTIONARY:
			var object := {}
			for key: Variant in value:
				object[key] = _listed(value[key])
			return object
	return value
