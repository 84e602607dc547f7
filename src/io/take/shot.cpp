#include "io/take/shot.h"

#include "core/algebra.h"
#include "io/take/ropes.h"
#include "io/take/texturing.h"
#include "io/take/unique_names.h"
#include "io/take/whole_meshes.h"
#include "text/bad_input.h"

namespace spall {
namespace {

/// The centre of mass goes straight, and the body turns steadily about it. Two poses cannot tell a fast spin from a
/// slower one the other way, so that is taken from the slower of the two spins.
Pose pose_between(const Placing& from, const Placing& to, Vec3 centre, double dt, double share) {
    const Vec3 spin = (length_squared(from.spin) < length_squared(to.spin) ? from.spin : to.spin).as<double>();
    const Vec3 turn = length(spin) * dt > pi / 2 ? spin * dt : Vec3{};
    const Vec3 rest = to_rotation_vector(to.pose.rotation * inverse(from_rotation_vector(turn) * from.pose.rotation));
    const Quat rotation =
        normalized(from_rotation_vector(rest * share) * from_rotation_vector(turn * share) * from.pose.rotation);
    return {from.pose * centre + (to.pose * centre - from.pose * centre) * share - rotation * centre, rotation};
}

/// A hole changes a mesh's triangles, which no morph target can, so each new mesh shows in place of the last.
void add_holed_tracks(Take& take) {
    for (std::size_t index = 0, count = take.tracks.size(); index < count; ++index) {
        if (take.tracks[index].holed.changes().empty()) continue;
        const Track intact = take.tracks[index];
        const auto& meshes = intact.holed.changes();
        take.tracks[index].scale = shown_only(intact.scale, 0, meshes[0].step);
        for (std::size_t i = 0; i < meshes.size(); ++i) {
            Track& track = take.tracks.emplace_back(intact);
            track.name += "_holed";
            track.role = TrackRole::holed;
            track.piece.mesh = meshes[i].value;
            track.scale = shown_only(intact.scale, meshes[i].step, i + 1 < meshes.size() ? meshes[i + 1].step : never);
        }
    }
}

void make_names_unique(Take& take) {
    UniqueNames names;
    // The scene's own names come first, so that they stay as they are.
    for (Track& track : take.tracks) track.name = names.claim(track.name);
    for (TakeObject& object : take.objects) object.name = names.claim(object.name);
}

} // namespace

Shot::Shot(const Take& recorded, const DeliveryDef& wanted)
    : def(wanted), clock(wanted, recorded.dt, recorded.start), steps(clock.frames_for(recorded.last_step)),
      take(recorded) {
    if (!(def.tolerance >= 0 && std::isfinite(def.tolerance)))
        refuse("the tolerance must be a length of 0 or more, not ", def.tolerance);
    for (std::size_t frame = 0; frame < steps.size(); ++frame)
        steps[frame] = std::min<double>(clock.step_at(frame), take.last_step);
    steps.back() = take.last_step;
    add_holed_tracks(take);
    add_rope_tracks(take);
    appearance = texture_tracks(take.tracks, !def.compact);
    add_whole_tracks(take, def);
    make_names_unique(take);
}

Samples Shot::sample(const Track& track) const {
    const Vec3 centre = track.piece.mass ? track.piece.mass->centre : Vec3{};
    Samples samples;
    samples.poses.reserve(steps.size());
    Quat last = track.piece.pose.rotation;
    for (std::uint32_t frame = 0; frame < steps.size(); ++frame) {
        const auto step = static_cast<std::uint32_t>(steps[frame]);
        const double share = steps[frame] - step;
        const Placing &from = track.motion->at(step), &to = share > 0 ? track.motion->at(step + 1) : from;
        const Pose pose = &from == &to ? from.pose : pose_between(from, to, centre, take.dt, share);
        const Quat q = normalized(pose.rotation);
        last = last.x * q.x + last.y * q.y + last.z * q.z + last.w * q.w < 0 ? Quat{-q.x, -q.y, -q.z, -q.w} : q;
        samples.poses.push_back({pose.position, last});
        samples.scale.set(frame, track.scale.at(step));
        samples.shape.set(frame, track.shapes.size() > 1 ? track.shape.at(step) : 0);
    }
    return samples;
}

PointColumns Shot::points(std::size_t set) const {
    PointColumns columns;
    for (const TimedPoint& point : take.points[set]) {
        std::ranges::copy(floats_of(point.point), std::back_inserter(columns.positions));
        std::ranges::copy(floats_of(point.normal), std::back_inserter(columns.directions));
        columns.times.push_back(float(clock.time_of(point.step)));
        columns.sizes.push_back(float(point.size));
        columns.strengths.push_back(float(point.strength));
        columns.materials.push_back(float(point.material));
    }
    return columns;
}

std::size_t Shot::last_calm_frame(const Track& track) const {
    const std::uint32_t damage = take.objects[track.object].first_damage;
    return damage == never ? 0 : std::size_t(std::ranges::upper_bound(steps, damage - 1.0) - steps.begin()) - 1;
}

std::vector<Track> Shot::rigid_tracks() const {
    std::vector<Track> rigid;
    for (const Track& track : take.tracks) {
        for (std::uint32_t shape = 0; shape < track.shapes.size(); ++shape) {
            Track& single = rigid.emplace_back(track);
            if (track.shapes.size() == 1) break;
            single.name += shape > 0 ? concat("/dent_", shape) : "";
            single.shapes = {track.shapes[shape]};
            single.scale = {};
            for (std::uint32_t step = 0; step <= take.last_step; ++step)
                single.scale.set(step, track.shape.at(step) == shape ? track.scale.at(step) : 0);
        }
    }
    return rigid;
}

std::vector<const Track*> pieces_first(const std::vector<Track>& tracks) {
    std::vector<const Track*> sorted;
    sorted.reserve(tracks.size());
    for (const Track& track : tracks) sorted.push_back(&track);
    std::ranges::stable_partition(sorted, [](const Track* track) { return track->role == TrackRole::piece; });
    return sorted;
}

double reach_of(const Track& track) {
    double furthest = 0;
    for (const auto& shape : track.shapes) {
        for (const Vec3 position : shape->positions) furthest = std::max(furthest, length_squared(position));
    }
    return std::sqrt(furthest);
}

} // namespace spall
