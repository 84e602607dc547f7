#include "asset/convex_region.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

Shape any_shape(const decltype(Region::shape)& convex) {
    return std::visit([](const auto& shape) { return Shape(shape); }, convex);
}

std::optional<Capsule> as_capsule(const Shape& shape) {
    if (const auto* sphere = std::get_if<Sphere>(&shape)) return Capsule{sphere->radius, 0};
    const auto* capsule = std::get_if<Capsule>(&shape);
    return capsule != nullptr ? std::optional(*capsule) : std::nullopt;
}

} // namespace

Result<ConvexRegion> ConvexRegion::create(const Region& region) {
    const Shape shape = any_shape(region.shape);
    SPALL_TRY(first_failure({check_pose(region.pose), check_shape(shape)}));
    const Pose pose{region.pose.position, normalized(region.pose.rotation)};
    ConvexRegion made;
    made.to_local_ = inverse(pose);
    if (const auto capsule = as_capsule(shape)) {
        made.round_ = *capsule;
        const Vec3 end{0, capsule->length / 2, 0};
        made.bounds_ = grown(bounds_around(std::array{pose * end, pose * -end}), capsule->radius);
    } else if (const auto* box = std::get_if<Box>(&shape)) {
        for (int axis = 0; axis < 3; ++axis) {
            for (const double side : {-1.0, 1.0})
                made.faces_.push_back({Mat3::identity()[axis] * side, box->size[axis] / 2, 0, 0});
        }
        const Vec3 half = turned_half_size(to_matrix(pose.rotation), box->size / 2.0);
        made.bounds_ = {pose.position - half, pose.position + half};
    } else {
        SPALL_TRY_ASSIGN(const ConvexHull hull, convex_hull(std::get<Hull>(shape).points));
        made.faces_ = hull.faces;
        made.bounds_ = bounds_around(hull.vertices, [&](Vec3 point) { return pose * point; });
    }
    return made;
}

double ConvexRegion::height(Vec3 point) const {
    const Vec3 local = to_local_ * point;
    if (faces_.empty())
        return length(local - Vec3{0, std::clamp(local.y, -round_.length / 2, round_.length / 2), 0}) - round_.radius;
    return range_of(faces_, [&](const ConvexHull::Face& face) { return dot(face.normal, local) - face.offset; }).second;
}

bool ConvexRegion::meets(Vec3 from, Vec3 to) const {
    // A ternary search for the least height.
    for (int round = 0; round < 64; ++round) {
        const Vec3 third = (to - from) / 3.0;
        const double first = height(from + third), second = height(to - third);
        if (std::min(first, second) <= 0) return true;
        if (std::min(first, second) > length(third)) return false;
        (first < second ? to : from) += first < second ? -third : third;
    }
    return false;
}

double lowest_y(const Shape& shape, Quat rotation) {
    if (const auto capsule = as_capsule(shape))
        return -capsule->radius - std::abs((rotation * Vec3{0, capsule->length / 2, 0}).y);
    if (const auto* compound = std::get_if<Compound>(&shape)) {
        const auto lowest_of = [&](const Compound::Part& part) {
            return (rotation * part.pose.position).y + lowest_y(any_shape(part.shape), rotation * part.pose.rotation);
        };
        return range_of(compound->parts, lowest_of).first;
    }
    return range_of(shape_mesh(shape, 0).positions, [&](Vec3 point) { return (rotation * point).y; }).first;
}

} // namespace spall
