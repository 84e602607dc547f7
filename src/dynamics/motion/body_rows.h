// The bodies of one group, as the vector kernels see them: in rows of four floats, which the kernels transpose.
// All is in world axes, and measured from the start of the slice.
#pragma once

#include "core/lanes.h"
#include "laws/scalar.h"

#include <span>
#include <vector>

namespace spall::cpu {

using Row4 = std::array<float, 4>;
inline Row4 row_of(Vec3f v) { return {v.x, v.y, v.z, 0}; }
inline Vec3f vector_of(const Row4& row) { return {row[0], row[1], row[2]}; }

struct alignas(64) BodyMotionRows {
    Row4 velocity{}, spin{};
    Row4 shift{}, turn{};

    law::Spatial velocities() const { return {vector_of(velocity), vector_of(spin)}; }
    law::Spatial travel() const { return {vector_of(shift), vector_of(turn)}; }
    void add_velocities(const law::Spatial& change) {
        velocity = row_of(vector_of(velocity) + change.linear);
        spin = row_of(vector_of(spin) + change.angular);
    }
};

/// As of the start of a stage, but for the inertia, which is that of its middle.
struct alignas(64) BodyFrameRows {
    Row4 inverse_diagonal{}, inverse_across{}; ///< Of the inertia.
    Row4 axis{};                               ///< Of the rotation.
    Row4 scalars{0, 0, 1, 0};                  ///< The inverse mass, the number of live bonds, and the rotation's w.

    law::Mobility mobility() const { return {scalars[0], {vector_of(inverse_diagonal), vector_of(inverse_across)}}; }
    law::Rotor rotation() const { return {vector_of(axis), scalars[2]}; }
};

struct alignas(64) BodyDriveRows {
    /// The velocity before this substep's contacts and joints. What they add is taken to be added again in the next,
    /// which is a warm start without a pass over them.
    NodeValue unconstrained;
    NodeValue gain; ///< From its own forces, in each substep.
};

/// What following the turns of sixteen bodies needs.
struct alignas(64) TurningBatch {
    Packed<law::Tensor> first_inertia, first_inverse; ///< As the slice began.
    Packed<law::Tensor> inertia;
    Packed<law::Mobility> mobility; ///< As in their frames.
    VectorLanes torque, surplus;    ///< See `law::Turning`.
    VectorLanes staged_turn;        ///< As the stage began.
    Lanes free;                     ///< 1 for a dynamic body with no locked axis.
};

/// Each has `count` bodies, then spare ones up to a whole batch. The first never moves.
struct BodyRows {
    std::vector<BodyMotionRows> motions;
    std::vector<BodyFrameRows> frames;
    std::vector<BodyDriveRows> drives;
    std::vector<NodeValue> pulls;       ///< What the bonds exert. Empty if there are none.
    std::vector<TurningBatch> turnings; ///< Empty unless the group has bonds or joints.
    std::size_t count = 0;

    Vec3f staged_turn(std::uint32_t body) const {
        return lane_of(turnings[body / batch_width].staged_turn, body % batch_width);
    }
    /// An impulse that is not to be repeated.
    void kick(std::uint32_t body, const law::Spatial& impulse) {
        if (frames[body].scalars[0] == 0) return;
        const law::Spatial change = law::response_to(frames[body].mobility(), impulse);
        motions[body].add_velocities(change);
        NodeValue& before = drives[body].unconstrained;
        before = {row_of(vector_of(before.linear) + change.linear), row_of(vector_of(before.angular) + change.angular)};
    }
};

/// Moves the bodies from `begin` to `end`, both whole batches, for `time` at the velocities that they have.
void integrate_positions(BodyRows& bodies, std::size_t begin, std::size_t end, float time);
/// Adds what their own forces and their bonds give in a substep, and with `warm`, what contacts and joints last gave.
void integrate_velocities(BodyRows& bodies, std::size_t begin, std::size_t end, float substep, bool warm);
/// Sets the inertia and the gyroscopic torques for a stage of this `length`.
void begin_turning(BodyRows& bodies, float substep, float length);
/// Turns the frames by what the stage has added, and keeps the angular momentum.
void end_turning(BodyRows& bodies);

} // namespace spall::cpu
