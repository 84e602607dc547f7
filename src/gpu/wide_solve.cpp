#include "gpu/stepper.h"

namespace spall::gpu {
namespace {

/// The argument of `integrate_wide`. With neither, it takes in what the spare colour has added.
enum : Word { positions = 1, velocities = 2 };
enum : Word { warm_start_sweep = 0, solve_sweep = colour_count, return_sweep = 2 * colour_count };

template <std::size_t count> Word size_of(const std::array<Word, count>& starts, Word range = 0) {
    return starts[range + 1] - starts[range];
}

/// In the order of `sweep_in_team`.
void sweep(Machine& machine, const Group& group, Word kind) {
    constexpr Word spare = colour_count - 1;
    const auto sweep_joints = [&](Word colour, Word how) {
        if (size_of(group.joints, colour) > 0)
            machine.run("sweep_wide_joints", size_of(group.joints, colour), how + colour);
    };
    for (Word colour = 0; colour < spare; ++colour) sweep_joints(colour, kind);
    for (Word colour = spare; kind == solve_sweep && colour-- > 0;) {
        if (group.joints[colour + 1] < group.joints[spare]) sweep_joints(colour, return_sweep);
    }
    for (Word colour = 0; colour <= spare; ++colour) {
        if (colour == spare) sweep_joints(spare, kind);
        // The spare colour's pass counts the substep.
        if (size_of(group.contacts, colour) > 0 || colour == spare)
            machine.run("sweep_wide", std::max(size_of(group.contacts, colour), Word{1}), kind + colour);
    }
}

void bounce(Machine& machine, const Group& group) {
    for (Word colour = 0; colour + 1 < colour_count; ++colour) {
        if (size_of(group.contacts, colour) > 0) machine.run("bounce_wide", size_of(group.contacts, colour), colour);
    }
}

} // namespace

void record_wide_solve(Machine& machine, const Group& group) {
    // The card works on what it has while the rest is recorded.
    constexpr Word substeps_per_submission = 8;
    const Word bodies = size_of(group.bodies), bonds = size_of(group.bonds);
    const bool merged = bonds == 0 && group.bounces == 0;
    for (Word substep = 0; substep < group.substeps; ++substep) {
        if (group.bounces != 0) bounce(machine, group);
        machine.run("integrate_wide", bodies, velocities | (merged ? positions : 0U));
        if (substep == 0) {
            sweep(machine, group, warm_start_sweep);
            machine.run("integrate_wide", bodies);
        }
        sweep(machine, group, solve_sweep);
        if (!merged || substep + 1 == group.substeps) machine.run("integrate_wide", bodies, positions);
        if (bonds > 0) machine.run("strain_wide", bonds);
        if (substep % substeps_per_submission == 0) machine.device().submit();
    }
}

Group guessed_group(Word substeps, Word work, const Population& population) {
    const Word share = work / 8 + 1;
    Group group{.substeps = substeps,
                .bounces = population.bouncy ? 1U : 0U,
                .bodies = {0, 4 * share},
                .bonds = {0, population.bonded ? 4 * share : 0}};
    for (Word colour = 0; colour <= colour_count; ++colour) {
        group.contacts[colour] = colour * share;
        group.joints[colour] = population.jointed ? colour * group_size : 0;
    }
    return group;
}

} // namespace spall::gpu
