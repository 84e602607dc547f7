#include "collision/narrow_phase.h"
#include "core/algebra.h"
#include "laws/constants.h"
#include "recipes.h"
#include "support/worlds.h"

#include <spall/destructible.h>
#include <spall/quake.h>
#include <spall/town_bodies.h>

#include <gtest/gtest.h>

#include <map>

namespace spall {
namespace {

using namespace samples;

/// One building in a world.
struct Stage {
    explicit Stage(const Building& building, BuildingRule rule = BuildingRule::exact, const TownBodiesDef& def = {},
                   const BuildingDamage& damage = {})
        : bodies(def) {
        EXPECT_TRUE(town.add(0, {building, {}, damage}));
        const Status status = bodies.show(world, 0, *town.find(0), rule);
        EXPECT_TRUE(status) << status.error().message;
    }

    std::vector<Release> hit(DamageEvent event) {
        event.tick = world.stats().steps;
        const std::vector<Town::Change> changes = *town.apply_damage(event);
        EXPECT_TRUE(bodies.follow(town, event, changes));
        return changes.empty() ? std::vector<Release>{} : changes[0].timeline;
    }

    void run(int steps) {
        for (int i = 0; i < steps; ++i) {
            const Status status = bodies.update(world, world.stats().steps);
            ASSERT_TRUE(status) << status.error().message;
            ASSERT_TRUE(world.step());
            hits += world.events().hits.size();
        }
    }

    std::uint32_t part(std::string_view key) const { return *town.find(0)->building.find_part(key); }
    const BuildingDamage& damage() const { return town.find(0)->damage; }

    std::vector<BodyId> bodies_of(std::uint32_t part, Motion motion) const {
        std::vector<BodyId> found = world.bodies();
        std::erase_if(found, [&](BodyId body) {
            return !bodies.part_of(body) || bodies.part_of(body)->part != part || world.info(body)->motion != motion;
        });
        return found;
    }

    std::shared_ptr<const Mesh> standing_mesh(std::uint32_t part) const {
        const std::vector<BodyId> found = bodies_of(part, Motion::fixed);
        return found.empty() ? nullptr : world.info(found[0])->mesh;
    }

