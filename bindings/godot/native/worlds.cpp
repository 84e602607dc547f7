// Worlds, for world.gd. Each method's first argument is the world.
#include "values.h"

namespace spall::godot {
namespace {

spall_world world_in(Arguments given) { return whole_of(given.at(0)); }

Variant ids_to_godot(const std::vector<spall_id>& ids) {
    return array_of(ids, [](spall_id id) { return to_godot(id); });
}

Variant step_world(Arguments given) {
    check(spall_world_step(world_in(given)));
    const auto kinds = std::uint32_t(whole_of(given.at(1)));
    return array_of(listed<spall_event>(spall_world_events, world_in(given), kinds), [](const spall_event& event) {
        return Variant::array({whole(event.kind), to_godot(event.a), to_godot(event.b), to_godot(event.point),
                               whole(event.material), event.amount});
    });
}

/// The ids, and then the transforms.
Variant moved_bodies(Arguments given) {
    const auto bodies = listed<spall_id>(spall_world_moved, world_in(given));
    std::vector<spall_body_state> states(bodies.size());
    check(spall_body_states(world_in(given), bodies.data(), bodies.size(), states.data()));
    return Variant::array(
        {ids_to_godot(bodies), array_of(states, [](const auto& state) { return to_godot(state.pose); })});
}

/// Null if it is gone.
Variant describe_body(Arguments given) {
    const spall_id body = id_of(given.at(1));
    if (asked<std::int32_t>(spall_world_contains, world_in(given), body) == 0) return {};
    const auto info = asked<spall_body_info>(spall_body_describe, world_in(given), body);
    const auto state = asked<spall_body_state>(spall_body_states, world_in(given), &body, 1U);
    return Variant::dictionary({{"transform", to_godot(state.pose)},
                                {"velocity", to_godot(state.velocity)},
                                {"mass", info.mass},
                                {"box", to_godot(info.box)},
                                {"material", whole(info.material)},
                                {"instance", to_godot(info.instance)}});
}

Variant cast_ray(Arguments given) {
    const spall_ray ray{vector_of(given.at(1)), vector_of(given.at(2))};
    const auto hit = asked<spall_hit>(spall_world_raycast, world_in(given), &ray, 1U);
    if (hit.body.kind == SPALL_NOTHING) return Variant::dictionary();
    return Variant::dictionary(
        {{"body", to_godot(hit.body)}, {"position", to_godot(hit.point)}, {"normal", to_godot(hit.normal)}});
}

Variant stats_of(Arguments given) {
    const auto stats = asked<spall_stats>(spall_world_stats, world_in(given));
    return Variant::dictionary({{"dt", stats.dt},
                                {"steps", whole(stats.steps)},
                                {"bodies", whole(stats.bodies)},
                                {"awake_bodies", whole(stats.awake_bodies)},
                                {"bonds", whole(stats.bonds)},
                                {"broken_bonds", whole(stats.broken_bonds)}});
}

template <auto act> Variant act_by_options(Arguments given) {
    return check(act(world_in(given), given.at(1).text().c_str())), Variant();
}

template <auto act> Variant act_on_id(Arguments given) {
    return check(act(world_in(given), id_of(given.at(1)))), Variant();
}

void define_changes() {
    define("world_step", step_world);
    define("world_add", [](Arguments given) -> Variant {
        return to_godot(
            asked<spall_id>(spall_world_add, world_in(given), whole_of(given.at(1)), given.at(2).text().c_str()));
    });
    define("world_add_body", [](Arguments given) -> Variant {
        return to_godot(
            asked<spall_id>(spall_world_add_body, world_in(given), given.at(1).text().c_str(), whole_of(given.at(2))));
    });
    define("world_fire", [](Arguments given) -> Variant {
        return to_godot(asked<spall_id>(spall_world_fire, world_in(given), given.at(1).text().c_str()));
    });
    define("world_shoot", [](Arguments given) {
        return array_of(listed<spall_passage>(spall_world_shoot, world_in(given), given.at(1).text().c_str()),
                        [](const spall_passage& passage) { return to_godot(passage.entry); });
    });
    define("world_explode", act_by_options<spall_world_explode>);
    define("world_shake", act_by_options<spall_world_shake>);
    define("world_remove", act_on_id<spall_world_remove>);
    define("body_move_to", [](Arguments given) {
        return check(spall_body_move_to(world_in(given), id_of(given.at(1)), pose_of(given.at(2)))), Variant();
    });
}

} // namespace

void define_worlds() {
    define_changes();
    define("world_create", [](Arguments given) {
        return whole(asked<spall_world>(spall_world_create, given.at(0).text().c_str(), given.at(1).text().c_str()));
    });
    define("world_bodies", [](Arguments given) {
        return ids_to_godot(listed<spall_id>(spall_world_bodies, world_in(given), id_of(given.at(1))));
    });
    define("world_overlap", [](Arguments given) {
        return ids_to_godot(listed<spall_id>(spall_world_overlap, world_in(given), given.at(1).text().c_str()));
    });
    define("world_moved", moved_bodies);
    define("world_raycast", cast_ray);
    define("world_stats", stats_of);
    define("body_describe", describe_body);
    define("body_surfaces", [](Arguments given) {
        return take_surfaces(asked<spall_mesh>(spall_body_mesh, world_in(given), id_of(given.at(1))));
    });
}

} // namespace spall::godot
