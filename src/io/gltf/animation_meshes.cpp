#include "io/gltf/animation_meshes.h"

#include "core/algebra.h"
#include "io/files/mesh_assembly.h"

namespace spall {
namespace {

/// Whether its normals are those that a glTF player works out for a primitive that has none.
bool is_flat_shaded(const Mesh& mesh) {
    const double sliver_width = 1e-5 * length(extent(bounds_around(mesh.positions)));
    return std::ranges::all_of(mesh.triangles, [&](const Triangle& triangle) {
        const auto [a, b, c] = triangle.corners;
        const Vec3 area = cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]);
        // A sliver's own normal is only noise.
        const double noise = sliver_width * (length(mesh.positions[b] - mesh.positions[a]) +
                                             length(mesh.positions[c] - mesh.positions[a]));
        return std::ranges::all_of(triangle.corners, [&](std::uint32_t corner) {
            return length(area - mesh.normals[corner].as<double>() * length(area)) <= 0.01 * length(area) + noise;
        });
    });
}

void merge_equal_vertices(Mesh& mesh) {
    std::map<std::vector<float>, std::uint32_t> known;
    std::vector<std::uint32_t> kept, renumbered;
    for (std::uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const Vec3f place = mesh.positions[vertex].as<float>();
        const Vec3f normal = mesh.normals.empty() ? Vec3f{} : mesh.normals[vertex];
        std::vector<float> key{place.x, place.y, place.z, normal.x, normal.y, normal.z};
        const auto add = [&](const auto& values) {
            if (!values.empty()) key.insert(key.end(), values[vertex].begin(), values[vertex].end());
        };
        add(mesh.uvs), add(mesh.second_uvs), add(mesh.tangents), add(mesh.colours);
        const auto [entry, added] = known.try_emplace(std::move(key), kept.size());
        if (added) kept.push_back(vertex);
        renumbered.push_back(entry->second);
    }
    for (Triangle& triangle : mesh.triangles) {
        for (std::uint32_t& corner : triangle.corners) corner = renumbered[corner];
    }
    std::erase_if(mesh.triangles, [](const Triangle& triangle) {
        const auto [a, b, c] = triangle.corners;
        return a == b || b == c || c == a;
    });
    select_vertices(mesh, kept);
}

bool reads_tangents(const Surface& surface) {
    return surface.gltf.find("ormalTexture\"") != std::string::npos ||
           surface.gltf.find("anisotropy") != std::string::npos;
}

bool needs_normals(const Mesh& mesh) {
    const auto is_mapped = [&](const Triangle& triangle) {
        return reads_tangents(mesh.appearance->surfaces[triangle.surface]);
    };
    return !mesh.normals.empty() && (!is_flat_shaded(mesh) || std::ranges::any_of(mesh.triangles, is_mapped));
}

void strip_unread_attributes(Mesh& part) {
    const Surface& surface = part.appearance->surfaces[part.triangles[0].surface];
    const auto mentions = [&](std::string_view text) { return surface.gltf.find(text) != std::string::npos; };
    if (!reads_tangents(surface)) part.tangents.clear();
    if (!mentions("Texture\"")) part.uvs.clear();
    if (!mentions("\"texCoord\":1")) part.second_uvs.clear();
    const auto is_white = [](const auto& colour) { return colour == std::array<float, 4>{1, 1, 1, 1}; };
    if (std::ranges::all_of(part.colours, is_white)) part.colours.clear();
    merge_equal_vertices(part);
}

/// One for each surface and role, placed by `pose`. All have normals or none has, since Blender smooths the
/// primitives without them in a mesh that has some.
std::vector<Mesh> parts_of(const Track& track, const Pose& pose, bool compact, bool with_normals) {
    Mesh mesh = *track.shapes[0];
    if (!with_normals) mesh.normals.clear();
    if (with_normals && mesh.normals.empty()) give_flat_normals(mesh);
    std::map<std::pair<FaceRole, std::uint32_t>, std::vector<Triangle>> sorted;
    for (const Triangle& triangle : mesh.triangles) sorted[{triangle.role, triangle.surface}].push_back(triangle);
    std::vector<Mesh> parts;
    for (auto& [key, triangles] : sorted) {
        Mesh chosen = mesh, part{.appearance = mesh.appearance};
        chosen.triangles = std::move(triangles);
        append_part(part, std::move(chosen), {to_matrix(pose.rotation), pose.position}, track.name);
        if (compact) strip_unread_attributes(part);
        if (!part.triangles.empty()) parts.push_back(std::move(part));
    }
    return parts;
}

} // namespace

std::size_t add_track_mesh(GlbBuilder& builder, const Track& track, bool compact) {
    JsonArray primitives;
    if (compact && track.shapes.size() == 1) {
        for (const Mesh& part : parts_of(track, {}, true, needs_normals(*track.shapes[0])))
            builder.add_primitives(primitives, part);
    }
    if (primitives.empty())
        builder.add_primitives(primitives, *track.shapes[0], {}, std::span(track.shapes).subspan(1));
    JsonObject mesh;
    if (!compact) mesh.add("name", track.name);
    return builder.add("meshes", mesh.add("primitives", primitives));
}

std::size_t add_merged_mesh(GlbBuilder& builder, std::span<const Track* const> tracks, bool compact, bool both_uv_sets,
                            const OwnerAttributes& add_owners) {
    struct Batch {
        Mesh mesh;
        std::vector<std::uint32_t> owners;
    };
    std::map<std::pair<std::uint32_t, bool>, Batch> batches;
    for (std::uint32_t owner = 0; owner < tracks.size(); ++owner) {
        for (Mesh& part : parts_of(*tracks[owner], tracks[owner]->piece.pose, compact, true)) {
            const bool is_fresh = part.triangles[0].role == FaceRole::interior;
            for (Triangle& triangle : part.triangles)
                triangle.role = is_fresh ? FaceRole::interior : FaceRole::exterior;
            Batch& batch = batches[{part.triangles[0].surface, is_fresh}];
            batch.mesh.appearance = part.appearance;
            append_part(batch.mesh, std::move(part), {}, "the merged mesh");
            batch.owners.resize(batch.mesh.positions.size(), owner);
        }
    }
    JsonArray primitives;
    for (auto& entry : batches) {
        Batch& batch = entry.second;
        if (both_uv_sets) batch.mesh.second_uvs.resize(batch.owners.size());
        builder.add_primitives(primitives, batch.mesh, {}, {}, [&](JsonObject& attributes, auto vertices) {
            std::vector<std::uint32_t> owners;
            for (const std::uint32_t vertex : vertices) owners.push_back(batch.owners[vertex]);
            add_owners(attributes, owners);
        });
    }
    return builder.add("meshes", JsonObject().add("name", "pieces").add("primitives", primitives));
}

} // namespace spall
