// What a damage event costs in a small town and in a large one.
#include "core/random.h"
#include "core/text.h"
#include "registry.h"

#include <spall/building_recipe.h>
#include <spall/town.h>

namespace spall::bench {
namespace {

constexpr int lot_pitch = 1800, hits_per_building = 4, buildings_per_round = 100;
constexpr int events_per_round = hits_per_building * buildings_per_round;

Result<std::vector<Building>> make_designs() {
    std::vector<Building> designs;
    for (int i = 0; i < 25; ++i) {
        Result<BuildingDef> def = generate_building({.seed = static_cast<std::uint64_t>(i),
                                                     .width = 9.0 + i % 5,
                                                     .depth = 7.0 + i % 4,
                                                     .storeys = 2 + i % 3,
                                                     .roof = static_cast<RoofType>(i / 3 % 3)});
        if (!def) return def.error();
        Result<Building> building = Building::create(*std::move(def));
        if (!building) return building.error();
        designs.push_back(*std::move(building));
    }
    return designs;
}

/// One town. Each round hits 100 buildings from all over it and then mends them, so every town takes like damage.
class Trial {
public:
    Trial(const std::vector<Building>& designs, int count) : count_(count) {
        while (side_ * side_ < count) ++side_;
        for (int lot = 0; lot < count; ++lot) {
            const Building& design = designs[static_cast<std::size_t>(lot) % designs.size()];
            row.pieces += design.def().parts.size();
            row.passed = row.passed && town_.add(static_cast<Town::Lot>(lot), {design, {position(lot), 90 * lot}, {}});
        }
        row.benchmark = concat("building-damage ", count);
    }

    void run_round() {
        std::vector<DamageEvent> events;
        const int stride = std::max(1, count_ / buildings_per_round);
        for (int i = 0; i < buildings_per_round; ++i) {
            const int lot = (i * stride + static_cast<int>(random_.below(static_cast<std::uint32_t>(stride)))) % count_;
            for (int hit = 0; hit < hits_per_building; ++hit) {
                const Centimetres offset = random_.in_box({-600, 0, -500}, {600, 400, 500}).as<std::int32_t>();
                events.push_back({position(lot) + offset, 400, 3000, random_.bits()});
            }
        }
        std::vector<Town::Lot> damaged;
        time_run(row, [&] {
            for (const DamageEvent& event : events) {
                for (const Town::Change& change : *town_.apply_damage(event)) {
                    damaged.push_back(change.lot);
                    parts_lost += static_cast<double>(change.timeline.size());
                }
            }
        });
        for (const Town::Lot lot : damaged) {
            Town::Site site = *town_.remove(lot);
            site.damage = {};
            row.passed = row.passed && town_.add(lot, std::move(site));
        }
    }

    Row row;
    double parts_lost = 0;

private:
    Centimetres position(int lot) const { return {lot % side_ * lot_pitch, 0, lot / side_ * lot_pitch}; }

    Town town_;
    Random random_{1};
    int count_, side_ = 1;
};

Result<std::vector<Row>> run(const Options& options) {
    const auto designs = make_designs();
    if (!designs) return designs.error();
    std::array trials{Trial(*designs, 100), Trial(*designs, 10'000)};
    for (int round = 0; round < (options.steps > 0 ? options.steps : 20); ++round) {
        for (Trial& trial : trials) trial.run_round();
    }
    std::vector<Row> rows;
    for (const Trial& trial : trials) {
        Row& row = rows.emplace_back(trial.row);
        const double ratio = row.cpu_ms / trials[0].row.cpu_ms;
        for (double* time : {&row.mean_ms, &row.worst_ms, &row.cpu_ms}) *time /= events_per_round;
        row.runs *= events_per_round;
        row.passed = row.passed && ratio <= 2;
        row.quality = concat(std::round(trial.parts_lost / row.runs), " parts lost per event, at ",
                             std::round(100 * ratio), "% of the cost among 100");
        row.figures = {{"cost_ratio", ratio}};
    }
    return rows;
}

const Registration building_damage({"building-damage", run});

} // namespace
} // namespace spall::bench
