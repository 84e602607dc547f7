#include "laws/bond_law.h"

#include "laws/scalar.h"

namespace spall {
namespace {

/// Interpolates between a property's share along the grain (1) and across it, by Hankinson's formula.
double grain_share(const BondSide& side, Vec3 normal, double across) {
    if (side.grain == Vec3{}) return 1;
    const double along = square(dot(side.grain, normal));
    return across / (across * along + 1 - along);
}

struct Strengths {
    double tension = unlimited, compression = unlimited, shear = unlimited, yield = unlimited;
    double break_bend = unlimited, fracture_energy = 0;
    double bars = unlimited; ///< The pull at which they yield, over the whole area.
    double cover = 0;
    double pressed_yield = unlimited;
    std::array<double, 2> yielding_shear{unlimited, unlimited}; ///< Along the section's y and z.

    double first_limit() const { return std::min(tension, yield); }
};

/// Across the grain, wood keeps about the root of its `share` in compression and in rolling shear (EN 338). Its shear
/// strength is that along the fibres, so it has it all wherever the plane or the slip follows them.
Strengths strengths_of(const BondSide& side, const Mat3& axes) {
    const Material& m = *side.material;
    const double share = grain_share(side, axes.x, m.cross_grain_strength);
    const auto shear_along = [&](Vec3 slip) {
        const double rolling = square(dot(side.grain, cross(axes.x, slip))) * (1 - square(dot(side.grain, axes.x)));
        return std::min(m.shear_strength, m.yield_strength / std::sqrt(3.0)) /
               (1 + rolling * (1 / std::sqrt(m.cross_grain_strength) - 1));
    };
    return {m.tensile_strength * share,
            m.compressive_strength * std::sqrt(share),
            m.shear_strength * std::sqrt(share),
            m.yield_strength * share,
            m.break_bend,
            m.fracture_energy * share,
            m.reinforcement * m.bar_strength,
            m.bar_cover,
            m.yield_strength * std::sqrt(share),
            {shear_along(axes.y), shear_along(axes.z)}};
}

Strengths weaker_of(const BondSide& a, const BondSide& b, const Mat3& axes) {
    const auto of = [&](const BondSide& side) { return side.rigid ? Strengths{} : strengths_of(side, axes); };
    const Strengths first = of(a);
    const Strengths second = of(b);
    Strengths weaker = !a.rigid && first.first_limit() <= second.first_limit() ? first : second;
    weaker.compression = std::min(first.compression, second.compression);
    weaker.shear = std::min(first.shear, second.shear);
    for (std::size_t i = 0; i < 2; ++i)
        weaker.yielding_shear[i] = std::min(first.yielding_shear[i], second.yielding_shear[i]);
    weaker.bars = std::min(first.bars, second.bars);
    return weaker;
}

struct Section {
    Mat3 axes;
    double area;
    double half_y, half_z;
    double moment_y, moment_z; ///< For bending about y and about z.
    double torsion;
};

Section section_of(const Patch& patch) {
    const Vec3 normal = normalized(patch.normal);
    const Mat3 flatten = Mat3::identity() - outer(normal, normal);
    const Mat3 spread = flatten * patch.second_moment * flatten;
    // A round or square patch has no principal axes of its own; the plane's fixed basis then stays.
    Vec3 y = perpendicular(normal);
    const Vec3 other = cross(normal, y);
    const double half_difference = (dot(y, spread * y) - dot(other, spread * other)) / 2;
    const double product = dot(y, spread * other);
    if (std::abs(product) > 1e-9 * trace(spread)) {
        y = normalized(y * (half_difference + std::sqrt(square(half_difference) + square(product))) + other * product);
    }
    const Vec3 z = cross(normal, y);
    const double least = 1e-8 * square(patch.area);
    const double moment_y = std::max(dot(z, spread * z), least);
    const double moment_z = std::max(dot(y, spread * y), least);
    // Saint-Venant's constant: exact for an ellipse, 2% high for a rectangle's usual proportions.
    const double compact = square(square(patch.area)) / (4 * square(pi) * (moment_y + moment_z));
    // A ring or a scattered patch is far stiffer than that formula, which assumes a solid section, allows.
    const bool solid = moment_y * moment_z < square(square(patch.area) / 8);
    return {{normal, y, z},
            patch.area,
            std::sqrt(3 * moment_z / patch.area),
            std::sqrt(3 * moment_y / patch.area),
            moment_y,
            moment_z,
            solid ? compact : 4 * moment_y * moment_z / (moment_y + moment_z)};
}

BondVector stiffness_of(const Section& section, Vec3 centroid, const BondSide& a, const BondSide& b) {
    double stretch = 0; // Compliance times area.
    double shear = 0;
    for (const BondSide* side : {&a, &b}) {
        if (side->rigid && !(a.rigid && b.rigid)) continue;
        const Material& material = *side->material;
        const Vec3 arm = centroid - side->pose.position;
        const double depth =
            std::max({std::abs(dot(arm, section.axes.x)), 0.1 * length(arm), 1e-3 * std::sqrt(section.area)});
        const double modulus =
            material.youngs_modulus * grain_share(*side, section.axes.x, material.cross_grain_stiffness);
        stretch += depth / modulus;
        shear += depth * 2 * (1 + material.poisson_ratio) / modulus;
    }
    return {section.area / stretch,  section.area / shear,       section.area / shear,
            section.torsion / shear, section.moment_y / stretch, section.moment_z / stretch};
}

/// The torque under which a rectangle's worst shear stress is what `shear` gives it evenly (Saint-Venant).
double elastic_twist(const BondLaw& law, double shear) {
    const auto [shorter, longer] = std::minmax({2 * law.half_y, 2 * law.half_z});
    return shear * shorter / (3 + 1.8 * shorter / longer);
}

/// With less steel than bears the moment that cracks it, the bars snap as the crack opens.
bool is_reinforced(const Strengths& strengths) {
    return strengths.yield == unlimited && strengths.bars < unlimited && strengths.bars > 0.4 * strengths.tension;
}

/// A cracked section that holds by its bars, as in ACI 318: Whitney's stress block in bending, and shear friction.
void reinforce(BondLaw& law, double area, const Strengths& strengths) {
    const double pull = strengths.bars * area;
    const auto moment = [&](double half_depth) {
        const double to_bars = std::max(2 * half_depth - strengths.cover, half_depth);
        const double block = half_depth * strengths.bars / (0.85 * strengths.compression);
        return pull / 2 * (to_bars - std::min(block, to_bars) / 2);
    };
    const double shear = std::min(pull, 0.2 * strengths.compression * area);
    const BondVector cracked{pull, shear, shear, elastic_twist(law, shear), moment(law.half_z), moment(law.half_y)};
    for (std::size_t i = 0; i < cracked.size(); ++i) law.capacity[i] = std::max(law.capacity[i], cracked[i]);
    // The yield surface must be closed, even for concrete that gives no strength in compression.
    law.compression_capacity = std::min(law.compression_capacity, 100 * pull) + pull;
    law.ductile = true;
}

void set_capacity(BondLaw& law, const Section& section, const Strengths& strengths) {
    const double longer = 2 * std::max(section.half_y, section.half_z);
    const double shorter = 2 * std::min(section.half_y, section.half_z);
    const double area = section.area;
    law.ductile = strengths.yield < unlimited;
    law.crack_energy = strengths.fracture_energy * area;
    if (law.ductile || is_reinforced(strengths)) {
        law.break_bend = strengths.break_bend;
        law.break_slip = strengths.break_bend * shorter / 2;
    }
    if (law.ductile) {
        const double yield = strengths.yield;
        const auto [along_y, along_z] = strengths.yielding_shear;
        const double twist = std::min(along_y, along_z) * area * shorter * (3 * longer - shorter) / (6 * longer);
        law.capacity = {yield * area,
                        along_y * area,
                        along_z * area,
                        twist,
                        yield * area * section.half_z / 2,
                        yield * area * section.half_y / 2};
        law.compression_capacity = strengths.pressed_yield * area;
        return;
    }
    const double tension = strengths.tension;
    law.capacity = {tension * area,
                    strengths.shear * area,
                    strengths.shear * area,
                    elastic_twist(law, strengths.shear * area),
                    tension * section.moment_y / section.half_z,
                    tension * section.moment_z / section.half_y};
    law.compression_capacity = strengths.compression * area;
    if (is_reinforced(strengths)) reinforce(law, area, strengths);
}

void set_capacity(BondLaw& law, const Weld& weld) {
    law.capacity = {unlimited, unlimited, unlimited, weld.yield_torque, weld.yield_torque, weld.yield_torque};
    law.ductile = weld.yield_torque < unlimited;
    law.break_bend = weld.break_bend;
    law.break_force = weld.break_force;
    law.break_torque = weld.break_torque;
    law.break_on_pull = weld.break_on_pull;
}

} // namespace

BondGeometry make_bond(const Patch& patch, const BondSide& a, const BondSide& b, const Material* joint,
                       const Weld* weld) {
    const Section section = section_of(patch);
    BondLaw law;
    law.stiffness = stiffness_of(section, patch.centroid, a, b);
    law.half_y = section.half_y;
    law.half_z = section.half_z;
    law.friction = joint != nullptr ? joint->friction : std::sqrt(a.material->friction * b.material->friction);
    if (weld != nullptr) {
        set_capacity(law, *weld);
    } else {
        set_capacity(law, section,
                     joint != nullptr ? strengths_of({.material = joint}, section.axes)
                                      : weaker_of(a, b, section.axes));
    }
    const Quat rotation = to_rotation(section.axes);
    const auto frame_in = [&](const Pose& body) {
        return Pose{inverse(body.rotation) * (patch.centroid - body.position), inverse(body.rotation) * rotation};
    };
    return {frame_in(a.pose), frame_in(b.pose), law};
}

law::BondStrength strength_of(const BondLaw& law) {
    // A strength of zero must stay within the range of floats.
    const auto inverse = [](double limit) { return 1 / std::max(static_cast<float>(limit), 1e-9F); };
    const BondVector& capacity = law.capacity;
    const float weld_force = inverse(law.break_force);
    return {{{inverse(capacity[0]), inverse(capacity[1]), inverse(capacity[2])},
             {inverse(capacity[3]), inverse(capacity[4]), inverse(capacity[5])}},
            inverse(law.compression_capacity),
            static_cast<float>(law.friction),
            static_cast<float>(law.half_y),
            static_cast<float>(law.half_z),
            law.ductile ? 1.0F : 0.0F,
            static_cast<float>(law.crack_energy),
            {law.break_on_pull ? weld_force : 0, weld_force, weld_force},
            inverse(law.break_torque),
            inverse(law.break_slip),
            inverse(law.break_bend)};
}

double utilisation(const BondLaw& law, const BondVector& load, float work) {
    return law::bond_utilisation(strength_of(law), law::spatial_of(load), work);
}

double break_energy(const BondLaw& law) {
    double elastic = square(law.compression_capacity) / (2 * law.stiffness[0]);
    for (std::size_t i = 0; i < law.capacity.size(); ++i) {
        const double weld_limit = i < 3 ? law.break_force : law.break_torque;
        elastic = std::min(elastic, square(std::min(law.capacity[i], weld_limit)) / (2 * law.stiffness[i]));
    }
    return law.ductile ? elastic : std::max(elastic, law.crack_energy);
}

double least_failing_force(const BondGeometry& bond) {
    const BondLaw& law = bond.law;
    const double lever = std::max(length(bond.frame_a.position), length(bond.frame_b.position));
    const double pull = std::min(law.capacity[0], law.break_force);
    return pull < unlimited ? pull : std::min({law.capacity[1], law.capacity[4] / lever, law.break_torque / lever});
}

BondLaw with_scaled_strength(BondLaw law, double factor) {
    for (double& capacity : law.capacity) capacity *= factor;
    for (double* limit : {&law.compression_capacity, &law.break_force, &law.break_torque, &law.crack_energy})
        *limit *= factor;
    return law;
}

void fit_strength(BondLaw& law, const BondVector& load, double margin, double least_force) {
    const double weakest = std::min({law.capacity[0], law.capacity[1], law.break_force});
    if (weakest == unlimited && utilisation(law, load) == 0) return;
    // Friction does not scale with strength, so the factor is found as though there were none.
    BondLaw frictionless = law;
    frictionless.friction = 0;
    const double factor = std::max(margin * utilisation(frictionless, load), least_force / weakest);
    if (factor > 0) law = with_scaled_strength(law, factor);
}

} // namespace spall
