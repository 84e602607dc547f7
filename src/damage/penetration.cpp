#include "damage/penetration.h"

#include "core/algebra.h"
#include "core/elementary.h"

namespace spall::damage {

double cavity_strength(const Material& material, double calibre) {
    if (is_brittle(material)) {
        // Frew, Forrestal and others' fit to concrete, R = 82.6 (fc / MPa)^-0.544 fc, is for rounds of about an inch.
        // Smaller ones meet more, by the NDRC formula's d^-0.2.
        const double strength = material.compressive_strength;
        if (strength == 0) return 0;
        return 82.6 * portable::pow(strength / 1e6, -0.544) * strength * portable::pow(calibre / 0.0254, -0.2);
    }
    // Bishop, Hill and Mott: R = ⅔ Y (1 + ln(2E / 3Y)). A cavity in wood opens across the grain.
    const double flow = material.yield_strength < unlimited ? material.yield_strength : material.tensile_strength;
    if (flow == 0 || flow == unlimited) return flow;
    const double modulus = material.youngs_modulus * material.cross_grain_stiffness;
    return 2 * flow / 3 * (1 + portable::log(std::max(1.0, 2 * modulus / (3 * flow))));
}

Progress penetrate(const Round& round, const Layer& layer, double speed) {
    const Material& material = *layer.material;
    const double strength = cavity_strength(material, round.calibre);
    if (strength == unlimited) return {layer.from, 0};
    const double nose_factor = (8 * round.nose - 1) / (24 * square(round.nose));
    const double inertia = nose_factor * material.density;
    const double rate = 2 * (pi / 4 * square(round.calibre)) * inertia / round.mass;
    const double ramp = is_brittle(material) ? round.crater_depth() : 0, thickness = layer.wall_thickness;
    const double fine_step = std::min(ramp, thickness / 2) / 16;

    double squared = square(speed);
    for (double depth = layer.from; depth < layer.to;) {
        const bool in_full = depth >= ramp && depth + fine_step < thickness - ramp;
        const double end = std::min(layer.to, in_full || ramp == 0 ? thickness - ramp : depth + fine_step);
        if (end <= depth) break;
        const double middle = (depth + end) / 2;
        const double share = ramp > 0 ? std::min(1.0, std::min(middle, thickness - middle) / ramp) : 1;
        // Where R is constant, v² + R / Nρ decays exponentially with depth.
        const double floor = share * strength / inertia;
        const double left = (squared + floor) * portable::exp(-rate * (end - depth)) - floor;
        if (left <= 0) return {floor > 0 ? std::min(end, depth + portable::log(1 + squared / floor) / rate) : end, 0};
        squared = left;
        depth = end;
    }
    return {layer.to, std::sqrt(squared)};
}

} // namespace spall::damage
