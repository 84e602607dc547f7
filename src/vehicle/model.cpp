// Completes a model around its network, and checks that it will hold together and stay stable.
#include "vehicle/model.h"

#include "core/disjoint_sets.h"
#include "core/text.h"
#include "core/try.h"
#include "vehicle/skin.h"

namespace spall {
namespace soft {
namespace {

constexpr double earth_gravity = 9.81;
constexpr std::size_t seat_points = 12;
/// Symplectic Euler is stable while k dt² + 2 c dt < 2 m, for each point's summed stiffness and damping.
constexpr double stable_ratio = 2;

Cluster cluster_of(const VehicleModel& model, std::vector<Index> points) {
    Cluster cluster{std::move(points)};
    const double mass = model.mass_of(cluster.points);
    cluster.centre = sum_of(cluster.points, [&](Index i) { return model.rest[i] * double(model.mass[i]); }) / mass;
    Mat3 inertia = Mat3::identity() * (1e-6 * mass);
    for (const Index point : cluster.points)
        inertia += point_inertia(model.rest[point] - cluster.centre) * double(model.mass[point]);
    cluster.inverse_inertia = inverse(inertia);
    return cluster;
}

/// Pairs each point at one end with the one most nearly in line with it at the other.
std::vector<Gauge> gauges_of(const VehicleModel& model, std::span<const Index> points) {
    constexpr double end_depth = 0.12;
    const Bounds bounds = model.bounds_of(points);
    const auto end_of = [&](Index point) {
        return int(model.rest[point].z > bounds.high.z - end_depth) -
               int(model.rest[point].z < bounds.low.z + end_depth);
    };
    std::vector<Gauge> gauges;
    for (const Index point : points) {
        if (end_of(point) == 0) continue;
        std::pair best{unlimited, no_index};
        for (const Index other : points) {
            if (end_of(other) != -end_of(point)) continue;
            best = std::min(best, {length_squared(scaled(model.rest[other] - model.rest[point], {1, 1, 0})), other});
        }
        if (best.second != no_index)
            gauges.push_back(end_of(point) > 0 ? Gauge{best.second, point} : Gauge{point, best.second});
    }
    return gauges;
}

void add_wheels(VehicleModel& model) {
    for (std::size_t i = 0; i < model.design.wheels.size(); ++i) {
        const VehicleDesign::Wheel& wheel = model.design.wheels[i];
        VehicleModel::Part& part = model.parts[model.wheel_part(i)];
        part.first = static_cast<Index>(model.rest.size());
        part.count = 1;
        part.cluster.points = {part.first};
        model.rest.push_back(wheel.position);
        model.mass.push_back(static_cast<float>(wheel.mass));
        model.part_of.push_back(model.wheel_part(i));
        model.joints.push_back(
            {.part = model.wheel_part(i),
             .wear = wheel.wear,
             .parting_speed = VehicleDesign::Joint{}.parting_speed,
             .seat = cluster_of(model, nearest_points(model, model.body, wheel.position, seat_points))});
    }
}

/// The least-squares wheel loads that balance the weight.
void share_weight(VehicleModel& model) {
    const auto lever = [](Vec3 place) { return Vec3{place.x, 1, place.z}; };
    Vec3 weight;
    for (std::size_t i = 0; i < model.rest.size(); ++i)
        weight += lever(model.rest[i]) * (model.mass[i] * earth_gravity);
    Mat3 spread = Mat3::identity() * 1e-6;
    for (const auto& wheel : model.design.wheels) spread += outer(lever(wheel.position), lever(wheel.position));
    for (const auto& wheel : model.design.wheels)
        model.wheel_loads.push_back(std::clamp(dot(lever(wheel.position), inverse(spread) * weight), 0.0, weight.y));
}

void describe_parts(VehicleModel& model) {
    const Vec3 middle = centre(model.bounds_of(model.body));
    for (Index index = 0; index < model.window_part(0); ++index) {
        VehicleModel::Part& part = model.parts[index];
        part.cluster = cluster_of(model, part.cluster.points);
        if (part.in_body) {
            part.gauges = gauges_of(model, part.cluster.points);
            continue;
        }
        // A panel has most inertia about its normal; a beam's two directions are told apart by where it lies.
        const Eigensystem axes = symmetric_eigensystem(part.cluster.inverse_inertia);
        const Vec3 away = part.cluster.centre - middle;
        const bool beam = axes.values.y < 1.1 * axes.values.x;
        const bool second = beam && std::abs(dot(axes.vectors.y, away)) > std::abs(dot(axes.vectors.x, away));
        part.outward = model.is_wheel(index) ? Vec3{1, 0, 0} : axes.vectors[second ? 1 : 0];
        if (dot(part.outward, away) < 0) part.outward = -part.outward;
        for (const Index point : part.cluster.points) {
            for (const Index anchor : nearest_points(model, model.body, model.rest[point], 1))
                part.guards.push_back({point, anchor});
        }
    }
    for (std::size_t i = 0; i < model.design.joints.size(); ++i) {
        const VehicleDesign::Joint& joint = model.design.joints[i];
        if (joint.kind != VehicleDesign::JointKind::hinge) continue;
        const auto& parent = model.parts[model.part_named(joint.parent)].cluster.points;
        model.joints[i].seat = cluster_of(model, nearest_points(model, parent, joint.position, 2 * seat_points));
    }
    model.gauges = gauges_of(model, model.body);
}

Status check_network(const VehicleModel& model) {
    const std::size_t count = model.rest.size();
    DisjointSets joined(count);
    std::vector<Mat3> spread(count), load(count);
    for (std::size_t i = 0; i < model.link_count; ++i) {
        const auto [a, b] = model.links.ends[i];
        const Vec3 along = normalized(model.rest[b] - model.rest[a]);
        const double weight =
            (model.links.stiffness[i] * longest_substep + 2 * model.links.damping[i]) * longest_substep;
        joined.join(a, b);
        for (const Index end : {a, b}) {
            spread[end] += outer(along, along);
            load[end] += outer(along, along) * (weight / model.mass[end]);
        }
    }
    for (Index point = 0; point < count; ++point) {
        const Vec3 at = model.rest[point];
        const std::string place = concat("its point at (", at.x, ", ", at.y, ", ", at.z, ")");
        // A crushed point's links may come to lie in one plane.
        const double ratio =
            std::max(symmetric_eigensystem(load[point]).values.z, trace(load[point]) / 2) / stable_ratio;
        std::string fault;
        if (joined.root(point) != 0) {
            fault = concat(place, " is not connected to the body; it needs a joint or a link");
        } else if (symmetric_eigensystem(spread[point]).values.x < 1e-3) {
            fault = concat(place, " is free to move: it needs three links that are not in one plane");
        } else if (ratio > 1) {
            fault = concat("it would be unstable: ", place, " needs ", ratio,
                           " times its mass, or links with that much less stiffness and damping");
        }
        if (!fault.empty()) return part_error(model.parts[model.part_of[point]].name, {fault});
    }
    return {};
}

Status check_wheels(const VehicleModel& model) {
    for (std::size_t i = 0; i < model.design.wheels.size(); ++i) {
        const VehicleDesign::Wheel& wheel = model.design.wheels[i];
        const Cluster& seat = model.joints[model.wheel_joint(i)].seat;
        const double mobility =
            1 / wheel.mass + 1 / model.mass_of(seat.points) +
            trace(seat.inverse_inertia) * (length_squared(wheel.position - seat.centre) + square(wheel.travel));
        const double stiffness = wheel.stiffness + carrier_stiffness * wheel.mass;
        const double damping = wheel.damping + carrier_damping * wheel.mass;
        if ((stiffness * longest_substep + 2 * damping) * longest_substep * mobility > stable_ratio) {
            return part_error(wheel.name,
                              {"it would be unstable: it is too far from the body, too heavy for the points "
                               "near it, or too light for its suspension"});
        }
    }
    return {};
}

void pad_links(LinkTable& links) {
    const std::size_t size = (links.ends.size() + link_batch - 1) / link_batch * link_batch;
    links.ends.resize(size, links.ends.back());
    links.length.resize(size, links.length.back());
    for (std::vector<float>* column : {&links.stiffness, &links.damping, &links.yield_stretch, &links.hardening})
        column->resize(size);
}

} // namespace
} // namespace soft

soft::Index VehicleModel::part_named(std::string_view name) const {
    const auto found = std::ranges::find(parts, name, &Part::name);
    return found == parts.end() ? no_index : static_cast<Index>(found - parts.begin());
}

Bounds VehicleModel::bounds_of(std::span<const Index> points) const {
    return bounds_around(points, [&](const Index point) { return rest[point]; });
}

Result<std::shared_ptr<const VehicleModel>> make_vehicle_model(VehicleDesign design) {
    using namespace soft;
    SPALL_TRY(check_design(design));
    auto model = std::make_shared<VehicleModel>();
    model->design = std::move(design);
    for (const auto& part : model->design.parts) model->parts.push_back({part.name});
    for (const auto& wheel : model->design.wheels) model->parts.push_back({wheel.name});
    for (const auto& window : model->design.windows) model->parts.push_back({window.name});
    SPALL_TRY(build_network(*model));
    model->link_count = model->links.ends.size();
    SPALL_TRY(check_network(*model));
    pad_links(model->links);
    add_wheels(*model);
    SPALL_TRY(check_wheels(*model));
    for (const float mass : model->mass) model->inverse_mass.push_back(1 / mass);
    share_weight(*model);
    describe_parts(*model);
    dress(*model);
    return std::shared_ptr<const VehicleModel>(std::move(model));
}

} // namespace spall