    World world;
    Town town;
    TownBodies bodies;
    std::size_t hits = 0;
};

const Building& cottage() {
    static const Building building = built({.width = 7.5, .depth = 5, .furniture = false});
    return building;
}

/// A plain wall, 3 m square, in the plane z = 0.
Building lone_wall() {
    BuildingPart wall{.key = "wall", .anchor = true};
    for (int i = 0; i < 8; ++i) wall.envelope.push_back({i % 2 * 300 - 150, i / 2 % 2 * 300, i / 4 * 30 - 15});
    return *Building::create({.materials = {{}}, .parts = {wall}});
}

std::size_t count_triangles(const Mesh& mesh, FaceRole role) {
    return static_cast<std::size_t>(std::ranges::count(mesh.triangles, role, &Triangle::role));
}

/// Less `forgiven_share` of the thinner body.
double deepest_overlap(const World& world, double forgiven_share = 0) {
    struct Placed {
        std::shared_ptr<const CollisionShape> shape;
        Pose pose;
        Bounds bounds;
        bool fixed;
    };
    std::vector<Placed> all;
    for (const BodyId body : world.bodies()) {
        const Pose pose{world.state(body)->position, world.state(body)->rotation};
        const auto shape = *prepare_shape(*world.info(body)->shape, {});
        all.push_back({shape, pose, world_bounds(*shape, pose), world.info(body)->motion == Motion::fixed});
    }
    double deepest = 0;
    for (const Placed& b : all) {
        for (const Placed* a = all.data(); a != &b; ++a) {
            if ((a->fixed && b.fixed) || !overlaps(a->bounds, b.bounds)) continue;
            std::array<Manifold, max_manifolds_per_pair> manifolds{};
            PairCache cache;
            const std::size_t count =
                collide({a->shape.get(), b.shape.get(), a->pose, b.pose, 0, {}}, cache, manifolds);
            const double forgiven = forgiven_share * std::min(a->shape->thickness, b.shape->thickness);
            for (const Manifold& manifold : std::span(manifolds).first(count)) {
                for (std::uint32_t i = 0; i < manifold.count; ++i)
                    deepest = std::max<double>(deepest, -manifold.points[i].gap - forgiven);
            }
        }
    }
    return deepest;
}

std::map<BodyId, Vec3> convex_debris_centres(const World& world) {
    std::map<BodyId, Vec3> centres;
    for (const BodyId body : world.bodies()) {
        const BodyInfo info = *world.info(body);
        if (info.motion == Motion::fixed || std::get<Compound>(*info.shape).parts.size() > 1) continue;
        centres[body] = Pose{world.state(body)->position, world.state(body)->rotation} * info.mass.centre;
    }
    return centres;
}

TEST(BuildingBodies, CracksShowAndABreachLetsABallThrough) {
    for (const auto& [energy, state] :
         {std::pair(100, PartState::intact), std::pair(300, PartState::cracked), std::pair(800, PartState::breached)}) {
        Stage stage(lone_wall());
        stage.hit({{20, 140, 15}, 300, energy});
        ASSERT_EQ(stage.damage().of(0).state, state);
        stage.run(90);
        EXPECT_EQ(count_triangles(*stage.standing_mesh(0), FaceRole::detail) > 0, state != PartState::intact);
        EXPECT_EQ(count_triangles(*stage.standing_mesh(0), FaceRole::interior) > 20, state == PartState::breached);
        EXPECT_TRUE(stage.world.raycast({{-1.4, 2.9, 2}, {0, 0, -1}, 4})); // The rest of the wall is still there.

        const BodyId ball = *stage.world.fire({.from = {0.2, 1.4, 2}, .velocity = {0, 0, -20}, .radius = 0.25});
        stage.run(15);
        EXPECT_EQ(stage.world.state(ball)->position.z < -1, state == PartState::breached);
    }
}

TEST(BuildingBodies, WindowsBreakUnderWhatTheirWallsBear) {
    const auto glass_of = [](const Stage& stage) {
        return std::ranges::count_if(stage.world.bodies(), [&](BodyId body) {
            const BodyInfo info = *stage.world.info(body);
            return std::ranges::any_of(info.mesh ? info.mesh->triangles : std::vector<Triangle>{}, [&](Triangle face) {
                return info.motion == Motion::fixed &&
                       info.mesh->appearance->surfaces[face.surface].pattern == MaterialKind::glass;
            });
        });
    };
    Stage stage(cottage());
    const auto windows = glass_of(stage);
    ASSERT_GT(windows, 3);
    const std::size_t bodies = stage.world.stats().bodies;
    stage.hit({{0, 150, 900}, 50000, 12});
    stage.run(30);
    EXPECT_EQ(glass_of(stage), windows);

    stage.hit({{0, 150, 900}, 50000, 12});
    stage.run(30);
    EXPECT_TRUE(stage.damage().parts.empty());
    EXPECT_EQ(glass_of(stage), 0);
    EXPECT_GT(stage.world.stats().bodies, bodies + std::size_t(windows));
    EXPECT_EQ(glass_of(Stage(cottage(), BuildingRule::exact, {}, stage.damage())), 0);
}

TEST(BuildingBodies, SectionsLetGoOnTheTimelineAsTheyStood) {
    Stage stage(cottage(), BuildingRule::exact, {.shatter_speed = unlimited});
    const std::uint32_t upstairs = stage.part("storey1/wall/north/0");
    const std::shared_ptr<const Mesh> before = stage.standing_mesh(upstairs);
    const std::vector<Release> timeline = stage.hit({{375, 20, 250}, 295, 1'000'000});
    const auto release = std::ranges::find(timeline, upstairs, &Release::part);
    ASSERT_NE(release, timeline.end());
    ASSERT_FALSE(release->destroyed);
    const BuildingDamage final_state = stage.damage();

    stage.run(static_cast<int>(release->tick));
    EXPECT_EQ(stage.standing_mesh(upstairs), before);
    stage.run(1);
    EXPECT_EQ(stage.standing_mesh(upstairs), nullptr);
    const std::vector<BodyId> falling = stage.bodies_of(upstairs, Motion::dynamic);
    ASSERT_EQ(falling.size(), 1U);
    const Mesh& mesh = *stage.world.info(falling[0])->mesh;
    EXPECT_EQ(mesh.triangles.size(), before->triangles.size());
    EXPECT_TRUE(std::ranges::any_of(mesh.triangles, [&](const Triangle& triangle) {
        return mesh.appearance->surfaces[triangle.surface].pattern == MaterialKind::glass;
    }));

    const double height = stage.world.state(falling[0])->position.y;
    stage.run(70);
    EXPECT_LT(stage.world.state(falling[0])->position.y, height - 1);
    EXPECT_GT(stage.hits, 0U);
    EXPECT_EQ(stage.damage(), final_state);
}

TEST(BuildingBodies, RemodellingIsSpreadOutAndEndsAsAReloadBegins) {
    Stage lived(cottage(), BuildingRule::exact, {.cuts_per_update = 1, .max_debris = 0});
    lived.hit({{0, 150, 250}, 500, 1100, 1});
    lived.run(2);
    EXPECT_TRUE(lived.bodies.behind());
    lived.hit({{375, 100, 250}, 300, 4000, 2});
    for (std::uint64_t tick = 2; lived.bodies.behind(); ++tick) ASSERT_TRUE(lived.bodies.update(lived.world, tick));

    const Stage reloaded(cottage(), BuildingRule::exact, {},
                         *decode_damage(cottage(), encode_damage(cottage(), lived.damage())));
    std::size_t ragged = 0, gone = 0;
    for (std::uint32_t part = 0; part < cottage().def().parts.size(); ++part) {
        const std::shared_ptr<const Mesh> mesh = reloaded.standing_mesh(part);
        if (lived.damage().of(part).state == PartState::gone) {
            ++gone;
            EXPECT_LT(reloaded.world.state(reloaded.bodies_of(part, Motion::fixed).at(0))->position.y, 0.6); // Rubble.
        } else if (mesh) {
            EXPECT_EQ(lived.standing_mesh(part)->positions, mesh->positions) << cottage().def().parts[part].key;
            ragged +=
                count_triangles(*mesh, FaceRole::interior) > 0 && lived.damage().of(part).state != PartState::breached;
        }
    }
    EXPECT_GT(gone, 2U);
    EXPECT_GT(ragged, 0U);
}

TEST(BuildingBodies, CopiesShareMeshesAndHidingLeavesNothing) {
    Stage stage(cottage());
    const std::size_t one = stage.world.stats().bodies;
    ASSERT_TRUE(stage.bodies.show(stage.world, 1, {cottage(), {{2000, 0, 0}, 30}, {}}));
    EXPECT_FALSE(stage.bodies.show(stage.world, 1, *stage.town.find(0)));
    const std::vector<BodyId> twins = stage.bodies_of(stage.part("storey0/wall/north/0"), Motion::fixed);
    ASSERT_EQ(twins.size(), 2U);
    EXPECT_EQ(stage.world.info(twins[0])->mesh, stage.world.info(twins[1])->mesh);
    stage.hit({{0, 100, 250}, 400, 5000});
    stage.run(5);
    ASSERT_TRUE(stage.bodies.hide(stage.world, 0));
    stage.run(20);
    EXPECT_EQ(stage.world.stats().bodies, one);
}

TEST(BuildingBodies, NoUpdateLeavesMoreLooseBodiesThanTheLimit) {
    for (const std::size_t limit : {0, 1, 30}) {
        Stage stage(cottage(), BuildingRule::exact, {.max_debris = limit});
        ASSERT_GT(stage.hit({{0, -200, 0}, 510, 1'000'000}).size(), 30U);
        std::size_t most = 0;
        for (int step = 0; step < 90; ++step) {
            stage.run(1);
            const auto is_loose = [&](BodyId body) { return stage.world.info(body)->motion == Motion::dynamic; };
            most = std::max<std::size_t>(most, std::ranges::count_if(stage.world.bodies(), is_loose));
        }
        EXPECT_EQ(most, limit);
    }
}

TEST(BuildingBodies, LumpsAreTheWorldsDebris) {
    World world = *World::create({.debris = {.lifetime = 0.25, .budget = 20}});
    Town town;
    TownBodies bodies;
    ASSERT_TRUE(town.add(0, {cottage(), {}, {}}));
    ASSERT_TRUE(bodies.show(world, 0, *town.find(0)));
    const DamageEvent event{{0, 100, 250}, 400, 5000};
    ASSERT_TRUE(bodies.follow(town, event, *town.apply_damage(event)));
    std::size_t most = 0;
    for (int quiet = 0; quiet < 20; quiet = bodies.behind() || !world.debris().empty() ? 0 : quiet + 1) {
        ASSERT_LT(world.stats().steps, 600U);
        ASSERT_TRUE(bodies.update(world, world.stats().steps));
        ASSERT_TRUE(world.step());
        most = std::max(most, world.debris().size());
    }
    EXPECT_EQ(most, 20U);
    EXPECT_EQ(bodies.bodies(0), world.bodies());
    for (const BodyId body : world.bodies()) EXPECT_EQ(world.info(body)->motion, Motion::fixed);
}

TEST(BuildingBodies, UnderTrueLoadsAReloadHasThePiecesThatTheServerHas) {
    const auto standing = [](const Stage& stage) {
        std::map<std::uint32_t, int> pieces;
        for (const BodyId body : stage.bodies.bodies(0)) {
            if (stage.world.info(body)->instance) ++pieces[stage.bodies.part_of(body)->part];
        }
        return pieces;
    };
    Stage server(cottage(), BuildingRule::true_loads);
    const auto hit_and_compare = [&](const DamageEvent& event) {
        server.hit(event);
        for (std::uint64_t tick = 0; server.bodies.behind(); ++tick)
            ASSERT_TRUE(server.bodies.update(server.world, tick));
        const Stage reloaded(cottage(), BuildingRule::true_loads, {},
                             *decode_damage(cottage(), encode_damage(cottage(), server.damage())));
        EXPECT_EQ(standing(reloaded), standing(server));
    };
    // The rule counts this wall as fallen, and the solver has yet to agree.
    const std::uint32_t upstairs = server.part("storey1/wall/north/0");
    hit_and_compare({{375, 20, 250}, 295, 1'000'000});
    ASSERT_EQ(server.damage().of(upstairs).state, PartState::gone);
    const int whole = standing(server)[upstairs];
    ASSERT_GT(whole, 0);

    const Centimetres on_it = cottage().def().parts[upstairs].envelope[0];
    hit_and_compare({on_it, 100, 750});
    EXPECT_EQ(server.damage().by_hits(upstairs).state, PartState::breached);
    EXPECT_LT(standing(server)[upstairs], whole);
    hit_and_compare({on_it, 100, 5000});
    EXPECT_EQ(standing(server)[upstairs], 0);
}

TEST(SlowBuildingBodies, NothingPassesThroughAnythingInACollapse) {
    for (const DamageEvent& event :
         {DamageEvent{{375, 100, 250}, 330, 9000}, DamageEvent{{0, -200, 0}, 510, 1'000'000}}) {
        Stage stage(cottage());
        EXPECT_GT(stage.hit(event).size(), 10U);
        double deepest = 0;
        std::size_t crossings = 0;
        for (int i = 0; i < 240; ++i) {
            const std::map<BodyId, Vec3> before = convex_debris_centres(stage.world);
            stage.run(1);
            for (const auto& [body, centre] : convex_debris_centres(stage.world)) {
                if (!before.contains(body)) continue;
                // A ray ignores the hull that it starts in, so it meets only what the centre has run into.
                const auto hit =
                    stage.world.raycast({centre, before.at(body) - centre, length(before.at(body) - centre)});
                crossings += hit && stage.world.info(hit->body)->motion == Motion::fixed;
            }
            if (i % 12 == 0) deepest = std::max(deepest, deepest_overlap(stage.world, law::crushed_share));
        }
        EXPECT_EQ(crossings, 0U);
        EXPECT_LT(deepest, 0.05);
        EXPECT_LT(deepest_overlap(stage.world), 0.05) << "the heap is left tangled";
        for (const BodyId body : stage.world.bodies()) EXPECT_GT(stage.world.state(body)->position.y, -0.2);
    }
}

TEST(SlowBuildingBodies, AnyDamageMakesBodiesThatStartApart) {
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
        SCOPED_TRACE(seed);
        const Building building = built(random_recipe(seed));
        Stage stage(building);
        Random random(seed);
        for (int i = 0; i < 3; ++i) {
            stage.hit(random_event(building, random));
            for (std::uint64_t tick = 0; stage.bodies.behind(); ++tick) {
                const Status status = stage.bodies.update(stage.world, tick);
                ASSERT_TRUE(status) << status.error().message;
            }
        }
        EXPECT_LT(deepest_overlap(stage.world), 0.01);
    }
}

TEST(BuildingBodies, ACopyContinuesWithASnapshot) {
    Stage stage(cottage());
    stage.hit({{375, 100, 250}, 330, 9000});
    stage.run(6);
    const Snapshot snapshot = *stage.world.snapshot();
    const TownBodies copy = stage.bodies;
    stage.run(45);
    const std::uint64_t hash = stage.world.state_hash();
    ASSERT_TRUE(stage.world.restore(snapshot));
    stage.bodies = copy;
    stage.run(45);
    EXPECT_EQ(stage.world.state_hash(), hash);
}

TEST(SlowBuildingBodies, StandUnderTrueLoads) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        Stage stage(built(random_recipe(seed)), BuildingRule::true_loads);
        std::map<BodyId, Vec3> start;
        for (const BodyId body : stage.world.bodies()) start[body] = stage.world.state(body)->position;
        EXPECT_TRUE(stage.world.set_gravity({0, -9.8101, 0})); // It is born asleep.
        stage.run(20);
        EXPECT_GT(stage.world.stats().bonds, stage.world.stats().bodies);
        EXPECT_EQ(stage.world.stats().broken_bonds, 0U) << seed;
        double moved = 0;
        for (const auto& [body, position] : start)
            moved = std::max(moved, length(stage.world.state(body)->position - position));
        EXPECT_LT(moved, 0.02) << seed;
    }
}

