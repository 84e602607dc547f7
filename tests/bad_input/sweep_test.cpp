// Puts bad numbers into every number of every public def and call, and stale ids into every call that takes one.
#include "core/algebra.h"
#include "geometry/shape_mesh.h"
#include "support/worlds.h"

#include <spall/scene.h>
#include <spall/spall.h>

namespace spall::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <class Def> struct Number {
    const char* name;
    double& (*in)(Def&);
};
// NOLINTBEGIN(bugprone-macro-parentheses): it is a path of members.
#define NUMBER(path) {#path, [](auto& def) -> double& { return def.path; }}
#define MATERIAL(path)                                                                                                 \
    NUMBER(path.density), NUMBER(path.friction), NUMBER(path.restitution), NUMBER(path.damping),                       \
        NUMBER(path.youngs_modulus), NUMBER(path.tensile_strength)
// NOLINTEND(bugprone-macro-parentheses)
#define PLACE NUMBER(position.x), NUMBER(rotation.w), NUMBER(velocity.y), NUMBER(angular_velocity.z)

/// Two cubes, one on the other.
struct Yard {
    World world;
    BodyId lower = add_box(world, {0, 0.5, 0}), upper = add_box(world, {0, 1.5, 0});
};

void expect_to_play_on(World& world) {
    ASSERT_TRUE(world.step() && world.step());
    for (const BodyId body : world.bodies())
        EXPECT_TRUE(is_finite(position_of(world, body)) && is_finite(velocity_of(world, body)));
    for (const VehicleId vehicle : world.vehicles()) EXPECT_TRUE(is_finite(must(world.state(vehicle)).position));
    must(World().resume(must(world.save())));
}

/// NaN must be refused. Any other value is either refused, which changes nothing, or leaves a world that plays on.
template <class Def, class Call>
void sweep(const Def& good, const Call& call, std::initializer_list<Number<std::type_identity_t<Def>>> numbers) {
    Yard control;
    const auto accepted = call(control, good);
    ASSERT_TRUE(accepted) << accepted.error().message;
    for (const auto& number : numbers) {
        for (const double bad : {nan, unlimited, -unlimited, 1e300, 1e-300, 0.0, -1.0}) {
            SCOPED_TRACE(testing::Message() << number.name << " = " << bad);
            Def def = good;
            number.in(def) = bad;
            Yard yard;
            const Bytes before = must(yard.world.save());
            if (const auto outcome = call(yard, def); outcome) {
                EXPECT_FALSE(std::isnan(bad)) << "it was accepted";
                expect_to_play_on(yard.world);
            } else {
                EXPECT_EQ(outcome.error().kind, ErrorKind::bad_input) << outcome.error().message;
                EXPECT_TRUE(must(yard.world.save()) == before) << "a refused call changed the world";
            }
        }
    }
}

/// For calls that make an asset. What they make, a world must take or refuse in its turn.
Status placed(Yard& yard, const Result<Asset>& asset) {
    if (!asset) return asset.error();
    static_cast<void>(yard.world.add(*asset, {.position = {30, 0, 0}}));
    return {};
}

