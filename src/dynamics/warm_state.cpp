#include "dynamics/warm_state.h"

#include "asset/saved_types.h"
#include "core/edge_order.h"

namespace spall {

SPALL_FIELDS(PairCache, axis);

namespace cpu {
namespace {

/// Raise it when a field of the state changes its type or its meaning, but not its name.
constexpr std::uint32_t revision = 2;

struct WarmState {
    std::uint32_t solver_revision = 0;
    State state;
    std::vector<BodyStatus> statuses;
    std::vector<Bounds> held_bounds;
    std::vector<Slot> bond_order, joint_order, pair_order;

    friend SPALL_FIELDS(WarmState, solver_revision, state, statuses, held_bounds, bond_order, joint_order, pair_order);
};

bool is_in_broad_phase(const Body& body) { return body.exists() && !body.needs_pairing; }

std::vector<Slot> stored_order_of(const EdgeLists& lists, std::size_t bodies, std::size_t edges) {
    return order_of_adding(bodies, edges, [&](Slot body, const auto& visit) { lists.for_each(body, visit); });
}

/// Gives each item the part of it that the world knows.
template <class Item, class Setup> bool take_setups(std::vector<Item>& items, const std::vector<Setup>& setups) {
    if (!setups.empty() && setups.back().slot >= items.size()) return false;
    for (const Setup& setup : setups) static_cast<Setup&>(items[setup.slot]) = setup;
    return true;
}

/// `order` must name just the items that are linked, each once.
template <class Items, class IsLinked>
bool link_in_order(EdgeLists& lists, const State& state, const Items& items, std::size_t count,
                   std::span<const Slot> order, const IsLinked& is_linked) {
    std::vector<bool> seen(count);
    const auto exists = [&](Slot body) { return body < state.bodies.size() && state.bodies[body].exists(); };
    for (const Slot slot : order) {
        if (slot >= count || seen[slot]) return false;
        const Slot a = items[slot].a, b = items[slot].b;
        if (a == b || !exists(a) || (b != no_slot && !exists(b))) return false;
        seen[slot] = true;
        lists.add(slot, a, b);
    }
    for (Slot slot = 0; slot < count; ++slot) {
        if (seen[slot] != is_linked(items[slot])) return false;
    }
    return true;
}

bool rebuild(WarmState& warm, const SolverContents& contents) {
    State& state = warm.state;
    const std::size_t count = state.bodies.size();
    if (warm.statuses.size() != count || warm.held_bounds.size() != count) return false;
    if (!take_setups(state.bodies, contents.bodies) || !take_setups(state.bonds, contents.bonds) ||
        !take_setups(state.joints, contents.joints)) {
        return false;
    }
    for (Slot slot = 0; slot < count; ++slot) {
        Body& body = state.bodies[slot];
        static_cast<BodyStatus&>(body) = warm.statuses[slot];
        if (!is_in_broad_phase(body)) continue;
        const Bounds& held = warm.held_bounds[slot];
        if (!(held.low.x < held.high.x && held.low.y < held.high.y && held.low.z < held.high.z) &&
            body.shape->kind != ShapeKind::triangle_mesh) {
            return false;
        }
        state.broad_phase.set(slot, held, body.pair_group);
    }
    std::vector<std::uint64_t> found_before;
    state.broad_phase.find_pairs(nullptr, found_before, 0);

    const auto holds = [](const Bond& bond) { return bond.intact; };
    const auto is_intact = [](const Joint& joint) { return joint.intact; };
    const auto is_used = [](const Pair& pair) { return pair.a != no_slot; };
    if (!link_in_order(state.bonds_of, state, state.bonds, state.bonds.size(), warm.bond_order, holds) ||
        !link_in_order(state.joints_of, state, state.joints, state.joints.size(), warm.joint_order, is_intact) ||
        !link_in_order(state.pairs_of, state, state.pairs, state.pairs.capacity(), warm.pair_order, is_used)) {
        return false;
    }
    for (const Slot slot : warm.pair_order) {
        const std::uint64_t key = pair_key(state.pairs[slot].a, state.pairs[slot].b);
        if (state.pair_keys.contains(key)) return false;
        state.pair_keys.insert(key);
    }
    return true;
}

} // namespace

std::vector<std::uint8_t> encode_warm_state(const State& state) {
    const std::size_t count = state.bodies.size();
    WarmState warm{.solver_revision = revision,
                   .state = state,
                   .bond_order = stored_order_of(state.bonds_of, count, state.bonds.size()),
                   .joint_order = stored_order_of(state.joints_of, count, state.joints.size()),
                   .pair_order = stored_order_of(state.pairs_of, count, state.pairs.capacity())};
    for (Slot slot = 0; slot < count; ++slot) {
        warm.statuses.push_back(state.bodies[slot]);
        warm.held_bounds.push_back(is_in_broad_phase(state.bodies[slot]) ? state.broad_phase.bounds(slot) : Bounds{});
    }
    Archive archive;
    transfer(archive, warm);
    return archive.take_bytes();
}

Result<State> decode_warm_state(std::span<const std::uint8_t> bytes, const SolverContents& contents) {
    WarmState warm;
    Archive archive(bytes, Archive::Fit::exact);
    transfer(archive, warm);
    if (const Status status = archive.status(); !status) return status.error();
    if (warm.solver_revision != revision) return Error{"it is of another revision of the solver"};
    if (!rebuild(warm, contents)) return Error{"it does not fit the world"};
    if (const Status status = check_indices(warm.state); !status) return status.error();
    return std::move(warm.state);
}

} // namespace cpu
} // namespace spall
