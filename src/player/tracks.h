// Held bodies that follow a track.
#pragma once

#include <spall/scene.h>

namespace spall {

struct PlayerState;

/// The track has a key.
Pose pose_at(const PoseTrack& track, double time);

/// Puts what has a track where that begins. Throws if a track, or a list of an instance's pieces, is faulty.
void start_on_tracks(Scene& scene);
/// Holds what the scene holds from the start.
void hold_at_start(PlayerState& state);
/// Gives each follower the velocity that takes it, in the next step, to where its track then is.
void follow_tracks(PlayerState& state);

} // namespace spall
