// Decides what each shell encloses, and closes it.
#include "geometry/repair_stages.h"

#include "core/algebra.h"

namespace spall {
namespace {

/// Caps with more than this share of a shell's own area make it a sheet rather than a body with holes.
constexpr double most_cap_for_body = 0.75;
/// A shell that faces inwards is taken for a body that is inside out only if it is more nearly closed than this.
constexpr double most_cap_for_flip = 0.3;
/// The share of a capped shell's surface that must have material behind it.
constexpr double least_backed_share = 0.8;
constexpr int probe_count = 48;
/// The default thickness, as a share of the model's diagonal, and at most of the sheet's own.
constexpr double thickness_for_model = 0.005;
constexpr double thickness_for_part = 0.04;

enum class Treatment : std::uint8_t { cap, cap_and_flip, thicken };

struct Plan {
    std::vector<Corners> cap;
    std::vector<TrianglePoints> triangles; ///< The shell's, and then the cap's.
    double volume = 0;
    double cap_share = 0;
    Treatment treatment = Treatment::cap;

    std::span<const TrianglePoints> own_triangles() const { return {triangles.data(), triangles.size() - cap.size()}; }
};

/// The share of the shell's area for which `holds` is true of a point just inside the capped shell.
template <class Test> double share_of_surface(const Plan& plan, const Test& holds) {
    const auto own = plan.own_triangles();
    const SurfaceMeasure size = measure(own);
    const double depth = std::min(2e-4, 2e-3 * length(extent(size.bounds))) * (plan.volume < 0 ? -1 : 1);
    int probes = 0, passed = 0;
    double covered = 0;
    for (const TrianglePoints& triangle : own) {
        covered += length(area_normal(triangle)) / 2;
        const int due = static_cast<int>(std::lround(covered / size.area * probe_count)) - probes;
        if (due > 0 && holds(centroid(triangle) - normalized(area_normal(triangle)) * depth)) passed += due;
        probes += due;
    }
    return static_cast<double>(passed) / probe_count;
}

/// Tells a shallow box without a back from a curved sheet: some of it stands square to the way that most of it faces.
bool has_sides(const Plan& plan) {
    const Vec3 facing = sum_of(plan.own_triangles(), area_normal);
    double side_area = 0;
    for (const TrianglePoints& triangle : plan.own_triangles()) {
        const Vec3 normal = area_normal(triangle);
        if (dot(normalized(normal), normalized(facing)) < 0.3) side_area += length(normal);
    }
    return side_area > 0.02 * length(facing);
}

/// Whether the rest of a building's skin shuts most of the holes that the ground does not, as a roof does a ring of
/// walls. A fence has nothing over it.
bool is_covered(const Plan& plan, const TriangleTree& skin) {
    double votes = 0;
    std::vector<TriangleTree::Hit> hits;
    for (const TrianglePoints& lid : std::span(plan.triangles).last(plan.cap.size())) {
        const Vec3 area = area_normal(lid), normal = normalized(area), middle = centroid(lid);
        if (normal.y < -0.7 || normal == Vec3{}) continue;
        for (const Vec3 corner : lid) {
            skin.cast((middle + corner) / 2.0 - normal * 0.02, normal, hits);
            votes += !hits.empty() && hits[0].leaves ? length(area) : -length(area);
        }
    }
    return votes > 0;
}

/// `skin` has the faces of all shells if they are a building's, and else none.
Plan plan_for(const Solid& solid, const Shell& shell, Fill fill, const TriangleTree& skin) {
    Plan plan{{}, triangles_of(solid, shell.faces)};
    const double own_area = measure(plan.triangles).area;
    if (fill == Fill::shell || (fill == Fill::building && !shell.rims.empty()) || own_area == 0) {
        plan.volume = measure(plan.triangles).volume;
        plan.treatment = own_area == 0 && shell.rims.empty() ? Treatment::cap : Treatment::thicken;
        return plan;
    }
    plan.cap = cap_holes(solid, shell);
    for (const Corners& corners : plan.cap) plan.triangles.push_back(points_at(solid.points, corners));
    const SurfaceMeasure capped = measure(plan.triangles);
    plan.volume = capped.volume;
    plan.cap_share = capped.area / own_area - 1;
    if (shell.rims.empty()) return plan;
    const TriangleTree tree(plan.triangles);
    const auto is_backed = [&](Vec3 point) { return tree.winding_at(point) * plan.volume > 0; };
    const bool encloses = fill == Fill::solid || plan.cap_share < most_cap_for_body ||
                          (plan.cap_share < 1 && has_sides(plan)) ||
                          (plan.volume > 1e-3 * own_area && is_covered(plan, skin));
    const bool is_body = encloses && share_of_surface(plan, is_backed) >= least_backed_share;
    if (!is_body) plan.treatment = Treatment::thicken;
    return plan;
}

/// A shell that faces inwards is a cavity or a recess if it lies within a body, and otherwise inside out.
void judge_inward_shells(std::vector<Plan>& plans, Fill fill) {
    const auto by_size = [](const Plan& a, const Plan& b) { return std::abs(a.volume) < std::abs(b.volume); };
    const Plan& biggest = *std::max_element(plans.begin(), plans.end(), by_size);
    const double outwards = biggest.volume < 0 && biggest.cap_share < 0.01 ? -1 : 1;
    std::vector<Plan*> inward;
    std::vector<TrianglePoints> bodies;
    for (Plan& plan : plans) {
        if (plan.treatment == Treatment::thicken) continue;
        if (outwards < 0) plan.treatment = Treatment::cap_and_flip;
        if (plan.volume * outwards < 0) inward.push_back(&plan);
    }
    if (inward.empty()) return;
    for (const Plan& plan : plans) {
        if (plan.treatment == Treatment::thicken || plan.volume * outwards < 0) continue;
        bodies.insert(bodies.end(), plan.triangles.begin(), plan.triangles.end());
    }
    const TriangleTree tree(std::move(bodies));
    for (Plan* plan : inward) {
        if (share_of_surface(*plan, [&](Vec3 point) { return tree.winding_at(point) * outwards > 0; }) > 0.95) continue;
        if (plan->volume > 0) {
            plan->treatment = Treatment::cap;
        } else {
            const bool nearly_closed = fill == Fill::solid || plan->cap_share < most_cap_for_flip;
            plan->treatment = nearly_closed ? Treatment::cap_and_flip : Treatment::thicken;
        }
    }
}

class ShellCloser {
public:
    explicit ShellCloser(Solid& solid) : solid_(solid), rim_edge_at_(solid.points.size(), no_index) {}

