// Between Godot's values and those of spall_c.h.
#pragma once

#include "engine.h"

#include <spall/spall_c.h>

#include <memory>

namespace spall::godot {

/// Throws the error of a call that failed, and prints the warnings of one that did not.
void check(spall_status status);

/// `ask` ends in the two pointers of a list.
template <class T, class Ask, class... Inputs> std::vector<T> listed(Ask ask, Inputs... inputs) {
    T* items = nullptr;
    std::size_t count = 0;
    check(ask(inputs..., &items, &count));
    const std::unique_ptr<T, decltype(&spall_free)> owner(items, spall_free);
    return {items, items + count};
}

/// `ask` ends in the pointer for its result.
template <class T, class Ask, class... Inputs> T asked(Ask ask, Inputs... inputs) {
    T result{};
    check(ask(inputs..., &result));
    return result;
}

template <class Items, class Of> Variant array_of(const Items& items, const Of& of) {
    std::vector<Variant> all;
    all.reserve(items.size());
    for (const auto& item : items) all.push_back(of(item));
    return Variant::array(all);
}

inline Variant whole(std::uint64_t number) { return static_cast<std::int64_t>(number); }
inline std::uint64_t whole_of(const Variant& number) { return static_cast<std::uint64_t>(number.as<std::int64_t>()); }

inline Vector3 to_godot(spall_vec3 v) { return {float(v.x), float(v.y), float(v.z)}; }
spall_vec3 vector_of(const Variant& vector);
Transform to_godot(const spall_pose& pose);
spall_pose pose_of(const Variant& transform);
/// Without its stamp, so that one id is always one key of a Dictionary.
inline Vector4i to_godot(spall_id id) { return {id.kind, id.index, id.generation, 0}; }
spall_id id_of(const Variant& id);

/// From each surface's arrays, as `Mesh.surface_get_arrays` gives them.
spall_mesh make_mesh(const Variant& surfaces, spall_vec3 scale);
/// Both release the mesh. The first gives such arrays by the number of their surface, which is -1 for fresh faces.
Variant take_surfaces(spall_mesh mesh);
Variant take_points(spall_mesh mesh);

} // namespace spall::godot
