class_name SpallWorld
extends Node3D
## A whole Spall world, for large collapses. Its bodies meet each other, and not Godot's.
##
## Each [SpallBreakable] below it goes into the world, and each other [MeshInstance3D] is a fixed body, or a kinematic
## one under an [AnimatableBody3D]. Points are in this node's own frame. Options are those of a scene file.

## [param material] is a kind, such as "brick". [param force] is in newtons.
signal bond_broke(point: Vector3, material: String, force: float)
## Two bodies met at over 0.5 m/s.
signal hit(point: Vector3, material: String, impulse: float)
## Pieces of this [param mass] are no longer bonded to the rest.
signal came_away(point: Vector3, material: String, mass: float)

const Convert := preload("convert.gd")
const Handle := preload("handle.gd")
## As in spall_c.h.
enum Event { BREAK = 1, SPLIT = 2, HIT = 4, DENT = 16, HOLE = 64, REMOVED = 256, ADDED = 512 }

## The text of a scene file, or the name of a built-in scene, such as "barn".
@export_multiline var scene := ""
## 0 is one for each core.
@export_range(0, 64) var threads := 0
@export var running := true
## By kind, such as "brick", for the bodies that come from no mesh of yours.
@export var materials: Dictionary[String, Material] = {}

var _world := Handle.new()
var _dt := 0.0
var _clock := 0.0
## Null for a body that its own source draws.
var _drawn: Dictionary[Vector4i, MeshInstance3D] = {}
var _sources: Dictionary[Vector4i, MeshInstance3D] = {}
var _followed: Dictionary[Vector4i, MeshInstance3D] = {}
var _boxes: Dictionary[Vector3, BoxMesh] = {}


func _ready() -> void:
	var text := scene.strip_edges()
	_world = Handle.new(SpallNative.world_create(text if text else "{}", Convert.to_json({"threads": threads})))
	if not _world.id:
		return
	_dt = get_stats().dt
	var meshes := find_children("*", "MeshInstance3D", true, false)
	for body: Vector4i in get_bodies():
		_show(body, null)
	for source: MeshInstance3D in meshes:
		if source.mesh:
			add_mesh(source)


func _physics_process(delta: float) -> void:
	if not running or not _world.id:
		return
	_clock += delta
	while running and _clock >= 0.999 * _dt:
		_clock -= _dt
		step()


func step() -> void:
	for body: Vector4i in _sources.keys():
		if not is_instance_valid(_sources[body]):
			_sources.erase(body)
			_followed.erase(body)
			if describe(body) != null:
				remove(body)
	for body: Vector4i in _followed:
		SpallNative.body_move_to(_world.id, body, Convert.rigid(_placing(_followed[body])))
	var kinds: int = Event.ADDED | Event.REMOVED | Event.DENT | Event.HOLE
	var signals: Dictionary[int, Signal] = {Event.BREAK: bond_broke, Event.SPLIT: came_away, Event.HIT: hit}
	for kind: int in signals:
		kinds |= kind if signals[kind].has_connections() else 0
	var events: Variant = SpallNative.world_step(_world.id, kinds)
	if events == null:
		running = false
		return
	_follow(events)
	for event: Array in events:
		if signals.has(event[0]):
			signals[event[0]].emit(event[3], Convert.KINDS[event[4]], event[5])


## Adds a node that was not below this one when the game started. A [SpallBreakable] does that by itself.
func add_mesh(source: MeshInstance3D) -> void:
	var options := Convert.pose_of(_placing(source))
	var breakable := source as SpallBreakable
	if breakable:
		options.standing_strength = breakable.standing_strength
		var asset := breakable.get_asset()
		var instance: Variant = SpallNative.world_add(_world.id, asset.id, Convert.to_json(options)) if asset.id else null
		if instance == null:
			return
		source.set_base(RID())
		for body: Vector4i in SpallNative.world_bodies(_world.id, instance):
			_show(body, source)
		return
	var moves := source.get_parent() is AnimatableBody3D
	options["kinematic" if moves else "fixed"] = true
	var mesh := Convert.native_mesh(source.mesh, source.global_basis.get_scale())
	var body: Variant = SpallNative.world_add_body(_world.id, Convert.to_json(options), mesh.id) if mesh.id else null
	if body == null:
		return
	_drawn[body] = null
	_sources[body] = source
	if moves:
		_followed[body] = source


