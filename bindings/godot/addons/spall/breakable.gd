@tool
class_name SpallBreakable
extends MeshInstance3D
## A mesh that breaks by its true loads, inside Godot's own physics.
##
## When the game starts, it is replaced by a [RigidBody3D] for each set of pieces that hold together.
## Under a [SpallWorld], it goes into that world instead.

## A bond gave under [param force], in newtons.
signal bond_broke(point: Vector3, force: Vector3)
## Pieces came away, as [param body]. That is freed if it splits in turn.
signal came_away(body: RigidBody3D)

const Convert := preload("convert.gd")
const Handle := preload("handle.gd")
const Island := preload("island.gd")
## Pieces fit exactly, and would jam at their full size. In metres.
const CLEARANCE := 0.002

@export_group("Cut")
## A preset's name.
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "stone,concrete,reinforced_concrete,brick,wood,glass,ceramic,steel,ice")
var made_of := "concrete"
@export_range(1, 1000, 1, "or_greater") var pieces := 40
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "uniform,radial,directional,shatter,slice-grid,poisson,splinter")
var pattern := "poisson"
@export var cut_seed := 1
## Any other keys that cut a scene file's model. They override those above.
@export var more_cut_options := {}
## For fresh faces. By default, one that suits what it is made of.
@export var interior_material: Material
## Cuts it now and keeps the pieces in the scene, so that the game need not.
@export_tool_button("Cut") var cut_button := _cut_in_editor
## Moves the pieces apart, in the editor only.
@export_range(0, 1, 0.01) var preview_spread := 0.0:
	set(value):
		preview_spread = value
		if Engine.is_editor_hint() and is_inside_tree():
			_preview()

@export_group("Loads")
## Holds the pieces on which it stands.
@export var fixed_at_base := true
## Holds the pieces whose centres lie in these boxes, in the mesh's own coordinates.
@export var pins: Array[AABB] = []
## Makes each bond strong enough for what it carries at rest.
@export var standing_strength := false
## How many bonds one step may solve for. Less keeps frames short, and makes a collapse take longer.
@export_range(100, 100000, 1, "or_greater") var budget := 5000
## Godot has stopped a shot by the time that its target breaks. It gets back this share of the impulse.
@export_range(0, 1, 0.01) var pass_through := 0.6

@export_group("Bodies")
@export_flags_3d_physics var collision_layer := 1
@export_flags_3d_physics var collision_mask := 1
@export var physics_material: PhysicsMaterial

@export_storage var _cut := PackedByteArray()
## A hash of what that was cut from.
@export_storage var _cut_from := ""

var _stress := Handle.new()
var _pieces: Array[Dictionary] = []
var _islands: Dictionary[int, Island] = {}
var _pushes: Array[Array] = []
var _previewed: Node3D
var _previewed_from := ""


func _ready() -> void:
	set_physics_process(false)
	if Engine.is_editor_hint():
		_preview()
		return
	var above := get_parent()
	while above and above is not SpallWorld:
		above = above.get_parent()
	if not above:
		_start()
	elif above.is_node_ready():
		(above as SpallWorld).add_mesh(self)


func _physics_process(delta: float) -> void:
	var motions := []
	var forces := _pushes
	_pushes = []
	for island: Island in _islands.values():
		island.read_contacts(delta)
		for list: Array in island.loads.values():
			forces.append_array(list)
		if not island.freeze:
			motions.append(island.motion())
	var events: Variant = SpallNative.stress_step(_stress.id, motions, forces)
	if events == null:
		return
	var gone: Array[Island] = []
	for id: int in events.removed:
		if _islands.has(id):
			gone.append(_islands[id])
			_islands.erase(id)
	var added := _add_islands()
	for island: Island in gone:
		_release_colliders(island, added, delta)
		remove_child(island)
		island.queue_free()
	for broken: Array in events.breaks:
		bond_broke.emit(broken[0], broken[1])
	for island: Island in added:
		if not island.freeze:
			came_away.emit(island)


func _get_configuration_warnings() -> PackedStringArray:
	return [] if mesh else ["It needs a mesh."]


