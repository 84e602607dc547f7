#include "player/scene_report.h"

#include "player/player_state.h"
#include "text/bad_input.h"
#include "text/words.h"
#include "world/world_impl.h"

#include <spall/vehicle.h>

#include <algorithm>
#include <numeric>

namespace spall {
namespace {

JsonObject timing_report(std::vector<float> times) {
    if (times.empty()) times.push_back(0);
    std::sort(times.begin(), times.end());
    const auto mean =
        static_cast<float>(std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()));
    return JsonObject()
        .add("mean", mean)
        .add("p99", times[(times.size() * 99 + 99) / 100 - 1])
        .add("max", times.back());
}

std::string name_of(const PlayerState& state, BodyId body) {
    const auto called = [](const auto& item) { return item.name.empty() ? item.origin : in_quotes(item.name); };
    if (const auto found = std::ranges::find(state.bodies, body); found != state.bodies.end())
        return called(state.scene.bodies[found - state.bodies.begin()]);
    for (std::size_t i = 0; i < state.instances.size(); ++i) {
        const auto pieces = state.world.bodies(state.instances[i]);
        if (!pieces) continue;
        if (const auto found = std::ranges::find(*pieces, body); found != pieces->end())
            return concat("piece ", found - pieces->begin(), " of ", called(state.scene.instances[i]));
    }
    return state.projectiles.contains(body) ? "a ball" : concat("body ", body.index);
}

JsonObject solver_report(const RunRecord& run) {
    JsonObject report;
    report.add("converged", run.unconverged_load_solves == 0).add("load_solves", run.load_solves);
    report.add("unconverged_load_solves", run.unconverged_load_solves);
    report.add("steps_out_of_substeps", run.steps_out_of_substeps).add("steps_out_of_slices", run.steps_out_of_slices);
    return report;
}

JsonObject step_report(const StepReport& step) {
    JsonObject report;
    report.add("converged", step.converged()).add("load_solves", step.load_solves);
    report.add("unconverged_load_solves", step.unconverged_load_solves);
    report.add("slices", step.slices).add("substeps", step.substeps);
    report.add("out_of_substeps", step.out_of_substeps).add("out_of_slices", step.out_of_slices);
    report.add("cracks_waited", step.cracks_waited).add("work", step.work);
    return report;
}

void tally_step(RunRecord& run, const StepReport& step, std::span<const CrushEvent> crushes) {
    run.load_solves += step.load_solves;
    run.unconverged_load_solves += step.unconverged_load_solves;
    run.steps_out_of_substeps += step.out_of_substeps ? 1 : 0;
    run.steps_out_of_slices += step.out_of_slices ? 1 : 0;
    run.crushed_count += crushes.size();
    for (const CrushEvent& crush : crushes) {
        run.crushed_mass += crush.mass;
        if (crush.pieces.empty()) run.dust_mass += crush.mass;
    }
}

} // namespace

void record_step(PlayerState& state) {
    const World& world = state.world;
    tally_step(state.record, world.report(), world.events().crushes);
    FailedBodies& failures = state.record.failures;
    const std::vector<BodyId>& failed = world.events().failed;
    if (failures.count == 0 && !failed.empty()) failures = {0, name_of(state, failed[0]), world.stats().steps};
    failures.count += failed.size();

    if (!state.scene.measure_peak_speed) return;
    double& peak = state.record.peak_speed;
    for (const VehicleId vehicle : world.vehicles()) peak = std::max(peak, length(world.state(vehicle)->velocity));
    if (world.stats().steps > 0 && world.stats().awake_bodies == 0) return;
    for (const BodyId body : world.bodies()) {
        const double speed = length(world.state(body)->velocity);
        if (speed > peak && !state.projectiles.contains(body)) peak = speed;
    }
}

void record_shot(PlayerState& state, const ShotResult& shot) {
    constexpr std::size_t most_listed = 100;
    JsonArray passages;
    for (const Passage& passage : shot.passages) {
        JsonObject entry;
        entry.add("entry", passage.entry).add("exit", passage.exit);
        passages.add(entry.add("entry_speed", passage.entry_speed).add("exit_speed", passage.exit_speed));
    }
    JsonObject report;
    report.add("step", state.world.stats().steps + 1).add("passages", passages).add("velocity", shot.velocity);
    state.record.shots.push_back(to_json(report));
    if (state.record.shots.size() > most_listed) state.record.shots.pop_front();
}

