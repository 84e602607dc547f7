// Angles and thin plates are drawn and collided as stouter solids, of a material thinned to the true area of steel.
#include <spall/structures.h>

#include "asset/checks.h"
#include "core/text.h"
#include "structures/parts.h"

namespace spall {
namespace {

using namespace structures;

constexpr int sectors = 16;
constexpr double pad_height = 0.3;
constexpr double batter = 0.09; ///< How far a leg leans in along each axis, for each metre that it rises.
constexpr double wall_thickness = 0.04, wall_share = 0.15, floor_share = 0.05, bracing_share = 0.15;
/// Of the tank's radius. Sectors of the floor that met in a point would crush each other's tips as it bends.
constexpr double outlet_share = 0.1;
/// A leg's splices and anchor bolts tear at this bend, in radians. Held any longer, it would be a lever for the tank.
constexpr double splice_bend = 0.4;
constexpr double water_density = 1000;
/// Of the rivets in a leg, at rest: the usual allowable stress. With a leg gone, its neighbours carry twice as much.
constexpr double working_stress_share = 0.62;

/// For a solid of which only `share` is metal.
Material thinned(Material material, double share) {
    for (double* value :
         {&material.density, &material.youngs_modulus, &material.tensile_strength, &material.shear_strength,
          &material.yield_strength, &material.fracture_energy, &material.cold_fracture_energy}) {
        *value *= share;
    }
    return material;
}

/// A fallen tank is no wheel: thin steel flattens where it bears, and rolls as hard as a cart does in loose sand.
PieceDef steel(double share, std::string name) {
    PieceDef def{.material = thinned(materials::steel, share), .name = std::move(name)};
    def.material.rolling_resistance = 0.25;
    return def;
}
/// A light angle folds flat long before its metal yields, as a cellular solid does: at 0.3 √share of that stress
/// (Gibson and Ashby). Solid, it would be a lever that no pinch could kink.
PieceDef angle(double share, std::string name) {
    PieceDef def = steel(share, std::move(name));
    def.material.compressive_strength = 0.3 * std::sqrt(share) * def.material.yield_strength;
    return def;
}
/// A leg is a stouter section, which crumples at about half of its squash load (Wierzbicki and Abramowicz).
PieceDef column(double share, std::string name) {
    PieceDef def = steel(share, std::move(name));
    def.material.compressive_strength = 0.5 * def.material.yield_strength;
    return def;
}
PieceBondDef rivets(double share) { return {.material = thinned(materials::rivets, share)}; }

class WaterTower {
public:
    explicit WaterTower(const WaterTowerDef& def) : def_(def), panels_(count_of(def.height, 2.5, 2)) {}

    Result<Asset> build() {
        const double rough_frame_mass = 55 * def_.height * spread(0);
        const double leg_area =
            (add_tank() + rough_frame_mass) * 9.81 / 4 / (working_stress_share * materials::rivets.yield_strength);
        leg_half_ = std::max(0.1, std::sqrt(leg_area / 0.07)) / 2;
        leg_share_ = std::max(0.03, leg_area / square(2 * leg_half_));
        for (int index = 0; index < 4; ++index) {
            add_leg(index);
            for (int panel = 0; panel < panels_; ++panel) add_bracing(index, panel);
        }
        Material splice = thinned(materials::rivets, leg_share_);
        splice.break_bend = splice_bend;
        builder_.auto_bond(legs_, {.material = splice});
        builder_.auto_bond(legs_, floor_, rivets(leg_share_));
        builder_.auto_bond(legs_, bracing_, rivets(bracing_share));
        return builder_.build();
    }

private:
    /// One sector of the solid that an outline of (radius, height) makes about the tower's axis.
    std::uint32_t add_sector(int sector, std::initializer_list<Vec3> outline, const PieceDef& def) {
        const Vec3 edge = rotation_about({0, 1, 0}, pi / sectors) * Vec3{0, 0, 1};
        Hull hull;
        for (const Vec3 corner : outline) {
            for (const double sign : {-1, 1})
                hull.points.push_back({sign * edge.x * corner.x, corner.y, edge.z * corner.x});
        }
        return add_hull(builder_, hull, {{}, rotation_about({0, 1, 0}, 2 * pi * sector / sectors)}, def);
    }

