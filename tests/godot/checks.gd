extends SceneTree
## Run by `./dev test --godot`, in the unpacked demo project. `-- PICTURE.png` plays the demo alone, and saves a picture.

const G := 9.8

var failures := 0
var stage: Node3D


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var all: Array[Callable] = [own_weight, resting_load, hit, scaled_and_saved, bad_settings, world, guide, demo]
	for case: Callable in [demo] if arguments else all:
		stage = Node3D.new()
		root.add_child(stage)
		await physics_frame
		RenderingServer.render_loop_enabled = false
		await case.call()
		if arguments:
			RenderingServer.render_loop_enabled = true
			await RenderingServer.frame_post_draw
			root.get_texture().get_image().save_png(arguments[0])
		stage.free()
	print("%d checks failed in %s" % [failures, ProjectSettings.get_setting("physics/3d/physics_engine")])
	quit(failures)


func check(holds: bool, what: String) -> void:
	print("ok: " if holds else "FAILED: ", what)
	failures += 0 if holds else 1


func play(steps: int) -> void:
	for step: int in steps:
		await physics_frame


func box(size: Vector3, at: Vector3) -> SpallBreakable:
	var node := SpallBreakable.new()
	node.mesh = BoxMesh.new()
	node.mesh.size = size
	node.position = at
	return node


## 0.2 wide and 0.1 deep, in ten slices, of which the first is held. The other nine are `length` long.
func cantilever(length: float, z: float) -> SpallBreakable:
	var slice := length / 9
	var beam := box(Vector3(10 * slice, 0.1, 0.2), Vector3(4 * slice, 5, z))
	beam.more_cut_options = {"seeds": range(10).map(func(i: int) -> Vector3: return Vector3((i - 4.5) * slice, 0, 0))}
	beam.fixed_at_base = false
	beam.pins = [AABB(Vector3(-5 * slice, -1, -1), Vector3(slice, 2, 2))]
	stage.add_child(beam)
	return beam


func crate(mass: float, at: Vector3, shape: Shape3D = null) -> RigidBody3D:
	var body := RigidBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = shape if shape else BoxShape3D.new()
	if not shape:
		holder.shape.size = Vector3(0.16, 0.1, 0.16)
	body.add_child(holder)
	body.mass = mass
	body.position = at
	stage.add_child(body)
	return body


## The stress at the root is 3 ρ g L² / h.
func own_weight() -> void:
	var longest := sqrt(2.9e6 * 0.1 / (3 * 2300 * G))
	var short := cantilever(0.98 * longest, 0)
	var long := cantilever(1.02 * longest, 2)
	var points: Array[Vector3] = []
	var fallen: Array[RigidBody3D] = []
	long.bond_broke.connect(func(point: Vector3, _force: Vector3) -> void: points.append(point))
	long.came_away.connect(fallen.append)
	await play(10)
	check(absf(short.get_peak_utilisation() - 0.98 * 0.98) < 0.005, "a cantilever carries its own weight")
	check(points.size() == 1 and points[0].distance_to(Vector3(0, 5, 2)) < 1e-3, "a longer one snaps at its root")
	check(fallen.size() == 1 and absf(fallen[0].mass / (46 * 1.02 * longest) - 1) < 1e-4, "and its mass comes away")
	fallen[0].free()
	await play(2)
	check(long.get_bodies().size() == 1, "a game may free its debris")
	short.remove_pieces(Vector3(0.98 * longest / 2, 5, 0), 0.05)
	await play(2)
	check(short.get_bodies().size() == 2, "taking a piece out cuts it in two")


## The root's moment is w L² / 2 + P x, and it bears f b h² / 6.
func resting_load() -> void:
	var beam := cantilever(1, 0)
	var capacity := 2.9e6 * 0.2 * 0.01 / 6
	var weight := crate(20, Vector3(0.8, 5.1, 0))
	await play(150)
	var wanted := (46 * G / 2 + 20 * G * 0.8) / capacity
	var found := beam.get_peak_utilisation()
	check(absf(found / wanted - 1) < 0.05, "a crate at rest loads it to %.3f, for %.3f (asleep: %s)" % [found, wanted, weight.sleeping])
	weight.free()
	await play(3)
	check(absf(beam.get_peak_utilisation() - 46 * G / 2 / capacity) < 0.005, "and no longer once it is gone")
	beam.apply_force(Vector3(0, -800, 0), Vector3(1, 5.05, 0))
	await play(2)
	check(beam.get_bodies().size() == 2, "a person at its tip snaps it")


func hit() -> void:
	var walls: Array[SpallBreakable] = []
	var balls: Array[RigidBody3D] = []
	for speed: float in [0.1, 15]:
		walls.append(box(Vector3(2, 2, 0.15), Vector3(5 * walls.size(), 1, 0)))
		stage.add_child(walls[-1])
		balls.append(crate(30, walls[-1].position + Vector3(0, 0.5, 0.575 + speed / 10), SphereShape3D.new()))
		balls[-1].gravity_scale = 0
		balls[-1].linear_velocity.z = -speed
	var momentum := 0.0
	for step: int in 30:
		await physics_frame
		var sum := 0.0
		for body: RigidBody3D in walls[1].get_bodies():
			sum -= body.mass * body.linear_velocity.z
		momentum = maxf(momentum, sum)
	check(walls[0].get_bodies().size() == 1, "a wall bears a nudge")
	check(walls[1].get_bodies().size() > 1, "a shot breaks it into %d" % walls[1].get_bodies().size())
	check(momentum > 45 and momentum < 450, "and gives it %.0f of its 450 N s" % momentum)
	check(balls[1].linear_velocity.length() < 15, "the shot gains no speed")


