// The rigid bodies around some vehicles, as the vehicles' substeps see them, and the contacts between them all.
#pragma once

#include "collision/collision_shape.h"
#include "vehicle/vehicle.h"

namespace spall::soft {

/// What moves as one: a loose body, or a free island. With no inverse mass it keeps its velocity.
struct Mover {
    Pose pose; ///< Of its centre of mass.
    Vec3 velocity, spin;
    double inverse_mass = 0;
    Mat3 inverse_inertia;
    bool falls = false;
    bool touched = false, supported = false; ///< Once it is touched, its contacts with other bodies are found.
};

struct Obstacle {
    const CollisionShape* shape = nullptr;
    Index mover = 0;
    Pose offset; ///< In its mover's frame.
    double friction = 0;
    CollisionFilter filter;
    double resistance = unlimited; ///< It is out of the way once `pressed` has reached this.

    /// What the step has given it so far. The twist is about its own centre.
    Vec3 impulse, twist;
    /// The impulse along the normals, and its products with where it acted and with how fast the vehicle came on.
    double pressed = 0;
    Vec3 pressed_place;
    double pressed_speed = 0;

    bool gave_way() const { return pressed >= resistance; }
};

struct Surroundings {
    std::vector<Mover> movers;
    std::vector<Obstacle> obstacles;

    Pose pose_of(const Obstacle& obstacle) const { return movers[obstacle.mover].pose * obstacle.offset; }
};

inline bool collides(const CollisionFilter& a, const CollisionFilter& b) {
    return (a.group & b.mask) != 0 && (b.group & a.mask) != 0;
}

/// One side of a contact: a blend of a vehicle's points, or a place on an obstacle.
struct Side {
    Vehicle* vehicle = nullptr;
    std::array<Index, 3> points{};
    std::array<float, 3> weights{1, 0, 0};
    Obstacle* obstacle = nullptr;
    Mover* mover = nullptr;
    Vec3 arm; ///< From the mover's centre.

    Vec3 velocity() const {
        if (vehicle == nullptr) return mover->velocity + cross(mover->spin, arm);
        Vec3 sum;
        for (std::size_t i = 0; i < 3; ++i) sum += vehicle->velocity(points[i]) * double(weights[i]);
        return sum;
    }
    /// How much a unit impulse along `direction` changes its speed that way.
    double mobility(Vec3 direction) const {
        if (vehicle == nullptr) {
            const Vec3 lever = cross(arm, direction);
            return mover->inverse_mass + dot(lever, mover->inverse_inertia * lever);
        }
        double sum = 0;
        for (std::size_t i = 0; i < 3; ++i) sum += square(weights[i]) * vehicle->model->inverse_mass[points[i]];
        return sum;
    }
    void push(Vec3 impulse) const {
        if (vehicle == nullptr) {
            mover->velocity += impulse * mover->inverse_mass;
            mover->spin += mover->inverse_inertia * cross(arm, impulse);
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
    Mover& mover = around.movers[obstacle.mover];
    return {.obstacle = &obstacle, .mover = &mover, .arm = place - mover.pose.position};
}

struct Contact {
    Side a, b;
    Vec3 normal; ///< Towards `a`.
    double gap = 0, friction = 0;
    Index wheel = no_index; ///< For a tyre, whose hub is `a`.
    double speed = 0;       ///< Of the vehicle as a whole, against the normal.

    double pressure = 0; ///< This and `grip` are the present substep's impulses on `a`.
    Vec3 grip;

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
