// What becomes of a body that is crushed through. One that the user added whole is only compacted.
#include "asset/checks.h"
#include "core/lists.h"
#include "damage/blow_rule.h"
#include "laws/constants.h"

namespace spall::damage {
namespace {

Status cut_crushed(Target& target, BodyId body) {
    const BodyType& type = target.type(body.index);
    const double work =
        type.material.compressive_strength * law::crushed_share * type.mass.mass / type.material.density;
    const Blow blow{.impulse = {0, 1, 0}, .energy = work, .from_collision = true};
    Result<BodyCut> cut = strike_at_once(target, body, blow);
    if (!cut || cut->pieces.empty()) return shatter(target, body, std::move(cut), blow);
    // The contacts have dissipated that work already, so none is left to scatter the pieces.
    Shatter command = launched(target, body, *std::move(cut), blow, 0);
    command.crushed = true;
    return target.emit(std::move(command));
}

} // namespace

Status crush_rule(Target& target, const Cause& cause) {
    const auto* crushed = std::get_if<CrushedBodies>(&cause);
    if (crushed == nullptr) return {};
    std::vector<Slot> dust;
    Status outcome;
    for (const BodyId body : crushed->bodies) {
        if (!target.contains(body)) continue;
        if (const auto destructible = target.destructible(body.index);
            destructible && target.room_for_pieces(body.index) > 1) {
            if (!destructible->specimen.ductile()) outcome = first_failure({outcome, cut_crushed(target, body)});
        } else if (target.may_turn_to_dust(body.index)) {
            dust.push_back(body.index);
        }
    }
    std::vector<Slot> bonds;
    for (const Slot body : dust) {
        target.bond_graph().for_each_link(body, [&](Slot link, Slot) {
            if (target.bond_graph().intact(link)) bonds.push_back(link);
        });
    }
    sort_unique(bonds);
    return first_failure({outcome, target.emit(BreakBonds{bonds}), target.emit(TurnToDust{dust})});
}

} // namespace spall::damage
