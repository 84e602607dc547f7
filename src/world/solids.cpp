// Instances that were cut from one solid: what of them a collision or a blast strikes, and breaking their pieces again.
#include "damage/rewind.h"
#include "world/world_impl.h"

namespace spall {
namespace {

/// A blow is charged with all the energy of the collision, so the tumbling that follows is part of it. For this long
/// the clumps that it leaves hold together, as the pieces of a destructible body do. Ductile ones can still be torn.
constexpr double aftermath = 1; // s
/// Hits that are this nearly as fast as the hardest are the first touch. Slower ones come of what that did.
constexpr double first_touch = 0.8;
/// A blast's wave crosses the largest object within this time.
constexpr double crossing_time = 0.012; // s

const Blueprint* solid_of(const WorldState& state, const BodyRecord& record) {
    const Blueprint* blueprint = record.instance ? state.instances[record.instance.index].blueprint.get() : nullptr;
    return blueprint != nullptr && blueprint->solid && record.type->mesh ? blueprint : nullptr;
}

/// The same in every world that has the instance, so a follower can cut the piece that a server names by it.
std::uint64_t number_of(const BodyRecord& piece) {
    return hash_combine(hash_combine(piece.instance.index, piece.instance.generation), piece.piece);
}

bool is_rubble(const BodyRecord& record) { return record.debris || record.shard; }

bool is_ready_object(const WorldState& state, const BodyRecord& piece) {
    const Blueprint* solid = solid_of(state, piece);
    return solid != nullptr && solid->object && state.steps >= piece.calm_from;
}

/// What hung together with a piece before the last step, which may have cracked it already.
struct Object {
    Object(const WorldState& state, Slot piece, std::span<const BondId> just_broken) : pieces{piece} {
        const InstanceId instance = state.bodies[piece].instance;
        const Blueprint& blueprint = *state.instances[instance.index].blueprint;
        std::set<Slot> found{piece};
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            const BodyRecord& record = state.bodies[pieces[i]];
            is_solid = is_solid && is_ready_object(state, record) && record.type->motion != Motion::kinematic;
            is_whole = is_whole || !record.debris;
            state.bond_graph.for_each_link(pieces[i], [&](Slot link, Slot other) {
                if (!state.bond_graph.intact(link) && !std::ranges::binary_search(just_broken, state.bonds.id(link)))
                    return;
                // One that was tied to something, strengthened or weakened since is no longer of one material.
                const BondRecord& bond = state.bonds[link];
                is_solid = is_solid && bond.instance == instance &&
                           bond.plan->geometry->law.capacity == blueprint.bonds[bond.index].geometry->law.capacity;
                if (bond.instance != instance) return;
                if (found.insert(other).second) pieces.push_back(other);
                if (other > pieces[i]) bonds.push_back(link);
            });
        }
        sort_unique(pieces);
        sort_unique(bonds);
    }

    bool has(BodyId body) const { return std::ranges::binary_search(pieces, body.index); }

    std::vector<Slot> pieces, bonds;
    bool is_solid = true;
    bool is_whole = false; ///< Or else it is only a clump of debris.
};

} // namespace

bool World::Impl::make_breakable(Slot piece) {
    BodyRecord& record = state.bodies[piece];
    if (!record.destructible && record.instance && record.type->dynamic()) {
        if (auto made = spall::make_destructible(*record.type, {}, number_of(record)))
            record.destructible = std::make_shared<const Destructible>(*std::move(made));
    }
    return record.destructible != nullptr;
}

BodyId World::Impl::destructible_with(std::uint64_t seed) {
    BodyId body;
    state.bodies.for_each([&](Slot slot) {
        const BodyRecord& record = state.bodies[slot];
        if (record.instance && seed == destructible_seed({}, number_of(record))) make_breakable(slot);
        if (record.destructible && record.destructible->seed == seed) body = id(slot);
    });
    return body;
}

std::vector<BodyId> World::Impl::shards_of(InstanceId instance) const {
    return filtered(state.bodies.ids(), [&](BodyId body) { return state.bodies[body.index].source == instance; });
}

void World::Impl::renew_bond_laws(std::span<const BodyId> pieces) {
    for (const BodyId piece : pieces) {
        state.bond_graph.for_each_link(piece.index, [&](Slot link, Slot /*other*/) {
            if (state.bond_graph.intact(link) && state.bond_graph.ends(link)[0] == piece.index)
                backend->set_bond_law(link, geometry_of(state.bonds[link].plan, is_breakable(state, link)));
        });
    }
}

Status World::Impl::judge_whole(std::vector<HitEvent>& hits, damage::Touches& touches,
                                std::span<const BondId> just_broken) {
    const HitEvent first = hits.back();
    const Object object(state, first.b.index, just_broken);
    const auto is_own = [&](const HitEvent& hit) { return object.has(hit.b); };
    const auto touch = filtered(hits, [&](const HitEvent& hit) {
        const InstanceId striker = state.bodies[hit.a.index].instance;
        return is_own(hit) && hit.speed >= first_touch * first.speed &&
               (hit.a == first.a || (striker && striker == state.bodies[first.a.index].instance));
    });
    std::erase_if(hits, is_own);
    const BodyRecord& other = state.bodies[first.a.index];
    const bool is_thrown_at = other.type->dynamic() && !other.instance && !is_rubble(other);
    if (!object.is_solid || !(object.is_whole || is_thrown_at)) return {};
    return judge_solid({.pieces = object.pieces, .bonds = object.bonds, .hits = touch, .touches = &touches});
}

