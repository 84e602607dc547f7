extends RigidBody3D
## Pieces that bonds hold together, as one of Godot's bodies. Its frame lies along its principal axes.

signal freed

## The force on one piece, as the stress solver takes it: [piece, force, point].
const PIECE := 0
const FORCE := 1

var id: int
var pieces: PackedInt32Array
## From the asset's frame to the body's.
var from_asset: Transform3D
## The forces of each body that touches it. A sleeper reports none, so it keeps those with which it fell asleep.
var loads: Dictionary[int, Array] = {}

var _piece_of_shape: PackedInt32Array
var _is_jolt: bool = "Jolt" in ProjectSettings.get_setting("physics/3d/physics_engine")


func _init(island: Dictionary) -> void:
	id = island.id
	pieces = island.pieces
	var principal: Transform3D = island.principal
	from_asset = principal.inverse()
	top_level = true
	transform = island.transform * principal
	# A single piece has no bond to load.
	max_contacts_reported = 32 + 4 * mini(pieces.size(), 64) if pieces.size() > 1 else 0
	if island.anchored:
		# A static body reports no contacts.
		freeze_mode = FREEZE_MODE_KINEMATIC
		freeze = true
		return
	mass = island.mass
	inertia = island.inertia
	center_of_mass_mode = CENTER_OF_MASS_MODE_CUSTOM
	linear_velocity = island.velocity
	angular_velocity = island.spin


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		freed.emit()


func add_shapes(piece: int, shapes: Array[Shape3D], in_asset: Transform3D) -> void:
	var holder := create_shape_owner(self)
	shape_owner_set_transform(holder, from_asset * in_asset)
	for shape: Shape3D in shapes:
		shape_owner_add_shape(holder, shape)
		_piece_of_shape.append(piece)


func motion() -> Array:
	return [id, global_transform * from_asset, linear_velocity, angular_velocity]


## Brings `loads` up to date after a step of `delta` seconds.
func read_contacts(delta: float) -> void:
	if sleeping and not freeze:
		return
	var state := PhysicsServer3D.body_get_direct_state(get_rid())
	var contacts: Dictionary[int, Array] = {}
	for contact: int in state.get_contact_count():
		contacts.get_or_add(state.get_contact_collider_id(contact), []).append(contact)
	for other: int in loads.keys():
		if not _is_asleep(other):
			loads.erase(other)
	for other: int in contacts:
		if loads.has(other):
			continue
		var impulses: Array = contacts[other].map(state.get_contact_impulse)
		if _is_jolt or impulses.count(Vector3.ZERO) == impulses.size():
			impulses = _stopping_impulses(state, contacts[other])
		loads[other] = []
		for i: int in impulses.size():
			var piece := _piece_of_shape[state.get_contact_local_shape(contacts[other][i])]
			loads[other].append([piece, impulses[i] / delta, state.get_contact_local_position(contacts[other][i])])


func _is_asleep(other: int) -> bool:
	var body := instance_from_id(other) as RigidBody3D
	return body != null and body.is_inside_tree() and body.sleeping and not body.freeze


## What stops one body's approach, shared among its contacts by their speeds. Godot Physics reports an impulse a step
## late, or never if its contact lasts one step. Jolt reports for each piece the impulse that would stop the body alone.
func _stopping_impulses(state: PhysicsDirectBodyState3D, contacts: Array) -> Array:
	var pushes: Array[Vector3] = []
	var centre := Vector3.ZERO
	var along := Vector3.ZERO
	var approach := Vector3.ZERO
	var total := 0.0
	for contact: int in contacts:
		var normal := state.get_contact_local_normal(contact)
		var velocity := state.get_contact_collider_velocity_at_position(contact)
		velocity -= state.get_contact_local_velocity_at_position(contact)
		var speed := maxf(velocity.dot(normal), 0)
		pushes.append(normal * speed)
		centre += state.get_contact_local_position(contact) * speed
		along += normal * speed
		approach += velocity * speed
		total += speed
	if along.is_zero_approx():
		return []
	var other := state.get_contact_collider_object(contacts[0])
	var direction := along.normalized()
	var mobility := _mobility(self, centre / total, direction) + _mobility(other, centre / total, direction)
	var share := approach.dot(direction) / (total * mobility * along.length()) if mobility > 0 else 0.0
	return pushes.map(func(push: Vector3) -> Vector3: return push * share)


## The speed that a unit impulse gives the point.
static func _mobility(object: Object, point: Vector3, normal: Vector3) -> float:
	var body := object as RigidBody3D
	if not body or body.freeze or not body.is_inside_tree():
		return 0
	var state := PhysicsServer3D.body_get_direct_state(body.get_rid())
	var lever := (point - state.transform.origin - state.center_of_mass).cross(normal)
	return state.inverse_mass + lever.dot(state.inverse_inertia_tensor * lever)
