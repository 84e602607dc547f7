#include "dynamics/contacts/crowds.h"

#include "collision/part_pairs.h"
#include "core/random.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/contacts/pair_lists.h"

namespace spall::cpu {
namespace {

/// Twice as many as can touch a body of their own size, in a packing of Voronoi cells.
constexpr double most_neighbours = 32;

/// A smaller neighbour covers less of its surface, and so counts for less.
double room_taken(const Body& body, const Body& neighbour) {
    return neighbour.dynamic() ? std::min(1.0, square(neighbour.shape->reach / body.shape->reach)) : 0;
}

/// Whether the balls around them come near enough for a contact before the horizon.
bool may_meet(const Body& a, const Body& b, const StepSettings& settings) {
    const Vec3 offset = b.motion.pose.position - a.motion.pose.position;
    const Vec3 travel = (b.motion.velocity - a.motion.velocity) * settings.dt;
    const double margin = std::min(a.shape->reach, b.shape->reach) + fall_in_a_step(settings);
    return passes_within(offset, travel, a.shape->reach + b.shape->reach + margin);
}

} // namespace

void choose_neighbours(const State& state, Slot slot, const StepSettings& settings, std::vector<std::uint64_t>& keys) {
    struct Neighbour {
        double gap;
        std::uint64_t lot; ///< Among equals, the lowest slots would be chosen by all.
        Slot slot;
    };
    const Body& body = state.bodies[slot];
    double room = most_neighbours;
    state.pairs_of.for_each(slot, [&](Slot, Slot other) { room -= room_taken(body, state.bodies[other]); });
    std::vector<Neighbour> heap;
    state.broad_phase.for_each_overlap(slot, [&](Slot other) {
        const Body& near = state.bodies[other];
        if (!body.dynamic() || !near.dynamic()) return keys.push_back(pair_key(slot, other));
        if (room <= 0 || !may_meet(body, near, settings)) return;
        heap.push_back({length(near.motion.pose.position - body.motion.pose.position) - near.shape->reach,
                        hash_combine(0, pair_key(slot, other)), other});
    });
    const auto is_further = [](const Neighbour& a, const Neighbour& b) {
        return std::tie(a.gap, a.lot, a.slot) > std::tie(b.gap, b.lot, b.slot);
    };
    for (std::ranges::make_heap(heap, is_further); room > 0 && !heap.empty(); heap.pop_back()) {
        std::ranges::pop_heap(heap, is_further);
        const Slot other = heap.back().slot;
        if (state.pair_keys.contains(pair_key(slot, other)) || !may_collide(state, slot, other)) continue;
        keys.push_back(pair_key(slot, other));
        room -= room_taken(body, state.bodies[other]);
    }
}

} // namespace spall::cpu
