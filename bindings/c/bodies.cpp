// Adding, moving and reading bodies.
#include "values.h"

#include "player/item_readers.h"
#include "player/physics_json.h"

#include <algorithm>

using namespace spall;
using namespace spall::c;

namespace {

Shape shape_of(const Json& item, const Mesh* mesh) {
    if (mesh == nullptr || std::ranges::any_of(shape_keys, [&](std::string_view key) { return bool(item[key]); }))
        return read_shape(item);
    if (item["destructible"].is(JsonKind::object) || item["destructible"].boolean_or(false)) {
        if (item["mass"]) item["mass"].fail("a destructible mesh's mass comes from its material's density");
        return {};
    }
    if (!item["fixed"].boolean_or(false)) return Hull{mesh->positions};
    return TriangleMesh{mesh->positions, mapped(mesh->triangles, [](const Triangle& each) { return each.corners; })};
}

} // namespace

spall_status spall_world_add_body(spall_world world, const char* options, spall_mesh mesh, spall_id* body) {
    return offer(body, [&] {
        const HeldWorld player(world);
        Options given(options);
        auto keys = joined_keys(body_keys, {"sensor"});
        keys.insert(keys.end(), shape_keys.begin(), shape_keys.end());
        given.root().allow_keys(keys);
        const auto drawn = mesh != 0 ? mesh_of(mesh) : nullptr;
        add_body(given.root(),
                 {.shape = shape_of(given.root(), drawn.get()),
                  .mesh = drawn,
                  .sensor = given.root()["sensor"].boolean_or(false)},
                 given.reader);
        given.finish();
        const Scene::Body& read = given.reader.scene.bodies.at(0);
        World& in = player->world();
        return to_c(
            value_of(read.destructible ? in.add_destructible(read.def, *read.destructible) : in.add_body(read.def)));
    });
}

spall_status spall_world_add(spall_world world, spall_asset asset, const char* options, spall_id* instance) {
    return offer(instance, [&] {
        Options given(options);
        static_assert(instance_keys[0] == "name");
        given.root().allow_keys(std::span(instance_keys).subspan(1));
        add_instance(given.root(), shared<Asset>(asset), given.reader);
        given.finish();
        const Scene::Instance& read = given.reader.scene.instances.at(0);
        return to_c(value_of(HeldWorld(world)->world().add(*read.asset, read.def)));
    });
}

spall_status spall_world_bodies(spall_world world, spall_id instance, spall_id** bodies, size_t* count) {
    return give_list(bodies, count, [&] {
        const HeldWorld player(world);
        const auto own = id_of<InstanceId>(instance);
        return to_c(own ? value_of(player->world().bodies(own)) : player->world().bodies());
    });
}

spall_status spall_world_moved(spall_world world, spall_id** bodies, size_t* count) {
    return give_list(bodies, count, [&] { return to_c(HeldWorld(world)->world().moved_bodies()); });
}

spall_status spall_body_states(spall_world world, const spall_id* bodies, size_t count, spall_body_state* states) {
    return call([&] {
        const HeldWorld player(world);
        const auto ids = given(bodies, count, "bodies");
        std::ranges::fill(given(states, count, "states"), spall_body_state{});
        for (std::size_t i = 0; i < count; ++i) {
            const BodyState state = value_of(player->world().state(id_of<BodyId>(ids[i])));
            states[i] = {to_c(Pose{state.position, state.rotation}), to_c(state.velocity), to_c(state.angular_velocity),
                         state.asleep};
        }
    });
}

spall_status spall_body_describe(spall_world world, spall_id body, spall_body_info* info) {
    return give(info, [&] {
        const HeldWorld player(world);
        const BodyInfo own = value_of(player->world().info(id_of<BodyId>(body)));
        const Box* box = own.mesh ? nullptr : std::get_if<Box>(own.shape);
        return spall_body_info{own.mass.mass,      to_c(own.mass.centre),    to_c(box != nullptr ? box->size : Vec3{}),
                               to_c(own.instance), to_c(own.material->kind), static_cast<std::uint32_t>(own.motion)};
    });
}

