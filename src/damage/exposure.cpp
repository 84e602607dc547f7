#include "damage/exposure.h"

#include "core/elementary.h"

namespace spall::damage {
namespace {

/// A facet is no wider than this share of its distance.
constexpr double widest_facet = 0.5;
constexpr int most_halvings = 48;

/// Of the triangle with corners at these offsets, by Van Oosterom and Strackee's formula.
double solid_angle(Vec3 a, Vec3 b, Vec3 c) {
    const double la = length(a), lb = length(b), lc = length(c);
    return 2 * portable::atan2(std::abs(dot(a, cross(b, c))),
                               la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb);
}

/// Its points are offsets from the eye.
struct FacetMaker {
    Vec3 eye;
    double reach, finest;
    std::vector<Facet>& facets;

    bool is_small(double width_squared, Vec3 middle) const {
        return width_squared <= std::max(square(widest_facet) * length_squared(middle), square(finest));
    }

    void add(Vec3 offset, Vec3 normal, double area, double angle) const {
        if (area > 0 && length_squared(offset) < square(reach)) facets.push_back({eye + offset, normal, area, angle});
    }

    void add_triangle(std::array<Vec3, 3> corners, Vec3 normal, int halvings_left) const {
        auto& [a, b, c] = corners;
        while (length_squared(b - a) < std::max(length_squared(c - b), length_squared(a - c)))
            std::rotate(corners.begin(), corners.begin() + 1, corners.end());
        const Vec3 middle = (a + b + c) / 3.0;
        if (length(middle) - length(b - a) > reach) return;
        if (halvings_left == 0 || is_small(length_squared(b - a), middle))
            return add(middle, normal, length(cross(b - a, c - a)) / 2, solid_angle(a, b, c));
        add_triangle({a, (a + b) / 2.0, c}, normal, halvings_left - 1);
        add_triangle({(a + b) / 2.0, b, c}, normal, halvings_left - 1);
    }

    void add_polygon(std::span<const Vec3> loop, Vec3 normal) const {
        Vec3 moment;
        double area = 0;
        for (std::size_t i = 2; i < loop.size(); ++i) {
            const double own = length(cross(loop[i - 1] - loop[0], loop[i] - loop[0])) / 2;
            area += own;
            moment += (loop[0] + loop[i - 1] + loop[i]) * (own / 3);
        }
        if (area == 0) return;
        const Vec3 middle = moment / area;
        if (std::ranges::all_of(loop, [&](Vec3 p) { return is_small(4 * length_squared(p - middle), middle); })) {
            const double distance = length(middle);
            return add(middle, normal, area,
                       std::min(-area * dot(normal, middle) / (distance * square(distance)), 2 * pi));
        }
        // A fan about the middle is as symmetric as the face, so an even load gives it no twist.
        for (std::size_t i = 0; i < loop.size(); ++i)
            add_triangle({middle, loop[i], loop[(i + 1) % loop.size()]}, normal, most_halvings);
    }

    /// Shares the cone in which a ball is seen equally among two rings of rays. Keeps the half towards `side`, if any.
    void add_ball(Vec3 centre, double radius, Vec3 side) const {
        constexpr int rings = 2, spokes = 4;
        const double distance = length(centre);
        if (distance <= radius) return;
        const Vec3 axis = centre / distance, first = perpendicular(axis), second = cross(axis, first);
        const double sine_squared = square(radius / distance), cap = sine_squared / (1 + std::sqrt(1 - sine_squared));
        const double angle = 2 * pi * cap / (rings * spokes);
        for (int ring = 0; ring < rings; ++ring) {
            const double drop = cap * (ring + 0.5) / rings, sine = std::sqrt(drop * (2 - drop));
            const double half_chord = std::sqrt(std::max(0.0, square(radius) - square(distance * sine)));
            const double range = distance * (1 - drop) - half_chord;
            const Vec3 u = ring == 0 ? first : normalized(first + second), v = cross(axis, u);
            for (const Vec3& aside : {u, v, -u, -v}) {
                const Vec3 point = (axis * (1 - drop) + aside * sine) * range, normal = (point - centre) / radius;
                if (dot(normal, side) >= 0) add(point, normal, angle * square(range) * radius / half_chord, angle);
            }
        }
    }

