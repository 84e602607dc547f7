// Checks a design's numbers and names, before anything is built from it.
#include "vehicle/model.h"

#include "asset/checks.h"
#include "core/text.h"
#include "geometry/shape_checks.h"

#include <set>

namespace spall::soft {
namespace {

using Design = VehicleDesign;

constexpr double largest_size = 50;
constexpr std::size_t most_points = 4000, most_links = 60000, most_items = 200, most_skin_triangles = 200000;

Status check_law(const Design::LinkLaw& law) {
    return first_failure({check_range("stiffness", law.stiffness, 1, 1e10), check_range("damping", law.damping, 0, 1e7),
                          check_range("yield", law.yield, 1, 1e9), check_range("hardening", law.hardening, 0, 100),
                          check_range("tear", law.tear, 0.01, 100)});
}

Status check_wear(const Design::Wear& wear) {
    return first_failure({check_positive("shock_speed", wear.shock_speed),
                          check_positive("shock_travel", wear.shock_travel), check_positive("stretch", wear.stretch),
                          check_positive("endurance", wear.endurance)});
}

Status check_grid(const Design::Grid& grid, std::size_t& points) {
    if (grid.columns < 2 || grid.sections.size() < 2 || grid.sections[0].size() < 2)
        return Error{"a grid needs at least two columns, two rows and two sections"};
    for (const auto& section : grid.sections) {
        if (section.size() != grid.sections[0].size()) return Error{"a grid's sections must have equally many rows"};
        for (const auto& [from, to] : section) {
            points += std::min<std::size_t>(grid.columns, most_points + 1);
            if (points > most_points) return Error{concat("a vehicle has at most ", most_points, " points")};
            SPALL_TRY(first_failure(
                {check_vector("a grid's row", from, largest_size), check_vector("a grid's row", to, largest_size)}));
        }
    }
    return {};
}

Status check_part(const Design::Part& part, std::size_t& points) {
    SPALL_TRY(first_failure({check_range("mass", part.mass, 0.01, 1e6), check_law(part.law)}));
    if (part.grids.empty() && part.points.empty()) return Error{"it has no points"};
    for (const Design::Grid& grid : part.grids) SPALL_TRY(check_grid(grid, points));
    points += part.points.size();
    if (points > most_points) return Error{concat("a vehicle has at most ", most_points, " points")};
    if (std::max(part.links.size(), part.faces.size()) > most_links)
        return Error{concat("a part has at most ", most_links, " links or faces")};
    for (const Vec3 point : part.points) SPALL_TRY(check_vector("a point", point, largest_size));
    const auto check_corners = [&](std::string_view kind, const auto& items) -> Status {
        for (std::size_t i = 0; i < items.size(); ++i) {
            const Index highest = *std::ranges::max_element(items[i]);
            if (highest >= part.points.size())
                return Error{concat(kind, " ", i, " names point ", highest, ", but there are ", part.points.size())};
        }
        return {};
    };
    return first_failure({check_corners("link", part.links), check_corners("face", part.faces)});
}

Status check_joint(const Design::Joint& joint) {
    if (joint.kind > Design::JointKind::hinge) return Error{"a joint must be a weld, a mount, a latch or a hinge"};
    if (joint.axis == Vec3{}) return Error{"a hinge's axis cannot be zero"};
    return first_failure({check_law(joint.law), check_wear(joint.wear), check_positive("reach", joint.reach),
                          check_vector("position", joint.position, largest_size), check_vector("axis", joint.axis, 1e6),
                          check_range("the lower limit", joint.lower, -3, 0),
                          check_range("the upper limit", joint.upper, 0, 3),
                          check_range("parting_speed", joint.parting_speed, 0, 100)});
}

Status check_wheel(const Design::Wheel& wheel) {
    return first_failure({check_vector("position", wheel.position, largest_size),
                          check_range("radius", wheel.radius, 0.05, 5),
                          check_range("width", wheel.width, 0.02, wheel.radius * 1.5),
                          check_range("mass", wheel.mass, 0.1, 1e4), check_range("stiffness", wheel.stiffness, 1, 1e9),
                          check_range("damping", wheel.damping, 0, 1e7), check_range("travel", wheel.travel, 0, 2),
                          check_range("steering", wheel.steering, -1.2, 1.2), check_range("drive", wheel.drive, 0, 1e6),
                          check_range("brake", wheel.brake, 0, 1e6), check_range("grip", wheel.grip, 0, 10),
                          check_range("strength", wheel.strength, 1, 1e9), check_wear(wheel.wear)});
}

Status check_window(const Design::Window& window) {
    const auto& [a, b, c, d] = window.corners;
    for (const Vec3 corner : window.corners) SPALL_TRY(check_vector("a corner", corner, largest_size));
    if (length(cross(c - a, d - b)) < 1e-3) return Error{"its corners enclose no area; give them in order around it"};
    return check_positive("flex", window.flex);
}

Status check_skin(const Mesh& mesh) {
    if (mesh.triangles.size() > most_skin_triangles)
        return Error{concat("the skin has more than the limit of ", most_skin_triangles, " triangles")};
    if (const Status status = check_vertices(mesh); !status) return in_place("the skin", status.error());
    const Bounds bounds = bounds_of_triangles(mesh);
    if (!(smallest(extent(bounds)) > 1e-9 && largest(extent(bounds)) < 1e9)) return Error{"the skin is empty or flat"};
    return {};
}

Status check_references(const Design& design) {
    const auto order = [&](const std::string& name) {
        return std::ranges::find(design.parts, name, &Design::Part::name) - design.parts.begin();
    };
    const auto count = std::ssize(design.parts);
    for (const Design::Joint& joint : design.joints) {
        if (order(joint.part) == count) return Error{concat("a joint names the unknown part \"", joint.part, "\"")};
        Status status = check_joint(joint);
        if (order(joint.parent) >= order(joint.part))
            status = Error{concat("its parent \"", joint.parent, "\" is not among the parts before it")};
        if (!status) return part_error(joint.part, status.error());
    }
    for (const Design::Window& window : design.windows) {
        if (!window.part.empty() && order(window.part) == count)
            return part_error(window.name, {concat("it names the unknown part \"", window.part, "\"")});
    }
    return {};
}

} // namespace

Error part_error(std::string_view part, const Error& error) { return in_place(concat("part \"", part, "\""), error); }

Status check_design(const Design& design) {
    if (design.parts.empty()) return Error{"a vehicle needs at least one part"};
    if (std::max({design.parts.size(), design.joints.size(), design.wheels.size(), design.windows.size(),
                  design.details.size()}) > most_items)
        return Error{
            concat("a vehicle has at most ", most_items, " each of parts, joints, wheels, windows and details")};
    std::set<std::string_view> names;
    std::size_t points = 0;
    const auto check_each = [&](const auto& items, const auto& check) -> Status {
        for (const auto& item : items) {
            if (item.name.empty()) return Error{"every part, wheel and window needs a name"};
            const Status status = names.insert(item.name).second ? check(item) : Error{"the name is used twice"};
            if (!status) return part_error(item.name, status.error());
        }
        return {};
    };
    for (const Design::Detail& detail : design.details) {
        if (!(contains(grown({{}, {}}, largest_size), detail.box) && smallest(extent(detail.box)) > 1e-3))
            return Error{"a detail's box is flat, or lies far from the vehicle"};
    }
    return first_failure({check_each(design.parts, [&](const Design::Part& part) { return check_part(part, points); }),
                          check_each(design.wheels, check_wheel), check_each(design.windows, check_window),
                          check_references(design), check_range("power", design.power, 0, 1e8),
                          check_range("drag_area", design.drag_area, 0, 100),
                          design.skin ? check_skin(*design.skin) : Status{}});
}

} // namespace spall::soft
