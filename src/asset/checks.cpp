#include "asset/checks.h"

#include "core/algebra.h"
#include "core/text.h"

namespace spall {
namespace {

bool is_finite(const Mat3& m) { return is_finite(m.x) && is_finite(m.y) && is_finite(m.z); }

bool is_symmetric(const Mat3& m) {
    return largest(absolute(Vec3{m.x.y - m.y.x, m.x.z - m.z.x, m.y.z - m.z.y})) <= 1e-4 * trace(m);
}

} // namespace

Status first_failure(std::initializer_list<Status> checks) {
    for (const Status& check : checks) {
        if (!check) return check;
    }
    return {};
}

Error in_place(std::string_view place, const Error& error) { return {concat(place, ": ", error.message), error.kind}; }

Status check_range(std::string_view name, double value, double low, double high) {
    if (value >= low && value <= high) return {};
    if (high == unlimited) return Error{concat(name, " must be ", low, " or more, but is ", value)};
    return Error{concat(name, " must be from ", low, " to ", high, ", but is ", value)};
}

Status check_positive(std::string_view name, double value, double high) {
    if (value > 0 && value <= high) return {};
    if (high == unlimited) return Error{concat(name, " must be above 0, but is ", value)};
    return Error{concat(name, " must be above 0 and at most ", high, ", but is ", value)};
}

Status check_vector(std::string_view name, Vec3 value, double limit) {
    if (is_finite(value) && largest(absolute(value)) <= limit) return {};
    const std::string shown = concat(name, " (", value.x, ", ", value.y, ", ", value.z, ")");
    return Error{is_finite(value) ? concat(shown, " is past the limit of ", limit) : shown + " is not finite"};
}

Status check_pose(const Pose& pose) {
    SPALL_TRY(check_vector("position", pose.position, limits::coordinate));
    const Quat rotation = pose.rotation;
    const double size = std::sqrt(square(rotation.x) + square(rotation.y) + square(rotation.z) + square(rotation.w));
    if (std::abs(size - 1) <= 0.02) return {};
    return Error{concat("rotation must be a unit quaternion, but its length is ", size)};
}

Status check_material(const Material& material) {
    const Status status = first_failure({
        check_range("kind", double(material.kind), 0, double(MaterialKind::ice)),
        check_positive("density", material.density, 1e12),
        check_range("friction", material.friction, 0, 100),
        check_range("rolling_resistance", material.rolling_resistance, 0, 10),
        check_range("reinforcement", material.reinforcement, 0, 0.2),
        check_positive("bar_strength", material.bar_strength, 1e12),
        check_range("bar_cover", material.bar_cover, 0, 10),
        check_range("restitution", material.restitution, 0, 1),
        check_range("damping", material.damping, 0, 1e6),
        check_range("youngs_modulus", material.youngs_modulus, 1, 1e18),
        check_range("poisson_ratio", material.poisson_ratio, -0.9, 0.5),
        check_positive("tensile_strength", material.tensile_strength),
        check_positive("compressive_strength", material.compressive_strength),
        check_positive("shear_strength", material.shear_strength),
        check_positive("yield_strength", material.yield_strength),
        check_positive("break_bend", material.break_bend),
        check_range("fracture_energy", material.fracture_energy, 0, 1e15),
        check_positive("cross_grain_stiffness", material.cross_grain_stiffness, 100),
        check_positive("cross_grain_strength", material.cross_grain_strength, 100),
        check_range("brittleness", material.brittleness, 0, 1),
        check_range("standing_margin", material.standing_margin, 1, 1e9),
        check_range("transition_temperature", material.transition_temperature, 0, 1e4),
        check_range("cold_fracture_energy", material.cold_fracture_energy, 0, 1e15),
    });
    return status ? status : in_place("material", status.error());
}

Status check_mass(const MassProperties& mass) {
    SPALL_TRY(first_failure({check_range("mass", mass.mass, limits::least_mass, limits::mass),
                             check_vector("centre of mass", mass.centre, limits::coordinate)}));
    const Mat3& inertia = mass.inertia;
    const bool positive =
        inertia.x.x > 0 && inertia.x.x * inertia.y.y > square(inertia.x.y) && determinant(inertia) > 0;
    if (is_finite(inertia) && is_symmetric(inertia) && positive) return {};
    return Error{"inertia must be finite, symmetric and positive about every axis"};
}

Status check_patch(const Patch& patch) {
    SPALL_TRY(first_failure({check_positive("patch area", patch.area, square(limits::coordinate)),
                             check_vector("patch centroid", patch.centroid, limits::coordinate),
                             check_vector("patch normal", patch.normal, limits::coordinate)}));
    if (length_squared(patch.normal) < 1e-24) return Error{"patch normal is zero"};
    if (!is_finite(patch.second_moment) || trace(patch.second_moment) < 0) {
        return Error{"patch second_moment must be finite and not negative"};
    }
    const Mat3& moment = patch.second_moment;
    if (largest(absolute(moment.x) + absolute(moment.y) + absolute(moment.z)) > patch.area * square(limits::coordinate))
        return Error{"patch second_moment is too large for its area"};
    return {};
}

Status check_weld(const Weld& weld) {
    return first_failure(
        {check_positive("weld break_force", weld.break_force), check_positive("weld break_torque", weld.break_torque),
         check_positive("weld yield_torque", weld.yield_torque), check_positive("weld break_bend", weld.break_bend)});
}

Status check_bond(const Asset& asset, const Bond& bond) {
    if (const std::uint32_t last = std::max(bond.a, bond.b); last >= asset.pieces.size()) {
        return Error{concat("it names piece ", last, ", but there are only ", asset.pieces.size())};
    }
    if (bond.a == bond.b) return Error{concat("it joins piece ", bond.a, " to itself")};
    if (bond.material && *bond.material >= asset.materials.size()) {
        return Error{concat("it names material ", *bond.material, ", but there are only ", asset.materials.size())};
    }
    return first_failure({check_patch(bond.patch), bond.weld ? check_weld(*bond.weld) : Status{}});
}

} // namespace spall
