#include "fracture/piece_mesh.h"

#include "core/algebra.h"
#include "fracture/portions.h"
#include "geometry/mass_properties.h"

namespace spall {
namespace {

/// Points that differ by rounding alone become equal, so that the triangles between them can be left out.
Vec3 without_noise(Vec3 point) {
    constexpr double shift = 0x1.8p8;
    return (point + Vec3{shift, shift, shift}) - Vec3{shift, shift, shift};
}

/// Level on a wall that is not itself level, so that a texture stands upright.
Vec3 texture_right(Vec3 normal) {
    return normalized(std::abs(normal.y) > 0.99 ? cross(normal, {0, 0, 1}) : cross({0, 1, 0}, normal));
}

/// glTF's v runs down the image.
std::array<float, 2> planar_uv(Vec3 point, Vec3 normal, Vec3 right) {
    return {static_cast<float>(dot(point, right)), static_cast<float>(-dot(point, cross(normal, right)))};
}

} // namespace

PieceMesher::PieceMesher(const Solid& solid, const Cut& cut, const Partition& partition, const PieceStyle& style)
    : solid_(solid), cut_(cut), partition_(partition), style_(style), newest_(cut.points.size(), no_index) {
    mesh_.appearance = style.appearance;
}

std::pair<std::uint32_t, bool> PieceMesher::vertex_for(std::uint32_t point, const Corners& key) {
    for (std::uint32_t i = newest_[point]; i != no_index; i = variants_[i].older) {
        if (variants_[i].key == key) return {i, false};
    }
    variants_.push_back({key, point, newest_[point]});
    mesh_.positions.push_back(without_noise(cut_.points[point]) * solid_.scale);
    newest_[point] = count_of(variants_) - 1;
    return {newest_[point], true};
}

void PieceMesher::add_triangle(const Corners& vertices, std::uint32_t surface, FaceRole role) {
    const auto [a, b, c] = points_at(mesh_.positions, vertices);
    if (a != b && b != c && c != a) mesh_.triangles.push_back({vertices, surface, role});
}

void PieceMesher::add_polygon(const Cut::Polygon& polygon) {
    const Solid::Face& face = solid_.faces[polygon.face];
    const std::uint32_t made = face.role == FaceRole::interior ? style_.interior_surface : style_.lining_surface;
    Corners fan{no_index, no_index, no_index};
    for (const Cut::Corner& corner : cut_.corners_of(polygon)) {
        Corners key;
        for (int i = 0; i < 3; ++i) key[i] = corner.weights[i] != 0 ? face.vertices[i] : no_index;
        std::sort(key.begin(), key.end());
        const auto [vertex, is_new] = vertex_for(corner.point, key);
        if (is_new) append_blend(mesh_, solid_.attributes, face.vertices, corner.weights);
        if (is_new && solid_.attributes.uvs.empty()) {
            const Vec3 normal = mesh_.normals.back().as<double>(), size = absolute(normal);
            const int axis = largest_axis(size);
            Vec3 facing;
            facing[axis] = normal[axis] < 0 ? -1 : 1;
            mesh_.uvs.push_back(planar_uv(mesh_.positions.back(), facing, texture_right(facing)));
        }
        fan = {fan[0] == no_index ? vertex : fan[0], fan[2], vertex};
        if (fan[1] != no_index) add_triangle(fan, face.surface == made_surface ? made : face.surface, face.role);
    }
}

void PieceMesher::add_wall(std::uint32_t element) {
    const std::uint32_t side = element - count_of(cut_.polygons), first = count_of(mesh_.positions);
    const Vec3 normal = cut_.walls[side / 2].normal * (side % 2 == 0 ? 1.0 : -1.0), right = texture_right(normal);
    cut_.for_each_triangle(element, [&](const Corners& points) {
        Corners vertices;
        for (int i = 0; i < 3; ++i) vertices[i] = vertex_for(points[i], {no_index, no_index, element}).first;
        add_triangle(vertices, style_.interior_surface, FaceRole::interior);
    });
    const std::size_t count = mesh_.positions.size();
    mesh_.normals.resize(count, normal.as<float>() * (style_.rough ? 1e-12F : 1.0F));
    if (style_.rough) {
        cut_.for_each_triangle(element, [&](const Corners& points) {
            const Vec3f push = area_normal(points_at(cut_.points, points)).as<float>();
            for (const std::uint32_t point : points) mesh_.normals[newest_[point]] += push;
        });
    }
    const Mesh& source = solid_.attributes;
    for (std::size_t i = first; i < count; ++i) {
        mesh_.uvs.push_back(planar_uv(mesh_.positions[i], normal, right));
        Vec3f& bent = mesh_.normals[i];
        if (style_.rough) bent = normalized(bent);
        if (source.tangents.empty()) continue;
        const Vec3f along = normalized(right.as<float>() - bent * dot(right.as<float>(), bent));
        mesh_.tangents.push_back({along.x, along.y, along.z, 1});
    }
    if (!source.second_uvs.empty()) mesh_.second_uvs.resize(count);
    if (!source.colours.empty()) mesh_.colours.resize(count, {1, 1, 1, 1});
}

Piece PieceMesher::build(std::uint32_t piece) {
    for (const Variant& variant : variants_) newest_[variant.point] = no_index;
    const auto clear = [](auto&... lists) { (lists.clear(), ...); };
    clear(variants_, mesh_.positions, mesh_.normals, mesh_.uvs, mesh_.second_uvs, mesh_.tangents, mesh_.colours,
          mesh_.triangles);
    for (const std::uint32_t fragment : partition_.pieces[piece]) {
        for (const std::uint32_t element : partition_.elements[fragment]) {
            if (element < cut_.polygons.size()) {
                add_polygon(cut_.polygons[element]);
                continue;
            }
            const std::uint32_t side = element - count_of(cut_.polygons);
            if (partition_.piece_of_element(cut_.element_of(side / 2, 1 - side % 2)) != piece) add_wall(element);
        }
    }
    SolidIntegral integral(mesh_.positions[0]);
    for (const Triangle& triangle : mesh_.triangles) {
        const auto [a, b, c] = points_at(mesh_.positions, triangle.corners);
        integral.add_triangle(a, b, c);
    }
    MassProperties mass = integral.mass_properties(style_.density);
    for (Vec3& position : mesh_.positions) position -= mass.centre;
    const Pose pose{solid_.origin + mass.centre, {}};
    mass.centre = {};
    return {.pose = pose, .mass = mass, .mesh = std::make_shared<const Mesh>(mesh_)};
}

} // namespace spall