## Cuts the mesh, unless it has been cut with these settings. Returns false, after printing why, if it cannot be.
func cut() -> bool:
	if not mesh:
		push_error("%s has no mesh." % name)
		return false
	var options := Convert.to_json(_cut_options())
	var size := global_basis.get_scale()
	var from := var_to_bytes([options, size.snappedf(1e-4), Convert.arrays_of(mesh)]).hex_encode().sha256_text()
	if from == _cut_from:
		return true
	var whole := Convert.native_mesh(mesh, size)
	var asset := Handle.new(SpallNative.fracture(whole.id, options) if whole.id else null)
	if asset.id:
		_cut = SpallNative.asset_pack(asset.id)
		_cut_from = from
	return asset.id != 0


## Presses on the piece nearest to [param point] for one step, as the feet of a [CharacterBody3D] should.
func apply_force(force: Vector3, point: Vector3) -> void:
	var nearest := -1
	var least := INF
	var centres := _centres()
	for piece: int in centres:
		if centres[piece].distance_to(point) < least:
			least = centres[piece].distance_to(point)
			nearest = piece
	if nearest < 0:
		return
	_pushes.append([nearest, force, point])
	for island: Island in _islands.values():
		if nearest in island.pieces and not island.freeze:
			island.apply_force(force, point - island.global_position)


## Takes out the pieces whose centres lie within [param radius] of [param point], in the next step.
func remove_pieces(point: Vector3, radius: float) -> void:
	var centres := _centres()
	var near := centres.keys().filter(func(piece: int) -> bool: return centres[piece].distance_to(point) <= radius)
	if near:
		SpallNative.stress_remove_pieces(_stress.id, PackedInt32Array(near))


## The one that is held, if there is one, is frozen. Freeing one removes its pieces.
func get_bodies() -> Array[RigidBody3D]:
	var bodies: Array[RigidBody3D] = []
	bodies.assign(_islands.values())
	return bodies


## Load over strength, of the bond that is nearest to breaking.
func get_peak_utilisation() -> float:
	var peak := 0.0
	for used: float in SpallNative.stress_utilisations(_stress.id) if _stress.id else []:
		peak = maxf(peak, used)
	return peak


## The pieces as the native library holds them, with an id of 0 if it cannot be cut.
func get_asset() -> Handle:
	var asset := Handle.new(SpallNative.asset_unpack(_cut) if cut() else null)
	if asset.id and fixed_at_base:
		asset = Handle.new(SpallNative.asset_fix_base(asset.id, Convert.rigid(global_transform)))
	if not asset.id or not pins:
		return asset
	var centres: PackedVector3Array = SpallNative.asset_centres(asset.id)
	var pinned := PackedInt32Array()
	for pin: AABB in pins:
		var before := pinned.size()
		for piece: int in centres.size():
			if pin.abs().has_point(centres[piece] / global_basis.get_scale()):
				pinned.append(piece)
		if pinned.size() == before:
			push_warning("%s: the pin %s holds the centre of no piece." % [name, pin])
	return Handle.new(SpallNative.asset_fix(asset.id, pinned))


func _cut_options() -> Dictionary:
	var options := {"material": made_of, "seed": cut_seed, "threads": 0}
	if not more_cut_options.has("seeds") and not more_cut_options.has("slice"):
		options.merge({"pieces": pieces, "pattern": pattern})
	return options.merged(more_cut_options, true)


func _start() -> void:
	var asset := get_asset()
	if not asset.id:
		return
	var space := get_world_3d().space
	var options := Convert.pose_of(global_transform)
	options.gravity = PhysicsServer3D.area_get_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR)
	options.gravity *= PhysicsServer3D.area_get_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY)
	options.merge({"standing_strength": standing_strength, "budget": budget})
	_stress = Handle.new(SpallNative.stress_create(asset.id, Convert.to_json(options)))
	if not _stress.id:
		return
	_read_pieces(asset)
	for piece: Dictionary in _pieces:
		var shapes: Array[Shape3D] = []
		for hull: PackedVector3Array in piece.hulls:
			var shape := ConvexPolygonShape3D.new()
			shape.points = _shrunk(hull)
			shapes.append(shape)
		piece.shapes = shapes
	_add_islands()
	set_base(RID())
	set_physics_process(true)


