// Steps, their events, and the poses between them.
#include "stage.h"

#include "core/algebra.h"

#include <spall/gpu.h>

namespace spall::web {
namespace {

/// Writes a list for each kind in web/src/events.ts, and leaves it empty unless that kind's bit is set.
class EventWriter {
public:
    EventWriter(Call& call, std::uint32_t wanted) : call_(call), wanted_(wanted) {}

    bool wants_next() {
        const bool wanted = (wanted_ & 1U) != 0;
        wanted_ >>= 1U;
        if (!wanted) call_.put(0);
        return wanted;
    }
    template <class Event, class Write> void list(const std::vector<Event>& events, const Write& write) {
        if (!wants_next()) return;
        call_.put(events.size());
        for (const Event& event : events) write(event);
    }

private:
    Call& call_;
    std::uint32_t wanted_;
};

void put_breaks(Call& call, const Events& events) {
    call.put(events.breaks.size() + events.broken_joints.size());
    for (const BreakEvent& e : events.breaks)
        call.put(e.bond, e.a, e.b, e.normal, e.force, e.point, e.material, e.size);
    for (const JointId joint : events.broken_joints)
        call.put(-packed(joint), 0, 0, Vec3{}, 0, Vec3{}, MaterialKind::metal, 0);
}

void put_events(Call& call, Stage& stage, std::uint32_t wanted) {
    const Events& events = stage.world().events();
    call.put(!(events.added.empty() && events.removed.empty() && events.dents.empty() && events.holes.empty()));
    EventWriter writer(call, wanted);
    if (writer.wants_next()) call.put_list(events.added);
    if (writer.wants_next()) put_breaks(call, events);
    writer.list(events.hits, [&](const HitEvent& e) {
        call.put(e.a, e.b, e.normal, e.speed, e.impulse, e.point, e.material, e.size);
    });
    writer.list(events.splits, [&](const SplitEvent& e) {
        call.put(e.body, e.pieces);
        call.put_list(e.bodies);
        call.put(e.mass, e.point, e.material, e.size);
    });
    writer.list(events.fractures, [&](const FractureEvent& e) {
        call.put(e.body);
        call.put_list(e.pieces);
        call.put(e.energy, e.point, e.material, e.size);
    });
    writer.list(events.crushes, [&](const CrushEvent& e) {
        call.put(e.body);
        call.put_list(e.pieces);
        call.put(e.mass, e.point, e.material, e.size);
    });
    writer.list(events.dents,
                [&](const DentEvent& e) { call.put(e.body, e.direction, e.energy, e.point, e.material, e.depth); });
    writer.list(events.holes, [&](const HoleEvent& e) { call.put(e.body, e.point, e.material, e.size); });
    writer.list(events.vehicles,
                [&](const VehicleEvent& e) { call.put(e.kind, e.vehicle, e.part, e.point, e.energy); });
    writer.list(events.vehicle_hits, [&](const VehicleHitEvent& e) {
        call.put(e.vehicle, e.body, e.other, e.point, e.normal, e.speed, e.impulse);
    });
    writer.list(events.sensors, [&](const SensorEvent& e) { call.put(e.sensor, e.body, e.entered); });
    if (writer.wants_next()) call.put_list(events.failed);
    if (writer.wants_next()) call.put_list(events.removed);
    if (writer.wants_next()) call.put(1, stage.world().stats().steps);
    call.put_list(mapped(events.holes, &HoleEvent::body));
    call.put_list(events.removed);
}

void step(Call& call) {
    auto& stage = call.object<Stage>();
    const std::uint32_t wanted = call.whole("events");
    stage.earlier.clear();
    // A GPU's poses arrive late and at their own pace, so there is nothing to interpolate between.
    if (call.boolean() && stage.backend->name() == "cpu") {
        for (const BodyId body : stage.world().bodies()) {
            stage.earlier.resize(body.index + 1);
            stage.earlier.back() = {body, stage.backend->motion(body.index).pose};
        }
    }
    require(stage.player.step());
    put_events(call, stage, wanted);
    warn(stage.take_warnings());
    if (!stage.step_has_damage) warn(std::vector(stage.blast_warnings.begin(), stage.blast_warnings.end()));
    stage.blast_warnings.clear();
    stage.step_has_damage = false;
}

void put_poses(Call& call) {
    auto& stage = call.object<Stage>();
    const std::vector<BodyId> bodies = stage.world().bodies();
    std::vector<GpuPose> poses(bodies.empty() ? 0 : bodies.back().index + 1);
    for (const BodyId body : bodies) {
        const Pose pose = stage.shown_pose(body);
        const Vec3f at = pose.position.as<float>();
        const Quatf turn = pose.rotation.as<float>();
        poses[body.index] = {{at.x, at.y, at.z}, 1, {turn.x, turn.y, turn.z, turn.w}};
    }
    call.put_array(poses);
}

} // namespace

Pose Stage::shown_pose(BodyId body) const {
    const Pose now = backend->motion(body.index).pose;
    if (body.index >= earlier.size() || earlier[body.index].body != body || earlier[body.index].pose == now) return now;
    return interpolate(earlier[body.index].pose, now, blend);
}

void define_stepping() {
    define("world.step", step);
    define("world.poses", put_poses);
    define("world.blend", [](Call& call) {
        auto& stage = call.object<Stage>();
        stage.blend = call.number();
    });
}

} // namespace spall::web
