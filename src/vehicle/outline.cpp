#include "vehicle/outline.h"

namespace spall::soft {
namespace {

/// As a prism.
void add_tyre(const Pose& hub, const VehicleDesign::Wheel& wheel, TriangleMesh& mesh) {
    constexpr std::uint32_t sides = 16;
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (std::uint32_t side = 0; side < sides; ++side) {
        const Vec3 spoke = rotation_about({1, 0, 0}, 2 * pi * side / sides) * Vec3{0, wheel.radius, 0};
        for (const double across : {-0.5, 0.5}) mesh.positions.push_back(hub * (spoke + Vec3{across * wheel.width}));
        const std::uint32_t own = first + 2 * side, next = first + 2 * ((side + 1) % sides);
        mesh.triangles.insert(mesh.triangles.end(), {{own, next, own + 1}, {next, next + 1, own + 1}});
        if (own == first || next == first) continue;
        mesh.triangles.insert(mesh.triangles.end(), {{first, next, own}, {first + 1, own + 1, next + 1}});
    }
}

} // namespace

std::shared_ptr<const CollisionShape> outline_of(const Vehicle& vehicle) {
    const VehicleModel& model = *vehicle.model;
    TriangleMesh mesh{mapped(vehicle.positions, [](const Row& row) { return Vec3(vector_of(row)); })};
    for (const auto& [corners, part] : model.faces) {
        if (!vehicle.parts[part].gone) mesh.triangles.push_back(corners);
    }
    for (std::size_t i = 0; i < model.design.wheels.size(); ++i) {
        const Index part = model.wheel_part(i);
        if (vehicle.parts[part].gone) continue;
        const Pose pose = pose_of(vehicle, part);
        add_tyre({pose * model.parts[part].cluster.centre - vehicle.origin, pose.rotation}, model.design.wheels[i],
                 mesh);
    }
    const auto prepared = prepare_shape(mesh, {});
    return prepared ? *prepared : nullptr;
}

} // namespace spall::soft
