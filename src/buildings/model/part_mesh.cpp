// Turns a part's solids and cracks into a mesh.
#include "buildings/model/modeller.h"
#include "core/algebra.h"
#include "core/text.h"

namespace spall::buildings {
namespace {

constexpr double crack_lift = 0.004;

void add_polygon(Mesh& mesh, const std::vector<Vec3>& loop, Vec3 normal, Vec3 shift, std::uint32_t surface,
                 FaceRole role) {
    const Vec3 level = std::abs(normal.y) > 0.99 ? Vec3{1, 0, 0} : normalized(cross({0, 1, 0}, normal));
    const Vec3 up = cross(normal, level);
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const Vec3 point : loop) {
        mesh.positions.push_back(point + shift);
        mesh.normals.push_back(normal.as<float>());
        mesh.uvs.push_back({static_cast<float>(dot(point, level)), static_cast<float>(dot(point, up))});
    }
    for (std::uint32_t i = 2; i < loop.size(); ++i)
        mesh.triangles.push_back({{first, first + i - 1, first + i}, surface, role});
}

/// The part of a face that a crack covers.
std::vector<Vec3> trace(const Crack& crack, std::vector<Vec3> loop) {
    const Vec3 along = normalized(crack.to - crack.from), across = cross(crack.axis, along);
    const Vec3 from = crack.from - along * (crack.width_from / 4); // Overlaps the stretch before, to close the joint.
    const std::array corners{from - across * (crack.width_from / 2), crack.to - across * (crack.width_to / 2 + 1e-3),
                             crack.to + across * (crack.width_to / 2 + 1e-3), from + across * (crack.width_from / 2)};
    for (std::size_t i = 0; i < corners.size() && !loop.empty(); ++i) {
        const Vec3 outward = normalized(cross(corners[(i + 1) % corners.size()] - corners[i], crack.axis));
        loop = clipped(loop, {outward, dot(outward, corners[i])});
    }
    return loop;
}

std::uint32_t material_shown(const BuildingPart& part, const Solid& solid, Vec3 normal) {
    if (solid.material != part.material) return solid.material;
    for (const Facing& facing : part.facings) {
        if (dot(normalized(facing.direction), normal) > 0.98) return facing.material;
    }
    return solid.material;
}

} // namespace

std::shared_ptr<const Appearance> building_appearance(const BuildingDef& def) {
    auto appearance = std::make_shared<Appearance>();
    for (std::size_t i = 0; i < def.materials.size(); ++i) {
        const auto& [thresholds, physical, colour, cut_colour, mortar] = def.materials[i];
        const bool glossy = physical.kind == MaterialKind::glass || physical.kind == MaterialKind::ice;
        appearance->surfaces.push_back({.name = concat("material ", i),
                                        .base_colour = {colour[0], colour[1], colour[2], 1},
                                        .metallic = physical.kind == MaterialKind::metal ? 0.8F : 0.0F,
                                        .roughness = glossy ? 0.08F : 0.85F,
                                        .pattern = physical.kind});
        appearance->surfaces.push_back({.name = concat("material ", i, ", broken"),
                                        .base_colour = {cut_colour[0], cut_colour[1], cut_colour[2], 1},
                                        .pattern = MaterialKind::concrete});
    }
    appearance->surfaces.push_back({.name = "crack", .base_colour = {0.012F, 0.01F, 0.009F, 1}, .roughness = 1});
    return appearance;
}

std::shared_ptr<const Mesh> part_mesh(const BuildingPart& part, const Solids& solids, std::span<const Crack> cracks,
                                      Vec3 origin, const std::shared_ptr<const Appearance>& appearance) {
    auto mesh = std::make_shared<Mesh>();
    mesh->appearance = appearance;
    const auto crack_surface = static_cast<std::uint32_t>(appearance->surfaces.size() - 1);
    for (const Solid& solid : solids) {
        for (const Solid::Face& face : solid.faces) {
            if (face.label == broken_face) {
                add_polygon(*mesh, face.loop, face.normal, -origin, 2 * solid.material + 1, FaceRole::interior);
            }
            if (face.label != original_face) continue;
            add_polygon(*mesh, face.loop, face.normal, -origin, 2 * material_shown(part, solid, face.normal),
                        solid.detail ? FaceRole::detail : FaceRole::exterior);
            if (solid.detail || cracks.empty() || std::abs(dot(cracks[0].axis, face.normal)) < 0.7) continue;
            for (const Crack& crack : cracks) {
                const std::vector<Vec3> mark = trace(crack, face.loop);
                if (mark.size() < 3) continue;
                add_polygon(*mesh, mark, face.normal, face.normal * crack_lift - origin, crack_surface,
                            FaceRole::detail);
            }
        }
    }
    return mesh;
}

} // namespace spall::buildings
