// The "bodies", "bonds" and "joints" of a scene file.
#include "io/scene/physics_json.h"
#include "io/scene/scene_reader.h"

namespace spall {
namespace {

Motion read_motion(const Json& item) {
    const bool fixed = item["fixed"].boolean_or(false), kinematic = item["kinematic"].boolean_or(false);
    if (fixed && kinematic) item.fail("a body cannot be both \"fixed\" and \"kinematic\"");
    return fixed ? Motion::fixed : (kinematic ? Motion::kinematic : Motion::dynamic);
}

BodyDef read_body(const Json& item, const SceneReader& reader) {
    BodyDef def;
    def.shape = read_shape(item);
    const Pose pose = read_pose(item);
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.velocity = item["velocity"].vector_or({});
    def.angular_velocity = item["angular_velocity"].vector_or({});
    def.material = reader.material(item["material"]);
    def.motion = read_motion(item);
    def.linear_damping = item["linear_damping"].number_or(0, 0);
    def.angular_damping = item["angular_damping"].number_or(0, 0);
    def.filter = read_filter(item);
    if (item["grain"]) def.grain = item["grain"].direction();
    if (const Json mass = item["mass"]) {
        def.material.density = mass.positive() / value_of(mass_properties(def.shape, 1), mass.place()).mass;
    }
    return def;
}

JointLaw read_law(const Json& item) {
    static constexpr auto kinds =
        std::to_array<std::string_view>({"fixed", "ball", "hinge", "slider", "distance", "spring"});
    JointLaw law;
    law.kind = static_cast<JointKind>(item["kind"].choice("kind of joint", kinds));
    law.lower = item["lower"].number_or(law.lower);
    law.upper = item["upper"].number_or(law.upper, law.lower);
    if (const Json motor = item["motor"]) {
        motor.allow_keys({"speed", "max_force"});
        law.motor = {motor["speed"].number(), motor["max_force"].number(0)};
    }
    law.rest_length = item["rest_length"].number_or(law.rest_length, 0);
    law.stiffness = law.kind == JointKind::spring ? item["stiffness"].positive() : item["stiffness"].number_or(0, 0);
    law.damping = item["damping"].number_or(0, 0);
    law.break_force = item["break_force"].positive_or(unlimited);
    law.break_torque = item["break_torque"].positive_or(unlimited);
    return law;
}

BodyId first_of(const BodyReference& reference, const ScenePlayer& player) {
    const std::vector<BodyId> found = reference.find(player);
    return found.empty() ? BodyId{} : found[0];
}

std::string load_report(const Load& load, bool broken) {
    JsonObject report;
    report.add("broken", broken).add("force", load.force).add("torque", load.torque);
    return to_json(report.add("utilisation", load.utilisation).add("bend", load.bend));
}

} // namespace

void read_bodies(const Json& section, SceneReader& reader) {
    const auto keys =
        joined_keys(shape_keys, {"name", "position", "rotation", "velocity", "angular_velocity", "material", "mass",
                                 "fixed", "kinematic", "linear_damping", "angular_damping", "group", "mask", "grain"});
    for (const Json& item : section.elements()) {
        item.allow_keys(keys);
        const std::string name = reader.declare_name(item);
        if (!name.empty()) reader.body_names.insert(name);
        reader.scene.bodies.push_back({name, read_body(item, reader), item.place()});
    }
}

void read_bonds(const Json& section, SceneReader& reader) {
    for (const Json& item : section.elements()) {
        item.allow_keys({"name", "a", "b", "material", "weld"});
        BondDef def;
        if (item["material"]) def.material = reader.material(item["material"]);
        if (item["weld"]) def.weld = read_weld(item["weld"]);
        const BodyReference a = reader.one_body(item["a"]), b = reader.one_body(item["b"]);
        reader.at_set_up(item, [def, a, b, name = reader.declare_name(item)](ScenePlayer& player) -> Status {
            BondDef placed = def;
            placed.a = first_of(a, player);
            placed.b = first_of(b, player);
            const auto added = player.world().add_bond(placed);
            if (!added) return added.error();
            const auto report = [bond = *added](const World& world) {
                const auto state = world.state(bond);
                return state ? load_report(state->load, state->broken) : "";
            };
            player.name(name, {.section = "bonds", .report = report, .remove = [bond = *added](World& world) {
                                   return world.remove(bond);
                               }});
            return {};
        });
    }
}

void read_joints(const Json& section, SceneReader& reader) {
    for (const Json& item : section.elements()) {
        item.allow_keys({"name", "kind", "a", "b", "anchor", "anchor_b", "axis", "lower", "upper", "motor",
                         "rest_length", "stiffness", "damping", "break_force", "break_torque"});
        JointDef def{.anchor = item["anchor"].vector(), .law = read_law(item)};
        if (item["anchor_b"]) def.anchor_b = item["anchor_b"].vector();
        if (item["axis"]) def.axis = item["axis"].direction();
        const BodyReference a = reader.one_body(item["a"]),
                            b = item["b"] ? reader.one_body(item["b"]) : BodyReference{};
        const std::string name = reader.declare_name(item);
        if (!name.empty()) reader.joint_names.insert(name);
        reader.at_set_up(item, [def, a, b, name](ScenePlayer& player) -> Status {
            JointDef placed = def;
            placed.a = first_of(a, player);
            placed.b = first_of(b, player);
            const auto added = player.world().add_joint(placed);
            if (!added) return added.error();
            const auto report = [joint = *added](const World& world) {
                const auto load = world.load(joint);
                return load_report(load ? *load : Load{}, !load);
            };
            const auto remove = [joint = *added](World& world) {
                return world.load(joint) ? world.remove(joint) : Status{};
            };
            player.name(name, {.joint = *added, .section = "joints", .report = report, .remove = remove});
            return {};
        });
    }
}

} // namespace spall
