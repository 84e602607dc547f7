extends Node3D
## The column and the wall on the left are Godot's bodies. The bricks on the right are a Spall world.

## Slow enough to need no continuous collision detection, which in Godot Physics takes away a ball's speed before it hits.
const SPEED := 20.0

var broken := 0

@onready var camera: Camera3D = $Camera
@onready var world: SpallWorld = $World


func _ready() -> void:
	for breakable: SpallBreakable in [$Column, $Wall]:
		breakable.bond_broke.connect(count_break.unbind(2))
	world.bond_broke.connect(count_break.unbind(3))


func _process(_delta: float) -> void:
	($Caption as Label).text = "Click to fire. R starts again. %d bonds have broken." % broken


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		fire(camera.project_ray_normal(click.position))
	var key := event as InputEventKey
	if key and key.pressed and key.keycode == KEY_R:
		get_tree().reload_current_scene()


func count_break() -> void:
	broken += 1


func fire(direction: Vector3) -> void:
	if direction.x > 0.06:
		world.fire({"from": world.to_local(camera.position), "velocity": direction * SPEED, "radius": 0.2})
		return
	var ball := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	var shown := MeshInstance3D.new()
	shape.shape = SphereShape3D.new()
	shape.shape.radius = 0.2
	shown.mesh = SphereMesh.new()
	shown.scale *= 0.4
	ball.add_child(shape)
	ball.add_child(shown)
	ball.mass = 250
	ball.position = camera.position
	ball.linear_velocity = direction * SPEED
	add_child(ball)
	get_tree().create_timer(10).timeout.connect(ball.queue_free)
