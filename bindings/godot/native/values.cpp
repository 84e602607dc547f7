#include "values.h"

#include "core/algebra.h"

namespace spall::godot {

void check(spall_status status) {
    if (status != SPALL_OK) throw std::runtime_error(spall_error());
    if (spall_warnings()[0] != 0) print_warning(spall_warnings());
}

spall_vec3 vector_of(const Variant& vector) {
    const auto [x, y, z] = vector.as<Vector3>();
    return {x, y, z};
}

Transform to_godot(const spall_pose& pose) {
    const Quatf q = Quat{pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w}.as<float>();
    const Vec3f x = q * Vec3f{1, 0, 0}, y = q * Vec3f{0, 1, 0}, z = q * Vec3f{0, 0, 1};
    return {{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}, to_godot(pose.position)};
}

spall_pose pose_of(const Variant& transform) {
    const auto [rows, origin] = transform.as<Transform>();
    Mat3 basis;
    for (int i = 0; i < 3; ++i) basis[i] = normalized(Vec3{rows[0][i], rows[1][i], rows[2][i]});
    const Quat q = normalized(to_rotation(basis));
    return {{origin[0], origin[1], origin[2]}, {q.x, q.y, q.z, q.w}};
}

spall_id id_of(const Variant& id) {
    const auto [kind, index, generation, stamp] = id.as<Vector4i>();
    return {kind, index, generation, stamp};
}

} // namespace spall::godot
