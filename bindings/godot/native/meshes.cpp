// Godot's surfaces each have arrays of their own, and their triangles run clockwise.
#include "values.h"

#include "core/lists.h"

#include <spall/math.h>

#include <map>

namespace spall::godot {
namespace {

/// Mesh.ArrayType.
enum Channel : std::uint8_t { vertex, normal, tangent, colour, uv, second_uv, index = 12, channel_count };

/// An attribute of a whole mesh, which some of its surfaces may lack.
template <class T> struct Attribute {
    T usual{};
    std::vector<T> values;

    void append(const std::vector<T>& more, std::size_t first) {
        if (more.empty()) return;
        values.resize(first, usual);
        values.insert(values.end(), more.begin(), more.end());
    }
    const float* floats(std::size_t vertices) {
        if (values.empty()) return nullptr;
        values.resize(vertices, usual);
        return values[0].data();
    }
};

Vector3 stretched(const float* v, Vec3 scale, bool to_unit) {
    Vec3 result{v[0] * scale.x, v[1] * scale.y, v[2] * scale.z};
    if (to_unit) result = normalized(result);
    return {float(result.x), float(result.y), float(result.z)};
}

template <class T> Variant picked(const float* values, const std::vector<std::uint32_t>& vertices) {
    if (values == nullptr) return {};
    return mapped(vertices, [&](std::uint32_t i) { return reinterpret_cast<const T*>(values)[i]; });
}

Variant arrays_of(const spall_mesh_data& data, std::vector<std::uint32_t> corners) {
    std::vector<std::uint32_t> used = corners;
    sort_unique(used);
    for (std::uint32_t& corner : corners) corner = std::uint32_t(std::ranges::lower_bound(used, corner) - used.begin());
    std::vector<Variant> arrays(channel_count);
    arrays[vertex] = picked<Vector3>(data.positions, used);
    arrays[normal] = picked<Vector3>(data.normals, used);
    arrays[colour] = picked<Colour>(data.colours, used);
    arrays[uv] = picked<Vector2>(data.uvs, used);
    arrays[second_uv] = picked<Vector2>(data.second_uvs, used);
    arrays[index] = corners;
    if (data.tangents != nullptr && data.normals != nullptr) {
        std::vector<float> tangents;
        for (const std::size_t i : used)
            tangents.insert(tangents.end(), data.tangents + 4 * i, data.tangents + 4 * i + 4);
        arrays[tangent] = tangents;
    }
    return Variant::array(arrays);
}

struct Released {
    spall_mesh mesh;
    ~Released() { spall_release(mesh); }
};

} // namespace

spall_mesh make_mesh(const Variant& surfaces, spall_vec3 scale) {
    const Vec3 stretch{scale.x, scale.y, scale.z}, normal_stretch{1 / scale.x, 1 / scale.y, 1 / scale.z};
    const bool is_mirrored = scale.x * scale.y * scale.z < 0;
    Attribute<Vector3> positions, normals{{0, 1, 0}};
    Attribute<Vector2> uvs, second_uvs;
    Attribute<Colour> tangents{{1, 0, 0, 1}}, colours{{1, 1, 1, 1}};
    std::vector<std::uint32_t> indices, numbers;
    std::uint32_t number = 0;
    for (const Variant& surface : surfaces.elements()) {
        std::vector<Variant> arrays = surface.elements();
        arrays.resize(channel_count);
        const auto first = std::uint32_t(positions.values.size());
        const auto vectors = [&](Channel channel, Vec3 by) {
            return mapped(arrays[channel].list<Vector3>(),
                          [&](Vector3 v) { return stretched(v.data(), by, channel == normal); });
        };
        positions.append(vectors(vertex, stretch), first);
        normals.append(vectors(normal, normal_stretch), first);
        uvs.append(arrays[uv].list<Vector2>(), first);
        second_uvs.append(arrays[second_uv].list<Vector2>(), first);
        colours.append(arrays[colour].list<Colour>(), first);
        const std::vector<float> flat = arrays[tangent].list<float>();
        tangents.append(tabulated(flat.size() / 4,
                                  [&](std::size_t i) {
                                      const auto [x, y, z] = stretched(&flat[4 * i], stretch, true);
                                      return Colour{x, y, z, is_mirrored ? -flat[4 * i + 3] : flat[4 * i + 3]};
                                  }),
                        first);

        std::vector<std::uint32_t> corners = arrays[index].list<std::uint32_t>();
        if (corners.empty()) corners = tabulated(std::uint32_t(positions.values.size()) - first);
        for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
            if (!is_mirrored) std::swap(corners[i + 1], corners[i + 2]);
            for (std::size_t k = 0; k < 3; ++k) indices.push_back(first + corners[i + k]);
            numbers.push_back(number);
        }
        ++number;
    }
    const std::size_t count = positions.values.size();
    const spall_mesh_data data{std::uint32_t(count),    std::uint32_t(numbers.size()),
                               positions.floats(count), normals.floats(count),
                               uvs.floats(count),       second_uvs.floats(count),
                               tangents.floats(count),  colours.floats(count),
                               indices.data(),          numbers.data()};
    return asked<spall_mesh>(spall_mesh_create, &data);
}

Variant take_surfaces(spall_mesh mesh) {
    const Released released{mesh};
    const auto data = asked<spall_mesh_data>(spall_mesh_read, mesh);
    std::map<std::int64_t, std::vector<std::uint32_t>> corners;
    for (std::size_t i = 0; i < data.triangle_count; ++i) {
        auto& list = corners[data.interior[i] != 0 ? -1 : std::int64_t(data.surfaces[i])];
        list.insert(list.end(), {data.indices[3 * i], data.indices[3 * i + 2], data.indices[3 * i + 1]});
    }
    Variant surfaces = Variant::dictionary();
    for (const auto& [surface, list] : corners) surfaces.set(surface, arrays_of(data, list));
    return surfaces;
}

Variant take_points(spall_mesh mesh) {
    const Released released{mesh};
    const auto data = asked<spall_mesh_data>(spall_mesh_read, mesh);
    const auto* first = reinterpret_cast<const Vector3*>(data.positions);
    std::vector<Vector3> points(first, first + data.vertex_count);
    sort_unique(points);
    return points;
}

} // namespace spall::godot
