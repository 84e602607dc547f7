// Griffith's criterion on bonded pieces. A piece is far wider than the tip of a crack, so the stress in the bond ahead
// of one is an average that misses its peak. That bond is weakened until it breaks just as the crack pays its way.
#include "world/world_impl.h"

namespace spall {
namespace {

/// The force at which a crack's last bond breaks, over √(stiffness × crack energy). It is a property of the lattice,
/// measured on a square one, and depends on neither the size of the pieces nor the length of the crack.
constexpr double tip_factor = 1.26;

} // namespace

void World::Impl::sharpen_crack(Slot broken) {
    const BondGraph& graph = state.bond_graph;
    const auto normal_on = [&](Slot bond, Slot body) {
        const Slot first = graph.ends(bond)[0];
        const Quat rotation = backend->motion(first).pose.rotation * state.bonds[bond].plan->geometry->frame_a.rotation;
        return rotation * Vec3{body == first ? 1.0 : -1.0, 0, 0};
    };
    const auto with_neighbours = [&](Slot body) {
        std::vector<Slot> bodies{body};
        graph.for_each_link(body, [&](Slot link, Slot other) {
            if (graph.intact(link) && !graph.anchor(body)) bodies.push_back(other);
        });
        return bodies;
    };
    const auto [a, b] = graph.ends(broken);
    const Vec3 normal = normal_on(broken, a);
    const std::vector<Slot> far_side = with_neighbours(b);
    for (const Slot near : with_neighbours(a)) {
        graph.for_each_link(near, [&](Slot bond, Slot other) {
            const bool crosses = std::find(far_side.begin(), far_side.end(), other) != far_side.end();
            if (!graph.intact(bond) || !crosses || dot(normal_on(bond, near), normal) < 0.5) return;
            BondPlan plan = *state.bonds[bond].plan;
            const BondLaw& law = plan.geometry->law;
            const double force = tip_factor * std::sqrt(law.stiffness[0] * law.crack_energy);
            if (!plan.flawed || force >= law.capacity[0]) return;
            set_tensile_capacity(plan.own_law(), force);
            state.bonds[bond].plan = std::make_shared<const BondPlan>(plan);
            backend->set_bond_law(bond, geometry_of(state.bonds[bond].plan, true));
        });
    }
}

} // namespace spall
