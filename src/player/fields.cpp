// Wind, drag and force fields, as forces on the bodies that a selection takes.
#include "asset/checks.h"
#include "core/algebra.h"
#include "core/elementary.h"
#include "core/noise.h"
#include "player/player_state.h"
#include "player/selection.h"

namespace spall {
namespace {

constexpr double air_density = 1.225;
/// A cube's or a plate's, face on, and a ball's below the drag crisis (Hoerner).
constexpr double blunt_drag = 1.1, ball_drag = 0.47;
/// A force under this share of a body's weight on Earth is left out, so that the body can sleep.
constexpr double least_g = 1e-4;

Vec3 eddy_at(Vec3 point, std::uint64_t seed) {
    return {value_noise(point, 3 * seed), value_noise(point, 3 * seed + 1), value_noise(point, 3 * seed + 2)};
}

struct Silhouette {
    double drag_area = 0; ///< The area that faces the flow, times the coefficient of drag.
    double size = 0;
};

/// Anything but a ball counts as the box that has its inertia. `flow` is a unit vector in the body's frame.
Silhouette silhouette_of(const BodyInfo& info, Vec3 flow) {
    if (const auto* ball = std::get_if<Sphere>(info.shape))
        return {ball_drag * pi * square(ball->radius), 2 * ball->radius};
    const auto [moments, axes] = symmetric_eigensystem(info.mass.inertia);
    Vec3 sides;
    for (int i = 0; i < 3; ++i)
        sides[i] = std::sqrt(std::max(0.0, 6 * (moments.x + moments.y + moments.z - 2 * moments[i]) / info.mass.mass));
    const Vec3 faces{sides.y * sides.z, sides.z * sides.x, sides.x * sides.y};
    return {blunt_drag * dot(faces, absolute(transposed_times(axes, flow))), largest(sides)};
}

class FieldAction {
public:
    FieldAction(const Field& field, Selector selector) : field_(field), selector_(std::move(selector)) {}

    Status operator()(ScenePlayer& player) const {
        PlayerState& state = PlayerState::of(player);
        World& world = state.world;
        const double dt = world.dt(), time = double(state.acted_steps) * dt, share = selector_.share(state);
        // The mean rate over a step, so that no drag overshoots.
        const double decay = (1 - portable::exp(-field_.drag * dt)) / dt;
        for (const BodyId body : selector_.bodies(state, share, selector_.share(state, 1))) {
            const BodyInfo info = *world.info(body);
            if (info.motion != Motion::dynamic) continue;
            const BodyState now = *world.state(body);
            const Vec3 centre = Pose{now.position, now.rotation} * info.mass.centre;
            Vec3 acceleration = acceleration_at(centre, time, share) - now.velocity * decay;
            if (field_.wind) acceleration += wind_on(world, body, info, now, centre, time);
            if (length(acceleration) > least_g * standard_gravity)
                SPALL_TRY(world.apply_force(body, acceleration * info.mass.mass));
            if (length(now.angular_velocity) * decay > least_g)
                SPALL_TRY(
                    world.apply_torque(body, rotated(info.mass.inertia, now.rotation) * now.angular_velocity * -decay));
        }
        return {};
    }

private:
    Vec3 acceleration_at(Vec3 point, double time, double share) const {
        const Vec3 offset = point - field_.centre.value_or(selector_.position_at(share));
        Vec3 sum = field_.acceleration + normalized(offset) * field_.radial +
                   normalized(cross(field_.axis, offset)) * field_.vortex;
        // The eddies rise by their own size in a second.
        if (field_.turbulence > 0)
            sum += eddy_at(point / field_.eddy_size - Vec3{0, time, 0}, field_.seed) * field_.turbulence;
        return sum;
    }

    /// F = ½ ρ C A |u| u, for the air's velocity u relative to the body.
    Vec3 wind_on(const World& world, BodyId body, const BodyInfo& info, const BodyState& now, Vec3 centre,
                 double time) const {
        Vec3 air = *field_.wind;
        // Gusts ride on the wind, as in Taylor's frozen turbulence.
        if (field_.gusts > 0)
            air += eddy_at((centre - air * time) / field_.eddy_size, ~field_.seed) * (field_.gusts * length(air));
        const Vec3 flow = air - now.velocity;
        const double speed = length(flow);
        if (speed < 1e-3) return {};
        const Silhouette silhouette = silhouette_of(info, inverse(now.rotation) * flow / speed);
        // Otherwise every piece within a wall or a heap would feel the wind that only those in front of it do.
        const auto shelter = world.raycast({centre, -flow, silhouette.size, ~CollisionFilter::ground});
        if (shelter && shelter->body != body) return {};
        // Over a step, du/dt = -k |u| u has this mean.
        const double rate = air_density / 2 * silhouette.drag_area / info.mass.mass * speed;
        return flow * (rate / (1 + rate * world.dt()));
    }

    Field field_;
    Selector selector_;
};

} // namespace

Result<Scene::Event> make_event(const Field& field, double dt) {
    return guarded<Result<Scene::Event>>([&] {
        const double most = limits::acceleration;
        require(first_failure(
            {check_vector("wind", field.wind.value_or(Vec3{}), 1000), check_range("gusts", field.gusts, 0, 10),
             check_range("drag", field.drag, 0, 1e6), check_vector("acceleration", field.acceleration, most),
             check_range("radial", field.radial, -most, most), check_range("vortex", field.vortex, -most, most),
             check_range("turbulence", field.turbulence, 0, most),
             check_vector("centre", field.centre.value_or(Vec3{}), limits::coordinate),
             check_positive("the length of the axis", length(field.axis), limits::coordinate),
             check_range("eddy_size", field.eddy_size, 1e-3, limits::coordinate)}));
        const Selector selector(field.selection, field.time, field.duration, dt);
        return selector.event(FieldAction(field, selector));
    });
}

} // namespace spall