void MassTally::add(const World& world, BodyId body) {
    const auto state = world.state(body);
    if (!state) return;
    const MassProperties own = value_of(world.info(body)).mass;
    mass += own.mass;
    moment += (Pose{state->position, state->rotation} * own.centre) * own.mass;
}

JsonObject& MassTally::write(JsonObject& report) const {
    return report.add("mass", mass).add("centre", mass > 0 ? moment / mass : Vec3{});
}

std::string body_report(const World& world, BodyId body) {
    const auto state = world.state(body);
    if (!state) return {};
    Vec3 force, torque;
    for (const BondId bond : value_of(world.bonds(body))) {
        const BondState carried = value_of(world.state(bond));
        if (carried.broken) continue;
        const Load& load = carried.load;
        const double sign = carried.a == body ? 1 : -1;
        force += load.force * sign;
        torque += (load.torque + cross(load.point - state->position, load.force)) * sign;
    }
    JsonObject report;
    report.add("position", state->position).add("rotation", state->rotation).add("velocity", state->velocity);
    report.add("angular_velocity", state->angular_velocity).add("bond_force", force).add("bond_torque", torque);
    return to_json(report.add("asleep", state->asleep));
}

std::string instance_report(const World& world, InstanceId instance) {
    auto bodies = world.bodies(instance);
    if (!bodies) return {};
    if (!std::ranges::all_of(*bodies, [&](BodyId body) { return world.contains(body); }))
        std::ranges::copy(WorldAccess::of(world).shards_of(instance), std::back_inserter(*bodies));
    std::size_t pieces = 0, bonds = 0, broken = 0;
    double fastest = 0;
    MassTally tally;
    for (const BodyId body : *bodies) {
        const auto state = world.state(body);
        if (!state) continue;
        ++pieces;
        tally.add(world, body);
        fastest = std::max(fastest, length(state->velocity));
    }
    for (const BondId bond : value_of(world.bonds(instance))) {
        const auto state = world.state(bond);
        bonds += state ? 1 : 0;
        broken += state && state->broken ? 1 : 0;
    }
    JsonObject report;
    report.add("piece_count", pieces).add("bond_count", bonds).add("bonds_broken", broken);
    return to_json(tally.write(report).add("max_speed", fastest));
}

std::string ScenePlayer::report() const {
    const World& world = state_->world;
    const WorldStats stats = world.stats();
    JsonObject report;
    report.add("version", 1).add("steps", stats.steps).add("backend", world.backend_name());
    report.add("state_hash", hash_text(world.state_hash())).add("step_ms", timing_report(state_->step_milliseconds));
    report.add("piece_count", piece_count()).add("bond_count", stats.bonds).add("bonds_broken", stats.broken_bonds);
    report.add("awake_count", stats.awake_bodies).add("failed_count", failures().count);
    const RunRecord& run = state_->record;
    if (scene().measure_peak_speed) report.add("peak_speed", run.peak_speed);
    const double holed_mass = WorldAccess::of(world).state.holed_mass;
    report.add("crushed_count", run.crushed_count).add("crushed_mass", run.crushed_mass + holed_mass);
    report.add("dust_mass", run.dust_mass + holed_mass).add("solver", solver_report(run));
    report.add("last_step", step_report(world.report()));
    report.add_any("shots", JsonArray(mapped(run.shots, [](const std::string& shot) { return RawJson{shot}; })));

    std::map<std::string, JsonObject> sections{{"bodies", {}}, {"buildings", {}}, {"vehicles", {}}};
    for (const auto& [name, named] : state_->names) {
        const RawJson entry{named.report(world)};
        if (!entry.text.empty()) sections[named.section].add(name, entry);
    }
    for (const auto& [key, section] : sections) report.add(key, section);
    return indented(to_json(report), 2);
}

} // namespace spall
