#include "player/tracks.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "player/player_state.h"

namespace spall {
namespace {

template <class Def> void start_on_track(const PoseTrack* track, Def& def, const std::string& origin) {
    if (track == nullptr) return;
    if (track->keys.empty()) require(Error{"the track has no keys"}, origin);
    double earliest = -1e9;
    for (const auto& [time, pose] : track->keys) {
        require(first_failure({check_range("the time of a key", time, earliest, 1e9), check_pose(pose)}), origin);
        earliest = time;
    }
    const Pose start = pose_at(*track, 0);
    def.position = start.position;
    def.rotation = start.rotation;
}

void steer(World& world, BodyId body, const Pose& target) {
    const auto info = world.info(body);
    if (!info || !info->held) return;
    const BodyState now = *world.state(body);
    const Vec3 turn = to_rotation_vector(target.rotation * inverse(now.rotation));
    // Chasing the rounding of floats would keep all that lies on it awake.
    if (length(target.position - now.position) + length(turn) > 1e-5) require(world.set_kinematic_target(body, target));
}

} // namespace

Pose pose_at(const PoseTrack& track, double time) {
    const auto unit = [](const Pose& pose) { return Pose{pose.position, normalized(pose.rotation)}; };
    const auto next = std::ranges::upper_bound(track.keys, time, {}, &PoseTrack::Key::time);
    if (next == track.keys.begin()) return unit(next->pose);
    if (next == track.keys.end()) return unit(next[-1].pose);
    return interpolate(unit(next[-1].pose), unit(next->pose), (time - next[-1].time) / (next->time - next[-1].time));
}

void start_on_tracks(Scene& scene) {
    for (Scene::Body& body : scene.bodies) {
        if (body.track && body.def.motion != Motion::dynamic)
            require(Error{"a body that follows an animation cannot also be fixed or kinematic"}, body.origin);
        start_on_track(body.track.get(), body.def, body.origin);
    }
    for (Scene::Instance& instance : scene.instances) {
        if (!instance.asset) refuse("an instance of the scene has no asset");
        const std::vector<Piece>& pieces = instance.asset->pieces;
        for (const auto* list : {&instance.held_pieces, &instance.protected_pieces}) {
            if (!list->empty() && std::ranges::max(*list) >= pieces.size())
                require(Error{"a held or protected piece is not in the asset"}, instance.origin);
        }
        if (instance.track && std::ranges::any_of(pieces, &Piece::fixed))
            require(Error{"a model that follows an animation cannot have fixed pieces"}, instance.origin);
        start_on_track(instance.track.get(), instance.def, instance.origin);
    }
}

void hold_at_start(PlayerState& state) {
    std::vector<BodyId> held;
    for (std::size_t i = 0; i < state.bodies.size(); ++i) {
        const Scene::Body& body = state.scene.bodies[i];
        if (body.held || body.track) held.push_back(state.bodies[i]);
        if (body.track) state.followers.push_back({body.track, i, false});
    }
    for (std::size_t i = 0; i < state.instances.size(); ++i) {
        const Scene::Instance& instance = state.scene.instances[i];
        if ((!instance.track && instance.held_pieces.empty()) || !state.world.contains(state.instances[i])) continue;
        const std::vector<BodyId> all = *state.world.bodies(state.instances[i]);
        for (const std::uint32_t piece : instance.held_pieces) held.push_back(all[piece]);
        if (!instance.track) continue;
        held.insert(held.end(), all.begin(), all.end());
        state.followers.push_back({instance.track, i, true});
    }
    require(state.world.hold(filtered(held, [&](BodyId body) { return state.world.contains(body); })));
}

void follow_tracks(PlayerState& state) {
    World& world = state.world;
    for (const auto& [track, index, is_instance] : state.followers) {
        const Pose pose = pose_at(*track, double(world.stats().steps + 1) * world.dt());
        if (!is_instance) {
            steer(world, state.bodies[index], pose);
        } else if (const auto bodies = world.bodies(state.instances[index])) {
            const std::vector<Piece>& pieces = state.scene.instances[index].asset->pieces;
            for (std::size_t i = 0; i < std::min(bodies->size(), pieces.size()); ++i)
                steer(world, (*bodies)[i], pose * pieces[i].pose);
        }
    }
}

} // namespace spall