TEST(BadNumbers, InWorldsAndBodies) {
    const auto create = [](Yard& yard, const WorldDef& def) -> Status {
        Result<World> world = World::create(def);
        if (!world) return world.error();
        yard.world = *std::move(world);
        add_box(yard.world, {0, 0.5, 0});
        return {};
    };
    sweep(WorldDef{}, create,
          {NUMBER(gravity.y), NUMBER(dt), NUMBER(effort), NUMBER(debris.lifetime), NUMBER(debris.fade),
           NUMBER(debris.smallest), MATERIAL(ground_material)});
    const auto add = [](Yard& yard, const BodyDef& def) { return yard.world.add_body(def); };
    sweep(BodyDef{.position = {1, 0.5, 0}}, add,
          {PLACE, MATERIAL(material), NUMBER(linear_damping), NUMBER(angular_damping), NUMBER(grain.x),
           NUMBER(material.poisson_ratio), NUMBER(material.compressive_strength), NUMBER(material.shear_strength),
           NUMBER(material.yield_strength), NUMBER(material.break_bend), NUMBER(material.fracture_energy),
           NUMBER(material.cross_grain_stiffness), NUMBER(material.cross_grain_strength), NUMBER(material.brittleness),
           NUMBER(material.standing_margin), NUMBER(material.transition_temperature),
           NUMBER(material.cold_fracture_energy)});
    sweep(BodyDef{.position = {1, 0.5, 0}, .mass = MassProperties{1, {}, Mat3::identity()}}, add,
          {NUMBER(mass->mass), NUMBER(mass->centre.x), NUMBER(mass->inertia.x.x), NUMBER(mass->inertia.x.y)});
    sweep(ProjectileDef{.from = {0, 1, 2}}, [](Yard& yard, const auto& def) { return yard.world.fire(def); },
          {NUMBER(from.x), NUMBER(velocity.z), NUMBER(radius), MATERIAL(material)});
    sweep(ExplosionDef{.position = {0, 1, 2}}, [](Yard& yard, const auto& def) { return yard.world.explode(def); },
          {NUMBER(position.x), NUMBER(impulse), NUMBER(radius), NUMBER(tnt)});
    sweep(ShotDef{.from = {0, 0.5, 2}}, [](Yard& yard, const auto& def) { return yard.world.shoot(def); },
          {NUMBER(from.x), NUMBER(velocity.z), NUMBER(mass), NUMBER(calibre), NUMBER(nose), NUMBER(range)});
    sweep(GroundMotion{{{0, {1, 0, 0}}, {1, {}}}}, [](Yard& yard, const auto& def) { return yard.world.shake(def); },
          {NUMBER(samples[1].time), NUMBER(samples[0].acceleration.x)});
}

TEST(BadNumbers, InShapes) {
    const auto all_uses = [](Yard& yard, const auto& shape) -> Status {
        const bool has_mass = bool(mass_properties(shape, 1000)), overlaps = bool(yard.world.overlap(shape, {}));
        const auto added = yard.world.add_body({.shape = shape, .position = {1, 0.5, 0}});
        EXPECT_TRUE(!added || (has_mass && overlaps));
        return added ? Status{} : added.error();
    };
    sweep(Box{}, all_uses, {NUMBER(size.y)});
    sweep(Sphere{}, all_uses, {NUMBER(radius)});
    sweep(Capsule{}, all_uses, {NUMBER(radius), NUMBER(length)});
    sweep(Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, all_uses, {NUMBER(points[1].x)});
    sweep(Compound{{{Box{}, {}}}}, all_uses, {NUMBER(parts[0].pose.position.x), NUMBER(parts[0].pose.rotation.w)});
    sweep(TriangleMesh{{{0, 1, 0}, {0, 1, 2}, {2, 1, 0}}, {{0, 1, 2}}},
          [](Yard& yard, const auto& mesh) { return yard.world.add_body({.shape = mesh, .motion = Motion::fixed}); },
          {NUMBER(positions[1].z)});
    for (const double density : {nan, unlimited, 0.0, -1.0}) EXPECT_FALSE(mass_properties(Box{}, density)) << density;
}

TEST(BadNumbers, InPushes) {
    struct Push {
        Vec3 amount{1, 0, 0}, point{0, 1.5, 0};
    };
    const auto each = [](const auto& call) { sweep(Push{}, call, {NUMBER(amount.x), NUMBER(point.y)}); };
    each([](Yard& yard, const Push& push) { return yard.world.apply_force(yard.upper, push.amount, push.point); });
    each([](Yard& yard, const Push& push) { return yard.world.apply_impulse(yard.upper, push.amount, push.point); });
    each([](Yard& yard, const Push& push) { return yard.world.apply_impact(yard.upper, push.amount, push.point); });
    each([](Yard& yard, const Push& push) { return yard.world.set_velocity(yard.upper, push.amount, push.point); });
    sweep(Vec3{}, [](Yard& yard, Vec3 torque) { return yard.world.apply_torque(yard.upper, torque); }, {NUMBER(x)});
    sweep(Vec3{}, [](Yard& yard, Vec3 gravity) { return yard.world.set_gravity(gravity); }, {NUMBER(y)});
    const std::initializer_list<Number<Pose>> pose{NUMBER(position.x), NUMBER(rotation.w)};
    sweep(Pose{}, [](Yard& yard, const Pose& to) { return yard.world.set_pose(yard.upper, to); }, pose);
    sweep(Pose{}, [](Yard& yard, const Pose& at) { return yard.world.overlap(Sphere{}, at); }, pose);
}

