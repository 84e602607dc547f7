// The "bodies", "bonds" and "joints" of a scene file.
#include "asset/convex_region.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/player_state.h"
#include "player/read_set_up.h"
#include "text/limits.h"

namespace spall {
namespace {

Motion read_motion(const Json& item) {
    const bool fixed = item["fixed"].boolean_or(false), kinematic = item["kinematic"].boolean_or(false);
    if (fixed && kinematic) item.fail("a body cannot be both \"fixed\" and \"kinematic\"");
    return fixed ? Motion::fixed : (kinematic ? Motion::kinematic : Motion::dynamic);
}

DestructibleDef read_destructible(const Json& option) {
    DestructibleDef def;
    if (const Json pattern = setting(option, "pattern"))
        def.pattern = static_cast<Pattern>(pattern.choice("pattern", pattern_names));
    def.max_pieces = static_cast<int>(setting(option, "max_pieces").whole_or(def.max_pieces, 2, input_limits::pieces));
    def.depth = static_cast<int>(setting(option, "depth").whole_or(def.depth, 1, 16));
    def.smallest_piece = setting(option, "smallest_piece").positive_or(def.smallest_piece);
    if (const Json flaws = setting(option, "flaws")) def.flaws = read_flaws(flaws);
    def.temperature = setting(option, "temperature").number_or(def.temperature, 0);
    if (const Json fill = setting(option, "fill")) def.fill = static_cast<Fill>(fill.choice("fill", fill_names));
    def.thickness = setting(option, "thickness").positive_or(def.thickness);
    return def;
}

BodyDef read_body(const Json& item, BodyDef def, const SceneReader& reader) {
    const Pose pose =
        read_place(item, [&](Quat turn) { return def.mesh ? lowest_y(*def.mesh, turn) : lowest_y(def.shape, turn); });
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

JointLaw read_joint_law(const Json& item) {
    static constexpr auto kinds =
        std::to_array<std::string_view>({"fixed", "ball", "hinge", "slider", "distance", "spring"});
    JointLaw law;
    law.kind = static_cast<JointKind>(item["kind"].choice("kind of joint", kinds));
    law.lower = item["lower"].number_or(law.lower);
    law.upper = item["upper"].number_or(law.upper, law.lower);
    law.swing = item["swing"].number_or(law.swing, 0);
    if (item["swing"] && law.kind != JointKind::ball) item["swing"].fail("only a ball joint can have a swing limit");
    if (const Json motor = item["motor"]) {
        motor.allow_keys(motor_keys);
        law.motor = read_motor_settings(motor);
    }
    law.rest_length = item["rest_length"].number_or(law.rest_length, 0);
    law.stiffness = law.kind == JointKind::spring ? item["stiffness"].positive() : item["stiffness"].number_or(0, 0);
    law.damping = item["damping"].number_or(0, 0);
    law.break_force = item["break_force"].positive_or(unlimited);
    law.break_torque = item["break_torque"].positive_or(unlimited);
    return law;
}

BodyId first_of(const BodyReference& reference, ScenePlayer& player) {
    const std::vector<BodyId> found = reference.find(player);
    return found.empty() ? BodyId{} : found[0];
}

std::string load_report(const Load& load, bool broken) {
    JsonObject report;
    report.add("broken", broken).add("force", load.force).add("torque", load.torque);
    return to_json(report.add("utilisation", load.utilisation).add("bend", load.bend));
}

} // namespace

Flaws read_flaws(const Json& option) {
    option.allow_keys({"size", "scatter", "seed"});
    const Flaws usual;
    return {option["size"].number_or(usual.size, 0), option["scatter"].number_or(usual.scatter, 0),
            option["seed"].whole_or(usual.seed)};
}

void add_body(const Json& item, BodyDef def, SceneReader& reader) {
    const std::string name = reader.declare_name(item);
    if (!name.empty()) reader.body_names.insert(name);
    Scene::Body body{name, read_body(item, std::move(def), reader), item.place()};
    body.held = item["hold"].boolean_or(false);
    body.track = read_track(item["animation"], {body.def.position, body.def.rotation}, reader);
    // An animation makes it kinematic anyway.
    if (body.track && body.def.motion == Motion::kinematic) body.def.motion = Motion::dynamic;
    if (body.def.motion != Motion::dynamic) {
        reader.warn_no_effect(item, {"hold"}, "no force moves this body");
    } else if (body.held || body.track) {
        reader.warn_no_effect(item, {"velocity", "angular_velocity"}, "it is held");
    }
    const Json option = item["destructible"];
    if (is_switched_on(option, {"pattern", "max_pieces", "depth", "smallest_piece", "flaws", "temperature", "fill",
                                "thickness"})) {
        body.destructible = read_destructible(option);
    }
    if (body.def.motion != Motion::dynamic && !body.destructible)
        reader.warn_no_effect(item, {"mass", "linear_damping", "angular_damping"}, "no force moves this body");
    reader.scene.bodies.push_back(std::move(body));
}

void read_bodies(const Json& section, SceneReader& reader) {
    auto keys = joined_keys(shape_keys, {"name", "on_ground", "hold", "animation"});
    keys.insert(keys.end(), body_keys.begin(), body_keys.end());
    for (const Json& item : section.elements()) {
        item.allow_keys(keys);
        add_body(item, {.shape = read_shape(item)}, reader);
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
            SPALL_TRY_ASSIGN(const auto added, player.world().add_bond(placed));
            PlayerState::of(player).describers.emplace_back([placed, name](SceneTraits& traits) {
                traits.begin("bond", name);
                traits.add(JsonObject().add("a", placed.a.index).add("b", placed.b.index));
                if (placed.material) traits.add_fields(*placed.material);
                if (placed.weld) traits.add_fields(*placed.weld);
            });
            const auto report = [bond = added](const World& world) {
                const auto state = world.state(bond);
                return state ? load_report(state->load, state->broken) : "";
            };
            PlayerState::of(player).name(name, {.ids = {.bond = added},
                                                .section = "bonds",
                                                .report = report,
                                                .remove = [bond = added](World& world) { return world.remove(bond); }});
            return {};
        });
    }
}

