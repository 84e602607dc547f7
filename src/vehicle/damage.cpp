#include "vehicle/damage.h"

#include "core/elementary.h"
#include "vehicle/wheels.h"

#include <utility>

namespace spall::soft {
namespace {

/// Of a joint's strain energy. The rest is lost in the tear.
constexpr double parting_share = 0.5;
constexpr double hinge_friction = 4, hinge_recovery = 30, fastest_hinge_recovery = 1; ///< Per second.
constexpr double guard_reach = 0.3, shortest_guard = 0.15, longest_guard = 0.8;
constexpr double least_dent_energy = 20;
/// A point keeps this many links, so that a tear opens the body and sheds no single points.
constexpr int fewest_links = 6;

double mean_stretch(const Vehicle& vehicle, const VehicleModel::Joint& joint) {
    double sum = 0;
    for (Index i = joint.first_link; i < joint.first_link + joint.link_count; ++i)
        sum += std::abs(vehicle.links.length[i] - vehicle.model->links.length[i]);
    return sum / joint.link_count;
}

/// Pushes a part and the rest apart along one line, with no more than `energy`.
void push_apart(Vehicle& vehicle, Index index, double energy, double most_speed) {
    const VehicleModel::Part& part = vehicle.model->parts[index];
    const std::vector<Index> others = live_points(vehicle, false);
    Lump own = lump_of(vehicle, part.cluster.points), rest = lump_of(vehicle, others);
    const Vec3 outward = vehicle.parts[0].rotation * part.outward;
    const Vec3 lever = cross(own.centre - rest.centre, outward);
    const double mobility = 1 / own.mass + 1 / rest.mass + rest.turning(lever);
    const double speed = std::max(0.0, dot(own.velocity - rest.velocity_at(own.centre), outward));
    const double impulse = std::min(std::sqrt(square(speed) + 2 * energy * mobility) - speed, most_speed) / mobility;
    push(vehicle, part.cluster.points, own, outward * impulse, {});
    push(vehicle, others, rest, outward * -impulse, lever * -impulse);
}

void break_joint(Vehicle& vehicle, std::size_t index, double energy, EventList& events) {
    const VehicleModel& model = *vehicle.model;
    const VehicleModel::Joint& joint = model.joints[index];
    std::fill_n(vehicle.links.intact.begin() + joint.first_link, joint.link_count, 0);
    bool held = false, latched = false;
    for (std::size_t other = 0; other < model.joints.size(); ++other) {
        if (model.joints[other].part != joint.part || !vehicle.holds(other)) continue;
        held = true;
        latched = latched || model.joints[other].kind != VehicleDesign::JointKind::hinge;
    }
    if (latched || (held && joint.kind == VehicleDesign::JointKind::hinge)) return;
    vehicle.parts[joint.part].attachment = held ? Attachment::unlatched : Attachment::detached;
    push_apart(vehicle, joint.part, parting_share * energy, joint.parting_speed);
    events.push_back({.kind = held ? VehicleEventKind::unlatch : VehicleEventKind::detach,
                      .part = joint.part,
                      .point = lump_of(vehicle, model.parts[joint.part].cluster.points).centre,
                      .energy = energy});
}

void tear_links(Vehicle& vehicle, std::span<const std::size_t> overstretched) {
    const VehicleModel& model = *vehicle.model;
    std::vector<int> held(model.rest.size());
    for (std::size_t i = 0; i < model.link_count; ++i) {
        const auto [a, b] = model.links.ends[i];
        if (vehicle.links.intact[i] == 0 || model.in_body(a) != model.in_body(b)) continue;
        ++held[a];
        ++held[b];
    }
    for (const std::size_t link : overstretched) {
        const auto [a, b] = model.links.ends[link];
        if (std::min(held[a], held[b]) <= fewest_links) continue;
        vehicle.links.intact[link] = 0;
        --held[a];
        --held[b];
    }
}

} // namespace

void limit_hinges(Vehicle& vehicle, double dt) {
    const VehicleModel& model = *vehicle.model;
    for (std::size_t i = 0; i < model.design.joints.size(); ++i) {
        const VehicleModel::Joint& joint = model.joints[i];
        Vehicle::Part& part = vehicle.parts[joint.part];
        if (joint.kind != VehicleDesign::JointKind::hinge || part.attachment != Attachment::unlatched ||
            !vehicle.holds(i))
            continue;
        const VehicleDesign::Joint& design = model.design.joints[i];
        const Cluster& cluster = model.parts[joint.part].cluster;
        Vehicle::Joint& state = vehicle.joints[i];
        Lump leaf = lump_of(vehicle, cluster.points), seat = lump_of(vehicle, joint.seat.points);
        part.rotation = refit(vehicle, cluster, leaf.centre, part.rotation);
        state.seat_rotation = refit(vehicle, joint.seat, seat.centre, state.seat_rotation);
        const Quat turn = inverse(state.seat_rotation) * part.rotation;
        const double sine = dot(Vec3{turn.x, turn.y, turn.z}, normalized(design.axis));
        state.angle = 2 * portable::atan2(turn.w < 0 ? -sine : sine, std::abs(turn.w));

        const Vec3 axis = state.seat_rotation * normalized(design.axis);
        const double rate = dot(leaf.spin - seat.spin, axis);
        const auto allowed = [&](double room) {
            return room > 0 ? room / dt : std::max(room * hinge_recovery, -fastest_hinge_recovery);
        };
        const double wanted = std::max(std::min(rate * (1 - hinge_friction * dt), allowed(design.upper - state.angle)),
                                       -allowed(state.angle - design.lower));
        const Vec3 angular_impulse = axis * ((wanted - rate) / (leaf.turning(axis) + seat.turning(axis)));
        push(vehicle, cluster.points, leaf, {}, angular_impulse);
        push(vehicle, joint.seat.points, seat, {}, -angular_impulse);
    }
}

void wear_joints(Vehicle& vehicle, double elapsed, EventList& events) {
    const VehicleModel& model = *vehicle.model;
    for (std::size_t i = 0; i < model.joints.size(); ++i) {
        const VehicleModel::Joint& joint = model.joints[i];
        if (joint.kind == VehicleDesign::JointKind::weld || !vehicle.holds(i)) continue;
        Vehicle::Joint& state = vehicle.joints[i];
        const bool is_wheel = model.is_wheel(joint.part);
        const std::size_t wheel = i - model.wheel_joint(0);
        const double stretch = is_wheel ? carrier_stretch(vehicle, wheel) : mean_stretch(vehicle, joint);
        const double travel = std::abs(stretch - std::exchange(state.stretch, stretch));
        const double shock = std::max(0.0, travel - joint.wear.shock_speed * elapsed) / joint.wear.shock_travel;
        const double fatigue = std::max(0.0, stretch / joint.wear.stretch - 1) * elapsed / joint.wear.endurance;
        const double energy = shock + fatigue < state.health ? 0
                              : is_wheel                     ? suspension_energy(vehicle, wheel)
                                                             : link_energy(vehicle, joint.first_link, joint.link_count);
        state.health -= shock + fatigue;
        if (shock + fatigue > 0) vehicle.rest_time = 0;
        if (state.health <= 0) break_joint(vehicle, i, energy, events);
    }
}

void note_dents(Vehicle& vehicle, std::span<const float> before, EventList& events) {
    const VehicleModel& model = *vehicle.model;
    EventList dents(model.design.parts.size());
    std::vector<std::size_t> overstretched;
    for (std::size_t i = 0; i < model.link_count; ++i) {
        if (vehicle.links.rest[i] == before[i] || vehicle.links.intact[i] == 0) continue;
        const auto [a, b] = model.links.ends[i];
        const double energy =
            std::abs(vehicle.links.rest[i] - before[i]) * model.links.stiffness[i] * model.links.yield_stretch[i];
        VehicleEvent& dent = dents[std::max(model.part_of[a], model.part_of[b])];
        dent.energy += energy;
        dent.point += (vehicle.place(a) + vehicle.place(b)) * (energy / 2);
        const bool in_body = model.in_body(a) && model.in_body(b);
        vehicle.dented = vehicle.dented || in_body;
        if (vehicle.links.rest[i] > model.tear_length[i] && (in_body || model.part_of[a] == model.part_of[b]))
            overstretched.push_back(i);
    }
    if (!overstretched.empty()) tear_links(vehicle, overstretched);
    for (Index part = 0; part < dents.size(); ++part) {
        const VehicleEvent& dent = dents[part];
        if (dent.energy >= least_dent_energy)
            events.push_back({.part = part, .point = dent.point / dent.energy, .energy = dent.energy});
    }
}

std::array<Vec3, 4> window_corners(const Vehicle& vehicle, std::size_t window) {
    const VehicleModel& model = *vehicle.model;
    const Quat rotation = vehicle.parts[0].rotation;
    std::array<Vec3, 4> corners;
    for (std::size_t i = 0; i < 4; ++i) {
        const Skin::Binding& binding = model.window_corners[window][i];
        Vec3 rest = model.design.windows[window].corners[i];
        for (std::size_t k = 0; k < Skin::influences; ++k) {
            corners[i] += vector_of(vehicle.positions[binding.points[k]]) * double(binding.weights[k]);
            rest -= model.rest[binding.points[k]] * double(binding.weights[k]);
        }
        corners[i] += vehicle.origin + rotation * rest;
    }
    return corners;
}

void shatter_windows(Vehicle& vehicle, EventList& events) {
    const VehicleModel& model = *vehicle.model;
    for (std::size_t index = 0; index < model.design.windows.size(); ++index) {
        const VehicleDesign::Window& window = model.design.windows[index];
        Attachment& attachment = vehicle.parts[model.window_part(index)].attachment;
        if (attachment == Attachment::shattered) continue;
        const std::array<Vec3, 4> corners = window_corners(vehicle, index);
        std::array<double, 4> flex{};
        for (std::size_t i = 0; i < 4; ++i) {
            for (std::size_t k = 0; k < 4; ++k) {
                const double before = length(window.corners[i] - window.corners[k]);
                flex[i] = std::max(flex[i], std::abs(length(corners[i] - corners[k]) - before));
            }
        }
        const auto worst = std::ranges::max_element(flex);
        const bool loose =
            !window.part.empty() && vehicle.parts[model.part_named(window.part)].attachment != Attachment::attached;
        if (*worst < window.flex && !loose) continue;
        attachment = Attachment::shattered;
        const Vec3 middle = (corners[0] + corners[1] + corners[2] + corners[3]) / 4.0;
        events.push_back({.kind = VehicleEventKind::shatter,
                          .part = model.window_part(index),
                          .point = (middle * 2.0 + corners[worst - flex.begin()]) / 3.0});
    }
}

void add_guards(Vehicle& vehicle, Index index, std::vector<Contact>& contacts) {
    const VehicleModel& model = *vehicle.model;
    const VehicleModel::Part& part = model.parts[index];
    const Quat rotation = vehicle.parts[0].rotation;
    for (const auto [point, anchor] : part.guards) {
        const Vec3 offset = inverse(rotation) * (vehicle.place(point) - vehicle.place(anchor));
        const Vec3 before = model.rest[point] - model.rest[anchor];
        double reach = guard_reach, least = std::min(dot(before, part.outward), skin_depth);
        if (model.is_wheel(index)) {
            // It stands within the body's outline, so it has further to go.
            const VehicleDesign::Wheel& wheel = model.design.wheels[index - model.wheel_part(0)];
            reach += wheel.radius;
            least = wheel.width / 2 + skin_depth;
        }
        if (length(cross(offset - before, part.outward)) > reach) continue;
        contacts.push_back({.a = {&vehicle, {point}},
                            .b = {&vehicle, {anchor}},
                            .normal = rotation * part.outward,
                            .gap = dot(offset, part.outward) - least});
    }
}

bool is_clear(Vehicle& vehicle, Index part) {
    const double time = vehicle.parts[part].loose_time;
    std::vector<Contact> guards;
    add_guards(vehicle, part, guards);
    const bool outside = std::ranges::all_of(guards, [](const Contact& guard) { return guard.gap > -0.01; });
    return time >= longest_guard || (time >= shortest_guard && outside);
}

void retire(Vehicle& vehicle, Index part) {
    const VehicleModel& model = *vehicle.model;
    vehicle.parts[part].gone = true;
    for (const Index point : model.parts[part].cluster.points) vehicle.velocities[point] = {};
    for (std::size_t i = 0; i < model.link_count; ++i) {
        if (model.part_of[model.links.ends[i][0]] == part) vehicle.links.intact[i] = 0;
    }
}

} // namespace spall::soft
