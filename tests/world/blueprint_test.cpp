#include "scenes/rigid_scenes.h"
#include "support/worlds.h"
#include "world/blueprint.h"

#include <set>

namespace spall::test {
namespace {

TEST(Blueprint, SharesTheGeometryOfEqualBondsAndOfNoOthers) {
    const Asset wall = scenes::breakable_wall(60, 30).asset;
    BodyPlanner planner;
    Blueprint whole = must(Blueprint::begin(wall, {})), apart = whole;
    must(whole.extend(wall, planner, SIZE_MAX));
    while (!apart.covers(wall)) must(apart.extend(wall, planner, 1));
    std::set<const BondGeometry*> distinct;
    for (std::size_t i = 0; i < whole.bonds.size(); ++i) {
        const BondGeometry &shared = *whole.bonds[i].geometry, &own = *apart.bonds[i].geometry;
        ASSERT_TRUE(shared.frame_a == own.frame_a && shared.frame_b == own.frame_b);
        ASSERT_TRUE(shared.law.stiffness == own.law.stiffness && shared.law.capacity == own.law.capacity);
        distinct.insert(&shared);
    }
    EXPECT_LT(distinct.size(), whole.bonds.size() / 2);

    for (std::size_t i = 0; i < whole.bonds.size(); i += 2) whole.bonds[i].own_law().capacity[0] = 1;
    for (std::size_t i = 1; i < whole.bonds.size(); i += 2) ASSERT_GT(whole.bonds[i].geometry->law.capacity[0], 1);
}

} // namespace
} // namespace spall::test
