// Published experiments, rebuilt from presets and the values that their authors give.
#include "validation/rig.h"

#include "core/text.h"

#include <spall/shot.h>

namespace spall::validation {
namespace {

ShotResult shoot_concrete(const Setup& setup, double strength, double density, double thickness, ShotDef round) {
    Material concrete = materials::concrete;
    concrete.compressive_strength = strength;
    concrete.density = density;
    Rig rig(setup);
    rig.box({0, 0, -thickness / 2}, {0.61, 0.61, thickness}, concrete, Motion::fixed);
    round.from = {0, 0, 1};
    return value_of(rig.world.shoot(round));
}

/// Hanchak et al. (1992), table 2.
void add_perforations(std::vector<Measurement>& rows) {
    for (const auto& [in, out] :
         {std::pair(301, 0), {360, 67}, {381, 136}, {434, 214}, {606, 449}, {746, 605}, {749, 615}, {1058, 947}}) {
        const ShotDef round{.velocity = {0, 0, -1.0 * in}, .mass = 0.5, .calibre = 0.0254};
        rows.push_back(
            {concat("hanchak_", in), concat("Hanchak: exit speed through 178 mm of concrete, from ", in, " m/s (m/s)"),
             1.0 * out, in >= 434 ? 0.15 : unlimited,
             [round](const Setup& setup) { return length(shoot_concrete(setup, 48e6, 2440, 0.178, round).velocity); }});
    }
}

/// Forrestal et al. (1996), table 6.
void add_depths(std::vector<Measurement>& rows) {
    for (const auto& [in, depth] : {std::pair(405, 0.37), {651, 0.78}, {900, 1.41}, {1201, 2.03}}) {
        const ShotDef round{.velocity = {0, 0, -1.0 * in}, .mass = 1.6, .calibre = 0.0305};
        rows.push_back({concat("forrestal_", in), concat("Forrestal: depth in concrete, from ", in, " m/s (m)"), depth,
                        unlimited, [round](const Setup& setup) {
                            return -shoot_concrete(setup, 51e6, 2300, 4, round).passages.back().exit.z;
                        }});
    }
}

/// Courses of four and a half bricks in running bond, mortared to the ground. `brick` includes its joints.
std::vector<BodyId> lay_wall(World& world, Vec3 brick, int courses, const Material& clay, const Material& mortar) {
    std::vector<BodyId> bricks;
    for (int course = 0; course < courses; ++course) {
        for (int place = 0; place < 5; ++place) {
            const double from = std::max(0.0, place - 0.5 * (course % 2)),
                         to = std::min(4.5, place + 1 - 0.5 * (course % 2));
            const Vec3 middle{((from + to) / 2 - 2.25) * brick.x, (course + 0.5) * brick.y, brick.z / 2};
            bricks.push_back(value_of(world.add_body(
                {.shape = Box{{(to - from) * brick.x, brick.y, brick.z}}, .position = middle, .material = clay})));
        }
    }
    // Only some of the pairs share a face.
    for (std::size_t a = 0; a < bricks.size(); ++a) {
        for (std::size_t b = a + 1; b < std::min(bricks.size(), a + 7); ++b)
            static_cast<void>(world.add_bond({.a = bricks[a], .b = bricks[b], .material = mortar}));
        if (a < 5) require(world.add_bond({.a = bricks[a], .b = world.ground(), .material = mortar}));
    }
    return bricks;
}

/// In kN. A beam presses on the wall, is locked at that height, and is then pushed 4 mm along it.
double shear_of_wall(const Setup& setup, double pressure) {
    constexpr Vec3 brick{0.22, 0.0625, 0.1};
    Material clay = materials::brick, mortar = materials::mortar;
    clay.youngs_modulus = 1 / (1 / 16.7e9 + 1 / (82e9 * brick.y)); // With a joint of 82 N/mm³.
    if (pressure > 1e6) mortar.tensile_strength = 0.16e6;
    World world = value_of(World::create({.sleep = false, .backend = setup.make_backend()}));
    const std::vector<BodyId> bricks = lay_wall(world, brick, 16, clay, mortar);
    const Vec3 top{0, 1.1, brick.z / 2};
    const BodyId beam =
        value_of(world.add_body({.shape = Box{{1.4, 0.2, 0.3}}, .position = top, .material = materials::steel}));
    for (const BodyId body : std::span(bricks).last(5))
        require(world.add_bond({.a = body, .b = beam, .material = mortar}));
    const double force = pressure * 4.5 * brick.x * brick.z - world.info(beam)->mass.mass * g;
    for (int step = 1; step <= 30; ++step) {
        require(world.apply_force(beam, {0, -force * std::min(step / 20.0, 1.0), 0}));
        require(world.step());
    }
    JointDef jack{.a = beam, .anchor = world.state(beam)->position, .axis = along_x, .law = {JointKind::slider}};
    jack.law.motor = {.speed = 0.004, .max_force = 1e6};
    const JointId joint = value_of(world.add_joint(jack));
    double peak = 0;
    for (int step = 0; step < 60; ++step) {
        require(world.apply_force(beam, {0, -force, 0}));
        require(world.step());
        peak = std::max(peak, std::abs(world.state(joint)->load.force.x));
    }
    return peak / 1000;
}

/// Raijmakers and Vermeltfoort (1992), walls J4D, J6D and J7D.
void add_shear_walls(std::vector<Measurement>& rows) {
    for (const auto& [pressure, peak] : {std::pair(0.3, 50), {1.21, 72}, {2.12, 97}}) {
        rows.push_back({concat("eindhoven_", peak),
                        concat("Eindhoven: peak shear of a brick wall under ", pressure, " MPa (kN, as recalled)"),
                        1.0 * peak, unlimited,
                        [mega = pressure](const Setup& setup) { return shear_of_wall(setup, 1e6 * mega); }});
    }
}

/// The mean distance of the bricks from the struck face, away from the charge.
double throw_of_wall(const Setup& setup, double distance) {
    Material clay = materials::brick;
    clay.compressive_strength = 5e6;
    clay.density = 1600; // 2.1 kg, and its share of the joints.
    World world = value_of(World::create({.backend = setup.make_backend()}));
    const std::vector<BodyId> bricks = lay_wall(world, {0.225, 0.075, 0.1}, 26, clay, materials::mortar);
    require(world.explode({.position = {0, 0, -distance}, .tnt = 41}));
    for (int step = 0; step < 240; ++step) require(world.step());
    double mass = 0, moment = 0;
    for (const BodyId body : bricks) {
        mass += world.info(body)->mass.mass;
        moment += world.info(body)->mass.mass * world.state(body)->position.z;
    }
    return moment / mass;
}

/// Keys (2016), walls WR1A, WR1B and WR2C.
void add_debris(std::vector<Measurement>& rows) {
    for (const auto& [distance, mean] : {std::pair(10.6, 0.23), {13.0, 0.65}, {15.0, 0.42}}) {
        rows.push_back({concat("keys_", int(distance)),
                        concat("Keys: mean throw of a brick wall, ", distance, " m from 41 kg of TNT (m)"), mean,
                        unlimited, [from = distance](const Setup& setup) { return throw_of_wall(setup, from); }});
    }
}

/// Thirteen pieces along x, about the origin, with the same `bars`, in m², inside its top and its bottom.
std::vector<BodyId> reinforced_beam(Rig& rig, Vec3 size, Material material, double bars) {
    constexpr int half = 6;
    material.reinforcement = 2 * bars / (size.y * size.z);
    size.x /= 2 * half + 1;
    std::vector<BodyId> pieces;
    for (int i = -half; i <= half; ++i) {
        pieces.push_back(rig.box({i * size.x, 0, 0}, size, material));
        if (i > -half) require(rig.world.add_bond({pieces.end()[-2], pieces.back()}));
    }
    return pieces;
}

/// Janney, Hognestad and McHenry (1956). Its middle third was in pure bending.
double janney_moment(const Setup& setup) {
    Material material = materials::reinforced_concrete;
    material.compressive_strength = 36.2e6;
    material.bar_strength = 333e6;
    material.bar_cover = 0.305 - 0.211;
    double low = 0, high = 100e3;
    for (int trial = 0; trial < 10; ++trial) {
        Rig rig(setup, {});
        const std::vector<BodyId> beam = reinforced_beam(rig, {3.048, 0.305, 0.152}, material, 596e-6);
        const double moment = (low + high) / 2;
        const auto bend = [&](double share) {
            require(rig.world.apply_torque(beam.front(), {0, 0, -share * moment}));
            require(rig.world.apply_torque(beam.back(), {0, 0, share * moment}));
        };
        (rig.gives_way(0.5, 0.5, bend, {rig.mark(beam[6], {})}, 0.042) ? high : low) = moment;
    }
    return (low + high) / 2e3;
}

/// Saatci and Vecchio (2009): a span of 3 m under a weight that lands at 8 m/s.
double saatci_deflection(Setup setup, double weight) {
    Material material = materials::reinforced_concrete;
    material.density = 2437;
    material.compressive_strength = 47e6;
    material.bar_strength = 464e6;
    material.bar_cover = 0.053;
    setup.dt = 0.001;
    Rig rig(setup);
    const std::vector<BodyId> beam = reinforced_beam(rig, {4.88, 0.41, 0.25}, material, 1400e-6);
    rig.pin(beam[2], {-1.5, 0, 0});
    rig.prop(beam[10], {1.5, 0, 0});
    const double height = weight / (materials::steel.density * 0.3 * 0.3);
    const BodyId hammer = rig.box({0, 0.21 + height / 2, 0}, {0.3, height, 0.3}, materials::steel);
    require(rig.world.set_velocity(hammer, {0, -8, 0}));
    const Mark middle = rig.mark(beam[6], {});
    double deflection = 0;
    for (int step = 0; step < 30; ++step) {
        require(rig.world.step());
        deflection = std::max(deflection, -rig.travel(middle).y);
    }
    return 1000 * deflection;
}

void add_beams(std::vector<Measurement>& rows) {
    rows.push_back({"janney", "Janney: moment at which a reinforced beam fails (kN·m)", 41.5, 0.1, janney_moment});
    for (const auto& [weight, peak] : {std::pair(211, 10.5), {600, 37.6}}) {
        rows.push_back({concat("saatci_", weight),
                        concat("Saatci: peak deflection of a reinforced beam under ", weight, " kg (mm)"), peak, 0.3,
                        [mass = weight](const Setup& setup) { return saatci_deflection(setup, mass); }});
    }
}

} // namespace

std::vector<Measurement> all_measurements() {
    std::vector<Measurement> rows;
    add_perforations(rows);
    add_depths(rows);
    add_beams(rows);
    add_shear_walls(rows);
    add_debris(rows);
    return rows;
}

} // namespace spall::validation
