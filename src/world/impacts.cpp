// Tells the damage rules of collisions and impacts.
#include "damage/rewind.h"
#include "world/world_impl.h"

namespace spall {

bool World::Impl::is_first_blow(const HitEvent& hit, const damage::Touches& touches) const {
    return touches.has(hit.a.index) && contains(hit.a) && contains(hit.b) &&
           touches.first(*this, hit.a.index, {&hit.b.index, 1});
}

Status World::Impl::judge_pair(std::span<const HitEvent> hits, damage::Touches& touches) {
    const BodyId a = hits.front().a, b = hits.front().b;
    if (!contains(a) || !contains(b)) return {};
    const BodyId piece = is_coarse_for(a.index, b.index) ? a : b;
    const bool is_tried = (piece == a || is_coarse_for(piece.index, a.index)) && make_breakable(piece.index);
    Status status = judge(*this, damage::Collision{hits, &touches});
    // One that has held stays a plain piece, which rubble does not break.
    if (is_tried && contains(piece) && !destructible(piece.index)->cutting)
        state.bodies[piece.index].destructible = nullptr;
    return status;
}

Status World::Impl::judge_hits(std::span<const HitEvent> hits, damage::Touches& touches,
                               std::span<const BondId> just_broken) {
    Status outcome = judge_solids(hits, touches, just_broken);
    // A first blow is judged before those that came of it.
    std::vector<std::span<const HitEvent>> later;
    for (auto first = hits.begin(), end = first; first != hits.end(); first = end) {
        end = std::find_if(first, hits.end(),
                           [&](const HitEvent& hit) { return hit.a != first->a || hit.b != first->b; });
        if (!(touches.has(first->a.index) || touches.has(first->b.index)) || is_first_blow(*first, touches)) {
            outcome = first_failure({outcome, judge_pair({first, end}, touches)});
        } else {
            later.emplace_back(first, end);
        }
    }
    for (const auto pair : later) outcome = first_failure({outcome, judge_pair(pair, touches)});
    return outcome;
}

std::vector<damage::TornPiece> World::Impl::pieces_torn_by(std::span<const Slot> bonds) const {
    std::vector<damage::TornPiece> torn;
    for (const Slot slot : bonds) {
        const auto [a, b] = state.bond_graph.ends(slot);
        const BondGeometry& geometry = *bond(slot).geometry;
        for (const auto& [body, frame] : {std::pair(a, geometry.frame_a), {b, geometry.frame_b}}) {
            if (state.bodies[body].instance && destructible(body)) torn.push_back({id(body), frame.position});
        }
    }
    return torn;
}

Status World::apply_impact(BodyId body, Vec3 impulse, Vec3 point) {
    const Status status = first_failure({impl_->check(body), check_vector("point", point, limits::coordinate),
                                         check_vector("impulse", impulse, limits::load)});
    if (!status || impulse == Vec3{}) return status;
    std::vector<damage::Pulse> pulses{
        {.body = body, .impulse = impulse, .point = point - impl_->motion(body.index).pose.position}};
    SPALL_TRY(impl_->judge_solids(pulses));
    return pulses.empty() ? Status{} : damage::apply_impact(*impl_, {body, point, impulse});
}

} // namespace spall
