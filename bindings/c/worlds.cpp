// Making, stepping, disturbing and saving a world.
#include "values.h"

#include "player/item_readers.h"
#include "player/player_state.h"
#include "text/words.h"

#include <utility>

using namespace spall;
using namespace spall::c;

template <> inline constexpr std::string_view spall::c::kind_of<const SceneSnapshot> = "a snapshot";

namespace {

void pass_on_warnings(ScenePlayer& player) {
    PlayerState& state = PlayerState::of(player);
    state.warned.clear();
    warn(std::exchange(state.warnings, {}));
}

/// Its warnings call it `name`.
spall_status play_event(spall_world world, const char* options, const char* name,
                        SceneAction (*read)(const Json&, SceneReader&)) {
    return call([&] {
        const HeldWorld player(world);
        Options given(options);
        PlayerState::of(*player).acting = name;
        require(read(given.root(), given.reader)(*player));
        given.finish();
        pass_on_warnings(*player);
    });
}

} // namespace

spall_world spall::c::keep_world(const char* options, const std::function<Scene(TaskSystem*)>& read) {
    const Options given(options);
    given.root().allow_keys({"threads", "follower"});
    const auto tasks = given.thread_pool();
    Scene scene = read(tasks.get());
    scene.world.tasks = tasks;
    scene.world.follower = given.root()["follower"].boolean_or(false);
    const bool is_empty = scene.bodies.empty() && scene.instances.empty() && scene.events.empty();
    auto player = std::make_shared<ScenePlayer>(value_of(ScenePlayer::create(std::move(scene))));
    PlayerState::of(*player).resumes_any_settings = is_empty;
    pass_on_warnings(*player);
    return keep(std::move(player));
}

spall_status spall_world_create(const char* scene, const char* options, spall_world* world) {
    return give(world, [&] {
        return keep_world(options, [&](TaskSystem* tasks) {
            const std::string_view text = scene != nullptr ? scene : "{}";
            const bool is_name = text.find_first_of("{[") == std::string_view::npos;
            return value_of(is_name ? built_in_scene(text) : parse_scene(text, "scene", {.tasks = tasks}));
        });
    });
}

spall_status spall_world_step(spall_world world) {
    return call([&] {
        const HeldWorld player(world);
        require(player->step());
        pass_on_warnings(*player);
    });
}

spall_status spall_world_set_gravity(spall_world world, spall_vec3 gravity) {
    return act_on(world, [&](World& in) { return in.set_gravity(from_c(gravity)); });
}

spall_status spall_world_stats(spall_world world, spall_stats* stats) {
    return give(stats, [&] {
        const HeldWorld player(world);
        const WorldStats now = player->world().stats();
        return spall_stats{now.steps,        now.bodies,   now.awake_bodies,    now.bonds,
                           now.broken_bonds, now.contacts, player->world().dt()};
    });
}

spall_status spall_world_hash(spall_world world, uint64_t* hash) {
    return give(hash, [&] { return HeldWorld(world)->world().state_hash(); });
}

spall_status spall_world_report(spall_world world, char** report) {
    return give(report, [&] {
        const std::string text = HeldWorld(world)->report();
        return static_cast<char*>(copied(text.c_str(), text.size() + 1));
    });
}

spall_status spall_world_find(spall_world world, const char* name, spall_id* id) {
    return give(id, [&] {
        const auto named = HeldWorld(world)->find(needed(name, "name"));
        if (!named) refuse("nothing in the scene is called ", in_quotes(name));
        for (const spall_id found :
             {to_c(named->body), to_c(named->instance), to_c(named->bond), to_c(named->joint), to_c(named->vehicle)}) {
            if (found.kind != SPALL_NOTHING) return found;
        }
        refuse(in_quotes(name), " is a building, which has no id");
    });
}

spall_status spall_world_contains(spall_world world, spall_id id, int32_t* contains) {
    return give(contains,
                [&] { return visit_id(id, [&](auto own) { return HeldWorld(world)->world().contains(own); }); });
}

spall_status spall_world_remove(spall_world world, spall_id id) {
    return act_on(world, [&](World& in) { return visit_id(id, [&](auto own) { return in.remove(own); }); });
}

spall_status spall_world_fire(spall_world world, const char* options, spall_id* ball) {
    return offer(ball, [&] {
        const Options given(options);
        return to_c(value_of(HeldWorld(world)->fire(read_projectile(given.root(), given.reader))));
    });
}

spall_status spall_world_explode(spall_world world, const char* options) {
    return play_event(world, options, "spall_world_explode", read_explosion);
}

spall_status spall_world_shake(spall_world world, const char* options) {
    return play_event(world, options, "spall_world_shake", read_quake);
}

spall_status spall_world_shoot(spall_world world, const char* options, spall_passage** passages, size_t* count) {
    return give_list(passages, count, [&] {
        const ShotResult shot = value_of(HeldWorld(world)->shoot(read_shot(Options(options).root())));
        return mapped(shot.passages, [](const Passage& each) {
            return spall_passage{each.vehicle ? to_c(each.vehicle) : to_c(each.body), to_c(each.entry), to_c(each.exit),
                                 each.entry_speed, each.exit_speed};
        });
    });
}

spall_status spall_world_snapshot(spall_world world, spall_snapshot* snapshot) {
    return give(snapshot,
                [&] { return keep(std::make_shared<const SceneSnapshot>(value_of(HeldWorld(world)->snapshot()))); });
}

spall_status spall_world_restore(spall_world world, spall_snapshot snapshot) {
    return call([&] { require(HeldWorld(world)->restore(*shared<SceneSnapshot>(snapshot))); });
}

spall_status spall_world_save(spall_world world, uint8_t** bytes, size_t* size) {
    return give_list(bytes, size, [&] { return value_of(HeldWorld(world)->save()); });
}

spall_status spall_world_resume(spall_world world, const uint8_t* bytes, size_t size, int32_t* exact) {
    return offer(exact, [&] {
        const HeldWorld player(world);
        const Continuation continuation = value_of(player->resume(given(bytes, size, "bytes")));
        pass_on_warnings(*player);
        return continuation == Continuation::exact;
    });
}

spall_status spall_world_break_log(spall_world world, uint8_t** bytes, size_t* size) {
    return give_list(bytes, size, [&] { return HeldWorld(world)->world().break_log(); });
}

spall_status spall_world_apply_break_log(spall_world world, const uint8_t* bytes, size_t size) {
    return act_on(world, [&](World& in) { return in.apply_break_log(given(bytes, size, "bytes")); });
}
