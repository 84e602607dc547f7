#include "damage/destructible.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "core/random.h"
#include "geometry/repair.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "geometry/triangle_tree.h"

namespace spall {

double surface_area(const Mesh& mesh) {
    return sum_of(mesh.triangles, [&](const Triangle& triangle) {
        return length(area_normal(points_at(mesh.positions, triangle.corners))) / 2;
    });
}

std::uint64_t destructible_seed(const Flaws& flaws, std::uint64_t number) { return hash_combine(flaws.seed, number); }

Status check_destructible(const BodyDef& body, const DestructibleDef& def) {
    if (std::holds_alternative<Plane>(body.shape) || std::holds_alternative<TriangleMesh>(body.shape)) {
        return Error{"a plane or a triangle mesh cannot be destructible; give the body a `mesh` instead"};
    }
    if (body.sensor) return Error{"a sensor cannot be destructible"};
    if (def.fill == Fill::building) return Error{"a destructible body cannot be filled as a building"};
    return first_failure({check_material(body.material), check_flaws(def.flaws),
                          check_range("pattern", double(def.pattern.value_or(Pattern{})), 0, double(Pattern::planks)),
                          check_range("max_pieces", def.max_pieces, 2, 100000), check_range("depth", def.depth, 1, 16),
                          check_range("smallest_piece", def.smallest_piece, 0, limits::coordinate),
                          check_range("temperature", def.temperature, 0, 1e4),
                          check_range("thickness", def.thickness, 0, limits::coordinate)});
}

Result<Destructible> make_destructible(const BodyType& type, const DestructibleDef& def, std::uint64_t number) {
    auto mesh = type.mesh ? type.mesh : std::make_shared<const Mesh>(shape_mesh(type.shape->shape));
    SPALL_TRY(check_vertices(*mesh));
    const double area = surface_area(*mesh);
    if (!(area > 0 && area < unlimited)) return Error{"the mesh has no surface, or is not finite"};
    // Checked now, or it would fail the step that breaks the body.
    SPALL_TRY(check_thickness(def.thickness, length(extent(bounds_around(mesh->positions)))));
    const double volume = type.mass.mass / type.material.density;
    SPALL_TRY(first_failure({check_positive("its mass over its density", volume, 1e30),
                             check_positive("its volume over its area", 2 * volume / area, 1e30)}));
    return Destructible{.def = def,
                        .specimen = {type.material, volume, type.size(), 2 * volume / area},
                        .mesh = std::move(mesh),
                        .seed = destructible_seed(def.flaws, number),
                        .strength = flawed_strength(type.material, def.flaws, number)};
}

std::shared_ptr<const Destructible> destructible_piece(const Destructible& parent, const BodyType& piece,
                                                       std::size_t number) {
    DestructibleDef def = parent.def;
    if (--def.depth == 0 || piece.size() < 2 * def.smallest_piece) return nullptr;
    Result<Destructible> made = make_destructible(piece, def, hash_combine(parent.seed, number));
    return made ? std::make_shared<const Destructible>(*std::move(made)) : nullptr;
}

} // namespace spall