spall_status spall_body_mesh(spall_world world, spall_id body, spall_mesh* mesh) {
    return give(mesh, [&] {
        const HeldWorld player(world);
        const BodyInfo info = value_of(player->world().info(id_of<BodyId>(body)));
        return keep_mesh(info.mesh, *info.shape);
    });
}

spall_status spall_body_set_pose(spall_world world, spall_id body, spall_pose pose) {
    return act_on(world, [&](World& in) { return in.set_pose(id_of<BodyId>(body), from_c(pose)); });
}

spall_status spall_body_move_to(spall_world world, spall_id body, spall_pose pose) {
    return act_on(world, [&](World& in) { return in.set_kinematic_target(id_of<BodyId>(body), from_c(pose)); });
}

spall_status spall_body_set_motion(spall_world world, spall_id body, uint32_t motion) {
    return act_on(world, [&](World& in) {
        if (motion > SPALL_KINEMATIC) refuse("there is no kind of motion ", motion);
        return in.set_motion_type(id_of<BodyId>(body), static_cast<Motion>(motion));
    });
}

spall_status spall_body_set_filter(spall_world world, spall_id body, uint32_t group, uint32_t mask) {
    return act_on(world, [&](World& in) { return in.set_filter(id_of<BodyId>(body), {group, mask}); });
}

spall_status spall_body_set_locks(spall_world world, spall_id body, uint32_t axes) {
    return act_on(world, [&](World& in) {
        if (axes > 7) refuse("the locked axes must be a sum of 1, 2 and 4, not ", axes);
        return in.set_locks(id_of<BodyId>(body), {(axes & 1U) != 0, (axes & 2U) != 0, (axes & 4U) != 0});
    });
}

spall_status spall_world_set_user_data(spall_world world, spall_id id, uint64_t data) {
    return act_on(world, [&](World& in) {
        return id.kind == SPALL_INSTANCE ? in.set_user_data(id_of<InstanceId>(id), data)
                                         : in.set_user_data(id_of<BodyId>(id), data);
    });
}

spall_status spall_world_user_data(spall_world world, spall_id id, uint64_t* data) {
    return give(data, [&] {
        const HeldWorld player(world);
        const World& in = player->world();
        return value_of(id.kind == SPALL_INSTANCE ? in.user_data(id_of<InstanceId>(id))
                                                  : in.user_data(id_of<BodyId>(id)));
    });
}

spall_status spall_body_set_velocity(spall_world world, spall_id body, spall_vec3 velocity,
                                     spall_vec3 angular_velocity) {
    return act_on(world, [&](World& in) {
        return in.set_velocity(id_of<BodyId>(body), from_c(velocity), from_c(angular_velocity));
    });
}

spall_status spall_body_apply_impulse(spall_world world, spall_id body, spall_vec3 impulse, const spall_vec3* point) {
    return act_on(world,
                  [&](World& in) { return in.apply_impulse(id_of<BodyId>(body), from_c(impulse), from_c(point)); });
}

spall_status spall_body_apply_force(spall_world world, spall_id body, spall_vec3 force, const spall_vec3* point) {
    return act_on(world, [&](World& in) { return in.apply_force(id_of<BodyId>(body), from_c(force), from_c(point)); });
}

spall_status spall_body_apply_torque(spall_world world, spall_id body, spall_vec3 torque) {
    return act_on(world, [&](World& in) { return in.apply_torque(id_of<BodyId>(body), from_c(torque)); });
}

spall_status spall_body_apply_impact(spall_world world, spall_id body, spall_vec3 impulse, spall_vec3 point) {
    return act_on(world,
                  [&](World& in) { return in.apply_impact(id_of<BodyId>(body), from_c(impulse), from_c(point)); });
}
