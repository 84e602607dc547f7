// Models that were cut beforehand from one solid, beside the same as destructible bodies.
#include "support/worlds.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/lists.h"
#include "core/random.h"
#include "geometry/shape_mesh.h"

#include <spall/destructible.h>

namespace spall::test {
namespace {

const Box block{{0.5, 0.3, 0.2}};

Asset cut(const Box& box, int pieces, const Material& material) {
    return must(fracture(shape_mesh(box), {.pieces = pieces, .material = material}));
}

/// The mass of the heaviest group of bodies that bonds hold together. Balls do not count.
double largest_piece(const World& world) {
    const std::vector<BodyId> bodies = world.bodies();
    DisjointSets groups(bodies.back().index + 1);
    for (const BodyId body : bodies) {
        for (const BondId id : must(world.bonds(body))) {
            if (const BondState bond = must(world.state(id)); !bond.broken) groups.join(bond.a.index, bond.b.index);
        }
    }
    std::vector<double> masses(bodies.back().index + 1);
    for (const BodyId body : bodies) {
        const BodyInfo info = must(world.info(body));
        if (!std::holds_alternative<Sphere>(*info.shape)) masses[groups.root(body.index)] += info.mass.mass;
    }
    return std::ranges::max(masses);
}

TEST(Solids, BreakAlikeWhetherCutBeforehandOrNot) {
    for (const auto& [material, pieces, hard] : {std::tuple(materials::stone, 60, 8.0),
                                                 {materials::stone, 4, 8.0},
                                                 {materials::ceramic, 60, 16.0},
                                                 {materials::ceramic, 60, 40.0}}) {
        const Asset asset = cut(block, pieces, material);
        const double mass = material.density * 0.5 * 0.3 * 0.2;
        Random random(5);
        std::array<double, 2> sums{};
        // Nine falls and nine balls, of which the first of each is far too gentle.
        for (int shot = 0; shot < 18; ++shot) {
            const bool falls = shot < 9;
            const double speed = shot % 9 == 0 ? 0.8 : hard * random.uniform(1, 1.5);
            const Quat rotation = random.rotation();
            const Vec3 position{0, falls ? 0.32 : 5, 0}, velocity{0, falls ? -speed : 0, 0};
            const Vec3 from = position + random.in_box({-0.05, -0.05, 0.4}, {0.05, 0.05, 0.4});
            for (std::size_t whole = 0; whole < 2; ++whole) {
                World world = cpu_world({.gravity = {}});
                if (whole == 1) must(world.add_destructible({block, position, rotation, velocity, {}, material}, {}));
                if (whole == 0) must(world.add(asset, {position, rotation, velocity}));
                if (!falls) must(world.fire({.from = from, .velocity = {0, 0, -3 * speed}, .radius = 0.06}));
                run(world, 20);
                const double share = largest_piece(world) / mass;
                EXPECT_EQ(share < 0.999, shot % 9 != 0) << pieces << " " << shot << " " << whole;
                sums[whole] += shot % 9 != 0 ? share : 0;
            }
        }
        EXPECT_NEAR(sums[0], sums[1], 0.25 * sums[1]) << pieces;
    }
}

class StruckSolids : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(StruckSolids);

/// Strikes a slab eight times, from `gentle`, which must leave it whole, and then from `hard` to four times that.
void expect_alike(const std::function<World()>& make, const Material& material, bool fixed, double gentle, double hard,
                  const std::function<void(World&, Vec3 at, double strength)>& strike) {
    const Box slab{{0.6, 0.6, 0.05}};
    const Vec3 grain{material.kind == MaterialKind::wood ? 1.0 : 0.0, 0, 0};
    const Pattern pattern = grain == Vec3{} ? Pattern::uniform : Pattern::splinter;
    Asset asset =
        must(fracture(shape_mesh(slab), {.pieces = 40, .material = material, .pattern = pattern, .grain = grain}));
    for (Piece& piece : asset.pieces) piece.fixed = fixed && piece.pose.position.y < -0.24;
    const BodyDef whole{slab, {}, {}, {}, {}, material, fixed ? Motion::fixed : Motion::dynamic};
    Random random(3);
    std::array<double, 2> sums{};
    for (int shot = 0; shot < 8; ++shot) {
        const Vec3 at = random.in_box({-0.1, -0.1, 0.025}, {0.1, 0.1, 0.025});
        for (std::size_t is_whole = 0; is_whole < 2; ++is_whole) {
            World world = make();
            BodyDef def = whole;
            def.grain = grain;
            is_whole == 1 ? void(must(world.add_destructible(def, {}))) : void(must(world.add(asset)));
            strike(world, at, shot == 0 ? gentle : hard * (0.5 + shot / 2.0));
            run(world, 3);
            const double share = largest_piece(world) / (material.density * 0.6 * 0.6 * 0.05);
            EXPECT_EQ(share < 0.999, shot > 0) << shot << " " << is_whole;
            sums[is_whole] += shot > 0 ? share : 0;
        }
    }
    EXPECT_NEAR(sums[0], sums[1], 0.25 * sums[1]);
}

void throw_ball(World& world, Vec3 at, double speed) {
    must(world.fire({.from = at + Vec3{0, 0, 0.061}, .velocity = {0, 0, -speed}, .radius = 0.06}));
}

TEST_P(StruckSolids, BreakAlikeWhenFixed) {
    expect_alike([&] { return make_world(empty_space); }, materials::stone, true, 0.6, 8, throw_ball);
}

void set_off(World& world, Vec3 at, double tnt) { must(world.explode({.position = at + Vec3{0, 0, 0.6}, .tnt = tnt})); }

TEST_P(StruckSolids, BreakAlikeUnderACharge) {
    expect_alike([&] { return make_world(empty_space); }, materials::concrete, false, 0.001, 0.3, set_off);
}

TEST_P(StruckSolids, OfWoodBreakAlikeUnderABall) {
    expect_alike([&] { return make_world(empty_space); }, materials::wood, false, 3, 10, throw_ball);
}

TEST(Solids, OfWoodSplitAlongTheGrainUnderABallButNotOnLanding) {
    BodyDef board{.shape = Box{{1, 0.5, 0.03}}, .material = materials::wood, .grain = {1, 0, 0}};
    World struck = cpu_world(empty_space);
    must(struck.add_destructible(board, {}));
    throw_ball(struck, {0.1, 0.05, 0.015}, 8);
    run(struck, 1);
    ASSERT_EQ(struck.events().fractures.size(), 1U);
    for (const BodyId half : struck.events().fractures[0].pieces)
        EXPECT_NEAR(extent(bounds_around(must(struck.info(half)).mesh->positions)).x, 1, 1e-6);

    World dropped;
    board.position = {0, 2, 0};
    board.rotation = rotation_about({1, 0, 0}, 1.2);
    const BodyId whole = must(dropped.add_destructible(board, {}));
    run_for(dropped, 2);
    EXPECT_TRUE(dropped.contains(whole));
}

TEST(Wood, HasItsWholeShearStrengthAlongTheFibresAndLessAcrossThem) {
    for (const auto& [way, strength] : {std::pair(Vec3{1, 0, 0}, 4e6), {{0, 0, 1}, 4e6 * std::sqrt(0.4 / 24)}}) {
        World world = cpu_world(empty_space);
        BodyDef block{.shape = Box{{0.2, 0.02, 0.1}}, .material = materials::wood, .grain = {1, 0, 0}};
        const BodyId top = must(world.add_body(block));
        block.position.y = -0.02;
        block.motion = Motion::fixed;
        const BondId bond = must(world.add_bond({top, must(world.add_body(block))}));
        for (int step = 0; step < 30; ++step) {
            must(world.apply_force(top, way * (0.5 * strength * 0.02), Vec3{0, -0.01, 0}));
            run(world, 1);
        }
        EXPECT_NEAR(must(world.state(bond)).load.utilisation, 0.5, 0.02);
    }
}

TEST(Solids, OfWoodBreakAlikeUnderACharge) {
    expect_alike([] { return cpu_world(empty_space); }, materials::wood, false, 0.001, 1, set_off);
}

TEST(Solids, BreakAlikeUnderAnImpactAndKeepItsMomentum) {
    expect_alike([] { return cpu_world(empty_space); }, materials::stone, false, 1, 150,
                 [](World& world, Vec3 at, double impulse) {
                     const BodyId body = world.raycast({.from = at + Vec3{0, 0, 1}, .direction = {0, 0, -1}})->body;
                     must(world.apply_impact(body, {0, 0, -impulse}, at));
                     EXPECT_TRUE(near(Totals(world).momentum, {0, 0, -impulse}, 1e-3 * impulse));
                 });
}

TEST(Solids, PassABlastsPushOnToTheShardsOfALargePiece) {
    std::vector<Vec3> momenta;
    for (const bool breaks : {true, false}) {
        World world = cpu_world(empty_space);
        must(world.add(cut(block, 3, materials::stone), {.breaks_under_load = breaks}));
        must(world.explode({.position = {0, 0, 0.6}, .tnt = 2}));
        run(world, 2);
        EXPECT_EQ(world.stats().bodies > 3, breaks);
        momenta.push_back(Totals(world).momentum);
    }
    EXPECT_TRUE(near(momenta[0], momenta[1], 1e-3 * length(momenta[1])));
}

TEST(Solids, AreNotBrokenByBeingSetDown) {
    const Box beam{{3, 0.3, 0.3}};
    World world;
    must(world.add(cut(beam, 6, materials::stone), {.position = {0, 0.18, 0}}));
    must(world.add_destructible({beam, {0, 0.18, 2}, {}, {}, {}, materials::stone}, {}));
    const std::size_t bodies = world.stats().bodies;
    run(world, 30);
    EXPECT_EQ(world.stats().bodies, bodies);
    EXPECT_EQ(world.stats().broken_bonds, 0U);
}

TEST_P(StruckSolids, KeepMassAndMomentumAndGainNoEnergy) {
    World world = make_world(empty_space);
    must(world.add(cut(block, 8, materials::stone)));
    must(world.fire({.from = {0.1, 0.03, 0.3}, .velocity = {0, 0, -45}, .radius = 0.05}));
    const Totals before(world);
    double dust = 0;
    for (int step = 0; step < 3; ++step) {
        run(world, 1);
        dust += sum_of(world.events().crushes, &CrushEvent::mass);
    }
    const Totals after(world);
    EXPECT_GT(world.stats().bodies, 9U);
    EXPECT_NEAR(after.mass + dust, before.mass, 1e-6);
    EXPECT_TRUE(near(after.momentum, before.momentum, 1e-3 * length(before.momentum)));
    EXPECT_LT(after.kinetic_energy, before.kinetic_energy / 2);
}

TEST(Solids, CanBeBrokenByLoadsAgainOnceTheyHaveTumbled) {
    World world = cpu_world(empty_space), resumed;
    const InstanceId solid = must(world.add(cut(block, 60, materials::stone)));
    must(world.fire({.from = {0.2, 0, 0.2}, .velocity = {0, 0, -20}, .radius = 0.05}));
    run(world, 20);
    must(resumed.resume(must(world.save())));
    const auto is_intact = [&](BondId bond) { return world.state(bond) && !world.state(bond)->broken; };
    const BondState bond = must(world.state(filtered(must(world.bonds(solid)), is_intact).at(0)));
    for (World* each : {&world, &resumed}) {
        run(*each, 45);
        const std::size_t broken = each->stats().broken_bonds;
        const Vec3 apart = normalized(position_of(*each, bond.b) - position_of(*each, bond.a));
        must(each->apply_impulse(bond.a, apart * -2000.0));
        must(each->apply_impulse(bond.b, apart * 2000.0));
        run(*each, 1);
        EXPECT_GT(each->stats().broken_bonds, broken);
    }
    EXPECT_EQ(resumed.state_hash(), world.state_hash());
}

TEST(Solids, HaveALargePieceCutWhereABallHitsItWithinTheLimit) {
    Asset wall = cut(Box{{6, 2, 0.3}}, 6, materials::concrete);
    wall.pieces[0].fixed = true;
    const Vec3 from = wall.pieces[1].pose.position + Vec3{0, 0, 0.4};
    for (const auto& [speed, limit, breaks] : {std::tuple(55.0, 2000U, true), {55.0, 0U, false}, {2.0, 2000U, false}}) {
        World server = cpu_world({.gravity = {}, .ground = false, .debris = {.second_fracture_limit = limit}});
        World follower = cpu_world({.gravity = {}, .ground = false, .follower = true});
        const InstanceId instance = must(server.add(wall));
        must(follower.add(wall));
        const BodyId ball = must(server.fire({.from = from, .velocity = {0, 0, -speed}}));
        for (int step = 0; step < 10; ++step) {
            run(server, 1);
            must(follower.apply_break_log(server.break_log()));
        }
        must(server.remove(ball));
        EXPECT_EQ(server.stats().bodies > wall.pieces.size() + 4, breaks);
        EXPECT_GE(follower.stats().bodies, server.stats().bodies);
        must(server.rebuild(instance));
        EXPECT_EQ(server.stats().bodies, wall.pieces.size());
    }
}

} // namespace
} // namespace spall::test
