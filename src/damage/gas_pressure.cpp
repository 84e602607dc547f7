#include "damage/gas_pressure.h"

#include "core/elementary.h"

namespace spall::damage {
namespace {

constexpr double atmosphere = 101325, air_density = 1.2, heat_ratio = 1.4;
constexpr double heat_of_combustion = 15e6; // J/kg: in a room, TNT's products go on to burn in the air.
constexpr double discharge_coefficient = 0.6;
/// With openings of this share of its volume to the ⅔, as a cubicle with one wall missing has, a room holds no gas.
constexpr double fully_vented = 0.6;
/// A ray that goes this many times as far as most has left the room.
constexpr double furthest_wall = 4;
constexpr int rays_for_centre = 48, rays_for_walls = 192;

using Hits = std::vector<std::optional<Surroundings::Hit>>;

/// Evenly spread, on a Fibonacci spiral.
Vec3 spread_direction(int index, int count) {
    constexpr double golden_angle = 2.399963229728653;
    const double y = 1 - (2 * index + 1.0) / count, across = std::sqrt(1 - y * y);
    return {across * portable::cos(golden_angle * index), y, across * portable::sin(golden_angle * index)};
}

Hits sound_out(const Surroundings& around, Vec3 from, int count, double reach, const Ignored& ignored) {
    Hits hits;
    for (int i = 0; i < count; ++i) hits.push_back(around.cast(from, spread_direction(i, count), reach, ignored));
    return hits;
}

/// The length that this share of the rays stay within.
double usual_length(const Hits& hits, double share) {
    std::vector<double> lengths;
    for (const auto& hit : hits) lengths.push_back(hit ? hit->distance : unlimited);
    std::ranges::sort(lengths);
    return lengths[static_cast<std::size_t>(share * double(lengths.size()))];
}

/// Moves towards the mean of what is seen. Empty in the open.
std::optional<Vec3> middle_of_room(const Surroundings& around, Vec3 from, double reach) {
    constexpr int most_rounds = 16;
    for (int round = 0; round < most_rounds; ++round) {
        const Hits hits = sound_out(around, from, rays_for_centre, reach, {});
        const double far = usual_length(hits, 0.75);
        if (far == unlimited) return std::nullopt;
        Vec3 move;
        for (int i = 0; i < rays_for_centre; ++i) {
            const double length = std::min(hits[i] ? hits[i]->distance : far, 2 * far);
            move += spread_direction(i, rays_for_centre) * (1.5 * length / rays_for_centre);
        }
        if (length(move) < 0.03 * far || !around.is_clear(from, from + move * 1.1)) break;
        from += move;
    }
    return from;
}

/// Furniture and columns, unlike walls, floors and roofs, have some of the room behind them.
Ignored contents_of(const Surroundings& around, Vec3 centre, double reach) {
    std::vector<Vec3> viewpoints{centre};
    for (const Vec3 direction : {Vec3{0, 1, 0},
                                 {0.6, 0.5, 0.6},
                                 {0.6, 0.5, -0.6},
                                 {-0.6, 0.5, 0.6},
                                 {-0.6, 0.5, -0.6},
                                 {1, 0, 0},
                                 {-1, 0, 0},
                                 {0, 0, 1},
                                 {0, 0, -1}}) {
        const auto hit = around.cast(centre, normalized(direction), reach);
        if (hit) viewpoints.push_back(centre + (hit->point - centre) * 0.8);
    }
    const auto holds = [&around, centre, reach, viewpoints](const Surroundings::Body& body) {
        const CollisionShape& shape = body.type->collision();
        const Vec3 middle = body.pose * spall::centre(shape.bounds), offset = middle - centre;
        if (shape.parts.empty() || length(offset) > reach) return false;
        const Vec3 away = offset.x == 0 && offset.z == 0 ? Vec3{1, 0, 0} : normalized(Vec3{offset.x, 0, offset.z});
        const Vec3 behind = middle + away * (0.51 * body.depth(away));
        return std::ranges::any_of(viewpoints, [&](Vec3 from) { return around.is_clear(from, behind); });
    };
    // Most of a building is never asked about.
    return
        [&around, holds, known = std::vector<std::optional<bool>>(around.bodies.size())](std::uint32_t body) mutable {
            if (!known[body]) known[body] = holds(around.bodies[body]);
            return *known[body];
        };
}

/// How far a panel travels before the gap around it is as large as itself.
double clearing_travel(const Surroundings::Body& body, Vec3 normal) {
    return body.depth(normal) + std::sqrt(body.outline(normal)) / 4;
}

/// A bit of wall, taken to be held by its inertia alone, as the cover of a vent is in UFC 3-340-02.
struct Panel {
    double area = 0, mass_per_area = 0;
    double opens_at = 0, clear_at = 0;
    double travel = 0, speed = 0;
};

struct Room {
    double volume = 0, vent_area = 0;
    std::vector<Panel> panels;
};

/// Integrates the pressure, as the gas expands and vents adiabatically: dP/dt = -γ P (dV/dt + Cd A u) / V.
double blow_down(Room room, double peak, double tnt) {
    constexpr int most_steps = 2000;
    constexpr double choked_speed = 0.58; // As a share of the speed of sound within: (2 / (γ + 1))³.
    const double density = air_density + tnt / room.volume;
    const double sound_speed = std::sqrt(heat_ratio * (atmosphere + peak) / density);
    const double dt = 0.05 * portable::cbrt(room.volume) / sound_speed;
    double pressure = peak, impulse = 0;
    for (int step = 0; step < most_steps && pressure > 0.01 * peak; ++step) {
        double vent_area = room.vent_area, swelling = 0;
        for (Panel& panel : room.panels) {
            const double open = std::clamp((panel.travel - panel.opens_at) / (panel.clear_at - panel.opens_at), 0., 1.);
            panel.speed = std::min(panel.speed + pressure * (1 - open) / panel.mass_per_area * dt, sound_speed);
            panel.travel += panel.speed * dt;
            vent_area += panel.area * open;
            swelling += panel.area * (1 - open) * panel.speed;
        }
        const double outflow = std::min(std::sqrt(2 * pressure / density), choked_speed * sound_speed);
        impulse += pressure * dt;
        pressure -= heat_ratio * (atmosphere + pressure) * (swelling + discharge_coefficient * vent_area * outflow) /
                    room.volume * dt;
        room.volume += swelling * dt;
    }
    return impulse;
}

} // namespace

double GasPressure::impulse_on(const Surroundings::Body& body, Vec3 normal) const {
    const double mass_per_area = body.type->mass.mass / body.outline(normal);
    return std::min(impulse, std::sqrt(2 * peak * mass_per_area * clearing_travel(body, normal)));
}

std::optional<GasPressure> gas_pressure(const Target& target, const Surroundings& around, Vec3 position, double tnt,
                                        double reach) {
    const std::optional<Vec3> middle = middle_of_room(around, position, reach);
    if (!middle) return std::nullopt;
    const double usual = usual_length(sound_out(around, *middle, rays_for_centre, reach, {}), 0.5);
    if (!(usual > 0 && usual < unlimited)) return std::nullopt;
    GasPressure gas{*middle, furthest_wall * usual, contents_of(around, *middle, furthest_wall * usual)};

    Room room;
    constexpr double angle = 4 * pi / rays_for_walls;
    for (const auto& hit : sound_out(around, gas.centre, rays_for_walls, gas.reach, gas.contents)) {
        const double range = hit ? hit->distance : usual;
        room.volume += angle * range * square(range) / 3;
        if (!hit) room.vent_area += angle * square(range);
        if (!hit || range == 0) continue;
        const Surroundings::Body& body = around.bodies[hit->body];
        if (!body.type->dynamic() && !target.destructible(body.slot)) continue;
        const double facing = std::max(dot(hit->normal, gas.centre - hit->point) / range, 1 / furthest_wall);
        room.panels.push_back({angle * square(range) / facing, body.type->mass.mass / body.outline(hit->normal),
                               body.depth(hit->normal), clearing_travel(body, hit->normal)});
    }
    const double openness = room.vent_area / square(portable::cbrt(room.volume)) / fully_vented;
    if (!(openness < 1)) return std::nullopt;
    // Weibull's fit to closed chambers (1968). In a large room it would give more than the charge's heat can.
    const double loading = tnt / room.volume;
    gas.peak = std::min(2.25e6 * portable::pow(loading, 0.72), (heat_ratio - 1) * heat_of_combustion * loading);
    gas.impulse = (1 - openness) * blow_down(std::move(room), gas.peak, tnt);
    return gas;
}

} // namespace spall::damage