    /// Its side counts as the four near faces of an octagonal prism, each moved out to touch it.
    void add_capsule(Vec3 centre, Vec3 half, double radius) const {
        constexpr double sine = 0.3826834323650898, cosine = 0.9238795325112867; // of 22.5°
        add_ball(centre + half, radius, half);
        add_ball(centre - half, radius, -half);
        const Vec3 axis = normalized(half), facing = normalized(axis * dot(axis, centre) - centre);
        for (const auto& [along, across] :
             {std::pair(sine, cosine), {cosine, sine}, {cosine, -sine}, {sine, -cosine}}) {
            const Vec3 normal = facing * along + cross(axis, facing) * across;
            const Vec3 middle = centre + normal * radius, aside = cross(axis, normal) * (radius * sine);
            if (dot(normal, middle) >= 0) continue;
            add_polygon(
                std::array{middle - half - aside, middle - half + aside, middle + half + aside, middle + half - aside},
                normal);
        }
    }
};

bool is_faceted(const CollisionShape& shape) {
    return !shape.parts.empty() &&
           std::ranges::none_of(shape.parts, [](const Convex& part) { return part.polytope.faces.empty(); });
}

/// The same for directions that are within about two degrees.
std::size_t cell_of(Vec3 direction) {
    const Vec3 cell = (direction + Vec3{1, 1, 1}) * 24.0;
    return std::size_t(cell.x) + 49 * (std::size_t(cell.y) + 49 * std::size_t(cell.z));
}

} // namespace

double Surroundings::Body::outline(Vec3 direction) const {
    const Vec3 sides = extent(type->collision().bounds);
    return dot(absolute(inverse(pose.rotation) * direction), {sides.y * sides.z, sides.z * sides.x, sides.x * sides.y});
}

double Surroundings::Body::depth(Vec3 direction) const {
    return dot(absolute(inverse(pose.rotation) * direction), extent(type->collision().bounds));
}

Surroundings::Surroundings(const Target& target, const Bounds& reach, std::uint32_t mask) {
    std::vector<BoundsTree::Leaf> leaves;
    for (const Slot slot : target.bodies_near(reach)) {
        const BodyType& type = target.type(slot);
        if ((type.filter.group & mask) == 0) continue;
        const Body& body = bodies.emplace_back(Body{slot, &type, target.motion(slot).pose});
        leaves.push_back({std::uint32_t(leaves.size()), compact(world_bounds(type.collision(), body.pose))});
    }
    tree_.assign(leaves);
    sides_.resize(bodies.size());
}

std::optional<Surroundings::Hit> Surroundings::cast(Vec3 from, Vec3 direction, double reach,
                                                    const Ignored& ignored) const {
    std::optional<Hit> nearest;
    tree_.cast(from, direction, reach, 0, [&](std::uint32_t index, double left) {
        const auto hit = ray_cast(bodies[index].type->collision(), bodies[index].pose, from, direction, left);
        if (hit && (!nearest || std::pair(hit->distance, index) < std::pair(nearest->distance, nearest->body)) &&
            !(ignored && ignored(index)))
            nearest = Hit{*hit, index};
        return nearest ? std::min(reach, nearest->distance * (1 + 1e-5) + 1e-5) : reach;
    });
    return nearest;
}

bool Surroundings::blocks(std::uint32_t index, Vec3 from, Vec3 to) const {
    const Body& body = bodies[index];
    const CollisionShape& shape = body.type->collision();
    std::vector<Side>& sides = sides_[index];
    if (sides.empty() && is_faceted(shape)) {
        for (const Convex& part : shape.parts) {
            const Vec3 origin = body.pose.rotation * part.position.as<double>();
            const Mat3 axes = to_matrix(body.pose.rotation * normalized(part.rotation.as<double>()));
            const std::size_t end = sides.size() + part.polytope.faces.size();
            for (const Polytope::Face& face : part.polytope.faces) {
                const Vec3 normal = axes * face.normal.as<double>();
                sides.push_back({normal, face.offset + dot(normal, origin), end});
            }
        }
    }
    if (sides.empty()) return ray_cast(shape, body.pose, from, normalized(to - from), length(to - from)).has_value();
    from -= body.pose.position;
    to -= body.pose.position;
    // Cyrus and Beck's clipping, of the segment by each part. One that starts inside is not stopped.
    for (std::size_t i = 0; i < sides.size(); i = sides[i].end_of_part) {
        double enter = -1, leave = 1;
        for (const Side& side : std::span(sides).subspan(i, sides[i].end_of_part - i)) {
            const double first = dot(side.normal, from) - side.offset, last = dot(side.normal, to) - side.offset;
            if (first >= 0 && last < first) enter = std::max(enter, first / (first - last));
            if (last > 0 && last >= first) leave = first > 0 ? -1 : std::min(leave, first / (first - last));
            if (enter > leave || leave < 0) break;
        }
        if (enter >= 0 && enter <= leave) return true;
    }
    return false;
}

bool Surroundings::is_clear(Vec3 from, Vec3 to, const Ignored& ignored) const {
    if (from == to || bodies.empty()) return true;
    // It starts a little on, or one from a charge that lies on the ground would hit that at once.
    const Vec3 start = from + (to - from) * 1e-4, direction = normalized(to - from);
    std::uint32_t& usual = usual_blockers_[cell_of(direction) % usual_blockers_.size()];
    const auto stops = [&](std::uint32_t index) {
        if (!blocks(index, start, to) || (ignored && ignored(index))) return false;
        usual = last_blocker_ = index;
        return true;
    };
    const auto is_terrain = [&](std::uint32_t index) { return bodies[index].type->collision().triangles != nullptr; };
    if (stops(last_blocker_) || (usual != last_blocker_ && !is_terrain(usual) && stops(usual))) return false;
    const double reach = length(to - start);
    bool clear = true;
    // Terrain comes last, since it is dear to test, and its bounds hold nearly every ray.
    std::vector<std::uint32_t> terrains;
    tree_.cast(start, direction, reach, 0, [&](std::uint32_t index, double /*left*/) {
        is_terrain(index) ? terrains.push_back(index) : void(clear = !stops(index));
        return clear ? reach : -1.0;
    });
    return clear && std::ranges::none_of(terrains, stops);
}

bool Surroundings::hides_from_afar(std::uint32_t body, Vec3 eye, const Ignored& ignored) const {
    const Vec3 offset = bodies[body].pose.position - eye;
    const double width = 2 * bodies[body].type->collision().reach / length(offset);
    // The ray ends short of the body's own neighbours, which may hide its middle and not its face.
    return width < widest_facet / 2 && !is_clear(eye, eye + offset * (1 - width), ignored);
}

std::optional<Vec3> Surroundings::way_out(Vec3 centre, double radius, int moves) const {
    constexpr std::size_t most_tried = 4;
    std::vector<std::uint32_t> near;
    tree_.query(grown({centre, centre}, radius), [&](std::uint32_t index) { near.push_back(index); });
    std::ranges::sort(near);
    std::vector<Vec3> exits;
    for (const std::uint32_t index : near) {
        const auto hit =
            sphere_sweep(bodies[index].type->collision(), bodies[index].pose, centre, {0, 1, 0}, 0, 0.99 * radius);
        if (hit && exits.size() < most_tried) exits.push_back(hit->point + hit->normal * radius);
    }
    if (exits.empty()) return centre;
    std::optional<Vec3> best;
    for (std::size_t i = 0; moves > 0 && i < exits.size(); ++i) {
        const std::optional<Vec3> found = way_out(exits[i], radius, moves - 1);
        if (found && (!best || length_squared(*found - centre) < length_squared(*best - centre))) best = found;
    }
    return best;
}

Vec3 Surroundings::room_for(Vec3 centre, double radius) const {
    // A corner takes three moves. A large charge in a small space only needs its middle to be free.
    for (const double share : {1.0, 0.1}) {
        if (const std::optional<Vec3> found = way_out(centre, share * radius, 3)) return *found;
    }
    return centre;
}

void find_facets(const Surroundings::Body& body, Vec3 eye, double reach, double finest, std::vector<Facet>& facets) {
    facets.clear();
    const FacetMaker maker{eye, reach, finest, facets};
    std::vector<Vec3> loop;
    for (const Convex& part : body.type->collision().parts) {
        const Vec3 origin = body.pose * part.position.as<double>() - eye;
        const Mat3 axes = to_matrix(body.pose.rotation * normalized(part.rotation.as<double>()));
        if (part.kind == ConvexKind::sphere) maker.add_ball(origin, part.radius, {});
        if (part.kind == ConvexKind::capsule) maker.add_capsule(origin, axes.y * double(part.half_size.y), part.radius);
        for (const Polytope::Face& face : part.polytope.faces) {
            const Vec3 normal = axes * face.normal.as<double>();
            if (dot(normal, origin) + face.offset >= 0) continue;
            loop.clear();
            for (const std::uint16_t corner : std::span(part.polytope.corners).subspan(face.first, face.count))
                loop.push_back(origin + axes * part.polytope.vertices[corner].as<double>());
            maker.add_polygon(loop, normal);
        }
    }
}

Vec3 just_outside(const Facet& facet, const Surroundings::Body& body) {
    const CollisionShape& shape = body.type->collision();
    return facet.point + facet.normal * (1e-3 * shape.thickness + 1e-6 * shape.reach);
}

} // namespace spall::damage
