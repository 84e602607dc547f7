#include "dynamics/motion/continuous.h"

#include "collision/queries.h"
#include "core/algebra.h"

namespace spall::cpu {
namespace {

/// With a `part` of a compound, it keeps that part's centre from crossing a triangle mesh.
void stop_body(const State& state, Slot slot, SolverBody& solved, const Convex* part = nullptr) {
    const Body& body = state.bodies[slot];
    const Pose& pose = body.motion.pose;
    const Vec3 from = part != nullptr ? pose * part->position.as<double>() : pose.position, arm = from - solved.centre;
    const double core = law::core_share * (part != nullptr ? part->thickness : body.shape->thickness);
    const Vec3 swing = arm == Vec3{} ? arm : from_rotation_vector(solved.turn) * arm - arm;
    const auto travel = [&] { return solved.shift + swing; };
    const auto stop = [&](Vec3 point, Vec3 normal, double least_height) {
        const double overshoot = least_height - dot(from + travel() - point, normal);
        if (overshoot <= 0) return;
        solved.shift += normal * overshoot;
        solved.velocity -= normal * std::min(0.0, dot(solved.velocity, normal));
    };
    const bool fast = part == nullptr && length_squared(travel()) >= square(core);
    for (std::size_t i = 0; fast && i < state.planes.size(); ++i) {
        const Body& ground = state.bodies[state.planes[i]];
        const Vec3 point = ground.motion.pose.position, up = ground.motion.pose.rotation * Vec3{0, 1, 0};
        if ((body.filter.group & ground.filter.mask) != 0 && (ground.filter.group & body.filter.mask) != 0)
            stop(point, up, std::min(core, dot(from - point, up)));
    }
    if (!body.met_mesh && !(body.met_wall && fast && body.shape->parts.size() == 1)) return;
    // The centre of a compound may lie in a hollow, through which things may rightly pass.
    if (part == nullptr && body.shape->parts.size() > 1) {
        bool touches_mesh = false;
        state.pairs_of.for_each(slot, [&](Slot pair, Slot other) {
            touches_mesh = touches_mesh || (state.bodies[other].shape->kind == ShapeKind::triangle_mesh &&
                                            state.pairs[pair].first_contact != no_slot);
        });
        for (std::size_t i = 0; touches_mesh && i < body.shape->parts.size(); ++i)
            stop_body(state, slot, solved, &body.shape->parts[i]);
        return;
    }
    state.pairs_of.for_each(slot, [&](Slot, Slot other) {
        const Body& wall = state.bodies[other];
        // A solid pushes out whatever creeps into it, but a mesh has no inside.
        if (!wall.is_wall() || wall.moving() || !(fast || wall.shape->kind == ShapeKind::triangle_mesh)) return;
        for (int deflections = 0; travel() != Vec3{}; ++deflections) {
            const auto hit = ray_cast(*wall.shape, wall.motion.pose, from, normalized(travel()), length(travel()));
            if (!hit) return;
            if (deflections == law::most_deflections) {
                solved.shift = -swing;
                return;
            }
            stop(hit->point, hit->normal, core);
        }
    });
}

} // namespace

void stop_at_fixed_bodies(const State& state, SolverBodies& bodies, const StepSettings& settings) {
    parallel_for(settings.tasks, bodies.size(), 512, [&](std::size_t begin, std::size_t end, int) {
        for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
            if (!bodies.dynamic(index)) continue;
            for (const Slot body : bodies_of(state, bodies[index])) stop_body(state, body, bodies[index]);
        }
    });
}

} // namespace spall::cpu
