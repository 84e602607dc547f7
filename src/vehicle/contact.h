// The rigid bodies around some vehicles, as the vehicles' substeps see them, and the contacts between them all.
#pragma once

#include "collision/collision_shape.h"
#include "vehicle/vehicle.h"

namespace spall::soft {

/// What moves as one: a loose body, or a free island. With no inverse mass it keeps its velocity.
struct SolverBody {
    Pose pose; ///< Of its centre of mass.
    Vec3 velocity, spin;
    double inverse_mass = 0;
    Mat3 inverse_inertia;
    bool falls = false;
    bool touched = false, supported = false; ///< Once it is touched, its contacts with other bodies are found.
};

struct Obstacle {
    const CollisionShape* shape = nullptr;
    Index solver_body = 0;
    Pose offset; ///< In its solver body's frame.
    double friction = 0;
    CollisionFilter filter;
    Vec3 first_velocity;           ///< As the step began.
    double resistance = unlimited; ///< It is out of the way once `normal_impulse` has reached this.

    /// The totals of the step so far. The angular impulse is about its own centre.
    Vec3 impulse, angular_impulse;
    /// The sum of the normal impulses, and the sums of contact point and closing speed weighted by them.
    double normal_impulse = 0;
    Vec3 weighted_point;
    double weighted_speed = 0;

    bool gave_way() const { return normal_impulse >= resistance; }
};

struct Surroundings {
    std::vector<SolverBody> solver_bodies;
    std::vector<Obstacle> obstacles;

    Pose pose_of(const Obstacle& obstacle) const { return solver_bodies[obstacle.solver_body].pose * obstacle.offset; }
};

/// One side of a contact: a blend of a vehicle's points, or a place on an obstacle.
struct Side {
    Vehicle* vehicle = nullptr;
    std::array<Index, 3> points{};
    std::array<float, 3> weights{1, 0, 0};
    Obstacle* obstacle = nullptr;
    SolverBody* solver_body = nullptr;
    Vec3 arm; ///< From the solver body's centre.

    Vec3 velocity() const {
        if (vehicle == nullptr) return solver_body->velocity + cross(solver_body->spin, arm);
        Vec3 sum;
        for (std::size_t i = 0; i < 3; ++i) sum += vehicle->velocity(points[i]) * double(weights[i]);
        return sum;
    }
    /// The inverse effective mass: how much a unit impulse along `direction` changes its speed that way.
    double mobility(Vec3 direction) const {
        if (vehicle == nullptr) {
            const Vec3 lever = cross(arm, direction);
            return solver_body->inverse_mass + dot(lever, solver_body->inverse_inertia * lever);
        }
        double sum = 0;
        for (std::size_t i = 0; i < 3; ++i) sum += square(weights[i]) * vehicle->model->inverse_mass[points[i]];
        return sum;
    }
    void push(Vec3 impulse) const {
        if (vehicle == nullptr) {
            solver_body->velocity += impulse * solver_body->inverse_mass;
            solver_body->spin += solver_body->inverse_inertia * cross(arm, impulse);
            return;
        }
        for (std::size_t i = 0; i < 3; ++i) {
            if (weights[i] == 0) continue;
            add_to(vehicle->velocities[points[i]],
                   impulse * double(weights[i] * vehicle->model->inverse_mass[points[i]]));
        }
    }
};

inline Side side_of(Surroundings& around, Obstacle& obstacle, Vec3 place) {
    SolverBody& solver_body = around.solver_bodies[obstacle.solver_body];
    return {.obstacle = &obstacle, .solver_body = &solver_body, .arm = place - solver_body.pose.position};
}

struct Contact {
    Side a, b;
    Vec3 normal; ///< Towards `a`.
    double gap = 0, friction = 0;
    Index wheel = no_index; ///< For a tyre, whose hub is `a`.
    double speed = 0;       ///< Of the vehicle as a whole, against the normal.

    double normal_impulse = 0; ///< Like `friction_impulse`, on `a`, and accumulated over the present substep.
    Vec3 friction_impulse;

    Vec3 velocity() const { return a.velocity() - b.velocity(); }
    bool gave_way() const {
        return (a.obstacle != nullptr && a.obstacle->gave_way()) || (b.obstacle != nullptr && b.obstacle->gave_way());
    }
    double mobility(Vec3 direction) const { return a.mobility(direction) + b.mobility(direction); }
    void push(Vec3 impulse) const {
        a.push(impulse);
        b.push(-impulse);
    }
};

} // namespace spall::soft
