#include "solver/cpu/energy_guard.h"

#include "core/algebra.h"
#include "solver/cpu/contact_load.h"

namespace spall::cpu {
namespace {

/// What pushing overlaps out may add to a whole heap.
constexpr double spare_speed = 0.5;

double twice_energy(const Mover& mover) {
    return mover.mass * length_squared(mover.velocity) + dot(mover.spin, mover.inertia * mover.spin);
}

} // namespace

void EnergyGuard::note(const Movers& movers, const StepPlan& plan, double dt) {
    budgets_.assign(plan.heaps.size(), {});
    for (std::size_t heap = 0; heap < plan.heaps.size(); ++heap) {
        double mass = 0, energy = 0, driving_speed = 0;
        for (const std::uint32_t index : plan.heaps[heap]) {
            if (plan.roles[index] != Role::rubble) continue;
            const Mover& mover = movers[index];
            const double pushed = square(dt) * (length_squared(mover.force) * mover.inverse_mass +
                                                dot(mover.torque, mover.inverse_inertia * mover.torque));
            mass += mover.mass;
            energy += square(std::sqrt(twice_energy(mover)) + std::sqrt(pushed));
        }
        for (const std::uint32_t index : plan.heaps[heap]) {
            if (plan.roles[index] != Role::rubble) driving_speed = std::max(driving_speed, movers[index].speed);
        }
        budgets_[heap] = {energy, 1.5 * energy +
                                      mass * square(spare_speed + 2 * std::max(driving_speed, plan.kinematic_speed))};
    }
}

void EnergyGuard::enforce(State& state, Movers& movers, const StepPlan& plan) const {
    for (std::size_t heap = 0; heap < plan.heaps.size(); ++heap) {
        double energy = 0;
        for (const std::uint32_t index : plan.heaps[heap])
            energy += plan.roles[index] == Role::rubble ? twice_energy(movers[index]) : 0;
        if (energy <= budgets_[heap].most) continue;
        const double share = std::sqrt(budgets_[heap].expected / energy);
        for (const std::uint32_t index : plan.heaps[heap]) {
            if (plan.roles[index] != Role::rubble) continue;
            Mover& mover = movers[index];
            for (Vec3* motion : {&mover.velocity, &mover.spin, &mover.shift, &mover.turn}) *motion *= share;
            for (const std::uint32_t touch : plan.touches_of[index])
                clear_forces(state.contacts[plan.touches[touch].contact]);
        }
    }
}

} // namespace spall::cpu
