// How the public types that describe matter are saved.
#pragma once

#include "asset/checks.h"
#include "core/archive.h"
#include "geometry/shape_checks.h"

#include <spall/ids.h>
#include <spall/joint.h>

namespace spall {

/// The stamp is the high half of the generation's number, so an id that was stored without one has none.
template <class Tag> void transfer(Archive& archive, Id<Tag>& id) {
    std::uint64_t stamped = std::uint64_t{id.stamp} << 32U | id.generation;
    transfer(archive, id.index);
    transfer(archive, stamped);
    if (archive.reading()) id = {id.index, std::uint32_t(stamped), std::uint32_t(stamped >> 32U)};
}

SPALL_ENUM(MaterialKind, ice);
SPALL_FIELDS(Material, kind, density, friction, restitution, damping, youngs_modulus, poisson_ratio, tensile_strength,
             compressive_strength, shear_strength, yield_strength, break_bend, fracture_energy, cross_grain_stiffness,
             cross_grain_strength, brittleness, standing_margin, transition_temperature, cold_fracture_energy,
             rolling_resistance, reinforcement, bar_strength, bar_cover);
inline Status check_loaded(Material& material) { return check_material(material); }

SPALL_FIELDS(Box, size);
SPALL_FIELDS(Sphere, radius);
SPALL_FIELDS(Capsule, radius, length);
SPALL_FIELDS(Hull, points);
SPALL_FIELDS(Compound::Part, shape, pose);
SPALL_FIELDS(Compound, parts);
SPALL_FIELDS(TriangleMesh, positions, triangles);
SPALL_FIELDS(MassProperties, mass, centre, inertia);
SPALL_FIELDS(CollisionFilter, group, mask);

SPALL_FIELDS(Image, name, mime_type, bytes);
SPALL_FIELDS(Surface, name, base_colour, metallic, roughness, double_sided, base_colour_image, normal_image,
             metallic_roughness_image, gltf, pattern);
SPALL_FIELDS(Appearance, surfaces, images, copyright);
SPALL_ENUM(FaceRole, detail);
SPALL_FIELDS(Triangle, corners, surface, role);
SPALL_FIELDS(Mesh, positions, normals, uvs, second_uvs, tangents, colours, triangles, appearance);
inline Status check_loaded(Mesh& mesh) { return check_vertices(mesh); }

SPALL_FIELDS(Piece, shape, pose, material, fixed, mass, mesh, grain, filter, name);
SPALL_FIELDS(Patch, area, centroid, normal, second_moment);
SPALL_FIELDS(Weld, break_force, break_torque, break_on_pull, yield_torque, break_bend);
SPALL_FIELDS(Bond, a, b, patch, material, weld);
SPALL_FIELDS(Asset, materials, pieces, bonds);

SPALL_ENUM(JointKind, spring);
SPALL_FIELDS(Motor, speed, max_force, target);
SPALL_FIELDS(JointLaw, kind, lower, upper, motor, rest_length, stiffness, damping, break_force, break_torque, swing);
SPALL_FIELDS(Load, force, torque, point, utilisation, bend);

} // namespace spall