TEST(BadNumbers, InBondsAndJoints) {
    const auto bond = [](Yard& yard, BondDef def) {
        def.a = yard.lower, def.b = yard.upper;
        return yard.world.add_bond(def);
    };
    const Patch face{1, {0, 1, 0}, {0, 1, 0}, Mat3::diagonal({1.0 / 12, 0, 1.0 / 12})};
    sweep(BondDef{.patch = face, .material = materials::mortar}, bond,
          {NUMBER(patch->area), NUMBER(patch->centroid.x), NUMBER(patch->normal.y), NUMBER(patch->second_moment.x.x),
           MATERIAL(material.value())});
    sweep(
        BondDef{.weld = Weld{}}, bond,
        {NUMBER(weld->break_force), NUMBER(weld->break_torque), NUMBER(weld->yield_torque), NUMBER(weld->break_bend)});
    const auto join = [](Yard& yard, JointDef def) {
        def.a = yard.upper;
        return yard.world.add_joint(def);
    };
    sweep(JointDef{.anchor = {0, 2, 0}, .law = {JointKind::hinge, -1, 1, {1, 1}}}, join,
          {NUMBER(anchor.x), NUMBER(axis.y), NUMBER(law.lower), NUMBER(law.upper), NUMBER(law.motor.speed),
           NUMBER(law.motor.max_force), NUMBER(law.break_force), NUMBER(law.break_torque)});
    sweep(JointDef{.anchor = {0, 2, 0}, .anchor_b = Vec3{0, 3, 0}, .law = {.kind = JointKind::spring, .stiffness = 9}},
          join, {NUMBER(anchor_b->y), NUMBER(law.rest_length), NUMBER(law.stiffness), NUMBER(law.damping)});
}

TEST(BadNumbers, InAssetsAndInstances) {
    const Asset post = block_grid({1, 3, 1}, {0.3, 0.3, 0.3}, materials::brick);
    const auto place = [&](Yard& yard, const InstanceDef& def) { return yard.world.add(post, def); };
    sweep(InstanceDef{.position = {3, 0, 0}, .standing_strength = StandingStrength{}, .flaws = Flaws{}}, place,
          {PLACE, NUMBER(standing_strength->least_g), NUMBER(flaws->size), NUMBER(flaws->scatter)});
    sweep(IntegrityDef{}, [&](Yard&, const IntegrityDef& def) { return IntegrityGraph::create(post, def); },
          {NUMBER(propagation), NUMBER(decay), NUMBER(threshold), NUMBER(least)});
    sweep(Vec3{}, [&](Yard&, Vec3 hit) { return must(IntegrityGraph::create(post)).hit(0, hit.x); }, {NUMBER(x)});
    const std::initializer_list<Number<Asset>> numbers{
        NUMBER(pieces[1].pose.position.x), NUMBER(pieces[1].pose.rotation.w), NUMBER(pieces[1].grain.x),
        NUMBER(bonds[0].patch.area),       NUMBER(bonds[0].patch.normal.y),   MATERIAL(materials[0])};
    sweep(post, [](Yard& yard, const Asset& asset) { return yard.world.add(asset, {.position = {3, 0, 0}}); }, numbers);
    const auto stand = [](Yard&, const Asset& asset) { return standing_scene(std::make_shared<Asset>(asset)); };
    sweep(post, stand, numbers);
    struct Aim {
        double flight = 0.05;
        Vec3 direction{0, 0, -1}, target{0, 0.4, 0};
    };
    const Scene standing = must(standing_scene(std::make_shared<Asset>(post)));
    sweep(Aim{}, [&](Yard&, const Aim& aim) { return aim_at_model(standing, aim.flight, aim.direction, aim.target); },
          {NUMBER(flight), NUMBER(direction.z), NUMBER(target.x)});
}

