// Turns what a back end recorded into events, and finds what came away.
#include "world/world_impl.h"

#include "core/parallel.h"

namespace spall {

void World::Impl::cut_bonds(std::span<const Slot> bonds, std::span<const Slot> leaving_bodies) {
    SPALL_ASSERT(std::ranges::is_sorted(leaving_bodies));
    BondGraph& graph = state.bond_graph;
    std::vector<Slot> cut, staying;
    for (const Slot bond : bonds) {
        if (!graph.intact(bond)) continue;
        graph.cut(bond);
        cut.push_back(bond);
        for (const Slot body : graph.ends(bond)) {
            if (!std::binary_search(leaving_bodies.begin(), leaving_bodies.end(), body)) staying.push_back(body);
        }
    }
    if (staying.empty()) return;
    for (const Slot bond : cut) {
        const BondRecord& record = state.bonds[bond];
        // Its graph must not spread hits through a bond that broke by other means.
        if (IntegrityGraph* integrity = integrity_of(record.instance)) (void)integrity->break_bonds({&record.index, 1});
        (void)judge(*this, damage::CutBond{bond});
    }

    for (PartSearch::Part& part : search.parts_set_free(graph, cut, leaving_bodies)) {
        SplitEvent split{.pieces = static_cast<std::uint32_t>(part.size())};
        Slot heaviest = part.front();
        for (const Slot body : part) {
            split.bodies.push_back(id(body));
            split.mass += type(body).mass.mass;
            if (type(body).mass.mass > type(heaviest).mass.mass) heaviest = body;
            if (state.bodies[body].instance) note_debris(body);
        }
        split.body = state.bodies.id(heaviest);
        split.material = type(heaviest).material.kind;
        state.gathering.events.splits.push_back(std::move(split));
        state.gathering.unplaced_splits.push_back(std::move(part));
    }
    // The last piece of an island has come away from nothing, and is debris all the same.
    for (const Slot body : staying) {
        if (state.bodies[body].instance && !graph.anchor(body) && !graph.holds(body)) note_debris(body);
    }
}

std::span<const HitEvent> World::Impl::note_hits(std::span<const HitRecord> hits) {
    std::vector<HitEvent>& events = state.gathering.events.hits;
    const std::size_t first = events.size();
    events.resize(first + hits.size());
    parallel_each(tasks.get(), hits.size(), 1024, [&](std::size_t i) {
        const HitRecord& hit = hits[i];
        const BodyType& smaller = type(type(hit.a).size() < type(hit.b).size() ? hit.a : hit.b);
        events[first + i] = {state.bodies.id(hit.a), state.bodies.id(hit.b), hit.point, hit.normal,
                             smaller.material.kind,  smaller.size(),         hit.speed, hit.impulse};
    });
    return std::span(events).subspan(first);
}

void World::Impl::place_events() {
    EventBatch& batch = state.gathering;
    std::vector<Slot> asked = mapped(std::span(batch.events.breaks).subspan(batch.placed_breaks),
                                     [](const BreakEvent& event) { return event.a.index; });
    for (const PartSearch::Part& part : batch.unplaced_splits) asked.insert(asked.end(), part.begin(), part.end());
    backend->expect_questions(asked, {});
    for (; batch.placed_breaks < batch.events.breaks.size(); ++batch.placed_breaks) {
        BreakEvent& event = batch.events.breaks[batch.placed_breaks];
        const Pose frame = backend->pose(event.a.index) * state.bonds[event.bond.index].plan->geometry->frame_a;
        event.point = frame.position;
        event.normal = frame.rotation * Vec3{1, 0, 0};
    }
    auto split = batch.events.splits.end() - std::ptrdiff_t(batch.unplaced_splits.size());
    for (const PartSearch::Part& part : batch.unplaced_splits) {
        Bounds bounds;
        for (const Slot body : part) {
            const Pose pose = backend->pose(body);
            split->point += pose.position * (type(body).mass.mass / split->mass);
            bounds = merged(bounds, world_bounds(type(body).collision(), pose));
        }
        (split++)->size = part.size() == 1 ? type(part.front()).size() : largest(extent(bounds));
    }
    batch.unplaced_splits.clear();
}

void World::Impl::publish_events() {
    place_events();
    std::swap(state.published, state.gathering);
}

const Events& World::events() const { return impl_->state.published.events; }

} // namespace spall
