// Hits wear the bonds of an instance that has an integrity graph, by as much as their impulse in N·s.
#include "asset/checks.h"
#include "damage/rule.h"

namespace spall::damage {
namespace {

/// Returns the impulse that the broken bonds did not absorb, which may be given back to whatever struck.
double wear_bonds(Target& target, Slot body, double impulse) {
    const IntegrityNode node = target.integrity(body);
    if (node.graph == nullptr) return 0;
    const Result<IntegrityDamage> worn = node.graph->hit(node.piece, std::min(impulse, limits::load));
    if (!worn) return 0;
    const auto bonds = mapped(worn->broken_bonds, [&](std::uint32_t bond) { return node.bonds[bond].index; });
    // Only an impulse that went into the ground can be given back without being taken from the other pieces.
    const bool grounded = worn->spare > 0 && target.type(body).dynamic() && target.free_islands({&body, 1}).empty();
    return target.emit(BreakBonds{bonds}) && grounded ? worn->spare : 0;
}

} // namespace

Status integrity_rule(Target& target, const Cause& cause) {
    if (const auto* impact = std::get_if<Impact>(&cause)) {
        wear_bonds(target, impact->body.index, length(impact->impulse));
    } else if (const auto* collision = std::get_if<Collision>(&cause)) {
        for (const HitEvent& hit : collision->hits) {
            const double spare_a = wear_bonds(target, hit.a.index, hit.impulse);
            const double spare_b = wear_bonds(target, hit.b.index, hit.impulse);
            if (spare_a > 0) target.push(hit.b.index, hit.point, hit.normal * -spare_a);
            if (spare_b > 0) target.push(hit.a.index, hit.point, hit.normal * spare_b);
        }
    }
    return {};
}

} // namespace spall::damage
