// Reading a world: its bodies, its loads, queries and pictures.
#include "stage.h"

#include "player/physics_json.h"

#include <spall/vehicle.h>

namespace spall::python {
namespace {

Table listing(const std::vector<BodyId>& bodies) { return std::move(Table().add("ids", bodies)); }

Table all_bodies(Stage& stage) { return listing(stage.world().bodies()); }

Table find_bodies(Stage& stage, const std::string& text) {
    const JsonDocument name(text, "options");
    const SceneOptions none;
    SceneReader reader(none);
    tell_of_scene(reader, stage.player);
    return listing(reader.bodies(name.root()).find(stage.player));
}

Table contain(Stage& stage, const Integers& ids) {
    const World& world = stage.world();
    return std::move(Table().add("found", values_of(ids), [&](std::int64_t id) {
        if (is_kind<BondId>(id)) return world.contains(unpacked<BondId>(id));
        if (is_kind<JointId>(id)) return world.contains(unpacked<JointId>(id));
        return is_kind<BodyId>(id) && world.contains(unpacked<BodyId>(id));
    }));
}

Table body_states(Stage& stage, const Integers& ids) {
    const World& world = stage.world();
    const std::vector<BodyId> bodies = ids_in<BodyId>(world, ids);
    const auto states = mapped(bodies, [&](BodyId body) { return value_of(world.state(body)); });
    const auto masses = mapped(bodies, [&](BodyId body) { return value_of(world.info(body)).mass; });
    const std::vector<float> peaks = world.peak_utilisations();
    Table table = listing(bodies);
    table.add("positions", states, &BodyState::position).add("rotations", states, &BodyState::rotation);
    table.add("velocities", states, &BodyState::velocity).add("asleep", states, &BodyState::asleep);
    table.add("angular_velocities", states, &BodyState::angular_velocity).add("masses", masses, &MassProperties::mass);
    table.add("utilisations", bodies, [&](BodyId body) { return body.index < peaks.size() ? peaks[body.index] : 0; });
    return table;
}

template <class AnyId> Table loads_of(const World& world, const std::vector<AnyId>& ids) {
    const auto states = mapped(ids, [&](AnyId id) { return value_of(world.state(id)); });
    Table table;
    table.add("ids", ids).add("bodies", states, [](const auto& it) { return std::array{packed(it.a), packed(it.b)}; });
    return std::move(add_loads(table, states));
}

Table bond_states(Stage& stage, const Integers& bodies) {
    const World& world = stage.world();
    std::set<BondId> bonds;
    for (const BodyId body : ids_in<BodyId>(world, bodies)) {
        for (const BondId bond : value_of(world.bonds(body))) bonds.insert(bond);
    }
    return loads_of(world, std::vector(bonds.begin(), bonds.end()));
}

Table joint_states(Stage& stage) { return loads_of(stage.world(), stage.world().joints()); }

Table cast_rays(Stage& stage, const Vectors& origins, const Vectors& directions, double reach, std::uint32_t mask) {
    std::vector<Ray> rays;
    for (std::size_t i = 0; i < origins.shape(0); ++i)
        rays.push_back({row_of(origins, i), row_of(directions, i), reach, mask});
    const auto hits = mapped(stage.world().raycast(rays), [](const std::optional<RayHit>& hit) {
        return hit.value_or(RayHit{.distance = unlimited});
    });
    Table table;
    table.add("bodies", hits, &RayHit::body).add("points", hits, &RayHit::point);
    table.add("normals", hits, &RayHit::normal).add("distances", hits, &RayHit::distance);
    return table;
}

Table overlap(Stage& stage, const std::string& text) {
    const JsonDocument document(text, "options");
    const Json item = document.root();
    item.allow_keys(joined_keys(shape_keys, {"position", "rotation", "mask"}));
    return listing(value_of(stage.world().overlap(read_shape(item), read_pose(item), read_filter(item).mask)));
}

Geometry merge_bodies(Stage& stage, const Integers& ids, bool with_vehicles) {
    const World& world = stage.world();
    MeshMerger merger;
    for (const BodyId body : ids_in<BodyId>(world, ids)) {
        const BodyInfo info = value_of(world.info(body));
        const BodyState state = value_of(world.state(body));
        merger.add(info.mesh, *info.shape, {state.position, state.rotation});
    }
    for (const VehicleId vehicle : with_vehicles ? world.vehicles() : std::vector<VehicleId>{}) {
        for (const VehicleSkin& skin : value_of(world.skins(vehicle))) merger.add(skin.mesh, {}, skin.pose);
    }
    return merger.finish();
}

Table draw_world(Stage& stage, const Framing& framing) { return stage.viewpoint.draw(stage.world(), framing); }
std::string report(Stage& stage) { return stage.player.report(); }
std::int64_t ground(Stage& stage) { return packed(stage.world().ground()); }
double step_length(Stage& stage) { return stage.world().dt(); }
std::uint64_t step_count(Stage& stage) { return stage.world().stats().steps; }

} // namespace

void define_questions(nb::class_<Stage>& stages) {
    define_method(stages, "all_bodies", all_bodies);
    define_method(stages, "find", find_bodies);
    define_method(stages, "contains", contain);
    define_method(stages, "bodies", body_states);
    define_method(stages, "bonds", bond_states);
    define_method(stages, "joints", joint_states);
    define_method(stages, "raycast", cast_rays);
    define_method(stages, "overlap", overlap);
    define_method(stages, "merge", merge_bodies);
    define_method(stages, "draw", draw_world);
    define_method(stages, "report", report);
    define_method(stages, "ground", ground);
    define_method(stages, "dt", step_length);
    define_method(stages, "steps", step_count);
}

} // namespace spall::python