    /// Returns its mass. The water is weight in the floor, and does not flow.
    double add_tank() {
        const double radius = def_.tank_radius, inner = radius - wall_thickness;
        // Short legs cannot follow the sag of a wide floor, so theirs is deeper.
        const double design_head = std::max(def_.tank_height, square(radius) / (2 * def_.height));
        const double floor_depth = 0.055 * radius * std::sqrt(design_head), base = def_.height + floor_depth;
        const double eaves = base + def_.tank_height, peak = eaves + 0.45 * radius;
        const double outlet = outlet_share * radius;
        const double plan_area =
            sectors / 2.0 * square(radius) * (rotation_about({0, 1, 0}, 2 * pi / sectors) * Vec3{0, 0, 1}).x;
        const double floor_area = plan_area * (1 - square(outlet_share));
        // Backed by water, it dents no more than solid steel would.
        PieceDef floor = steel(1, "tank/floor");
        floor.material.density *= floor_share;
        floor.material.density += water_density * def_.fill * def_.tank_height * plan_area / (floor_area * floor_depth);
        const int courses = count_of(def_.tank_height, 1);
        Pieces shell;
        for (int sector = 0; sector < sectors; ++sector) {
            floor_.push_back(add_sector(
                sector, {{outlet, def_.height}, {radius, def_.height}, {radius, base}, {outlet, base}}, floor));
            for (int course = 0; course < courses; ++course) {
                // Each course laps the one below, as riveted plates do.
                const double low = base + course * def_.tank_height / courses, high = low + def_.tank_height / courses;
                const double lap = course > 0 ? 0.02 : 0;
                shell.push_back(add_sector(sector, {{inner, low}, {radius + lap, low}, {radius, high}, {inner, high}},
                                           steel(wall_share, "tank/wall")));
            }
            shell.push_back(add_sector(sector,
                                       {{inner - 0.1, eaves}, {radius + 0.15, eaves}, {0, peak}, {0, peak - 0.11}},
                                       steel(0.04, "tank/roof")));
        }
        builder_.auto_bond(floor_, rivets(floor_share));
        shell.insert(shell.end(), floor_.begin(), floor_.end());
        builder_.auto_bond(shell, rivets(wall_share));
        const double shell_mass =
            materials::steel.density *
            (2 * pi * radius * def_.tank_height * wall_thickness * wall_share + plan_area * 0.11 * 0.04);
        return floor.material.density * floor_area * floor_depth + shell_mass;
    }

    /// From the tower's axis to a leg's middle, along x and along z.
    double spread(double height) const { return 0.66 * def_.tank_radius - leg_half_ + batter * (def_.height - height); }
    double level(double panel) const { return pad_height + (def_.height - pad_height) * panel / panels_; }

    /// Adds a bar whose z is measured from the leaning plane through the middles of that side's two legs.
    std::uint32_t add_leaning(int index, Hull hull, const PieceDef& def) {
        for (Vec3& point : hull.points) point.z += spread(point.y);
        return add_hull(builder_, hull, {{}, side(index).turn}, def);
    }

    void add_leg(int index) {
        const Vec3 foot{spread(pad_height), 0, spread(pad_height)}, pad{0.3 + leg_half_, 0, 0.3 + leg_half_};
        legs_.push_back(
            add_box(builder_, foot - pad, foot + pad + Vec3{0, pad_height, 0}, {{}, side(index).turn},
                    {.material = materials::concrete, .fixed = true, .name = concat("footing/", corner_name(index))}));
        for (int panel = 0; panel < panels_; ++panel) {
            const double low = level(panel), high = level(panel + 1);
            const Hull hull = prism({{spread(low) - leg_half_, low},
                                     {spread(low) + leg_half_, low},
                                     {spread(high) + leg_half_, high},
                                     {spread(high) - leg_half_, high}},
                                    -leg_half_, leg_half_);
            legs_.push_back(
                add_leaning(index, hull, column(leg_share_, concat("leg/", corner_name(index), "/", panel))));
        }
    }

    /// From the left leg to the right one. `left` and `right` are the heights of its underside. Like a leg between two
    /// splices it is one piece: a chain of rigid links would crack like a whip, where a real bar only curls.
    void add_bar(int index, double left, double right, double depth, std::array<double, 2> layer,
                 const std::string& name) {
        const auto from = [&](double above) { return Vec3{leg_half_ - spread(left + above), left + above}; };
        const auto to = [&](double above) { return Vec3{spread(right + above) - leg_half_, right + above}; };
        bracing_.push_back(add_leaning(index, prism({from(0), to(0), to(depth), from(depth)}, layer[0], layer[1]),
                                       angle(bracing_share, name)));
    }

    void add_bracing(int index, int panel) {
        constexpr double gap = 0.01;
        const double rise = level(1) - level(0);
        const double depth = std::clamp(0.02 * spread(level(panel)) + 0.015, 0.05, rise / 9);
        const double low = level(panel) + gap, strut = level(panel + 1) - gap - depth, high = strut - gap - depth;
        const double thickness = std::min(depth, leg_half_ - gap);
        const std::string place = concat(side(index).name, "/", panel);
        // The two diagonals pass each other without touching.
        add_bar(index, low, high, depth, {gap / 2, gap / 2 + thickness}, "brace/" + place);
        add_bar(index, high, low, depth, {-gap / 2 - thickness, -gap / 2}, "brace/" + place);
        add_bar(index, strut, strut, depth, {-thickness, thickness}, "strut/" + place);
    }

    WaterTowerDef def_;
    int panels_;
    double leg_half_ = 0, leg_share_ = 0;
    Builder builder_;
    Pieces floor_, legs_, bracing_;
};

} // namespace

Result<Asset> water_tower(const WaterTowerDef& def) {
    const Status status =
        first_failure({check_range("height", def.height, 3, 30), check_range("tank_radius", def.tank_radius, 1, 5),
                       check_range("tank_height", def.tank_height, 1, 8), check_range("fill", def.fill, 0, 1)});
    if (!status) return in_place("water tower", status.error());
    return WaterTower(def).build();
}

} // namespace spall