TEST(SlowBuildingBodies, StandAndSleepUnderTrueLoadsHoweverTall) {
    for (const int storeys : {16, 60}) {
        Stage stage(built({.seed = 1, .storeys = storeys}), BuildingRule::true_loads);
        stage.run(1);
        EXPECT_EQ(stage.world.stats().awake_bodies, 0U) << storeys;
        // Woken, it must find its rest by itself. The taller sways by a few millimetres for two seconds.
        EXPECT_TRUE(stage.world.set_gravity({0, -9.8101, 0}));
        stage.run(storeys > 20 ? 150 : 60);
        EXPECT_EQ(stage.world.stats().broken_bonds, 0U) << storeys;
        EXPECT_EQ(stage.world.stats().awake_bodies, 0U) << storeys;
    }
}

// A knock makes the whole building live, with the slivers that its lowest storeys load.
TEST(SlowBuildingBodies, LightKnocksOnTheRoofOfATallOneBreakNothing) {
    Stage stage(built({.seed = 2, .storeys = 12}), BuildingRule::true_loads);
    const Vec3 roof = stage.world.raycast({.from = {0, 100, 0}, .direction = {0, -1, 0}}).value().point;
    std::map<BodyId, Vec3> start;
    for (const BodyId body : stage.world.bodies()) start[body] = stage.world.state(body)->position;
    for (int knock = 0; knock < 2; ++knock) {
        const auto crate = stage.world.add_body(
            {.shape = Box{{0.4, 0.4, 0.4}}, .position = roof + Vec3{0, 0.25, 0}, .velocity = {0, -3, 0}});
        ASSERT_TRUE(crate);
        stage.run(3);
        EXPECT_GT(stage.world.report().substeps, 32U);
        stage.run(17);
        ASSERT_TRUE(stage.world.remove(*crate));
        stage.run(100);
        for (const auto& [body, position] : start) {
            ASSERT_TRUE(stage.world.contains(body));
            EXPECT_LT(length(stage.world.state(body)->position - position), 0.02) << knock;
        }
        EXPECT_EQ(stage.world.stats().broken_bonds, 0U) << knock;
        EXPECT_EQ(stage.world.stats().awake_bodies, 0U) << knock;
    }
}

