#include "validation/rig.h"

#include <algorithm>

namespace spall::validation {
namespace {

Quat heading(const Beam& beam) {
    return rotation_about({0, 0, 1}, std::atan2(beam.to.y - beam.from.y, beam.to.x - beam.from.x));
}

} // namespace

Rig::Rig(const Setup& setup, Vec3 gravity)
    : world(value_of(
          World::create({.gravity = gravity, .dt = setup.dt, .ground = false, .backend = setup.make_backend()}))) {}

BodyId Rig::box(Vec3 centre, Vec3 size, const Material& material, Motion motion) {
    return value_of(world.add_body({.shape = Box{size}, .position = centre, .material = material, .motion = motion}));
}

Beam Rig::beam(Vec3 from, Vec3 to, double width, int segments, const Material& material) {
    Beam beam{.from = from, .to = to, .width = width};
    const Vec3 stride = (to - from) / double(segments);
    for (int i = 0; i < segments; ++i) {
        beam.segments.push_back(value_of(world.add_body({.shape = Box{{length(stride), width, width}},
                                                         .position = from + stride * (i + 0.5),
                                                         .rotation = heading(beam),
                                                         .material = material,
                                                         .filter = {.mask = 0}})));
        if (i > 0) beam.bonds.push_back(value_of(world.add_bond({beam.segments[i - 1], beam.segments[i]})));
    }
    return beam;
}

BondId Rig::clamp(const Beam& beam) {
    const BodyId wall = value_of(world.add_body({.shape = Box{Vec3{1, 1, 1} * beam.width},
                                                 .position = beam.from - heading(beam) * along_x * (beam.width / 2),
                                                 .rotation = heading(beam),
                                                 .motion = Motion::fixed}));
    return value_of(world.add_bond({beam.segments.front(), wall}));
}

BodyId Rig::guide(const Beam& beam, bool pinned) {
    const Vec3 axis = heading(beam) * along_x;
    Material stiff = *value_of(world.info(beam.segments.back())).material;
    stiff.youngs_modulus *= 100;
    const BodyId block = value_of(world.add_body({.shape = Box{Vec3{1, 1, 1} * beam.width},
                                                  .position = beam.to + axis * (beam.width / 2),
                                                  .rotation = heading(beam),
                                                  .material = stiff}));
    require(world.add_joint({.a = block, .anchor = beam.to, .axis = axis, .law = {JointKind::slider}}));
    if (pinned) {
        pin(beam.segments.back(), beam.to, block);
    } else {
        require(world.add_bond({beam.segments.back(), block}));
    }
    return block;
}

JointId Rig::pin(BodyId body, Vec3 point, BodyId other) {
    return value_of(
        world.add_joint({.a = body, .b = other, .anchor = point, .axis = {0, 0, 1}, .law = {JointKind::hinge}}));
}

JointId Rig::prop(BodyId body, Vec3 point) {
    return value_of(
        world.add_joint({.a = body, .anchor = point, .anchor_b = point + up * 100.0, .law = {JointKind::distance}}));
}

Mark Rig::mark(BodyId body, Vec3 point) const {
    const BodyState state = value_of(world.state(body));
    return {body, inverse(Pose{state.position, state.rotation}) * point, point};
}

Vec3 Rig::place(const Mark& mark) const {
    const BodyState state = value_of(world.state(mark.body));
    return Pose{state.position, state.rotation} * mark.local;
}

void Rig::run(double seconds) {
    for (long step = std::lround(seconds / world.dt()); step > 0; --step) require(world.step());
}

bool Rig::gives_way(double rise, double hold, const std::function<void(double)>& load, const std::vector<Mark>& marks,
                    double limit) {
    for (int step = 1; step * world.dt() < rise + hold; ++step) {
        const double share = std::min(1.0, step * world.dt() / rise);
        if (load) load(share * share * (3 - 2 * share));
        require(world.step());
        if (std::ranges::any_of(marks, [&](const Mark& mark) { return length(travel(mark)) > limit; })) return true;
    }
    return false;
}

bool Rig::gives_way_tilted(double radians, double hold, const std::vector<Mark>& marks, double limit) {
    const auto tilt = [&](double share) {
        require(world.set_gravity(rotation_about({0, 0, 1}, radians * share) * Vec3{0, -g, 0}));
    };
    return gives_way(1, hold, tilt, marks, limit);
}

} // namespace spall::validation