Motor read_motor_settings(const Json& item) {
    if (!item["target"]) return {item["speed"].number(), item["max_force"].number(0)};
    return {item["speed"].number_or(0), item["max_force"].number(0), item["target"].number()};
}

JointDef read_joint(const Json& item) {
    JointDef def{.anchor = item["anchor"].vector(), .law = read_joint_law(item)};
    if (item["anchor_b"]) def.anchor_b = item["anchor_b"].vector();
    if (item["axis"]) def.axis = item["axis"].direction();
    return def;
}

void warn_of_idle_keys(const Json& joint, const JointLaw& law, SceneReader& reader) {
    const JointKind kind = law.kind;
    if (kind != JointKind::spring)
        reader.warn_no_effect(joint, {"rest_length", "stiffness", "damping"}, "the joint is not a spring");
    if (kind == JointKind::fixed || kind == JointKind::spring)
        reader.warn_no_effect(joint, {"lower", "upper"}, "this kind of joint has no limits");
    if (kind == JointKind::distance || kind == JointKind::spring)
        reader.warn_no_effect(joint, {"axis"}, "the joint acts along the line between its anchors");
    if (kind == JointKind::fixed || (kind == JointKind::ball && !joint["swing"] && !joint["lower"] && !joint["upper"]))
        reader.warn_no_effect(joint, {"axis"}, "the joint is alike in all directions");
    if (law.swing >= pi) reader.warn_no_effect(joint, {"swing"}, "it is in radians, and no axis tilts by more than pi");
}

void read_joints(const Json& section, SceneReader& reader) {
    for (const Json& item : section.elements()) {
        item.allow_keys(joined_keys(joint_keys, {"name", "a", "b"}));
        const JointDef def = read_joint(item);
        warn_of_idle_keys(item, def.law, reader);
        const BodyReference a = reader.one_body(item["a"]),
                            b = item["b"] ? reader.one_body(item["b"]) : BodyReference{};
        const std::string name = reader.declare_name(item);
        if (!name.empty()) reader.joint_names.insert(name);
        reader.at_set_up(item, [def, a, b, name](ScenePlayer& player) -> Status {
            JointDef placed = def;
            placed.a = first_of(a, player);
            placed.b = first_of(b, player);
            SPALL_TRY_ASSIGN(const auto added, player.world().add_joint(placed));
            PlayerState::of(player).describers.emplace_back([placed, name](SceneTraits& traits) {
                traits.begin("joint", name);
                JsonObject ends;
                ends.add("a", placed.a.index).add("b", placed.b.index).add("anchor", placed.anchor);
                traits.add(ends.add("anchor_b", placed.anchor_b.value_or(placed.anchor)).add("axis", placed.axis));
                traits.add_fields(placed.law);
            });
            const auto report = [joint = added](const World& world) {
                const auto state = world.state(joint);
                return state ? load_report(state->load, state->broken) : load_report({}, true);
            };
            const auto remove = [joint = added](World& world) {
                return is_intact(world, joint) ? world.remove(joint) : Status{};
            };
            PlayerState::of(player).name(
                name, {.ids = {.joint = added}, .section = "joints", .report = report, .remove = remove});
            return {};
        });
    }
}

} // namespace spall
