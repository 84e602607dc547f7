#include "damage/line_of_fire.h"

#include "geometry/carve.h"

namespace spall::damage {
namespace {

constexpr double search_stride = 0.5;
/// No round goes further into one wall, and terrain, which has no far side, is taken to be this deep.
constexpr double deepest_wall = 100;
/// A gap of less than this many calibres is a joint or a crack, and no free face.
constexpr double widest_joint = 0.25;
/// A round fits a hole whose radius is this many calibres.
constexpr double narrowest_hole = 0.4;

/// The two below work in the frame of the body's shape.
std::vector<Stretch> through_parts(const BodyType& type, Vec3 from, Vec3 direction) {
    const CollisionShape& shape = type.collision();
    const Pose pose{type.mass.centre, {}};
    std::vector<Stretch> found;
    if (shape.parts.empty()) {
        if (const auto in = ray_cast(shape, {}, from, direction, unlimited))
            found.push_back({{}, in->distance, in->distance + deepest_wall, in->normal, direction});
    }
    for (const Convex& part : shape.parts) {
        const Vec3 offset = pose * part.position.as<double>() - from;
        if (length(cross(offset, direction)) > 1.001 * part.reach) continue;
        const CollisionShape alone{.parts = {part}};
        const double beyond = dot(offset, direction) + 2.0 * part.reach;
        const auto in = ray_cast(alone, pose, from, direction, unlimited);
        const auto out = ray_cast(alone, pose, from + direction * beyond, -direction, unlimited);
        if (in && out) found.push_back({{}, in->distance, beyond - out->distance, in->normal, out->normal});
    }
    return found;
}

/// Empty if the mesh is not closed along the line.
std::optional<std::vector<Stretch>> through_mesh(const Mesh& mesh, Vec3 from, Vec3 direction) {
    std::vector<Stretch> found;
    Stretch open;
    int winding = 0;
    for (const Crossing& crossing : crossings(mesh, from, direction)) {
        const bool enters = dot(crossing.normal, direction) < 0;
        winding += enters ? 1 : -1;
        if (winding < 0) return std::nullopt;
        if (enters && winding == 1) open = {.from = crossing.distance, .entry_normal = crossing.normal};
        if (winding == 0 && open.from >= 0)
            found.push_back({{}, open.from, crossing.distance, open.entry_normal, crossing.normal});
    }
    return winding == 0 ? std::optional(found) : std::nullopt;
}

void leave_out(std::vector<Stretch>& stretches, const Cavity& cavity, Vec3 from, Vec3 direction) {
    if (!cavity.may_meet(from, direction)) return;
    double in = -unlimited, out = unlimited;
    for (const HalfSpace& plane : cavity.planes()) {
        const double height = plane.height(from), rate = dot(plane.normal, direction);
        if (rate == 0 && height > 0) return;
        if (rate > 0) out = std::min(out, -height / rate);
        if (rate < 0) in = std::max(in, -height / rate);
    }
    for (const Stretch& stretch : in < out ? std::exchange(stretches, {}) : std::vector<Stretch>{}) {
        if (stretch.to <= in || stretch.from >= out) {
            stretches.push_back(stretch);
            continue;
        }
        const Vec3 normal = cavity.is_tunnel() ? Vec3{} : direction;
        Stretch before = stretch, after = stretch;
        std::tie(before.to, before.exit_normal) = std::pair(in, normal);
        std::tie(after.from, after.entry_normal) = std::pair(out, -normal);
        if (stretch.from < in) stretches.push_back(before);
        if (stretch.to > out) stretches.push_back(after);
    }
}

} // namespace

std::optional<ShapeHit> cast_past_holes(const BodyType& type, const Holes& holes, const Pose& frame, const Ray& ray) {
    const Vec3 from = inverse(frame) * ray.from, direction = inverse(frame.rotation) * ray.direction;
    std::vector<Stretch> found = through_parts(type, from, direction);
    for (const Cavity& cavity : holes.cavities) leave_out(found, cavity, from, direction);
    const auto first = std::ranges::min_element(found, {}, &Stretch::from);
    if (first == found.end() || first->from > ray.max_distance) return std::nullopt;
    return ShapeHit{first->from, ray.from + ray.direction * first->from,
                    first->entry_normal == Vec3{} ? -ray.direction : frame.rotation * first->entry_normal};
}

Section section_of(const BodyType& type, const Holes& holes, const Pose& frame, Vec3 point, Vec3 direction) {
    const double lead = length(frame * type.mass.centre - point) + 2 * type.collision().reach;
    const Vec3 along = inverse(frame.rotation) * direction, from = inverse(frame) * point - along * lead;
    std::vector<Stretch> found = through_parts(type, from, along);
    Section section;
    for (const Stretch& stretch : found) {
        section.from = std::min(section.from, stretch.from - lead);
        section.to = std::max(section.to, stretch.to - lead);
    }
    for (std::size_t i = 0; i < holes.cavities.size() && !found.empty(); ++i)
        leave_out(found, holes.cavities[i], from, along);
    for (const Stretch& stretch : found) section.solid += stretch.to - stretch.from;
    return section;
}

void LineOfFire::add_stretches(Slot body) {
    const BodyType& type = target_.type(body);
    if ((type.filter.group & ray_.mask) == 0 || !seen_.insert(target_.id(body)).second) return;
    const Pose frame = type.frame_pose(target_.motion(body).pose);
    const Vec3 from = inverse(frame) * ray_.from, direction = inverse(frame.rotation) * ray_.direction;
    std::vector<Stretch> found = through_parts(type, from, direction);
    // Hulls are only roughly the shape of a vase, and far thicker.
    if (type.mesh && !found.empty() && !type.collision().parts.empty())
        found = through_mesh(*type.mesh, from, direction).value_or(found);
    if (const auto holes = target_.holes(body)) {
        for (const Cavity& cavity : holes->cavities) {
            if (cavity.last_radius >= narrowest_hole * calibre_) leave_out(found, cavity, from, direction);
        }
    }
    for (const Stretch& stretch : found) {
        ahead_.insert(std::ranges::upper_bound(ahead_, stretch.from, {}, &Stretch::from),
                      {target_.id(body), stretch.from, stretch.to, frame.rotation * stretch.entry_normal,
                       frame.rotation * stretch.exit_normal, stretch.solid_to});
    }
}

bool LineOfFire::look_further(double limit) {
    if (searched_ > limit || searched_ == unlimited) return false;
    Ray ray{at(searched_), ray_.direction, ray_.max_distance - searched_, ray_.mask};
    auto hit = target_.cast(ray, 0);
    // A ray finds nothing in a wide hole, though that may be too narrow for the round. One beside it does.
    if (narrowest_hole * calibre_ > Cavity::least_wide_radius) {
        ray.from += perpendicular(ray.direction) * calibre_;
        const auto beside = target_.cast(ray, 0);
        if (beside && (!hit || beside->distance < hit->distance - calibre_)) hit = beside;
    }
    if (!hit) {
        searched_ = unlimited;
        return false;
    }
    searched_ += hit->distance + search_stride;
    for (const Slot body : target_.bodies_near(grown(bounds_around(std::array{hit->point, at(searched_)}), 1e-3)))
        add_stretches(body);
    return true;
}

Wall LineOfFire::next_wall(double limit) {
    limit = std::min(limit, ray_.max_distance);
    Wall wall;
    double solid_to = 0;
    while (wall.empty() || passed_ < wall.front().from + deepest_wall) {
        if (!wall.empty()) limit = solid_to + widest_joint * calibre_;
        while (look_further(ahead_.empty() ? limit : std::min(limit, ahead_.front().from))) {}
        if (ahead_.empty() || ahead_.front().from > limit) break;
        Stretch next = ahead_.front();
        ahead_.erase(ahead_.begin());
        next.from = std::max(next.from, passed_);
        if (next.to <= next.from) continue;
        passed_ = next.to;
        solid_to = std::max(solid_to, next.solid_to);
        wall.push_back(next);
    }
    return wall;
}

} // namespace spall::damage
