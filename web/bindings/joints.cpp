// The joints of web/src/joint.ts. A weld is a bond, and has a positive id; any other joint has a negative one.
#include "stage.h"

#include "core/algebra.h"
#include "player/item_readers.h"
#include "player/physics_json.h"

#include <algorithm>

namespace spall::web {
namespace {

Vec3 centre_of(const World& world, BodyId body) {
    const BodyState state = value_of(world.state(body));
    return Pose{state.position, state.rotation} * value_of(world.info(body)).mass.centre;
}

/// The ends of a weld that can move.
std::vector<BodyId> moving_ends(const World& world, const BondDef& def) {
    std::vector<BodyId> ends{def.a, def.b};
    std::erase_if(ends, [&](BodyId body) { return value_of(world.info(body)).motion != Motion::dynamic; });
    if (ends.empty()) refuse("a joint needs at least one dynamic body");
    return ends;
}

/// For bodies that share no face: a square as wide as the smaller one, between those that move.
Patch bridging_patch(const World& world, const BondDef& def) {
    const std::vector<BodyId> ends = moving_ends(world, def);
    double area = unlimited;
    for (const BodyId body : ends) {
        const MassProperties mass = value_of(world.info(body)).mass;
        area = std::min(area, 2 * trace(mass.inertia) / mass.mass); // A cube's face.
    }
    const Vec3 apart = def.b == world.ground() ? Vec3{} : centre_of(world, def.b) - centre_of(world, def.a);
    const Vec3 normal = length_squared(apart) > 1e-18 ? normalized(apart) : Vec3{0, -1, 0};
    const Mat3 across = Mat3::identity() - Mat3{normal * normal.x, normal * normal.y, normal * normal.z};
    return {area, (centre_of(world, ends.front()) + centre_of(world, ends.back())) / 2.0, normal,
            across * (area * area / 12)};
}

/// The lever of a force at the centre of the moving body that lies furthest from `point`.
double lever_about(const World& world, const BondDef& def, Vec3 point) {
    double lever = def.patch ? std::sqrt(def.patch->area) / 2 : 0;
    for (const BodyId body : moving_ends(world, def)) lever = std::max(lever, length(centre_of(world, body) - point));
    return lever;
}

void add_weld(Call& call) {
    World& world = world_of(call);
    BondDef def{call.id<BodyId>(), call.id<BodyId>()};
    if (!def.b) def.b = world.ground();
    if (!def.b) refuse("a world with no ground has nothing to weld to: give the joint the kind \"fixed\"");
    const Json options = call.options();
    options.allow_keys({"material", "weld", "yield_force", "break_force", "break_on_pull", "break_torque",
                        "yield_torque", "break_bend"});
    const double yield_force = options["yield_force"].positive_or(unlimited);
    if (options["material"]) def.material = plain_reader().material(options["material"]);
    if (options["weld"]) def.weld = read_weld(options["weld"]);
    if (!def.weld && (!def.material || options["yield_force"])) def.weld.emplace();

    Result<BondId> bond = world.add_bond(def);
    if (!bond) {
        def.patch = bridging_patch(world, def);
        bond = value_of(world.add_bond(def));
    }
    if (yield_force < unlimited) {
        // Only the bond knows where the shared face is.
        const Vec3 point = value_of(world.state(*bond)).load.point;
        require(world.remove(*bond));
        def.weld->yield_torque = std::min(def.weld->yield_torque, yield_force * lever_about(world, def, point));
        bond = value_of(world.add_bond(def));
    }
    call.put(*bond);
}

void add_joint(Call& call) {
    World& world = world_of(call);
    const Json options = call.options();
    options.allow_keys(joint_keys);
    JointDef def = read_joint(options);
    def.a = call.id<BodyId>();
    def.b = call.id<BodyId>();
    call.put(-packed(value_of(world.add_joint(def))));
    SceneReader reader = plain_reader();
    warn_of_idle_keys(options, def.law, reader);
    warn(reader.scene.warnings);
}

/// One that is gone reads as broken.
void put_load(Call& call) {
    const World& world = world_of(call);
    const double id = call.number();
    std::optional<Load> found;
    if (id > 0) {
        if (const auto state = world.state(unpacked<BondId>(id)); state && !state->broken) found = state->load;
    } else if (const auto state = world.state(unpacked<JointId>(-id)); state && !state->broken) {
        found = state->load;
    }
    call.put(found.value_or(Load{}), !found);
}

} // namespace

void define_joints() {
    define("world.add_weld", add_weld);
    define("world.add_joint", add_joint);
    define("world.auto_bond", [](Call& call) {
        std::vector<BodyId> bodies;
        for (const double id : call.array<double>()) bodies.push_back(unpacked<BodyId>(id));
        call.put(value_of(world_of(call).auto_bond(bodies)).size());
    });
    define("joint.load", put_load);
    define("joint.set_motor", [](Call& call) {
        World& world = world_of(call);
        const double id = call.number();
        if (id > 0) refuse("only a hinge or a slider can have a motor");
        Motor motor{call.number(), call.number()};
        if (call.boolean()) motor.target = call.number();
        require(world.set_motor(unpacked<JointId>(-id), motor));
    });
    define("joint.remove", [](Call& call) {
        World& world = world_of(call);
        const double id = call.number();
        // The only failure is that it is gone already.
        call.put(static_cast<bool>(id > 0 ? world.remove(unpacked<BondId>(id)) : world.remove(unpacked<JointId>(-id))));
    });
}

} // namespace spall::web
