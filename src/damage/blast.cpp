#include "damage/blast.h"

#include "asset/checks.h"
#include "core/disjoint_sets.h"
#include "damage/gas_pressure.h"

namespace spall::damage {
namespace {

constexpr double most_tnt = 1e9;
constexpr double air_impedance = 415;     // Pa·s/m
constexpr double detonation_speed = 6900; // m/s

/// Sums the pushes on one body's facets.
struct Tally {
    Vec3 impulse, angular_impulse, moment;
    double pressing = 0; ///< The sum of their sizes.
    double energy = 0, squared_impulse = 0;
    double arrival = unlimited, duration = 0;

    void add(Vec3 arm, Vec3 push, double lasting) {
        const double size = length(push);
        impulse += push;
        angular_impulse += cross(arm, push);
        moment += arm * size;
        pressing += size;
        duration += lasting * size;
    }

    Pulse pulse(BodyId body) const {
        return {.body = body,
                .impulse = impulse,
                .angular_impulse = angular_impulse,
                .point = moment / pressing,
                .duration = duration / pressing,
                .squared_impulse = squared_impulse};
    }
};

class Loader {
public:
    Loader(const Target& target, const Surroundings& around, const ExplosionDef& def)
        : target_(target), around_(around), def_(def) {}

    /// A facet of solid angle Ω at the distance d takes J Ω / 4π × (1 - d² / R²), away from the blast.
    Tally share_of_impulse(std::uint32_t index) {
        const Surroundings::Body& body = around_.bodies[index];
        Tally tally;
        for (const Facet& facet : exposed(index, def_.position, def_.radius, 0, {})) {
            const Vec3 offset = facet.point - def_.position;
            const double share = facet.solid_angle / (4 * pi) * (1 - length_squared(offset) / square(def_.radius));
            tally.add(facet.point - body.pose.position, normalized(offset) * (def_.impulse * share), 0);
        }
        return tally;
    }

    Tally shock(std::uint32_t index, const Charge& charge) {
        const Surroundings::Body& body = around_.bodies[index];
        // The wave engulfs a loose body, so the side-on pressure cancels.
        const bool is_held = !body.type->dynamic() || target_.bond_graph().holds(body.slot);
        Tally tally;
        for (const Facet& facet : exposed(index, def_.position, charge.reach(), charge.radius() / 2, {})) {
            const Vec3 offset = def_.position - facet.point;
            Airblast wave = charge.at(length(offset));
            if (!is_held) wave.incident_impulse = 0;
            // A light sheet gives way with the air, and so reflects less (Taylor).
            const double fastest = std::min(wave.reflected_pressure / air_impedance, detonation_speed);
            const double impulse = std::min(impulse_on_face(wave, dot(facet.normal, normalized(offset))),
                                            fastest * body.type->mass.mass / body.outline(facet.normal));
            press(tally, body, facet, impulse, 2 * wave.reflected_impulse / wave.reflected_pressure);
            tally.arrival = std::min(tally.arrival, wave.arrival);
        }
        return tally;
    }

    Tally gas(std::uint32_t index, const GasPressure& gas) {
        const Surroundings::Body& body = around_.bodies[index];
        Tally tally;
        if (length(body.pose.position - gas.centre) > gas.reach + body.type->collision().reach) return tally;
        for (const Facet& facet : exposed(index, gas.centre, gas.reach, 0, gas.contents)) {
            if (gas.contents(index)) break;
            const double impulse = gas.impulse_on(body, facet.normal);
            press(tally, body, facet, impulse, 2 * impulse / gas.peak);
        }
        return tally;
    }

private:
    std::span<const Facet> exposed(std::uint32_t index, Vec3 eye, double reach, double finest, const Ignored& ignored) {
        const Surroundings::Body& body = around_.bodies[index];
        if (def_.shielding && around_.hides_from_afar(index, eye, ignored)) return {};
        find_facets(body, eye, reach, finest, facets_);
        // A wave spills into a shallow recess. That costs more rays, and matters only to a pane behind its reveal.
        const bool spills = def_.tnt > 0 && target_.destructible(body.slot) != nullptr;
        if (const auto holes = target_.holes(body.slot)) {
            const Pose to_shape = inverse(body.type->frame_pose(body.pose));
            std::erase_if(facets_, [&](const Facet& facet) { return holes->is_open_at(to_shape * facet.point); });
        }
        std::erase_if(facets_, [&](const Facet& facet) {
            const Vec3 point = just_outside(facet, body), mouth = point + facet.normal * (body.type->size() / 4);
            if (def_.shielding) {
                return !around_.is_clear(eye, point, ignored) &&
                       !(spills && around_.is_clear(eye, mouth, ignored) && around_.is_clear(mouth, point, ignored));
            }
            return ray_cast(body.type->collision(), body.pose, eye, normalized(point - eye), length(point - eye))
                .has_value();
        });
        return facets_;
    }