TEST(BadNumbers, InBuildersAndStructures) {
    struct Beam {
        Vec3 to{1, 0, 0};
        CrossSection section;
        PieceBondDef bond{.tolerance = 0.001};
    };
    const auto build = [](Yard& yard, const Beam& beam) {
        Builder builder;
        builder.add_member({}, beam.to, beam.section, 2);
        builder.auto_bond(beam.bond);
        return placed(yard, builder.build());
    };
    sweep(Beam{}, build, {NUMBER(to.x), NUMBER(section.width), NUMBER(section.up.y), NUMBER(bond.tolerance.value())});
    sweep(BarnDef{}, [](Yard&, const auto& def) { return barn(def); }, {NUMBER(length), NUMBER(width), NUMBER(height)});
    sweep(WaterTowerDef{}, [](Yard&, const auto& def) { return water_tower(def); },
          {NUMBER(height), NUMBER(tank_radius), NUMBER(tank_height), NUMBER(fill)});
    sweep(BrickWallDef{}, [](Yard&, const auto& def) { return brick_wall(def); }, {NUMBER(length), NUMBER(height)});
}

TEST(BadNumbers, InFracture) {
    const Mesh cube = shape_mesh(Box{});
    const auto cut = [&](Yard& yard, const FractureDef& def) { return placed(yard, fracture(cube, def)); };
    sweep(FractureDef{.pieces = 4, .pattern = Pattern::directional, .impact = Vec3{}, .hierarchy = {.depth = 1}}, cut,
          {MATERIAL(material), NUMBER(impact->x), NUMBER(direction.z), NUMBER(grain.x), NUMBER(thickness),
           NUMBER(roughness), NUMBER(hierarchy.smallest_chunk), NUMBER(hierarchy.seam_strength)});
    sweep(FractureDef{.seeds = {{0.2, 0, 0}, {-0.2, 0, 0}}}, cut, {NUMBER(seeds[0].x)});
    sweep(FractureDef{.slice = SlicePlane{}}, cut, {NUMBER(slice->point.y), NUMBER(slice->normal.y)});
    sweep(cube, [](Yard& yard, const Mesh& mesh) { return placed(yard, fracture(mesh, {.pieces = 4})); },
          {NUMBER(positions[0].x)});
    const auto drop = [](Yard& yard, const DestructibleDef& def) {
        return yard.world.add_destructible({.position = {3, 0.6, 0}, .velocity = {0, -90, 0}}, def);
    };
    sweep(DestructibleDef{.max_pieces = 4}, drop,
          {NUMBER(smallest_piece), NUMBER(flaws.size), NUMBER(flaws.scatter), NUMBER(temperature), NUMBER(thickness)});
}

TEST(BadNumbers, InBuildings) {
    const BuildingRecipe hut{.width = 3, .depth = 3, .storeys = 1, .roof = RoofType::flat, .furniture = false};
    const auto show = [](Yard& yard, const Result<BuildingDef>& def, const TownBodiesDef& bodies = {}) -> Status {
        const Result<Building> building = def ? Building::create(*def) : def.error();
        return building ? TownBodies(bodies).show(yard.world, 0, {*building, {{900, 0, 0}}}) : building.error();
    };
    sweep(hut, [&](Yard& yard, const auto& recipe) { return show(yard, generate_building(recipe)); },
          {NUMBER(width), NUMBER(depth), NUMBER(storey_height), NUMBER(walls.physical.density)});
    const BuildingDef def = must(generate_building(hut));
    sweep(def, [&](Yard& yard, const BuildingDef& given) { return show(yard, given); },
          {NUMBER(parts.back().pieces.at(0).points[0].x)});
    sweep(TownBodiesDef{}, [&](Yard& yard, const auto& bodies) { return show(yard, def, bodies); },
          {NUMBER(shatter_speed)});
    sweep(Vec3{}, [](Yard&, Vec3 point) { return to_centimetres(point); }, {NUMBER(x)});

    Town town;
    TownBodies bodies;
    World world;
    must(town.add(0, {must(Building::create(def))}));
    must(bodies.show(world, 0, *town.find(0)));
    const std::array<Town::Change, 1> invented{{{0, {{.part = 99999}}}}};
    EXPECT_TRUE(refused(bodies.follow(town, {}, invented), "part 99999"));
    EXPECT_TRUE(refused(bodies.follow(Town(), {}, invented), "does not hold"));
    EXPECT_FALSE(bodies.behind());
}

