// A pane or a door that is set back in a hole, and not joined to its rim, would be buried by the lid. So the lid is
// sunk to it, which gives the hole reveals.
#include "geometry/repair_stages.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"

namespace spall {
namespace {

/// A lid is sunk this far past what it hid, so that the rounding of a file leaves no film over that.
constexpr double clearance = 2e-5;
/// Neighbouring faces of one lid have normals with a greater cosine. A doorway's lid joins that of an open bottom.
constexpr double least_cosine = 0.8;
constexpr int lid_probes = 64;

struct Lid {
    std::vector<Solid::Face> faces;
    std::vector<std::array<std::uint32_t, 2>> rim;
    Vec3 normal;
    double area = 0;
};

std::vector<Lid> lids_of(const Solid& solid, const CappedShell& shell) {
    const auto normal_of = [&](std::uint32_t face) { return area_normal(solid.triangle(shell.first_lid + face)); };
    const std::uint32_t count = shell.end - shell.first_lid;
    const auto ends_of = [&](std::uint32_t edge) {
        return std::array{solid.start_of(3 * shell.first_lid + edge), solid.end_of(3 * shell.first_lid + edge)};
    };
    Numbering<std::array<std::uint32_t, 2>> edges;
    std::vector<std::uint32_t> face_on;
    for (std::uint32_t edge = 0; edge < 3 * count; ++edge) {
        if (edges.insert(ends_of(edge)).second) face_on.push_back(edge / 3);
    }
    const auto face_across = [&](std::uint32_t edge) {
        const std::uint32_t twin = edges.find({ends_of(edge)[1], ends_of(edge)[0]});
        return twin == no_index ? no_index : face_on[twin];
    };
    DisjointSets joined(count);
    for (std::uint32_t edge = 0; edge < 3 * count; ++edge) {
        const std::uint32_t other = face_across(edge);
        if (other != no_index && dot(normalized(normal_of(edge / 3)), normalized(normal_of(other))) > least_cosine)
            joined.join(edge / 3, other);
    }
    const SetLabels labels(joined, count);
    std::vector<Lid> lids(labels.count);
    for (std::uint32_t edge = 0; edge < 3 * count; ++edge) {
        const std::uint32_t face = edge / 3, other = face_across(edge);
        Lid& lid = lids[labels.of[face]];
        if (other == no_index || labels.of[other] != labels.of[face]) lid.rim.push_back(ends_of(edge));
        if (edge % 3 != 0) continue;
        lid.faces.push_back(solid.faces[shell.first_lid + face]);
        lid.normal += normal_of(face);
        lid.area += length(normal_of(face)) / 2;
    }
    for (Lid& lid : lids) lid.normal = normalized(lid.normal);
    return lids;
}

/// The height along the lid's normal of the deepest face that it hides, if such faces fill most of the view through it.
std::optional<double> hidden_level(const Solid& solid, const Lid& lid, const TriangleTree& body,
                                   const TriangleTree& model) {
    std::vector<TriangleTree::Hit> hits;
    const auto first_hit = [&](const TriangleTree& tree, Vec3 from, Vec3 direction) {
        tree.cast(from, direction, hits);
        return hits.empty() ? TriangleTree::Hit{unlimited, no_index, false} : hits[0];
    };
    const double width = std::sqrt(lid.area);
    Random random(0);
    double level = unlimited, top = -unlimited, far_side = -unlimited, votes = 0;
    for (const Solid::Face& face : lid.faces) {
        const TrianglePoints corners = points_at(solid.points, face.points);
        const double area = length(area_normal(corners)) / 2, probes = std::ceil(lid_probes * area / lid.area);
        for (const Vec3 corner : corners) top = std::max(top, dot(lid.normal, corner));
        for (int probe = 0; probe < probes; ++probe) {
            const double along = std::sqrt(random.uniform()), across = random.uniform();
            const Vec3 point = corners[0] + (corners[1] - corners[0] + (corners[2] - corners[1]) * across) * along;
            const Vec3 outside = point + lid.normal * clearance;
            const double room = first_hit(body, point - lid.normal * clearance, -lid.normal).distance;
            far_side = std::max(far_side, dot(lid.normal, point) - room);
            // Here the lid itself is out of sight, within or just behind something else.
            if (const auto ahead = first_hit(model, outside, lid.normal); ahead.leaves || ahead.distance < width / 4)
                continue;
            const double reach = std::min(width, room);
            const TriangleTree::Hit seen = first_hit(model, outside, -lid.normal);
            // A pane may face either way. But under an open bottom, a face that looks up is the ground in which it is
            // set.
            const bool is_hidden = seen.distance < reach && !(seen.leaves && lid.normal.y < -least_cosine);
            votes += (is_hidden ? area : -area) / probes;
            if (!is_hidden) continue;
            for (const Vec3 corner : model.triangles()[seen.triangle])
                level = std::min(level, std::max(dot(lid.normal, corner), dot(lid.normal, point) - reach));
        }
    }
    // What lies exactly in the lid wins over it anyway.
    return votes > 0 && top - level > 1e-9 && level > far_side ? std::optional(level - clearance) : std::nullopt;
}

Vec3 sunk(Vec3 point, const Lid& lid, double level) {
    return point - lid.normal * std::max(dot(lid.normal, point) - level, clearance);
}

/// Not so at the open end of a tube, whose walls would be left with no thickness. A doorway needs none below it.
bool has_wall_around(const Solid& solid, const Lid& lid, double level, const TriangleTree& body, bool is_cavity) {
    return std::ranges::all_of(lid.rim, [&](const std::array<std::uint32_t, 2>& edge) {
        const Vec3 along = solid.points[edge[1]] - solid.points[edge[0]], middle = solid.points[edge[0]] + along / 2.0;
        const Vec3 aside = normalized(cross(along, lid.normal));
        return aside.y < -least_cosine ||
               body.winding_at(sunk(middle, lid, level) + aside * clearance) > (is_cavity ? -1 : 0);
    });
}

/// Whether the middle of one of a shell's `own` faces, other than its underside, lies in the recess.
bool would_take(const Solid& solid, const Lid& lid, double level, std::span<const TrianglePoints> own) {
    const TriangleTree tree(
        mapped(lid.faces, [&](const Solid::Face& face) { return points_at(solid.points, face.points); }));
    std::vector<TriangleTree::Hit> hits;
    return std::ranges::any_of(own, [&](const TrianglePoints& face) {
        if (dot(lid.normal, centroid(face)) < level || normalized(area_normal(face)).y < -0.999) return false;
        tree.cast(centroid(face), lid.normal, hits);
        return !hits.empty();
    });
}

/// Adds to `faces` the space between the lid and the level, facing inwards.
void add_recess(Solid& solid, const Lid& lid, double level, std::vector<Solid::Face>& faces, Recesses& recesses) {
    Numbering<std::array<std::uint32_t, 1>> copied;
    const std::uint32_t first = count_of(solid.points);
    // Each is followed by the point behind it.
    const auto copy_of = [&](std::uint32_t point) {
        const auto [number, is_new] = copied.insert({point});
        const Vec3 front = solid.points[point], back = sunk(front, lid, level);
        if (is_new) solid.points.insert(solid.points.end(), {front, back});
        recesses.deepest = std::max(recesses.deepest, length(back - front));
        return first + 2 * number;
    };
    const auto add = [&](const Corners& points) {
        Solid::Face face = lid.faces[0];
        const Vec3 normal = normalized(area_normal(points_at(solid.points, points)));
        face.points = points;
        if (normal != Vec3{})
            face.vertices.fill(append_with_normal(solid.attributes, face.vertices[0], normal.as<float>()));
        faces.push_back(face);
    };
    for (const Solid::Face& face : lid.faces) {
        const auto [a, b, c] = std::array{copy_of(face.points[0]), copy_of(face.points[1]), copy_of(face.points[2])};
        add({c, b, a});
        add({a + 1, b + 1, c + 1});
    }
    for (const auto& [from, to] : lid.rim) {
        const std::uint32_t a = copy_of(from), b = copy_of(to);
        for (const Corners& points : {Corners{a, b, b + 1}, Corners{a, b + 1, a + 1}}) {
            add(points);
            recesses.reveals.push_back(points_at(solid.points, points));
        }
    }
}

} // namespace

Recesses sink_lids(Solid& solid, std::span<const CappedShell> shells, const Mesh& model) {
    const TriangleTree source(mapped(model.triangles, [&](const Triangle& triangle) {
        TrianglePoints corners = points_at(model.positions, triangle.corners);
        for (Vec3& corner : corners) corner = (corner - solid.origin) / solid.scale;
        return corners;
    }));
    Recesses recesses;
    std::vector<Solid::Face> carved;
    std::vector<bool> is_carved(solid.faces.size());
    // A cavity, such as the inner skin of a wall, can be carved only along with the body that it lies in.
    for (const bool is_cavity : {false, true}) {
        const TriangleTree hosts(
            mapped(carved, [&](const Solid::Face& face) { return points_at(solid.points, face.points); }));
        for (const CappedShell& shell : shells) {
            if (shell.is_cavity != is_cavity) continue;
            const auto faces = tabulated(shell.end - shell.first, [&](std::uint32_t i) { return shell.first + i; });
            const TriangleTree body(triangles_of(solid, faces));
            if (is_cavity && hosts.winding_at(centroid(body.triangles()[0])) <= 0) continue;
            const std::size_t before = carved.size();
            for (const Lid& lid : lids_of(solid, shell)) {
                const auto level = lid.normal == Vec3{} ? std::nullopt : hidden_level(solid, lid, body, source);
                if (level && has_wall_around(solid, lid, *level, body, is_cavity) &&
                    !would_take(solid, lid, *level, std::span(body.triangles()).first(shell.first_lid - shell.first)))
                    add_recess(solid, lid, *level, carved, recesses);
            }
            if (carved.size() == before) continue;
            for (const std::uint32_t face : faces) {
                carved.push_back(solid.faces[face]);
                is_carved[face] = true;
            }
        }
    }
    if (carved.empty()) return {};
    // The other shells stay out of it, since they are what lies in the recesses.
    std::vector<Solid::Face> all = std::exchange(solid.faces, std::move(carved));
    Repairs repairs;
    unite(solid, repairs, 1);
    if (repairs.overlaps_remain) {
        solid.faces = std::move(all);
        return {};
    }
    collapse_tiny_edges(solid);
    for (std::size_t face = 0; face < all.size(); ++face) {
        if (!is_carved[face]) solid.faces.push_back(all[face]);
    }
    return recesses;
}

} // namespace spall