    void press(Tally& tally, const Surroundings::Body& body, const Facet& facet, double impulse, double lasting) const {
        if (impulse <= 0) return;
        tally.add(facet.point - body.pose.position, facet.normal * (-impulse * facet.area), lasting);
        const double squared = square(impulse) * facet.area;
        tally.squared_impulse += squared;
        // A sudden impulse i gives a wall of mass μ the energy i² / 2μ.
        if (const auto destructible = target_.destructible(body.slot))
            tally.energy += squared * destructible->specimen.straining_share(lasting) * body.outline(facet.normal) /
                            (2 * body.type->mass.mass);
    }

    const Target& target_;
    const Surroundings& around_;
    const ExplosionDef& def_;
    std::vector<Facet> facets_;
};

/// Counts the steps within a bonded structure from the wave's first touch. Otherwise the end of a step could fall
/// between two neighbours, and shear them apart.
void set_delays(const Target& target, std::span<Pulse> pulses, std::span<const double> arrivals) {
    Slot slots = 0;
    for (const Pulse& pulse : pulses) slots = std::max(slots, pulse.body.index + 1);
    DisjointSets structures(slots);
    const BondGraph& graph = target.bond_graph();
    for (const Pulse& pulse : pulses) {
        graph.for_each_link(pulse.body.index, [&](Slot link, Slot other) {
            if (graph.intact(link) && other < slots && !graph.anchor(other)) structures.join(pulse.body.index, other);
        });
    }
    std::vector<double> touched(slots, unlimited);
    for (std::size_t i = 0; i < pulses.size(); ++i) {
        double& first = touched[structures.root(pulses[i].body.index)];
        first = std::min(first, arrivals[i]);
    }
    const double dt = target.settings().dt;
    for (std::size_t i = 0; i < pulses.size(); ++i) {
        const double first = touched[structures.root(pulses[i].body.index)];
        pulses[i].delay = std::uint64_t(first / dt) + std::uint64_t((arrivals[i] - first) / dt);
    }
}

} // namespace

Status check_explosion(const ExplosionDef& def) {
    return first_failure({check_vector("position", def.position, limits::coordinate),
                          check_range("impulse", def.impulse, 0, limits::load),
                          check_positive("radius", def.radius, limits::coordinate),
                          def.tnt == 0 ? Status{} : check_range("tnt", def.tnt, 1e-9, most_tnt)});
}

double reach_of(const ExplosionDef& def) { return def.tnt > 0 ? Charge(def.tnt).reach() : def.radius; }

double impulse_on_face(const Airblast& wave, double cosine) {
    return wave.reflected_impulse * square(cosine) + wave.incident_impulse * square(1 - cosine);
}

std::vector<Pulse> blast_pulses(const Target& target, const Surroundings& around, const ExplosionDef& def) {
    Loader loader(target, around, def);
    const Charge charge(def.tnt);
    const auto gas = def.tnt > 0 && def.shielding ? gas_pressure(target, around, def.position, def.tnt, charge.reach())
                                                  : std::nullopt;
    std::vector<Pulse> pulses;
    std::vector<double> arrivals;
    for (std::uint32_t index = 0; index < around.bodies.size(); ++index) {
        const Surroundings::Body& body = around.bodies[index];
        const bool is_destructible = target.destructible(body.slot) != nullptr;
        if (!body.type->dynamic() && !is_destructible) continue;
        std::array tallies{def.tnt > 0 ? loader.shock(index, charge) : loader.share_of_impulse(index),
                           gas ? loader.gas(index, *gas) : Tally{}};
        auto& [first, second] = tallies;
        if (first.pressing + second.pressing == 0) continue;
        // Its pieces would miss a second pulse.
        if (is_destructible && second.pressing > 0) {
            first.add(second.moment / second.pressing, second.impulse, 0);
            first.energy += std::exchange(second, {}).energy;
        }
        if (first.arrival == unlimited)
            first.arrival = def.tnt > 0 ? charge.at(length(body.pose.position - def.position)).arrival : 0;
        for (const Tally& tally : tallies) {
            if (tally.impulse == Vec3{}) continue;
            pulses.push_back(tally.pulse(target.id(body.slot)));
            if (def.tnt > 0) pulses.back().energy = tally.energy;
            arrivals.push_back(first.arrival);
        }
    }
    set_delays(target, pulses, arrivals);
    return pulses;
}

} // namespace spall::damage
