// A generated frame that loses columns, beside OpenSees. docs/validation.md describes the reference model.
#include "support/worlds.h"

#include "core/lists.h"

#include <spall/building_recipe.h>
#include <spall/town_bodies.h>

namespace spall::test {
namespace {

/// Three storeys of columns, beams and slabs, without the ground floor's columns within `reach` of the middle of its
/// north side.
struct BareFrame {
    BareFrame(World empty, double reach) : world(std::move(empty)) {
        static const Asset asset = must(building_asset(must(Building::create(must(generate_building(
            {.width = 10, .depth = 6, .storeys = 3, .roof = RoofType::flat, .furniture = false, .frame = true}))))));
        const std::vector<BodyId> bodies = must(world.bodies(must(world.add(asset))));
        std::vector<BodyId> gone;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const Piece& piece = asset.pieces[i];
            const Vec3 place = piece.pose.position;
            const auto is = [&](const char* member) { return piece.name.find(member) != std::string::npos; };
            const bool is_lost = is("storey0/column") && place.z > 2 && std::abs(place.x) < reach;
            const bool is_slab = !piece.fixed && (is("/floor") || is("/slab"));
            if (is_lost || !(piece.fixed || is_slab || is("/column") || is("/beam"))) gone.push_back(bodies[i]);
            if (is_slab) slabs.push_back(bodies[i]);
            if (is("storey1/column/north/1") && place.y < height)
                std::tie(above, height) = std::pair(bodies[i], place.y);
        }
        must(world.remove(gone));
    }

    /// Of the column above the gap, once gravity has risen to `factor` times its own in a second, and stayed for one.
    double sag_under(double factor) {
        for (int step = 1; step <= 120; ++step) {
            must(world.set_gravity({0, -g * factor * std::min(1.0, step / 60.0), 0}));
            run(world, 1);
        }
        return world.contains(above) ? height - position_of(world, above).y : unlimited;
    }

    World world;
    std::vector<BodyId> slabs;
    BodyId above;
    double height = unlimited;
};

class SlowFrame : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(SlowFrame);

TEST_P(SlowFrame, BridgesALostColumnUpToTheLoadThatOpenSeesFinds) {
    constexpr double factor = 6.9, sag = 0.3;
    EXPECT_LT(BareFrame(make_world(), 1).sag_under(1), 0.0073);
    EXPECT_LT(BareFrame(make_world(), 1).sag_under(0.7 * factor), sag);
    EXPECT_GT(BareFrame(make_world(), 1).sag_under(1.3 * factor), sag);
}

TEST_P(SlowFrame, WithoutARowBearsAsLittleAsOpenSeesFindsAndComesDownInSlabs) {
    constexpr double factor = 0.24, sag = 0.15;
    EXPECT_LT(BareFrame(make_world(), 6).sag_under(0.7 * factor), sag);
    EXPECT_GT(BareFrame(make_world(), 6).sag_under(1.3 * factor), sag);

    BareFrame frame(make_world(), 6);
    run_for(frame.world, 5);
    EXPECT_GT(frame.height - position_of(frame.world, frame.above).y, 2);
    const auto hangs_on = [&](BodyId slab) {
        const auto is_intact = [&](BondId bond) { return !must(frame.world.state(bond)).broken; };
        return frame.world.contains(slab) && std::ranges::count_if(must(frame.world.bonds(slab)), is_intact) >= 2;
    };
    EXPECT_GT(double(std::ranges::count_if(frame.slabs, hangs_on)), 0.9 * double(frame.slabs.size()));
}

TEST(SlowDeepFrame, StandsWithoutAnOuterRowAsInOpenSees) {
    const Asset asset = must(building_asset(must(Building::create(must(generate_building(
        {.width = 14, .depth = 9, .storeys = 3, .roof = RoofType::flat, .furniture = false, .frame = true}))))));
    World world;
    const std::vector<BodyId> bodies = must(world.bodies(must(world.add(asset))));
    std::vector<std::size_t> edge;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const auto is = [&](const char* member) { return asset.pieces[i].name.starts_with(member); };
        if (is("storey0/beam/north")) edge.push_back(i);
        if (is("storey0/wall") || is("storey0/partition") || is("storey0/stairs") ||
            (is("storey0/column") && asset.pieces[i].pose.position.z > 3.5))
            must(world.remove(bodies[i]));
    }
    run_for(world, 1.5);
    double sag = 0;
    for (const std::size_t i : edge)
        sag = std::max(sag, asset.pieces[i].pose.position.y - position_of(world, bodies[i]).y);
    // OpenSees finds 47 mm, with the infill only as weight.
    EXPECT_LT(sag, 0.047);
    EXPECT_GT(sag, 0.002);
}

} // namespace
} // namespace spall::test
