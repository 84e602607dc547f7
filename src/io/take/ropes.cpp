#include "io/take/ropes.h"

#include "core/algebra.h"
#include "core/elementary.h"
#include "core/text.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

constexpr std::size_t slack_links = 16;
/// A rope whose ends are within this share of its length apart is drawn straight.
constexpr double taut_share = 0.9995;

double hyperbolic_sine(double x) { return (portable::exp(x) - portable::exp(-x)) / 2; }
double inverse_hyperbolic_sine(double x) { return std::copysign(portable::log(std::abs(x) + std::sqrt(x * x + 1)), x); }

/// `links + 1` points, evenly along a rope. The catenary y = c cosh(x / c) has the slope s / c at the arc length s from
/// its lowest point. Over a span d and a rise h, z = d / 2c solves sinh z / z = √(L² − h²) / d.
std::vector<Vec3> hanging_points(Vec3 a, Vec3 b, double rope_length, Vec3 up, std::size_t links) {
    std::vector<Vec3> points;
    const double rise = dot(b - a, up);
    const Vec3 level = b - a - up * rise;
    const bool is_taut = length(b - a) >= taut_share * rope_length;
    const double span = std::max(length(level), 1e-4 * rope_length);
    double low = 0, high = 20;
    for (int halving = 0; !is_taut && halving < 40; ++halving) {
        const double z = (low + high) / 2;
        (square(hyperbolic_sine(z) / z * span) < square(rope_length) - square(rise) ? low : high) = z;
    }
    const double c = span / (2 * high);
    const double first =
        is_taut ? 0 : c * hyperbolic_sine(portable::log((rope_length + rise) / (rope_length - rise)) / 2 - high);
    for (std::size_t i = 0; i <= links; ++i) {
        const double share = double(i) / double(links), s = first + share * rope_length;
        if (is_taut) {
            points.push_back(a + (b - a) * share);
            continue;
        }
        const double x = c * (inverse_hyperbolic_sine(s / c) - inverse_hyperbolic_sine(first / c));
        points.push_back(a + level * (x / span) + up * (std::sqrt(c * c + s * s) - std::sqrt(c * c + first * first)));
    }
    return points;
}

void add_rope(Take& take, const Rope& rope, const std::shared_ptr<const Appearance>& appearance) {
    const auto end_at = [&](const Rope::End& end, std::uint32_t step) {
        return end.track ? take.tracks[*end.track].motion->at(step).pose * end.anchor : end.anchor;
    };
    const std::uint32_t until = std::min(rope.until, take.last_step + 1);
    if (until <= rope.from) return;
    bool slackens = false;
    for (std::uint32_t step = rope.from; step < until; ++step)
        slackens |= length(end_at(rope.b, step) - end_at(rope.a, step)) < taut_share * rope.length;

    const std::size_t count = slackens ? slack_links : 1;
    const Capsule shape{std::min(0.003 * rope.length, 0.03), rope.length / double(count)};
    Mesh mesh = shape_mesh(shape);
    mesh.appearance = appearance;
    const auto shared = std::make_shared<const Mesh>(std::move(mesh));
    std::vector<Track> links(count);
    const Vec3 up = take.gravity == Vec3{} ? Vec3{0, 1, 0} : -normalized(take.gravity);
    for (std::uint32_t step = rope.from; step < until; ++step) {
        std::vector<Vec3> points = hanging_points(end_at(rope.a, step), end_at(rope.b, step), rope.length, up, count);
        for (std::size_t i = 1; take.has_ground && i < count; ++i) points[i].y = std::max(points[i].y, shape.radius);
        for (std::size_t i = 0; i < count; ++i) {
            Changes<Placing>& motion = *links[i].motion;
            // Turning on from the last step keeps a link from twisting about itself.
            Quat rotation = step == rope.from ? Quat{} : motion.at(step).pose.rotation;
            const Vec3 had = rotation * Vec3{0, 1, 0}, along = normalized(points[i + 1] - points[i]);
            if (along != Vec3{} && length(along - had) > 1e-9)
                rotation = normalized(rotation_between(had, along) * rotation);
            motion.set(step, {{(points[i] + points[i + 1]) * 0.5, rotation}});
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        Track& link = links[i];
        link.name = concat(rope.name, "/link_", i);
        link.object = std::uint32_t(take.objects.size());
        link.role = TrackRole::rope;
        link.piece = {.shape = shape, .pose = link.motion->at(0).pose, .mesh = shared};
        if (rope.from > 0) link.scale.set(0, 0);
        link.scale.set(rope.from, 1);
        link.scale.set(until, 0);
        take.tracks.push_back(std::move(link));
    }
    take.objects.push_back({rope.name});
}

} // namespace

void add_rope_tracks(Take& take) {
    const auto appearance =
        std::make_shared<const Appearance>(Appearance{{{"rope", {0.09F, 0.075F, 0.06F, 1}, 0, 0.7F}}});
    for (const Rope& rope : take.ropes) add_rope(take, rope, appearance);
}

} // namespace spall