    std::vector<Solid::Face> faces;

    void add_cap(const Shell& shell, const Plan& plan) {
        for (const std::vector<std::uint32_t>& rim : shell.rims) {
            for (const std::uint32_t edge : rim) rim_edge_at_[solid_.start_of(edge)] = rim[0];
        }
        for (const Corners& corners : plan.cap) add_plain_face(corners, rim_edge_at_[corners[0]]);
    }

    /// Adds a back, which looks like the front, and a band round each rim.
    void add_thickness(const Shell& shell, const Plan& plan, double thickness) {
        if (directions_.empty()) {
            directions_ = offset_directions(solid_);
            behind_.assign(directions_.size(), no_index);
        }
        const TriangleTree tree({plan.triangles.begin(), plan.triangles.begin() + std::ssize(shell.faces)});
        const bool inside_out = shell.rims.empty() && plan.volume < 0;
        const double size = length(extent(measure(tree.triangles()).bounds));
        const double depth = thickness > 0
                                 ? std::min(thickness, size)
                                 : std::min(thickness_for_model * solid_.diagonal(), thickness_for_part * size);
        const std::size_t first = faces.size() - shell.faces.size();
        for (const std::uint32_t index : shell.faces) {
            Solid::Face back = solid_.faces[index];
            for (std::uint32_t& point : back.points) point = point_behind(point, inside_out ? -depth : depth, tree);
            turn_over(solid_, back);
            faces.push_back(back);
        }
        for (const std::vector<std::uint32_t>& rim : shell.rims) {
            for (const std::uint32_t edge : rim) {
                const std::uint32_t a = solid_.start_of(edge), b = solid_.end_of(edge);
                add_plain_face({b, a, behind_[a]}, edge);
                add_plain_face({b, behind_[a], behind_[b]}, edge);
            }
        }
        if (inside_out) flip_from(first);
    }