TEST(SlowBuildingBodies, FallUnderTrueLoadsWithoutTheirGroundFloor) {
    // The blast's own debris would prop it up.
    Stage stage(cottage(), BuildingRule::true_loads, {.max_debris = 0});
    const BodyId chimney = stage.bodies_of(stage.part("roof/chimney/0"), Motion::dynamic).at(0);
    const double height = stage.world.state(chimney)->position.y;
    stage.hit({{0, -2000, 0}, 2150, 1'000'000});
    stage.run(35);
    EXPECT_LT(stage.world.state(chimney)->position.y, height - 0.5);
}

TEST(SlowBuildingBodies, ABrickHouseBearsAWeakQuakeAndIsBadlyCrackedInAStrongOne) {
    for (const auto& [peak, seed] : {std::pair(0.05, 1U), {0.6, 1U}, {0.6, 2U}, {0.6, 3U}}) {
        const Asset house = *building_asset(cottage());
        World world;
        const InstanceId instance = *world.add(house);
        const std::vector<BodyId> bodies = *world.bodies(instance);
        const std::vector<BondId> bonds = *world.bonds(instance);
        EXPECT_TRUE(world.shake(*make_quake({.peak = peak * 9.81, .seed = seed})));
        for (int step = 0; step < 480; ++step) EXPECT_TRUE(world.step());
        const auto is_low_brick = [&](std::uint32_t piece) {
            return house.pieces[piece].name.starts_with("storey0/wall") &&
                   house.materials[house.pieces[piece].material].kind == MaterialKind::brick;
        };
        double joints = 0, cracks = 0;
        for (std::size_t i = 0; i < bonds.size(); ++i) {
            if (!is_low_brick(house.bonds[i].a) || !is_low_brick(house.bonds[i].b)) continue;
            ++joints;
            cracks += !world.state(bonds[i]) || world.state(bonds[i])->broken ? 1 : 0;
        }
        if (peak < 0.1) EXPECT_EQ(world.stats().broken_bonds, 0U);
        if (peak > 0.1) EXPECT_GT(cracks, joints / 2) << seed;
    }
}

