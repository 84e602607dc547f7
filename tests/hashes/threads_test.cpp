// Scenes large enough that every stage of a step is shared among threads.
#include "core/algebra.h"
#include "scenes/rigid_scenes.h"
#include "support/turn_taking_tasks.h"
#include "support/worlds.h"

namespace spall::test {
namespace {

WorldStats expect_same_bits(const scenes::RigidScene& scene, int steps) {
    std::vector<World> worlds;
    for (const WorldDef& def :
         {WorldDef{.threads = 1}, WorldDef{.threads = 3}, WorldDef{.tasks = std::make_shared<TurnTakingTasks>(9)}}) {
        World& world = worlds.emplace_back(must(World::create(scenes::world_def(scene, def))));
        must(world.add(scene.asset));
        for (int step = 0; step < steps; ++step) must(scenes::step(scene, world));
        EXPECT_EQ(world.state_hash(), worlds.front().state_hash());
        EXPECT_EQ(world.events().hits.size(), worlds.front().events().hits.size());
    }
    return worlds.front().stats();
}

TEST(Threads, ShareAPileWithoutChangingItsBits) {
    scenes::RigidScene scene = scenes::pile(26, 7);
    // Packed closer, they all touch at once.
    for (Piece& piece : scene.asset.pieces) piece.pose.position = scaled(piece.pose.position, {0.7, 0.6, 0.7});
    EXPECT_GT(expect_same_bits(scene, 12).contacts, 4096U);
}

TEST(Threads, ShareHousesUnderAVolleyWithoutChangingTheirBits) {
    scenes::RigidScene scene = scenes::town(1500);
    scene.shots.resize(5);
    for (scenes::Shot& shot : scene.shots) shot.step = 1;
    EXPECT_GT(expect_same_bits(scene, 6).broken_bonds, 50U);
}

} // namespace
} // namespace spall::test