func scaled_and_saved() -> void:
	var block := box(Vector3.ONE, Vector3(0, 5, 0))
	block.basis = Basis(Vector3.UP, 0.7).scaled_local(Vector3(2, 0.5, -1.5))
	block.fixed_at_base = false
	stage.add_child(block)
	check(absf(block.get_bodies()[0].mass / (2300 * 1.5) - 1) < 1e-4, "a scaled and mirrored mesh has its true mass")
	var shown := block.get_bodies()[0].get_child(0) as MeshInstance3D
	check(shown.global_transform.is_equal_approx(block.global_transform), "and is drawn where it was")
	var packed := PackedScene.new()
	packed.pack(block)
	ResourceSaver.save(packed, "res://block.tscn")
	var copy: SpallBreakable = load("res://block.tscn").instantiate()
	var stored: String = copy._cut_from
	copy.position.x = 10
	stage.add_child(copy)
	check(stored != "" and copy._cut_from == stored and copy.get_bodies().size() == 1, "a saved scene keeps its cut")
	await play(30)
	check(block.get_bodies().size() == 1 and block.get_bodies()[0].position.y < 4, "in free fall it stays whole")


func bad_settings() -> void:
	var block := box(Vector3.ONE, Vector3.ZERO)
	block.made_of = "expected-error"
	stage.add_child(block)
	await play(2)
	check(block.get_bodies().is_empty() and block.get_base().is_valid(), "a mesh that cannot be cut stays as it is")


func world() -> void:
	var spall := SpallWorld.new()
	spall.position = Vector3(10, 0, 0)
	spall.scene = '{"ground": false}'
	var table := MeshInstance3D.new()
	table.mesh = BoxMesh.new()
	table.scale = Vector3(8, 2, 8)
	var block := box(Vector3(1, 1, 0.1), Vector3(0, 1.5, 0))
	block.pieces = 12
	var lift := AnimatableBody3D.new()
	lift.sync_to_physics = false
	lift.position = Vector3(20, 0, 0)
	lift.add_child(MeshInstance3D.new())
	lift.get_child(0).mesh = table.mesh
	for node: Node in [table, block, lift]:
		spall.add_child(node)
	stage.add_child(spall)
	var ball: Vector4i = spall.add_body({"sphere": 0.25, "position": Vector3(2, 1.5, 0)})
	var rider: Vector4i = spall.add_body({"box": [0.2, 0.2, 0.2], "position": Vector3(20, 0.6, 0)})
	for step: int in 50:
		lift.position.y += 0.01
		await physics_frame
	check(absf(spall.describe(ball).transform.origin.y - 1.25) < 0.005, "a world's ball rests on a mesh")
	check(absf(spall.describe(rider).transform.origin.y - 1.1) < 0.03, "a lift carries a box")
	check(spall.raycast(Vector3(2, 5, 0), Vector3.DOWN).body == ball, "a ray finds the ball")
	var breaks := [0]
	spall.bond_broke.connect(func(_point: Vector3, kind: String, _force: float) -> void: breaks[0] += int(kind == "concrete"))
	spall.fire({"from": Vector3(0, 1.8, 1)})
	table.free()
	await play(30)
	check(breaks[0] > 0 and block.get_bodies().is_empty(), "its breakable child breaks in the world")
	check(spall.describe(ball).transform.origin.y < 0.5, "a mesh that is freed leaves the world")
	var places := spall.get_bodies().map(func(body: Vector4i) -> Vector3: return spall.describe(body).transform.origin)
	var drawn := spall.get_children(true).slice(spall.get_child_count())
	var is_placed := func(node: Node3D) -> bool: return places.has(node.position)
	check(drawn.size() == places.size() - 1 and drawn.all(is_placed), "each body is drawn where it is")


func guide() -> void:
	var scene: Node3D = load("res://guide.gd").new()
	stage.add_child(scene)
	await play(10)
	var stood: bool = scene.get_child(0).get_bodies().size() == 1
	await play(30)
	check(stood and scene.get_child(0).get_bodies().size() > 1, "the guide's shelf stands until the weight lands")


func demo() -> void:
	var scene: Node3D = load("res://demo/demo.tscn").instantiate()
	stage.add_child(scene)
	await play(5)
	check(scene.broken == 0, "the demo stands")
	for target: Vector3 in [Vector3(-5, 3.3, 0), Vector3(-2, 2.5, 0), Vector3(3, 2.3, 0)]:
		scene.fire(scene.camera.position.direction_to(target))
		await play(3)
	await play(42)
	for node: String in ["Column", "Wall"]:
		check(scene.get_node(node).get_bodies().size() > 1, "the demo's %s breaks" % node.to_lower())
	check(scene.world.get_stats().broken_bonds > 20, "the demo's bricks break")
