#include "gpu/newcomers.h"

#include "core/try.h"

namespace spall::gpu {

void Newcomers::remove_body(Slot slot) {
    fixed_.erase(slot);
    bodies_.erase(slot);
}

void Newcomers::forget() {
    bodies_.clear();
    bonds_.clear();
}

Result<std::vector<std::pair<Slot, BondReading>>> Newcomers::standing_loads(const StepSettings& settings) const {
    std::vector<std::pair<Slot, BondReading>> loads;
    if (bonds_.empty()) return loads;
    std::map<Slot, Slot> renumbered;
    std::vector<BodySetup> bodies;
    for (const auto* group : {&fixed_, &bodies_}) {
        for (const auto& [slot, body] : *group) {
            renumbered[slot] = Slot(bodies.size());
            bodies.emplace_back(body).slot = renumbered[slot];
        }
    }
    std::vector<BondSetup> bonds;
    for (const auto& [slot, bond] : bonds_) {
        if (!renumbered.contains(bond.a) || !renumbered.contains(bond.b)) continue;
        bonds.push_back({Slot(bonds.size()), renumbered[bond.a], renumbered[bond.b], bond.geometry});
        loads.emplace_back(slot, BondReading{});
    }
    const std::shared_ptr<Backend> host = make_cpu_backend();
    SPALL_TRY(host->add_bodies(bodies));
    SPALL_TRY(host->add_bonds(bonds));
    SPALL_TRY(host->settle(settings));
    for (Slot i = 0; i < loads.size(); ++i) loads[i].second = host->bond_reading(i);
    return loads;
}

} // namespace spall::gpu
