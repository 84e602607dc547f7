// A step's events, as one list of one struct.
#include "values.h"

using namespace spall;
using namespace spall::c;

namespace {

template <class Event> spall_event happening(const Event& event, BodyId body, double size, double amount) {
    return {
        .material = to_c(event.material), .a = to_c(body), .point = to_c(event.point), .size = size, .amount = amount};
}

template <class Event> spall_event meeting(const Event& event, double amount) {
    spall_event flat = happening(event, event.a, event.size, amount);
    flat.b = to_c(event.b);
    flat.normal = to_c(event.normal);
    return flat;
}

spall_event flattened(const BreakEvent& event) {
    spall_event flat = meeting(event, event.force);
    flat.link = to_c(event.bond);
    return flat;
}

spall_event flattened(const HitEvent& event) {
    spall_event flat = meeting(event, event.impulse);
    flat.speed = event.speed;
    return flat;
}

spall_event flattened(const DentEvent& event) {
    spall_event flat = happening(event, event.body, event.depth, event.energy);
    flat.normal = to_c(event.direction);
    return flat;
}

spall_event flattened(const SplitEvent& event) { return happening(event, event.body, event.size, event.mass); }
spall_event flattened(const FractureEvent& event) { return happening(event, event.body, event.size, event.energy); }
spall_event flattened(const CrushEvent& event) { return happening(event, event.body, event.size, event.mass); }
spall_event flattened(const HoleEvent& event) { return happening(event, event.body, event.size, 0); }
spall_event flattened(const SensorEvent& event) { return {.a = to_c(event.sensor), .b = to_c(event.body)}; }
spall_event flattened(JointId joint) { return {.link = to_c(joint)}; }
spall_event flattened(BodyId body) { return {.a = to_c(body)}; }

std::vector<spall_event> listed(const Events& events, std::uint32_t kinds) {
    std::map<BodyId, BodyId> parents;
    const auto note_parents = [&](const auto& broken) {
        for (const auto& event : broken) {
            for (const BodyId piece : event.pieces) parents[piece] = event.body;
        }
    };
    note_parents(events.fractures);
    note_parents(events.crushes);

    std::vector<spall_event> all;
    const auto add = [&](std::uint32_t kind, const auto& list) {
        if ((kinds & kind) == 0) return;
        for (const auto& event : list) {
            spall_event& flat = all.emplace_back(flattened(event));
            flat.kind = kind;
            if (kind == SPALL_EVENT_ADDED) flat.b = to_c(parents[id_of<BodyId>(flat.a)]);
        }
    };
    add(SPALL_EVENT_BREAK, events.breaks);
    add(SPALL_EVENT_SPLIT, events.splits);
    add(SPALL_EVENT_HIT, events.hits);
    add(SPALL_EVENT_FRACTURE, events.fractures);
    add(SPALL_EVENT_DENT, events.dents);
    add(SPALL_EVENT_CRUSH, events.crushes);
    add(SPALL_EVENT_HOLE, events.holes);
    add(SPALL_EVENT_JOINT_BREAK, events.broken_joints);
    add(SPALL_EVENT_REMOVED, events.removed);
    add(SPALL_EVENT_ADDED, events.added);
    add(SPALL_EVENT_FADING, events.fading);
    add(SPALL_EVENT_FAILED, events.failed);
    add(SPALL_EVENT_ENTER, filtered(events.sensors, &SensorEvent::entered));
    add(SPALL_EVENT_LEAVE, filtered(events.sensors, [](const SensorEvent& event) { return !event.entered; }));
    return all;
}

} // namespace

spall_status spall_world_events(spall_world world, uint32_t kinds, spall_event** events, size_t* count) {
    return give_list(events, count, [&] { return listed(HeldWorld(world)->world().events(), kinds); });
}
