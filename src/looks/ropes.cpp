#include "looks/ropes.h"

#include "core/algebra.h"
#include "core/elementary.h"

namespace spall {
namespace {

/// A rope whose ends are within this share of its length apart is drawn straight.
constexpr double taut_share = 0.9995;

double hyperbolic_sine(double x) { return (portable::exp(x) - portable::exp(-x)) / 2; }
double inverse_hyperbolic_sine(double x) { return std::copysign(portable::log(std::abs(x) + std::sqrt(x * x + 1)), x); }

/// The catenary y = c cosh(x / c) has the slope s / c at the arc length s from its lowest point. Over a span d and a
/// rise h, z = d / 2c solves sinh z / z = √(L² − h²) / d.
std::vector<Vec3> catenary(Vec3 a, Vec3 b, double rope_length, Vec3 up, std::size_t links) {
    std::vector<Vec3> points;
    const double rise = dot(b - a, up);
    const Vec3 level = b - a - up * rise;
    const double span = std::max(length(level), 1e-4 * rope_length);
    double low = 0, high = 20;
    for (int halving = 0; halving < 40; ++halving) {
        const double z = (low + high) / 2;
        (square(hyperbolic_sine(z) / z * span) < square(rope_length) - square(rise) ? low : high) = z;
    }
    const double c = span / (2 * high);
    const double first = c * hyperbolic_sine(portable::log((rope_length + rise) / (rope_length - rise)) / 2 - high);
    for (std::size_t i = 0; i <= links; ++i) {
        const double s = first + double(i) / double(links) * rope_length;
        const double x = c * (inverse_hyperbolic_sine(s / c) - inverse_hyperbolic_sine(first / c));
        points.push_back(a + level * (x / span) + up * (std::sqrt(c * c + s * s) - std::sqrt(c * c + first * first)));
    }
    return points;
}

} // namespace

bool RopeShape::is_taut(Vec3 a, Vec3 b) const { return spall::length(b - a) >= taut_share * length; }

std::vector<Vec3> RopeShape::points(Vec3 a, Vec3 b, Vec3 gravity, bool has_ground, std::size_t links) const {
    if (is_taut(a, b))
        return tabulated(links + 1, [&](std::size_t i) { return a + (b - a) * (double(i) / double(links)); });
    std::vector<Vec3> hanging = catenary(a, b, length, gravity == Vec3{} ? Vec3{0, 1, 0} : -normalized(gravity), links);
    for (std::size_t i = 1; has_ground && i < links; ++i) hanging[i].y = std::max(hanging[i].y, radius());
    return hanging;
}

std::optional<RopeShape> rope_of(const JointLaw& law) {
    if (law.kind != JointKind::distance || law.upper == unlimited || law.upper == 0) return {};
    return RopeShape{law.upper};
}

std::shared_ptr<const Appearance> rope_appearance() {
    return std::make_shared<const Appearance>(Appearance{{{"rope", {0.09F, 0.075F, 0.06F, 1}, 0, 0.7F}}});
}

} // namespace spall
