#include "io/take/thinning.h"

#include "core/algebra.h"

namespace spall {
namespace {

/// Of a piece's reach: a small one is seen from close by.
constexpr double greatest_relative_error = 0.01;
/// Left for the rounding of floats.
constexpr double spare_share = 0.05;
/// Rounding to 16 bits moves a quaternion by up to 1 / 32767. That turns a point by twice as much, and a player that
/// does not normalise it scales the point by up to four times as much: √(2² + 4²) in all.
constexpr double short_error = 4.5 / 32767;

/// Greedy: each key is as far from the last as a doubling search, and then a bisection, finds that it can be.
template <class Fits> std::vector<std::uint32_t> keys_for(std::size_t frames, std::size_t pinned, const Fits& fits) {
    std::vector<std::uint32_t> keys{0};
    while (keys.back() + 1 < frames) {
        const std::size_t from = keys.back(), end = from < pinned ? pinned : frames - 1;
        std::size_t good = from + 1, bad = end + 1;
        while (good + 1 < bad) {
            const std::size_t to = bad > end ? std::min(2 * good - from, end) : (good + bad) / 2;
            (fits(from, to) ? good : bad) = to;
        }
        keys.push_back(static_cast<std::uint32_t>(good));
    }
    return keys;
}

double chord(Quat a, Quat b) {
    return std::sqrt(square(a.x - b.x) + square(a.y - b.y) + square(a.z - b.z) + square(a.w - b.w));
}

double moving_error(const std::vector<Pose>& poses, std::size_t from, std::size_t to, std::size_t frame) {
    const Vec3 start = poses[from].position;
    return length(start + (poses[to].position - start) * (double(frame - from) / double(to - from)) -
                  poses[frame].position);
}

/// An upper bound, in radians, on how far a blend between two keys is from the pose at a frame between them.
double turning_error(const std::vector<Pose>& poses, std::size_t from, std::size_t to, std::size_t frame) {
    const Quat a = poses[from].rotation, b = poses[to].rotation, wanted = poses[frame].rotation;
    if (a == wanted && b == wanted) return 0;
    const double apart = chord(a, b), share = double(frame - from) / double(to - from);
    if (apart > 0.75) return unlimited;
    const auto blend = [&](double first, double second) { return first + (second - first) * share; };
    const Quat blended = normalized(Quat{blend(a.x, b.x), blend(a.y, b.y), blend(a.z, b.z), blend(a.w, b.w)});
    // Slerp differs from that by about θ³ / 250 over a turn of θ, which is a little over twice the chord.
    return 2 * chord(blended, wanted) + 0.04 * apart * apart * apart;
}

} // namespace

KeyFrames thin_keys(const Shot& shot, const Track& track, const Samples& samples) {
    const std::vector<Pose>& poses = samples.poses;
    const double reach = reach_of(track);
    // A whole mesh has spent half of the tolerance on standing in for pieces that bend.
    const double tolerance = shot.def.tolerance / (track.role == TrackRole::whole ? 2 : 1);
    const double budget = std::min(tolerance, greatest_relative_error * reach) * (1 - spare_share);
    // Without this key, what a hit moves would creep towards its new place beforehand.
    const std::size_t pinned = shot.last_calm_frame(track);
    KeyFrames keys{.fits_shorts = shot.def.compact && short_error * reach < budget / 3};
    const double rounding = keys.fits_shorts ? short_error * reach : 0;

    if (poses.size() > 1 && std::ranges::count(poses, poses[0]) == std::ssize(poses)) {
        keys.translations = keys.rotations = {0, std::uint32_t(poses.size() - 1)};
        return keys;
    }
    keys.rotations = keys_for(poses.size(), pinned, [&](std::size_t from, std::size_t to) {
        for (std::size_t frame = from + 1; frame < to; ++frame) {
            if (turning_error(poses, from, to, frame) * reach > (budget - rounding) / 2) return false;
        }
        return true;
    });
    // Translation gets what rotation has left of each frame's budget.
    std::vector<double> left(poses.size(), budget - rounding);
    for (std::size_t key = 1; key < keys.rotations.size(); ++key) {
        const std::size_t from = keys.rotations[key - 1], to = keys.rotations[key];
        for (std::size_t frame = from + 1; frame < to; ++frame)
            left[frame] -= turning_error(poses, from, to, frame) * reach;
    }
    keys.translations = keys_for(poses.size(), pinned, [&](std::size_t from, std::size_t to) {
        for (std::size_t frame = from + 1; frame < to; ++frame) {
            if (moving_error(poses, from, to, frame) > left[frame]) return false;
        }
        return true;
    });
    const auto together = keys_for(poses.size(), pinned, [&](std::size_t from, std::size_t to) {
        for (std::size_t frame = from + 1; frame < to; ++frame) {
            if (moving_error(poses, from, to, frame) + turning_error(poses, from, to, frame) * reach >
                budget - rounding)
                return false;
        }
        return true;
    });
    // In a GLB, keys at the same frames share their times, and the JSON that describes those.
    const std::size_t time = 4, place = 12, turn = keys.fits_shorts ? 8 : 16, description = 110;
    if (together.size() * (time + place + turn) <
        keys.translations.size() * (time + place) + keys.rotations.size() * (time + turn) + description)
        keys.translations = keys.rotations = together;
    return keys;
}

} // namespace spall
