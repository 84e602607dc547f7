#include "damage/airblast.h"

#include "core/elementary.h"

#include <algorithm>
#include <array>
#include <span>

namespace spall::damage {
namespace {

/// exp(c0 + c1 u + c2 u² + ...), with u = ln Z, up to a scaled distance Z in m / kg^⅓.
struct Fit {
    double up_to;
    std::array<double, 7> coefficients;
};

// In ms / kg^⅓, kPa, and Pa·s / kg^⅓.
constexpr auto arrival_fits = std::to_array<Fit>({{1.5, {-0.7604, 1.8058, 0.1257, -0.0437, -0.0310, -0.00669}},
                                                  {40, {-0.7137, 1.5732, 0.5561, -0.4213, 0.1054, -0.00929}}});
constexpr auto reflected_pressure_fits =
    std::to_array<Fit>({{2, {9.006, -2.6893, -0.6295, 0.1011, 0.29255, 0.13505, 0.019736}},
                        {40, {8.8396, -1.733, -2.64, 2.293, -0.8232, 0.14247, -0.0099}}});
constexpr auto reflected_impulse_fits = std::to_array<Fit>({{40, {6.7853, -1.3466, 0.101, -0.01123}}});
constexpr auto incident_impulse_fits = std::to_array<Fit>({{0.96, {5.522, 1.117, 0.6, -0.292, -0.087}},
                                                           {2.38, {5.465, -0.308, -1.464, 1.362, -0.432}},
                                                           {33.7, {5.2749, -0.4677, -0.2499, 0.0588, -0.00554}},
                                                           {158.7, {5.9825, -1.062}}});

/// Further out the wave is sound: it keeps its speed, and the reflected values decay as the incident ones do.
constexpr double last_reflected = 40;
constexpr double far_shock_speed = 340, far_pressure_slope = -1.4066, far_impulse_slope = -1.062;
constexpr double first_incident = 0.2;

/// The logarithm of the value.
double evaluate(std::span<const Fit> fits, double z, double log_z) {
    while (fits.size() > 1 && z > fits.front().up_to) fits = fits.subspan(1);
    double sum = 0;
    for (std::size_t i = fits.front().coefficients.size(); i-- > 0;) sum = sum * log_z + fits.front().coefficients[i];
    return sum;
}

} // namespace

Charge::Charge(double tnt) : scale_(portable::cbrt(tnt)) {}

Airblast Charge::at(double distance) const {
    const double z = std::max(distance, radius()) / scale_, log_z = portable::log(z);
    const double fitted = std::min(z, last_reflected), log_fitted = z == fitted ? log_z : portable::log(fitted);
    const auto reflected = [&](std::span<const Fit> fits, double far_slope) {
        return portable::exp(evaluate(fits, fitted, log_fitted) + far_slope * (log_z - log_fitted));
    };
    const double log_incident = z < first_incident ? portable::log(first_incident) : log_z;
    return {.arrival = (reflected(arrival_fits, 0) / 1000 + (z - fitted) / far_shock_speed) * scale_,
            .reflected_pressure = reflected(reflected_pressure_fits, far_pressure_slope) * 1000,
            .incident_impulse = portable::exp(evaluate(incident_impulse_fits, z, log_incident)) * scale_,
            .reflected_impulse = reflected(reflected_impulse_fits, far_impulse_slope) * scale_};
}

} // namespace spall::damage