TEST(SlowBadNumbers, InVehicles) {
    const VehicleDesign design = must(built_in_vehicle("sedan"));
    const auto model = must(make_vehicle_model(design));
    sweep(VehicleDef{model, {5, 0, 0}}, [](Yard& yard, const auto& def) { return yard.world.add_vehicle(def); },
          {PLACE});
    const auto make = [](Yard& yard, const VehicleDesign& given) -> Result<VehicleId> {
        const auto made = make_vehicle_model(given);
        return made ? yard.world.add_vehicle({*made, {5, 0, 0}}) : made.error();
    };
    sweep(design, make,
          {NUMBER(power), NUMBER(drag_area), NUMBER(parts[0].mass), NUMBER(parts[0].law.stiffness),
           NUMBER(parts[0].law.yield), NUMBER(parts[0].grids[0].sections[0][0].from.x),
           NUMBER(joints.back().position.x), NUMBER(joints.back().reach), NUMBER(joints.back().wear.endurance),
           NUMBER(wheels[0].radius), NUMBER(wheels[0].position.y), NUMBER(wheels[0].stiffness), NUMBER(wheels[0].grip),
           NUMBER(windows[0].corners[0].x), NUMBER(windows[0].flex), NUMBER(details[0].box.low.x)});
    World world;
    const VehicleId car = must(world.add_vehicle({model}));
    for (const VehicleControls bad : {VehicleControls{nan}, {0, nan}, {0, 0, nan}, {2}, {0, -1}, {0, 0, unlimited}})
        EXPECT_FALSE(world.drive(car, bad));
    EXPECT_TRUE(refused(world.add_vehicle({}), "model"));
}

TEST(StaleIds, AreRefusedByEveryCall) {
    Yard yard;
    World& world = yard.world;
    const BodyId body = yard.upper;
    const BondId bond = must(world.add_bond({yard.lower, body}));
    const JointId joint = must(world.add_joint({.a = body, .law = {JointKind::hinge}}));
    const InstanceId instance = must(world.add(block_grid({1, 2, 1}, {1, 1, 1}, {}), {.position = {3, 0, 0}}));
    const VehicleId car = must(world.add_vehicle({must(make_vehicle_model(must(built_in_vehicle("sedan"))))}));
    const auto held = [&] {
        return world.contains(body) + world.contains(bond) + world.contains(joint) + world.contains(instance) +
               world.contains(car);
    };
    EXPECT_EQ(held(), 5);
    must(world.remove(body)), must(world.remove(instance)), must(world.remove(car));
    EXPECT_EQ(held(), 0);

    const auto expect_stale = [](const auto&... outcomes) {
        int place = 0;
        for (const auto& verdict : {refused(outcomes, "stale")...}) {
            ++place;
            EXPECT_TRUE(verdict) << "call " << place << " of " << sizeof...(outcomes);
        }
    };
    expect_stale(world.remove(body), world.state(body), world.info(body), world.interpolated_pose(body),
                 world.bonds(body), world.set_pose(body, {}), world.set_velocity(body, {}), world.apply_force(body, {}),
                 world.apply_torque(body, {}), world.apply_impulse(body, {}), world.apply_impact(body, {}, {}),
                 world.add_bond({yard.lower, body}), world.auto_bond(std::array{body}), world.add_joint({.a = body}),
                 world.add_joint({yard.lower, body}));
    expect_stale(world.remove(bond), world.state(bond), world.break_bond(bond), world.break_bonds(std::array{bond}));
    expect_stale(world.remove(joint), world.state(joint), world.set_motor(joint, {}));
    expect_stale(world.remove(instance), world.rebuild(instance), world.bodies(instance), world.bonds(instance),
                 world.overstressed_bonds(instance));
    expect_stale(world.remove(car), world.state(car), world.drive(car, {}), world.skins(car), world.points(car));
}

} // namespace
} // namespace spall::test