TEST(BuildingBodies, MasonryIsLaidInMortarAndPartsAlongItsCourses) {
    const Asset asset = *building_asset(cottage());
    int beds = 0;
    for (const Bond& bond : asset.bonds) {
        const Piece &a = asset.pieces[bond.a], &b = asset.pieces[bond.b];
        if (a.name != b.name || a.material != b.material || asset.materials[a.material].kind != MaterialKind::brick)
            continue;
        const double rise = std::abs(bond.patch.normal.y);
        EXPECT_LT(std::min(rise, 1 - rise), 1e-6) << a.name;
        EXPECT_EQ(asset.materials[bond.material.value()].kind, MaterialKind::mortar) << a.name;
        beds += rise > 0.5 ? 1 : 0;
    }
    EXPECT_GT(beds, 20);
}

TEST(BuildingBodies, EqualPanesShareAMeshAndBreakIntoConvexShards) {
    using namespace test;
    const Asset asset = must(building_asset(must(Building::create(must(generate_building({.seed = 7}))))));
    World world = cpu_world();
    std::set<const Mesh*> meshes;
    int panes = 0;
    for (const BodyId body : must(world.bodies(must(world.add(asset))))) {
        const BodyInfo pane = must(world.info(body));
        if (pane.material->kind != MaterialKind::glass) continue;
        ++panes;
        meshes.insert(pane.mesh.get());
        must(world.make_destructible(body, {.pattern = Pattern::shatter, .max_pieces = 8}));
        const Vec3 across = normalized(extent(bounds_around(pane.mesh->positions)));
        must(world.apply_impact(body, across.x < across.z ? Vec3{200, 0, 0} : Vec3{0, 0, 200},
                                position_of(world, body)));
    }
    run(world, 1);
    EXPECT_LT(std::ssize(meshes), panes);
    ASSERT_GE(std::ssize(world.events().fractures), panes);
    for (const FractureEvent& fracture : world.events().fractures) {
        for (const BodyId shard : fracture.pieces) {
            const Result<BodyInfo> info = world.info(shard);
            const auto* parts = info ? std::get_if<Compound>(info->shape) : nullptr;
            EXPECT_TRUE(parts == nullptr || parts->parts.size() == 1);
        }
    }
}

