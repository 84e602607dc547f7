// A scene file's "quake" events.
#include "core/lists.h"
#include "player/player_state.h"

namespace spall {
namespace {

constexpr auto unit_names = std::to_array<std::string_view>({"g", "m/s2", "cm/s2"});
constexpr std::array unit_sizes{standard_gravity, 1.0, 0.01};

GroundMotion::Sample read_sample(const Json& row) {
    const std::vector<double> numbers = row.numbers(4);
    return {numbers[0], {numbers[1], numbers[2], numbers[3]}};
}

GroundMotion read_record(const Json& given, SceneReader& reader, Vec3 direction) {
    reader.warn_no_effect(given, {"duration", "seed"}, "the motion is that of the record");
    const auto unit =
        given["unit"] ? std::optional(unit_sizes[given["unit"].choice("unit", unit_names)]) : std::nullopt;
    if (const Json file = given["file"]) {
        if (given["samples"]) file.fail("give either a \"file\" or \"samples\"");
        if (!reader.options.read_record) file.fail("no files can be read here; give \"samples\"");
        // A record that is scaled to a peak needs no unit.
        const RecordOptions options{direction, given["peak_g"] ? unit.value_or(1) : unit};
        return value_of(reader.options.read_record(std::string(file.text()), options), file.place());
    }
    reader.warn_no_effect(given, {"direction"}, "each sample has its own");
    GroundMotion motion{mapped(given["samples"].elements(), read_sample)};
    for (GroundMotion::Sample& sample : motion.samples) sample.acceleration *= unit.value_or(1);
    return motion;
}

} // namespace

SceneAction read_quake(const Json& given, SceneReader& reader) {
    given.allow_keys({"peak_g", "duration", "seed", "direction", "file", "samples", "unit"});
    const Vec3 direction = given["direction"] ? given["direction"].direction() : Vec3{};
    const double peak = standard_gravity * given["peak_g"].positive_or(0, 100);
    GroundMotion motion;
    if (given["file"] || given["samples"]) {
        motion = read_record(given, reader, direction);
        double own = 0;
        for (const GroundMotion::Sample& sample : motion.samples) own = std::max(own, length(sample.acceleration));
        if (own == 0) given.fail("the ground never moves in this record");
        for (GroundMotion::Sample& sample : motion.samples) sample.acceleration *= peak > 0 ? peak / own : 1;
    } else {
        if (peak == 0) given.fail("give a \"peak_g\" for a made-up quake, or a record as a \"file\" or \"samples\"");
        reader.warn_no_effect(given, {"unit"}, "there is no record");
        const QuakeDef usual;
        motion = value_of(make_quake({peak, given["duration"].number_or(usual.duration, 1, 600),
                                      given["seed"].whole_or(usual.seed), direction}));
    }
    return [motion = std::move(motion)](ScenePlayer& player) {
        PlayerState& state = PlayerState::of(player);
        const auto can_move = [&](BodyId body) { return state.world.info(body)->motion == Motion::dynamic; };
        if (state.town.has_exact_building()) {
            state.warn(
                concat(state.acting, ": has no effect on a building under the exact rule; give it \"true_loads\""));
        } else if (state.world.vehicles().empty() && std::ranges::none_of(state.world.bodies(), can_move)) {
            state.warn_no_effect("there is nothing that can move");
        }
        return state.world.shake(motion);
    };
}

} // namespace spall