    void flip_from(std::size_t first) {
        for (std::size_t i = first; i < faces.size(); ++i) turn_over(solid_, faces[i]);
    }

private:
    /// Takes one colour from the face beside it: a texture stretched across a hole would show other parts of its image.
    void add_plain_face(const Corners& points, std::uint32_t beside) {
        const Solid::Face& neighbour = solid_.faces[beside / 3];
        const Vec3 normal = area_normal(points_at(solid_.points, points));
        std::uint32_t vertex =
            append_blend(solid_.attributes, solid_.attributes, neighbour.vertices, {0.34F, 0.33F, 0.33F});
        if (length_squared(normal) > 0)
            vertex = append_with_normal(solid_.attributes, vertex, normalized(normal).as<float>());
        faces.push_back({points, {vertex, vertex, vertex}, neighbour.surface, neighbour.role});
    }

    /// Stops short of the shell's own far side.
    std::uint32_t point_behind(std::uint32_t point, double depth, const TriangleTree& tree) {
        if (behind_[point] != no_index) return behind_[point];
        const Vec3 start = solid_.points[point], step = directions_[point] * -depth;
        tree.cast(start + step * 0.01, step, hits_);
        const double share = hits_.empty() ? 1 : std::clamp(0.45 * hits_[0].distance, 0.02, 1.0);
        solid_.points.push_back(start + step * share);
        return behind_[point] = count_of(solid_.points) - 1;
    }

    Solid& solid_;
    std::vector<std::uint32_t> rim_edge_at_, behind_;
    std::vector<Vec3> directions_;
    std::vector<TriangleTree::Hit> hits_;
};

} // namespace

std::vector<CappedShell> close_shells(Solid& solid, const std::vector<Shell>& shells, Fill fill, double thickness,
                                      bool is_building, Repairs& repairs) {
    if (shells.empty()) return {};
    const TriangleTree skin(is_building ? all_triangles(solid, solid.points) : std::vector<TrianglePoints>{});
    auto plans = mapped(shells, [&](const Shell& shell) { return plan_for(solid, shell, fill, skin); });
    judge_inward_shells(plans, fill);
    std::vector<CappedShell> capped;
    ShellCloser closer(solid);
    closer.faces.reserve(solid.faces.size());
    for (std::size_t i = 0; i < shells.size(); ++i) {
        const std::uint32_t first = count_of(closer.faces);
        for (const std::uint32_t face : shells[i].faces) closer.faces.push_back(solid.faces[face]);
        if (plans[i].treatment == Treatment::thicken) {
            closer.add_thickness(shells[i], plans[i], thickness);
            ++repairs.thickened_sheets;
            continue;
        }
        closer.add_cap(shells[i], plans[i]);
        repairs.capped_holes += static_cast<int>(shells[i].rims.size());
        const bool flips = plans[i].treatment == Treatment::cap_and_flip;
        if (!plans[i].cap.empty())
            capped.push_back(
                {first, first + count_of(shells[i].faces), count_of(closer.faces), (plans[i].volume < 0) != flips});
        if (!flips) continue;
        closer.flip_from(first);
        repairs.flipped_triangles += static_cast<int>(shells[i].faces.size());
    }
    solid.faces = std::move(closer.faces);
    return capped;
}

} // namespace spall