## Each returns an id, or null after printing why it failed.
func add_body(options: Dictionary) -> Variant:
	return SpallNative.world_add_body(_world.id, Convert.to_json(options), 0)


func fire(options: Dictionary) -> Variant:
	return SpallNative.world_fire(_world.id, Convert.to_json(options))


## Returns the points at which the round went into something.
func shoot(options: Dictionary) -> Variant:
	return SpallNative.world_shoot(_world.id, Convert.to_json(options))


func explode(options: Dictionary) -> void:
	SpallNative.world_explode(_world.id, Convert.to_json(options))


func shake(options: Dictionary) -> void:
	SpallNative.world_shake(_world.id, Convert.to_json(options))


func remove(body: Vector4i) -> void:
	SpallNative.world_remove(_world.id, body)


## Has [code]body[/code], [code]position[/code] and [code]normal[/code], or is empty for a miss.
func raycast(from: Vector3, direction: Vector3) -> Dictionary:
	return SpallNative.world_raycast(_world.id, from, direction)


## The bodies that a shape touches.
func overlap(options: Dictionary) -> Variant:
	return SpallNative.world_overlap(_world.id, Convert.to_json(options))


func get_bodies() -> Array:
	return SpallNative.world_bodies(_world.id, Vector4i.ZERO)


## Has [code]transform[/code], [code]velocity[/code] and [code]mass[/code], or is null for a body that is gone.
func describe(body: Vector4i) -> Variant:
	return SpallNative.body_describe(_world.id, body)


func get_stats() -> Dictionary:
	return SpallNative.world_stats(_world.id)


func _placing(source: Node3D) -> Transform3D:
	return global_transform.affine_inverse() * source.global_transform


## An event is [kind, a, b, point, material, amount].
func _follow(events: Array) -> void:
	for event: Array in events:
		var body: Vector4i = event[1]
		if event[0] == Event.ADDED and not _drawn.has(body):
			_show(body, _sources.get(event[2]))
		elif event[0] in [Event.DENT, Event.HOLE] and _drawn.get(body):
			_show(body, _sources.get(body))
	for event: Array in events:
		if event[0] == Event.REMOVED:
			_hide(event[1])
	var moved: Array = SpallNative.world_moved(_world.id)
	for i: int in moved[0].size():
		var node: MeshInstance3D = _drawn.get(moved[0][i])
		if node:
			node.transform = moved[1][i]


func _show(body: Vector4i, source: MeshInstance3D) -> void:
	var described: Variant = describe(body)
	if described == null:
		return
	_hide(body)
	var node := MeshInstance3D.new()
	node.transform = described.transform
	if described.box == Vector3.ZERO:
		node.mesh = Convert.drawn_mesh(SpallNative.body_surfaces(_world.id, body), described.material, source)
	else:
		# Equal boxes share a mesh, so that Godot can draw them at once.
		if not _boxes.has(described.box):
			_boxes[described.box] = BoxMesh.new()
			_boxes[described.box].size = described.box
		node.mesh = _boxes[described.box]
	if source:
		_sources[body] = source
	else:
		var plain := Convert.plain_material(described.material, hash(body) % 5 - 2)
		node.material_override = materials.get(Convert.KINDS[described.material], plain)
	add_child(node, false, INTERNAL_MODE_BACK)
	_drawn[body] = node


func _hide(body: Vector4i) -> void:
	if _drawn.get(body):
		_drawn[body].free()
	_drawn.erase(body)
	_sources.erase(body)
	_followed.erase(body)
