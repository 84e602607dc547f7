@tool
extends RefCounted
## Owns an object of the native library.

## 0 if the call that was to make it failed. That call has printed why.
var id: int


func _init(made: Variant = null) -> void:
	id = made if made != null else 0


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		SpallNative.release(id)