func _read_pieces(asset: Handle) -> void:
	_pieces.assign(SpallNative.asset_pieces(asset.id))
	for piece: Dictionary in _pieces:
		piece.mesh = Convert.drawn_mesh(piece.surfaces, piece.material, self)
		piece.erase("surfaces")


static func _shrunk(hull: PackedVector3Array) -> PackedVector3Array:
	var middle := Vector3.ZERO
	for point: Vector3 in hull:
		middle += point / hull.size()
	for i: int in hull.size():
		hull[i] = hull[i].move_toward(middle, minf(CLEARANCE, 0.05 * hull[i].distance_to(middle)))
	return hull


func _add_islands() -> Array[Island]:
	var added: Array[Island] = []
	for described: Dictionary in SpallNative.stress_added(_stress.id):
		var island := Island.new(described)
		island.collision_layer = collision_layer
		island.collision_mask = collision_mask
		island.physics_material_override = physics_material
		var is_whole := island.pieces.size() == _pieces.size()
		for piece: int in island.pieces:
			island.add_shapes(piece, _pieces[piece].shapes, _pieces[piece].transform)
			if not is_whole:
				_draw(island, _pieces[piece].mesh, island.from_asset * _pieces[piece].transform)
		if is_whole:
			var whole := _draw(island, mesh, island.from_asset.scaled_local(global_basis.get_scale()))
			for surface: int in mesh.get_surface_count():
				whole.set_surface_override_material(surface, get_active_material(surface))
		island.freed.connect(_forget.bind(island.id, island.pieces))
		add_child(island)
		_islands[island.id] = island
		added.append(island)
	return added


func _forget(island: int, its_pieces: PackedInt32Array) -> void:
	if _islands.erase(island):
		SpallNative.stress_remove_pieces(_stress.id, its_pieces)


func _draw(parent: Node3D, shown: Mesh, at: Transform3D) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = shown
	node.transform = at
	node.layers = layers
	node.cast_shadow = cast_shadow
	parent.add_child(node)
	return node


## Wakes what lay on an island that has split, and lets on what hit a piece that came away from a held one.
func _release_colliders(gone: Island, added: Array[Island], delta: float) -> void:
	for other: int in gone.loads:
		var body := instance_from_id(other) as RigidBody3D
		if not body or body.freeze:
			continue
		body.sleeping = false
		for push: Array in gone.loads[other] if gone.freeze else []:
			for island: Island in added:
				if not island.freeze and push[Island.PIECE] in island.pieces:
					body.apply_central_impulse(push[Island.FORCE] * delta * pass_through)


func _centres() -> Dictionary[int, Vector3]:
	var centres: Dictionary[int, Vector3] = {}
	for island: Island in _islands.values():
		var frame := island.global_transform * island.from_asset
		for piece: int in island.pieces:
			centres[piece] = frame * _pieces[piece].transform.origin
	return centres


func _cut_in_editor() -> void:
	if cut():
		preview_spread = maxf(preview_spread, 0.1)
		Engine.get_singleton("EditorInterface").mark_scene_as_unsaved()


func _preview() -> void:
	var is_shown := preview_spread > 0 and mesh != null and cut()
	if _previewed and (not is_shown or _previewed_from != _cut_from):
		_previewed.free()
		_previewed = null
	set_base(mesh.get_rid() if mesh and not is_shown else RID())
	if not is_shown:
		return
	var size := global_basis.get_scale()
	if not _previewed:
		_read_pieces(get_asset())
		_previewed = Node3D.new()
		_previewed.scale = size.inverse()
		_previewed_from = _cut_from
		add_child(_previewed)
		for piece: Dictionary in _pieces:
			_draw(_previewed, piece.mesh, piece.transform)
	var middle := mesh.get_aabb().get_center() * size
	for piece: int in _pieces.size():
		var centre: Vector3 = _pieces[piece].transform.origin
		(_previewed.get_child(piece) as Node3D).position = centre + (centre - middle) * preview_spread
