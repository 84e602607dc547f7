// Plastic collapse, buckling, and the chimney that breaks as it falls.
#include "validation/rig.h"

namespace spall::validation {
namespace {

constexpr Material ductile{.density = 7850, .youngs_modulus = 200e9, .poisson_ratio = 0.3, .yield_strength = 250e6};
constexpr double section = 0.1;
constexpr double plastic_moment = ductile.yield_strength * section * section * section / 4;

/// The beam is free to shorten, so it cannot hang like a chain.
auto beam_collapses(int clamped_ends, bool uniform) {
    return [=](const Setup& setup, double factor) {
        constexpr double span = 3;
        Rig rig(setup, {});
        const Beam beam = rig.beam({}, along_x * span, section, setup.pick(8, 24), ductile);
        if (clamped_ends > 0) rig.clamp(beam);
        if (clamped_ends == 0) rig.pin(beam.segments.front(), beam.from);
        if (clamped_ends == 2) rig.guide(beam);
        if (clamped_ends < 2) rig.prop(beam.segments.back(), beam.to);
        const Mark middle = rig.mark(beam.middle(), beam.midpoint());
        const auto press = [&](double share) {
            const Vec3 load = up * (-share * factor * plastic_moment / span);
            if (!uniform) return rig.push(middle, load);
            for (const BodyId segment : beam.segments) {
                require(rig.world.apply_force(segment, load / double(beam.segments.size())));
            }
        };
        return rig.gives_way(1, 1, press, {middle}, span / 20);
    };
}

auto portal_collapses(double sideways, double downwards) {
    return [=](const Setup& setup, double factor) {
        constexpr double height = 3;
        const int segments = setup.pick(4, 10);
        Rig rig(setup, {});
        const Beam beam =
            rig.beam({section / 2, height, 0}, {2 * height - section / 2, height, 0}, section, 2 * segments, ductile);
        std::vector<Mark> marks{rig.mark(beam.middle(), beam.midpoint())};
        for (const auto& [x, end] : {std::pair{0.0, beam.segments.front()}, {2 * height, beam.segments.back()}}) {
            const Beam column = rig.beam({x, 0, 0}, {x, height - section / 2, 0}, section, segments, ductile);
            const BodyId knee = rig.box({x, height, 0}, {section, section, section}, ductile);
            rig.clamp(column);
            require(rig.world.add_bonds(std::array{BondDef{column.segments.back(), knee}, BondDef{knee, end}}));
            marks.push_back(rig.mark(knee, {x, height, 0}));
        }
        const auto press = [&](double share) {
            const double load = share * factor * plastic_moment / height;
            rig.push(marks[0], up * (-downwards * load));
            rig.push(marks[1], along_x * (sideways * load));
        };
        return rig.gives_way(1.5, 1.5, press, marks, height / 10);
    };
}

constexpr Material elastic{.density = 7850, .youngs_modulus = 210e9, .poisson_ratio = 0.3};
constexpr double bar = 0.02;
constexpr double bar_stiffness = elastic.youngs_modulus * bar * bar * bar * bar / 12;

enum class Ends { pinned, fixed_free, fixed };

auto bar_buckles(Ends ends) {
    return [=](const Setup& setup, double kilonewtons) {
        Rig rig(setup, {});
        const Beam beam = rig.beam({}, up * 2.0, bar, setup.pick(16, 32), elastic);
        if (ends == Ends::pinned) rig.pin(beam.segments.front(), beam.from);
        if (ends != Ends::pinned) rig.clamp(beam);
        const bool free = ends == Ends::fixed_free;
        const Mark top = rig.mark(free ? beam.segments.back() : rig.guide(beam, ends == Ends::pinned), beam.to);
        const Mark belly = free ? top : rig.mark(beam.middle(), beam.midpoint());
        const auto press = [&](double share) {
            rig.push(top, up * (-1000 * kilonewtons * share));
            rig.push(belly, along_x * (0.2 * kilonewtons * share));
        };
        return rig.gives_way(1, 2, press, {belly}, 0.07);
    };
}

bool column_buckles(const Setup& setup, double weight_parameter) {
    const double height = std::cbrt(weight_parameter * bar_stiffness / (elastic.density * g * bar * bar));
    Rig rig(setup, {5e-4 * g, -g, 0});
    const Beam column = rig.beam({}, up * height, bar, setup.pick(10, 24), elastic);
    rig.clamp(column);
    return rig.gives_way(0, 25, {}, {rig.mark(column.segments.back(), column.to)}, height / 12);
}

/// Where a chimney that pivots at its foot first breaks, as a share of its height, and at what lean in degrees.
std::array<double, 2> first_break(const Setup& setup, double slenderness, double strength) {
    constexpr double height = 12;
    Rig rig(setup);
    const Beam chimney = rig.beam({}, rotation_about({0, 0, 1}, -degree) * up * height, height / slenderness,
                                  setup.pick(24, 48), {.density = 1900, .tensile_strength = strength});
    rig.pin(chimney.segments.front(), chimney.from);
    while (rig.world.events().breaks.empty()) {
        if (double(rig.world.stats().steps) * setup.dt > 10) return {unlimited, unlimited};
        require(rig.world.step());
    }
    const Vec3 point = rig.world.events().breaks.front().point;
    return {length(point) / height, std::atan2(point.x, point.y) / degree};
}

Case threshold(std::string name, std::string title, double theory, std::function<bool(const Setup&, double)> is_above) {
    return {std::move(name), std::move(title), Expected::within_share(theory, 0.05), {}, std::move(is_above)};
}

} // namespace

std::vector<Case> plastic_cases() {
    return {
        threshold("plastic_simple_point", "Steel beam collapses, central load: simply supported (PL/Mp)", 4,
                  beam_collapses(0, false)),
        threshold("plastic_propped_point", "Propped (PL/Mp)", 6, beam_collapses(1, false)),
        threshold("plastic_fixed_point", "Both ends fixed (PL/Mp)", 8, beam_collapses(2, false)),
        threshold("plastic_simple_uniform", "Uniform load: simply supported (wL²/Mp)", 8, beam_collapses(0, true)),
        threshold("plastic_propped_uniform", "Propped (wL²/Mp)", 11.657, beam_collapses(1, true)),
        threshold("plastic_fixed_uniform", "Both ends fixed (wL²/Mp)", 16, beam_collapses(2, true)),
        threshold("portal_sway", "Portal frame collapses: load at the eaves (Hh/Mp)", 4, portal_collapses(1, 0)),
        threshold("portal_beam", "Load at midspan (Vh/Mp)", 4, portal_collapses(0, 1)),
        threshold("portal_combined", "Both at once (Hh/Mp)", 3, portal_collapses(1, 1)),
    };
}

std::vector<Case> buckling_cases() {
    constexpr double euler = pi * pi * bar_stiffness / 4 / 1000;
    return {
        threshold("euler_pinned", "A 2 m steel bar buckles: pinned (kN)", euler, bar_buckles(Ends::pinned)),
        threshold("euler_fixed_free", "Fixed and free (kN)", euler / 4, bar_buckles(Ends::fixed_free)),
        threshold("euler_fixed", "Both ends fixed (kN)", euler * 4, bar_buckles(Ends::fixed)),
        threshold("greenhill", "A column buckles under its own weight (wL³/EI)", 7.837, column_buckles),
    };
}

std::vector<Case> chimney_cases() {
    return {
        {"chimney_break_height",
         "A falling mortared chimney, H/w = 24, breaks at (share of H)",
         {0.37, 0.333, 0.501},
         [](const Setup& setup) { return first_break(setup, 24, 0.25e6)[0]; }},
        {"chimney_first_tension", "Lean at which one with H/w = 10 first feels tension (°)",
         Expected::within_share(13.9, 0.05), [](const Setup& setup) { return first_break(setup, 10, 1)[1]; }},
    };
}

} // namespace spall::validation
