#include "vehicle/facets.h"

#include <map>

namespace spall::soft {
namespace {

/// A corner this near to a plane lies on it.
constexpr double flatness = 1e-6;

Facet::Corner corner_between(const Facet::Corner& from, const Facet::Corner& to, double share) {
    Facet::Corner corner{from.position + (to.position - from.position) * share,
                         normalized(from.normal + (to.normal - from.normal) * share)};
    for (std::size_t i = 0; i < corner.paint.size(); ++i)
        corner.paint[i] = from.paint[i] + (to.paint[i] - from.paint[i]) * static_cast<float>(share);
    return corner;
}

bool reaches_into(const Facet& facet, const HalfSpace& side) {
    return std::ranges::any_of(facet.corners,
                               [&](const Facet::Corner& corner) { return side.height(corner.position) < -flatness; });
}

/// Leaves in `facet` what is within `side`, and adds the rest to `outside`.
void trim(Facet& facet, const HalfSpace& side, Facets& outside) {
    if (!reaches_into(facet, side.flipped())) return;
    std::vector<Facet::Corner> in, out;
    for (std::size_t i = 0; i < facet.corners.size(); ++i) {
        const Facet::Corner &here = facet.corners[i], &next = facet.corners[(i + 1) % facet.corners.size()];
        const double a = side.height(here.position), b = side.height(next.position);
        if (a <= flatness) in.push_back(here);
        if (a >= -flatness) out.push_back(here);
        if (std::min(a, b) >= -flatness || std::max(a, b) <= flatness) continue;
        // Both facets along an edge must get the very same corner.
        in.push_back(a < 0 ? corner_between(here, next, a / (a - b)) : corner_between(next, here, b / (b - a)));
        out.push_back(in.back());
    }
    if (out.size() >= 3) outside.push_back({std::move(out), facet.surface, facet.part});
    facet.corners = in.size() >= 3 ? std::move(in) : std::vector<Facet::Corner>{};
}

} // namespace

Region region_of(const Bounds& box) {
    Region region;
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 outward = Mat3::identity()[axis];
        region.insert(region.end(), {{outward, box.high[axis]}, {-outward, -box.low[axis]}});
    }
    return region;
}

Facet facet_of(std::initializer_list<Vec3> corners, Index surface) {
    const Vec3* at = corners.begin();
    const Vec3 normal = normalized(cross(at[2] - at[0], at[corners.size() - 1] - at[1]));
    Facet facet{.surface = surface};
    for (const Vec3 corner : corners) facet.corners.push_back({corner, normal});
    return facet;
}

Facets facets_of(const Mesh& mesh) {
    Facets facets;
    for (const Triangle& triangle : mesh.triangles) {
        const auto [a, b, c] = triangle.corners;
        Facet& facet =
            facets.emplace_back(facet_of({mesh.positions[a], mesh.positions[b], mesh.positions[c]}, triangle.surface));
        for (std::size_t i = 0; i < 3; ++i) {
            Facet::Corner& corner = facet.corners[i];
            const Index vertex = triangle.corners[i];
            if (!mesh.normals.empty()) corner.normal = mesh.normals[vertex].as<double>();
            if (!mesh.uvs.empty()) std::ranges::copy(mesh.uvs[vertex], corner.paint.begin());
            if (!mesh.second_uvs.empty()) std::ranges::copy(mesh.second_uvs[vertex], corner.paint.begin() + 2);
            if (!mesh.colours.empty()) std::ranges::copy(mesh.colours[vertex], corner.paint.begin() + 4);
        }
    }
    return facets;
}

Facets cut_out(Facets& facets, const Region& region) {
    Facets inside, offcuts;
    for (Facet& facet : facets) {
        if (!std::ranges::all_of(region, [&](const HalfSpace& side) { return reaches_into(facet, side); })) continue;
        Facet left = facet;
        const std::size_t before = offcuts.size();
        for (const HalfSpace& side : region) trim(left, side, offcuts);
        if (left.corners.empty()) {
            offcuts.resize(before);
        } else {
            inside.push_back(std::move(left));
            facet.corners.clear();
        }
    }
    std::erase_if(facets, [](const Facet& facet) { return facet.corners.empty(); });
    append(facets, std::move(offcuts));
    return inside;
}

void dice(Facets& facets, double spacing) {
    for (int axis = 0; axis < 3; ++axis) {
        Facets slices;
        for (Facet& facet : facets) {
            const Bounds bounds =
                bounds_around(facet.corners, [&](const Facet::Corner& corner) { return corner.position; });
            for (auto i = static_cast<int>(std::floor(bounds.high[axis] / spacing)); i * spacing > bounds.low[axis];
                 --i)
                trim(facet, {Mat3::identity()[axis], i * spacing}, slices);
        }
        append(facets, std::move(slices));
    }
}

void append(Facets& facets, Facets more) {
    facets.insert(facets.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Mesh mesh_of(const Facets& facets, Index part, const Mesh& like) {
    Mesh mesh{.appearance = like.appearance};
    std::map<std::pair<std::array<double, 6>, std::array<float, 8>>, Index> known;
    const auto vertex_of = [&](const Facet::Corner& corner) {
        const auto& [at, normal, paint] = corner;
        const auto [entry, added] = known.try_emplace({{at.x, at.y, at.z, normal.x, normal.y, normal.z}, paint},
                                                      static_cast<Index>(known.size()));
        if (!added) return entry->second;
        mesh.positions.push_back(at);
        mesh.normals.push_back(length_squared(normal) > 1e-12 ? normalized(normal).as<float>() : Vec3f{0, 1, 0});
        if (!like.uvs.empty()) mesh.uvs.push_back({paint[0], paint[1]});
        if (!like.second_uvs.empty()) mesh.second_uvs.push_back({paint[2], paint[3]});
        if (!like.colours.empty()) mesh.colours.push_back({paint[4], paint[5], paint[6], paint[7]});
        return entry->second;
    };
    for (const Facet& facet : facets) {
        const std::vector<Facet::Corner>& corners = facet.corners;
        for (std::size_t i = 2; i < corners.size() && facet.part == part; ++i)
            mesh.triangles.push_back(
                {{vertex_of(corners[0]), vertex_of(corners[i - 1]), vertex_of(corners[i])}, facet.surface});
    }
    return mesh;
}

} // namespace spall::soft
