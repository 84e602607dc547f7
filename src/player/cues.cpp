// Breaking, removing, weakening, holding and releasing what a selection takes.
// A cue remembers nothing from step to step, so a rewind or a save needs only the world.
#include "asset/checks.h"
#include "core/algebra.h"
#include "core/random.h"
#include "player/player_state.h"
#include "player/precutting.h"
#include "player/selection.h"

namespace spall {
namespace {

class CueAction {
public:
    CueAction(const Cue& cue, Selector selector) : cue_(cue), selector_(std::move(selector)) {}

    Status operator()(ScenePlayer& player) const {
        PlayerState& state = PlayerState::of(player);
        const bool is_first = state.acted_steps == 0, is_only = is_first && selector_.share(state, 1) == 1;
        cut_destructibles(state, selector_.share(state), selector_.share(state, 1));
        // One that waits in place is there for what will come into it.
        const bool is_awaited = is_first && !is_only && damages() && !selector_.destructibles(state, 0, 1).empty();
        if ((is_only || (is_first && selector_.travels())) && !is_awaited && chosen(state, 0, 1).empty()) {
            state.warn_no_effect(selector_.has_region() ? "its region holds the centre of no piece that it may act on"
                                                        : subject_is_gone);
            if (is_only) return {};
        }
        const std::string_view idle = apply(state, chosen(state, selector_.share(state), selector_.share(state, 1)));
        if (is_only && !idle.empty()) state.warn_no_effect(idle);
        return {};
    }

private:
    bool damages() const { return cue_.kind != CueKind::hold && cue_.kind != CueKind::release; }

    void cut_destructibles(PlayerState& state, double from, double to) const {
        if (!damages()) return;
        for (const BodyId body : selector_.destructibles(state, from, to)) {
            if (cue_.kind == CueKind::remove && selector_.encloses(state.world, body, from, to)) continue;
            precut(state, body, selector_.has_region() ? selector_.position_at(to) : centre_of_mass(state.world, body));
        }
    }

    std::vector<BodyId> chosen(PlayerState& state, double from, double to) const {
        std::vector<BodyId> bodies = selector_.bodies(state, from, to);
        if (!damages()) return bodies;
        std::set<BodyId> spared;
        for (std::size_t i = 0; i < state.instances.size(); ++i) {
            const std::vector<std::uint32_t>& pieces = state.scene.instances[i].protected_pieces;
            if (pieces.empty() || !state.world.contains(state.instances[i])) continue;
            const std::vector<BodyId> all = *state.world.bodies(state.instances[i]);
            for (const std::uint32_t piece : pieces) spared.insert(all[piece]);
        }
        std::erase_if(bodies, [&](BodyId body) { return spared.contains(body); });
        return bodies;
    }

    static std::vector<BondId> intact_bonds(const World& world, std::span<const BodyId> bodies) {
        std::vector<BondId> bonds;
        for (const BodyId body : bodies) {
            for (const BondId bond : value_of(world.bonds(body))) {
                if (!world.state(bond)->broken) bonds.push_back(bond);
            }
        }
        return bonds;
    }

    /// Returns why it did nothing, if so.
    std::string_view apply(PlayerState& state, const std::vector<BodyId>& bodies) const {
        World& world = state.world;
        const auto any = [&](const auto& test) {
            return std::ranges::any_of(bodies, [&](BodyId body) { return test(*world.info(body)); });
        };
        switch (cue_.kind) {
        case CueKind::break_bonds: return break_apart(state, bodies) ? "" : "what it names has no bonds to break";
        case CueKind::weaken: return weaken(state, bodies) ? "" : "what it names has no bonds to weaken";
        case CueKind::remove:
            for (const BodyId body : bodies) value_of(state.town.destroy_part(world, body));
            require(world.remove(bodies));
            break;
        case CueKind::hold:
            if (!any([](const BodyInfo& info) { return info.motion == Motion::dynamic; }))
                return "what it names cannot move";
            require(world.hold(bodies));
            break;
        case CueKind::release:
            if (!any([](const BodyInfo& info) { return info.held; })) return "what it names is not held";
            require(world.release(bodies));
        }
        return {};
    }

    bool break_apart(PlayerState& state, const std::vector<BodyId>& bodies) const {
        World& world = state.world;
        bool any = false;
        for (const BodyId body : bodies) any = value_of(state.town.destroy_part(world, body)) || any;
        const auto freed = filtered(
            bodies, [&](BodyId body) { return world.info(body)->held || !intact_bonds(world, {&body, 1}).empty(); });
        require(world.release(freed));
        require(world.break_bonds(intact_bonds(world, freed)));
        if (cue_.scatter > 0) scatter(state, freed);
        return any || !freed.empty();
    }

    /// Pieces fit so well that, with only their bonds gone, many would stay stacked.
    void scatter(PlayerState& state, const std::vector<BodyId>& bodies) const {
        World& world = state.world;
        const Vec3 path = normalized(selector_.travel());
        const auto centres = mapped(bodies, [&](BodyId body) { return centre_of_mass(world, body); });
        const Vec3 middle = selector_.has_region() ? selector_.position_at(selector_.share(state)) : mean_of(centres);
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const BodyInfo info = *world.info(bodies[i]);
            if (info.motion != Motion::dynamic) continue;
            Random random(hash_real(bodies[i].index, centres[i]));
            const Vec3 outwards = centres[i] - middle - path * dot(centres[i] - middle, path);
            const Vec3 heading = normalized(normalized(outwards) + random.direction() * 0.5);
            require(world.apply_impulse(bodies[i], heading * (cue_.scatter * info.mass.mass)));
        }
    }

    /// Once for each bond: as the region first reaches either of its pieces.
    bool weaken(PlayerState& state, const std::vector<BodyId>& bodies) const {
        World& world = state.world;
        std::vector<BondId> bonds = intact_bonds(world, bodies);
        const auto earlier = state.acted_steps > 0 ? chosen(state, 0, selector_.share(state)) : std::vector<BodyId>{};
        const auto is_new = [&](BodyId body) { return !std::ranges::binary_search(earlier, body); };
        std::erase_if(bonds,
                      [&](BondId bond) { return !is_new(world.state(bond)->a) || !is_new(world.state(bond)->b); });
        require(world.scale_strength(bonds, cue_.factor));
        bool any = !bonds.empty();
        for (const BodyId body : filtered(bodies, is_new))
            any = state.town.weaken_part(world, body, cue_.factor) || any;
        return any;
    }

    Cue cue_;
    Selector selector_;
};

} // namespace

Result<Scene::Event> make_event(const Cue& cue, double dt) {
    return guarded<Result<Scene::Event>>([&] {
        require(first_failure({check_range("kind", double(cue.kind), 0, double(CueKind::release)),
                               check_range("factor", cue.factor, 1e-9, 1e9),
                               check_range("scatter", cue.scatter, 0, 1000)}));
        const Selector selector(cue.selection, cue.time, cue.duration, dt);
        return selector.event(CueAction(cue, selector));
    });
}

} // namespace spall
