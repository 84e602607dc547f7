// A take as it is to be delivered: textured, with its ropes and whole meshes, and sampled at the output's frames.
#pragma once

#include "io/take/frame_clock.h"
#include "io/take/take.h"

namespace spall {

/// A track at each frame.
struct Samples {
    std::vector<Pose> poses; ///< Neighbouring quaternions have like signs, so that they can be blended.
    Changes<float> scale;    ///< By frame, as is `shape`.
    Changes<std::uint32_t> shape;
};

/// A set of timed points. Vectors are three numbers each.
struct PointColumns {
    std::vector<float> positions, directions;
    std::vector<float> times; ///< In seconds of the output.
    std::vector<float> sizes, strengths, materials;
};

struct Shot {
    /// Throws if `def` is unsound.
    Shot(const Take& recorded, const DeliveryDef& wanted);

    Samples sample(const Track& track) const;
    /// Counts as `point_set_names` does.
    PointColumns points(std::size_t set) const;
    /// The last frame before the track's object is first damaged, or else 0.
    std::size_t last_calm_frame(const Track& track) const;
    /// With a track for each shape, which shows in its turn, for forms that have no morph targets.
    std::vector<Track> rigid_tracks() const;

    DeliveryDef def;
    FrameClock clock;
    std::vector<double> steps; ///< That each frame shows.
    /// Its names are unique. Each track has `shapes`, and all of them have `appearance`.
    Take take;
    std::shared_ptr<const Appearance> appearance;
};

/// So that piece N is node N, joint N or texel N.
std::vector<const Track*> pieces_first(const std::vector<Track>& tracks);

inline std::array<float, 3> floats_of(Vec3 v) { return {float(v.x), float(v.y), float(v.z)}; }
inline std::array<float, 4> floats_of(Quat q) { return {float(q.x), float(q.y), float(q.z), float(q.w)}; }

/// The furthest that a vertex lies from the track's origin.
double reach_of(const Track& track);

} // namespace spall
