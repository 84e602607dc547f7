#include "vehicle/scrap.h"

#include "geometry/shape_mesh.h"
#include "vehicle/damage.h"
#include "vehicle/skin.h"
#include "vehicle/wheels.h"

#include <spall/fracture.h>

namespace spall::soft {
namespace {

constexpr double glass_thickness = 0.005, scrap_thickness = 0.01;
constexpr int shards_per_window = 14, tyre_sides = 16, most_segments = 8;

/// A hull for each stretch between the part's cross-sections. One around all of a bent bumper would hook onto the body.
Compound segments_of(const Vehicle& vehicle, std::vector<Index> points, const Pose& into) {
    const VehicleModel& model = *vehicle.model;
    const Vec3 size = extent(model.bounds_of(points));
    const int axis = largest_axis(size);
    const double least_step = size[axis] / most_segments;
    std::ranges::stable_sort(points, {}, [&](Index point) { return model.rest[point][axis]; });
    std::vector<Hull> sections(1);
    double start = model.rest[points[0]][axis];
    for (const Index point : points) {
        if (model.rest[point][axis] > start + least_step) {
            start = model.rest[point][axis];
            sections.emplace_back();
        }
        // Even a part that was pressed flat has a volume.
        for (const Vec3 corner : {Vec3{1, 1, 1}, Vec3{1, -1, -1}, Vec3{-1, 1, -1}, Vec3{-1, -1, 1}})
            sections.back().points.push_back(into * vehicle.place(point) + corner * (scrap_thickness / 2));
    }
    Compound segments;
    for (std::size_t i = 0; i == 0 || i + 1 < sections.size(); ++i) {
        Hull hull = sections[i];
        if (sections.size() > 1) std::ranges::copy(sections[i + 1].points, std::back_inserter(hull.points));
        segments.parts.push_back({std::move(hull)});
    }
    return segments;
}

} // namespace

BodyDef scrap_of(const Vehicle& vehicle, Index part) {
    const VehicleModel& model = *vehicle.model;
    const std::vector<Index>& points = model.parts[part].cluster.points;
    const Pose pose = pose_of(vehicle, part);
    const Lump lump = lump_of(vehicle, points);
    BodyDef def{.position = pose.position,
                .rotation = pose.rotation,
                .velocity = lump.velocity,
                .angular_velocity = lump.spin,
                .material = materials::steel};
    def.filter.mask = vehicle.filter.mask;
    const Mat3 least_inertia = Mat3::identity() * (lump.mass * square(scrap_thickness));
    def.mass = {lump.mass, inverse(pose) * lump.centre, rotated(lump.inertia, inverse(pose.rotation)) + least_inertia};
    if (model.is_wheel(part)) {
        Hull hull;
        const std::size_t index = part - model.wheel_part(0);
        const VehicleDesign::Wheel& wheel = model.design.wheels[index];
        for (int i = 0; i < tyre_sides; ++i) {
            const Quat turn = rotation_about({1, 0, 0}, 2 * pi * i / tyre_sides);
            for (const double side : {-0.5, 0.5})
                hull.points.push_back(wheel.position + turn * Vec3{side * wheel.width, wheel.radius, 0});
        }
        def.shape = std::move(hull);
        def.mass->inertia = Mat3::diagonal({1, 0.6, 0.6}) * wheel_inertia(wheel);
        def.angular_velocity = pose.rotation * Vec3{vehicle.wheels[index].spin, 0, 0};
    } else {
        def.shape = segments_of(vehicle, points, inverse(pose));
    }
    if (const auto skin = std::ranges::find(model.skins, part, &Skin::part); skin != model.skins.end())
        def.mesh = deformed(*skin, deformation_of(vehicle, part));
    return def;
}

std::vector<BodyDef> shards_of(const Vehicle& vehicle, const VehicleEvent& shatter) {
    const VehicleModel& model = *vehicle.model;
    const std::size_t window = shatter.part - model.window_part(0);
    const std::array<Vec3, 4> corners = window_corners(vehicle, window);
    const Vec3 middle = (corners[0] + corners[1] + corners[2] + corners[3]) / 4.0;
    const Vec3 normal = normalized(cross(corners[2] - corners[0], corners[3] - corners[1]));
    const auto in_pane = [&](Vec3 place) { return place - middle - normal * dot(place - middle, normal); };
    Hull pane;
    for (const Vec3 corner : corners) {
        for (const double side : {-0.5, 0.5})
            pane.points.push_back(in_pane(corner) + normal * (side * glass_thickness));
    }
    const Result<Asset> cut = fracture(shape_mesh(pane), {.pieces = shards_per_window,
                                                          .material = materials::glass,
                                                          .pattern = Pattern::shatter,
                                                          .seed = shatter.part,
                                                          .impact = in_pane(shatter.point),
                                                          .direction = normal,
                                                          .max_hulls = 1});
    if (!cut) return {};
    const Lump body = lump_of(vehicle, model.body);
    std::vector<BodyDef> shards;
    for (const Piece& piece : cut->pieces) {
        const Vec3 place = middle + piece.pose.position;
        shards.push_back({.shape = piece.shape,
                          .position = place,
                          .velocity = body.velocity_at(place),
                          .angular_velocity = body.spin,
                          .material = materials::glass,
                          .filter = {.mask = vehicle.filter.mask & ~CollisionFilter::vehicles},
                          .mass = piece.mass,
                          .mesh = piece.mesh});
    }
    return shards;
}

} // namespace spall::soft
