#include "dynamics/body_setup.h"

#include "core/elementary.h"
#include "laws/constants.h"

namespace spall {
namespace {

Crushability crushability_of(const BodyType& type) {
    const Material& material = type.material;
    Crushability crushing{static_cast<float>(std::min(material.compressive_strength, material.yield_strength))};
    crushing.spring_back =
        crushing.strength / static_cast<float>(std::sqrt(material.youngs_modulus * material.density));
    if (type.grain != Vec3{} && material.cross_grain_strength < 1) {
        // A dent is borne by the fibres around it too: softwood's Brinell hardness is 12 MPa on the side, where an
        // even pressure crushes it at a fifth of that.
        const double share = portable::cbrt(std::max(material.cross_grain_strength, 1e-6));
        crushing.strength *= static_cast<float>(share);
        crushing.grain = (type.grain * std::sqrt(1 - share)).as<float>();
    }
    double volume = 0, thickness = 0;
    for (const Convex& part : type.collision().parts) {
        const Vec3 half = part.half_size.as<double>() + Vec3{1, 1, 1} * double{part.radius};
        // A hull fills about half of its bounds, like a ball.
        volume += half.x * half.y * half.z * (part.kind == ConvexKind::box ? 8 : 4 * pi / 3);
        thickness = std::max<double>(thickness, part.thickness);
    }
    if (volume == 0) return crushing;
    crushing.radius = static_cast<float>(portable::cbrt(volume * 3 / (4 * pi)));
    if (!type.dynamic()) return crushing;
    const bool brittle = material.yield_strength == unlimited;
    if (brittle) {
        crushing.section = static_cast<float>(volume / thickness);
        crushing.depth = static_cast<float>(thickness) * law::crushed_share * law::nearly_crushed;
    } else if (material.compressive_strength < material.yield_strength) {
        // A leaning bar fills little of its bounds.
        const double solid = std::min(volume, type.mass.mass / material.density);
        crushing.section = static_cast<float>(solid / (2 * type.collision().reach));
    }
    return crushing;
}

} // namespace

BodySetup setup_of(const BodyPlan& plan, Slot slot) {
    const auto& [type, motion] = plan;
    const Material& material = type->material;
    return {.slot = slot,
            .shape = type->shape->collision,
            .motion = motion,
            .kind = type->motion,
            .mass = type->mass.mass,
            .inertia = type->mass.inertia,
            .friction = material.friction,
            .restitution = material.restitution,
            .rolling_resistance = material.rolling_resistance,
            .linear_damping = material.damping + type->linear_damping,
            .angular_damping = material.damping + type->angular_damping,
            .youngs_modulus = material.youngs_modulus,
            .crushing = crushability_of(*type),
            .filter = type->filter,
            .locks = type->locks};
}

} // namespace spall