TEST(BuildingBodies, TakeAPieceSize) {
    const auto pieces = [](double size) {
        const Building shed = built({.width = 4, .depth = 3, .storeys = 1, .furniture = false, .piece_size = size});
        return double(building_asset(shed)->pieces.size());
    };
    EXPECT_GT(pieces(0.6) / pieces(1.2), 2);
    EXPECT_FALSE(Building::create(*generate_building({.piece_size = 0})));
}

/// How far the roof has sagged at worst, once the parts with such keys and the infill below the roof are gone.
double sag_of_frame(World& world, const std::function<bool(const std::string&)>& is_lost) {
    const Asset asset = *building_asset(
        built({.width = 10, .depth = 6, .storeys = 3, .roof = RoofType::flat, .furniture = false, .frame = true}));
    const std::vector<BodyId> bodies = *world.bodies(*world.add(asset));
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const std::string& key = asset.pieces[i].name;
        if (key.starts_with("storey0/wall") || key.starts_with("storey0/partition") || is_lost(key))
            EXPECT_TRUE(world.remove(bodies[i]));
    }
    for (int step = 0; step < 120; ++step) EXPECT_TRUE(world.step());
    double sag = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (asset.pieces[i].name.starts_with("roof/slab") && world.contains(bodies[i]))
            sag = std::max(sag, asset.pieces[i].pose.position.y - world.state(bodies[i])->position.y);
    }
    return sag;
}

TEST(SlowBuildingBodies, AnInfilledFrameBridgesALostColumnAndFallsOnItsLastRow) {
    World bridging, falling;
    EXPECT_LT(sag_of_frame(bridging, [](const std::string& key) { return key == "storey0/column/north/1"; }), 0.05);
    const auto is_in_row = [](const std::string& key) {
        return key.starts_with("storey0/column") && !key.starts_with("storey0/column/south");
    };
    EXPECT_GT(sag_of_frame(falling, is_in_row), 2);
}

} // namespace
} // namespace spall