Status World::Impl::judge_solids(std::vector<damage::Pulse>& pulses) {
    const auto is_new = [&](const damage::Pulse& pulse) {
        return pulse.elapsed == 0 && contains(pulse.body) && !destructible(pulse.body.index) &&
               double(pulse.delay) * state.settings.dt <= crossing_time &&
               is_ready_object(state, state.bodies[pulse.body.index]);
    };
    std::map<Slot, std::vector<std::size_t>> waiting;
    for (std::size_t i = 0; i < pulses.size() && !state.follower; ++i) {
        if (is_new(pulses[i])) waiting[pulses[i].body.index].push_back(i);
    }
    Status outcome;
    while (!waiting.empty()) {
        const Object object(state, waiting.begin()->first, {});
        std::vector<std::size_t> indices;
        for (const Slot piece : object.pieces) {
            if (const auto own = waiting.extract(piece))
                indices.insert(indices.end(), own.mapped().begin(), own.mapped().end());
        }
        const auto own = mapped(indices, [&](std::size_t i) { return pulses[i]; });
        if (!object.is_solid || !object.is_whole || std::ranges::min(own, {}, &damage::Pulse::delay).delay > 0)
            continue;
        outcome =
            first_failure({outcome, judge_solid({.pieces = object.pieces, .bonds = object.bonds, .pulses = own})});
        for (const std::size_t i : indices) {
            if (!contains(pulses[i].body) || destructible(pulses[i].body.index)) pulses[i].body = {};
        }
    }
    std::erase_if(pulses, [](const damage::Pulse& pulse) { return !pulse.body; });
    return outcome;
}

Status World::Impl::judge_solid(damage::StruckSolid solid) {
    const Blueprint& blueprint = *solid_of(state, state.bodies[solid.pieces.front()]);
    const std::size_t before = state.gathering.events.breaks.size();
    const std::vector<BodyId> ids = mapped(solid.pieces, [&](Slot piece) { return id(piece); });
    const auto poses =
        mapped(solid.pieces, [&](Slot piece) { return blueprint.bodies[state.bodies[piece].piece].motion.pose; });
    solid.poses = poses;
    const auto is_rewound = [&](Slot piece) { return solid.touches != nullptr && solid.touches->is_rewound(piece); };
    const Status status = judge(*this, solid);
    // The step may have made all the cracks already.
    if (state.gathering.events.breaks.size() == before && std::ranges::none_of(solid.pieces, is_rewound)) return status;
    // What still stands on its fixed pieces does not tumble.
    std::vector<BodyId> left;
    const auto alive = filtered(ids, [&](BodyId piece) { return contains(piece); });
    for (const PartSearch::Part& clump : free_islands(mapped(alive, &BodyId::index))) {
        for (const Slot piece : clump) left.push_back(id(piece));
    }
    std::ranges::sort(left, {}, &BodyId::index);
    for (const BodyId piece : left)
        state.bodies[piece.index].calm_from = state.steps + 1 + std::uint64_t(aftermath / state.settings.dt);
    state.tumbling.insert(state.tumbling.end(), left.begin(), left.end());
    renew_bond_laws(left);
    return status;
}

Status World::Impl::judge_solids(std::span<const HitEvent> hits, damage::Touches& touches,
                                 std::span<const BondId> just_broken) {
    if (state.follower) return {};
    const auto is_over = [&](BodyId piece) {
        return !contains(piece) || state.steps >= state.bodies[piece.index].calm_from;
    };
    renew_bond_laws(filtered(state.tumbling, [&](BodyId piece) { return contains(piece) && is_over(piece); }));
    std::erase_if(state.tumbling, is_over);

    std::vector<HitEvent> on_objects;
    for (HitEvent hit : hits) {
        for (int side = 0; side < 2; ++side) {
            std::swap(hit.a, hit.b);
            hit.normal = -hit.normal;
            const BodyRecord& struck = state.bodies[hit.b.index];
            if (is_ready_object(state, struck) && struck.instance != state.bodies[hit.a.index].instance)
                on_objects.push_back(hit);
        }
    }
    // The last is judged first, and a first blow comes before those that came of it.
    std::ranges::stable_sort(on_objects, {}, [&](const HitEvent& hit) {
        return std::pair(is_first_blow(hit, touches), hit.speed * hit.impulse);
    });
    Status outcome;
    while (!on_objects.empty()) {
        outcome = first_failure({outcome, judge_whole(on_objects, touches, just_broken)});
        std::erase_if(on_objects, [&](const HitEvent& hit) { return !contains(hit.a) || !contains(hit.b); });
    }
    return outcome;
}

bool World::Impl::is_coarse_for(Slot piece, Slot striker) const {
    const BodyRecord &struck = state.bodies[piece], &striking = state.bodies[striker];
    const Blueprint* solid = solid_of(state, struck);
    return solid != nullptr && !solid->object && !state.follower && !struck.destructible && striking.type->dynamic() &&
           !striking.instance && !is_rubble(striking) && struck.type->size() > 2 * striking.type->size();
}

} // namespace spall
