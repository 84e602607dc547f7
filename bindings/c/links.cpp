// Bonds and joints.
#include "values.h"

#include "player/item_readers.h"
#include "player/physics_json.h"

using namespace spall;
using namespace spall::c;

spall_status spall_world_add_bond(spall_world world, spall_id a, spall_id b, const char* options, spall_id* bond) {
    return offer(bond, [&] {
        const Options given(options);
        const Json item = given.root();
        item.allow_keys({"material", "weld"});
        BondDef def{id_of<BodyId>(a), id_of<BodyId>(b)};
        if (item["material"]) def.material = given.reader.material(item["material"]);
        if (item["weld"]) def.weld = read_weld(item["weld"]);
        return to_c(value_of(HeldWorld(world)->world().add_bond(def)));
    });
}

spall_status spall_world_add_joint(spall_world world, spall_id a, spall_id b, const char* options, spall_id* joint) {
    return offer(joint, [&] {
        Options given(options);
        given.root().allow_keys(joint_keys);
        JointDef def = read_joint(given.root());
        def.a = id_of<BodyId>(a);
        def.b = id_of<BodyId>(b);
        warn_of_idle_keys(given.root(), def.law, given.reader);
        given.finish();
        return to_c(value_of(HeldWorld(world)->world().add_joint(def)));
    });
}

spall_status spall_world_bonds(spall_world world, spall_id of, spall_id** bonds, size_t* count) {
    return give_list(bonds, count, [&] {
        const HeldWorld player(world);
        const World& in = player->world();
        return to_c(
            value_of(of.kind == SPALL_INSTANCE ? in.bonds(id_of<InstanceId>(of)) : in.bonds(id_of<BodyId>(of))));
    });
}

spall_status spall_world_break_bonds(spall_world world, const spall_id* bonds, size_t count) {
    return act_on(world,
                  [&](World& in) { return in.break_bonds(mapped(given(bonds, count, "bonds"), id_of<BondId>)); });
}

spall_status spall_world_load_on(spall_world world, spall_id link, spall_load* load) {
    return give(load, [&] {
        const auto load_on = [&](auto id) {
            const auto state = value_of(HeldWorld(world)->world().state(id));
            return to_c(state.load, state.broken);
        };
        return link.kind == SPALL_JOINT ? load_on(id_of<JointId>(link)) : load_on(id_of<BondId>(link));
    });
}

spall_status spall_joint_set_motor(spall_world world, spall_id joint, const char* motor) {
    return act_on(world, [&](World& in) {
        const Options given(motor);
        given.root().allow_keys(motor_keys);
        return in.set_motor(id_of<JointId>(joint), read_motor_settings(given.root()));
    });
}
