@tool
extends EditorPlugin
## Presses the demo wall's Cut button in the editor, and saves the scene.


func _enter_tree() -> void:
	run.call_deferred()


func run() -> void:
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://demo/demo.tscn")
	var wall: SpallBreakable = EditorInterface.get_edited_scene_root().get_node("Wall")
	wall.cut_button.call()
	var previewed := wall.get_child(0).get_child_count()
	EditorInterface.save_scene_as("res://cut.tscn", false)
	var saved := FileAccess.get_file_as_string("res://cut.tscn")
	var holds := previewed >= 55 and "_cut = PackedByteArray(" in saved and "ArrayMesh" not in saved
	print("ok: " if holds else "FAILED: ", "the editor shows %d pieces, and saves the cut alone" % previewed)
	get_tree().quit(0 if holds else 1)
