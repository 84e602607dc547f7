// Elastic beams: how they share load, how far they bend, and how they swing when a support goes.
#include "validation/rig.h"

#include <algorithm>

namespace spall::validation {
namespace {

constexpr double width = 0.2;
constexpr Material concrete{.density = 2400, .youngs_modulus = 30e9};
constexpr double weight_per_metre = concrete.density * g * width * width;
constexpr double stiffness = concrete.youngs_modulus * width * width * width * width / 12;

struct Cantilever {
    Rig rig;
    Beam beam;
    BondId root;
    Mark tip;

    Cantilever(const Setup& setup, double span, const Material& material = concrete, Vec3 gravity = {0, -g, 0})
        : rig(setup, gravity), beam(rig.beam({}, along_x * span, width, setup.pick(12, 32), material)),
          root(rig.clamp(beam)), tip(rig.mark(beam.segments.back(), beam.to)) {}

    Load root_load() const { return value_of(rig.world.state(root)).load; }
};

Cantilever under_own_weight(const Setup& setup) {
    Cantilever cantilever(setup, 2);
    cantilever.rig.run(0.1);
    return cantilever;
}

Cantilever under_tip_load(const Setup& setup) {
    Cantilever cantilever(setup, 2, concrete, {});
    const auto press = [&](double share) { cantilever.rig.push(cantilever.tip, up * (-1000 * share)); };
    cantilever.rig.gives_way(0.3, 0.3, press, {}, unlimited);
    return cantilever;
}

double drop_in_millimetres(const Cantilever& cantilever) { return -1000 * cantilever.rig.travel(cantilever.tip).y; }

bool cantilever_snaps(const Setup& setup, double span) {
    Material brittle = concrete;
    brittle.tensile_strength = 3e6;
    Cantilever cantilever(setup, span, brittle);
    return cantilever.rig.gives_way(0, 0.5, {}, {cantilever.tip}, 0.1);
}

/// The prop's force, the wall's force and the wall's moment, as shares of wL and wL².
std::array<double, 3> propped_reactions(const Setup& setup) {
    constexpr double span = 4;
    Cantilever cantilever(setup, span);
    const JointId prop = cantilever.rig.prop(cantilever.tip.body, cantilever.tip.start);
    cantilever.rig.run(0.1);
    const double weight = weight_per_metre * span;
    return {value_of(cantilever.rig.world.state(prop)).load.force.y / weight, cantilever.root_load().force.y / weight,
            cantilever.root_load().torque.z / (weight * span)};
}

double two_span_reaction(const Setup& setup, int support) {
    constexpr double span = 4;
    Rig rig(setup);
    const Beam beam = rig.beam({}, along_x * (2 * span), width, setup.pick(16, 48), concrete);
    const std::array supports{rig.pin(beam.segments.front(), beam.from), rig.prop(beam.middle(), beam.midpoint()),
                              rig.prop(beam.segments.back(), beam.to)};
    rig.run(0.1);
    return value_of(rig.world.state(supports.at(support))).load.force.y / (weight_per_metre * span);
}

/// A light cantilever with a mass at its tip, tuned to a period of one second, loses its prop.
double sudden_loss_overshoot(const Setup& setup) {
    constexpr double span = 10;
    constexpr double spring = 3 * stiffness / (span * span * span);
    constexpr double mass = spring / (4 * pi * pi);
    Cantilever cantilever(setup, span, {.density = 10, .youngs_modulus = concrete.youngs_modulus});
    Rig& rig = cantilever.rig;
    const BodyId load =
        rig.box(cantilever.beam.to + along_x * 0.01, {0.02, width, width}, {.density = mass / (0.02 * width * width)});
    require(rig.world.add_bond({cantilever.tip.body, load}));
    const JointId prop = rig.prop(load, cantilever.beam.to);
    rig.run(0.2);
    const double before = cantilever.root_load().torque.z;
    const double at_rest = (mass + 10 * width * width * span / 2) * g * span;
    require(rig.world.remove(prop));
    double peak = 0;
    rig.gives_way(0, 1, [&](double) { peak = std::max(peak, cantilever.root_load().torque.z); }, {}, unlimited);
    return (peak - before) / (at_rest - before);
}

/// Just after a plank loses one end support: the other's share of the weight, and the free end's acceleration in g.
std::array<double, 2> falling_plank(const Setup& setup) {
    constexpr double thickness = 0.1;
    constexpr Material stiff{.density = 500, .youngs_modulus = 1e12};
    Rig rig(setup);
    const Beam plank = rig.beam({}, along_x * 2.0, thickness, setup.pick(1, 6), stiff);
    const JointId kept = rig.pin(plank.segments.front(), plank.from);
    const JointId lost = rig.prop(plank.segments.back(), plank.to);
    rig.run(0.1);
    require(rig.world.remove(lost));
    rig.run(2 * setup.dt);
    const double weight = stiff.density * g * 2 * thickness * thickness;
    const double end_speed = -2 * value_of(rig.world.state(plank.middle())).angular_velocity.z;
    return {value_of(rig.world.state(kept)).load.force.y / weight, end_speed / (2 * setup.dt * g)};
}

} // namespace

std::vector<Case> elastic_cases() {
    const auto force = [](double theory) { return Expected::within_share(theory, 0.02); };
    const auto deflection = [](double metres) { return Expected::within_share(1000 * metres, 0.05); };
    return {
        {"cantilever_moment", "Concrete cantilever, 2 m, own weight: root moment (N·m)", force(weight_per_metre * 2),
         [](const Setup& setup) { return under_own_weight(setup).root_load().torque.z; }},
        {"cantilever_drop", "Its tip's drop (mm)", deflection(weight_per_metre * 2 / stiffness),
         [](const Setup& setup) { return drop_in_millimetres(under_own_weight(setup)); }},
        {"cantilever_tip_load_moment", "With 1 kN at the tip instead: root moment (N·m)", force(2000),
         [](const Setup& setup) { return under_tip_load(setup).root_load().torque.z; }},
        {"cantilever_tip_load_drop", "Its tip's drop (mm)", deflection(8000 / (3 * stiffness)),
         [](const Setup& setup) { return drop_in_millimetres(under_tip_load(setup)); }},
        {.name = "cantilever_snaps",
         .title = "Length at which it snaps, at 3 MPa (m)",
         .expected = force(2.913),
         .is_above = cantilever_snaps},
        {"propped_prop", "Propped cantilever: the prop's force (wL)", force(0.375),
         [](const Setup& setup) { return propped_reactions(setup)[0]; }},
        {"propped_wall_force", "The wall's force (wL)", force(0.625),
         [](const Setup& setup) { return propped_reactions(setup)[1]; }},
        {"propped_wall_moment", "The wall's moment (wL²)", force(0.125),
         [](const Setup& setup) { return propped_reactions(setup)[2]; }},
        {"two_spans_end", "Beam on three supports: an end's force (wL)", force(0.375),
         [](const Setup& setup) { return two_span_reaction(setup, 0); }},
        {"two_spans_middle", "The middle's force (wL)", force(1.25),
         [](const Setup& setup) { return two_span_reaction(setup, 1); }},
        {"sudden_loss",
         "Sudden loss of a prop, period 1 s: peak over static change",
         {2, 1.7, 2.04},
         sudden_loss_overshoot},
        {"plank_reaction", "A plank loses one support: the other's force (W)", force(0.25),
         [](const Setup& setup) { return falling_plank(setup)[0]; }},
        {"plank_acceleration", "Its free end's acceleration (g)", force(1.5),
         [](const Setup& setup) { return falling_plank(setup)[1]; }},
    };
}

} // namespace spall::validation
