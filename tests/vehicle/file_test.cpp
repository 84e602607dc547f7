// Vehicle files, vehicles in scenes, their skins and their animations.
#include "geometry/shape_mesh.h"
#include "text/json_reader.h"
#include "vehicle/garage.h"

#include <cstring>

namespace spall::test {
namespace {

Result<CarModel> cart_with(std::string_view from, std::string_view to) {
    const auto design = parse_vehicle(replaced(cart_text(), from, to), "cart.json");
    return design ? make_vehicle_model(*design) : design.error();
}

TEST(VehicleFile, TheStoredVersion1IsMirroredWithItsAxesLimitsAndWear) {
    const VehicleDesign design = must(parse_vehicle(cart_text()));
    ASSERT_EQ(design.joints.size(), 6U);
    const VehicleDesign::Joint &left = design.joints[1], &right = design.joints[3];
    EXPECT_EQ(left.part, "flap_left");
    EXPECT_EQ(right.part, "flap_right");
    EXPECT_EQ(right.position, (Vec3{-0.56, 0.5, 0.5}));
    EXPECT_EQ(right.axis, -left.axis);
    EXPECT_EQ(right.upper, 1);
    EXPECT_EQ(design.joints[4].parting_speed, 0.5);

    World world;
    const VehicleId cart = must(world.add_vehicle({.model = must(make_vehicle_model(design))}));
    run_for(world, 3);
    EXPECT_NEAR(must(world.state(cart)).mass, 300 + 10 + 2 * 16 + 40 + 4 * 8, 1e-3);
    EXPECT_TRUE(near(must(world.state(cart)).position, {}, 0.01));
    EXPECT_TRUE(is_undamaged(world, cart));
}

TEST(VehicleFile, FaultsNameThePlaceOrThePart) {
    expect_refusal(cart_with("\"version\": 1", "\"version\": 2"), {"cart.json:2", "newer"});
    expect_refusal(cart_with("\"reach\"", "\"raech\""), {"parts[2].joints[1]", "reach"});
    expect_refusal(cart_with(R"("mount", "parent": "frame")", R"("mount", "parent": "fram")"),
                   {"parts[3]", "\"frame\""});
    expect_refusal(cart_with(R"({"kind": "mount", "parent": "frame", "stiffness": 5e4})", ""),
                   {"crate", "not connected"});
    expect_refusal(cart_with("\"mass\": 16", "\"mass\": 1"), {"flap_left", "unstable"});
    expect_refusal(cart_with("[1, 3], [2, 3]]", "[1, 3]]"), {"mast", "free to move"});
    expect_refusal(cart_with("[2, 3]]", "[2, 4]]"), {"mast", "point 4"});
    expect_refusal(cart_with("[0.56, 0.5, 0.5]", "[0.56, 0.5, 0.2]"), {"flap_left", "axis"});
    expect_refusal(cart_with("\"radius\": 0.25", "\"radius\": -1"), {"wheel_front_left", "radius"});
    expect_refusal(cart_with("\"skylight\"", "\"crate\""), {"crate", "twice"});
    expect_refusal(built_in_vehicle("sedn"), {"sedan"});
}

void expect_described(const Json& value, Json schema, const Json& definitions) {
    if (const Json reference = schema["$ref"]) schema = definitions[reference.text().substr(std::strlen("#/$defs/"))];
    if (value.is(JsonKind::array) && schema["items"]) {
        for (const Json& item : value.elements()) expect_described(item, schema["items"], definitions);
    }
    if (!value.is(JsonKind::object)) return;
    for (const Json& member : value.members()) {
        ASSERT_TRUE(schema["properties"][member.key()]) << member.place();
        expect_described(member, schema["properties"][member.key()], definitions);
    }
}

TEST(VehicleFile, TheSchemaHasEveryKeyOfTheStoredOne) {
    const JsonDocument schema(as_text(read_file(source_folder() / "docs/vehicle.schema.json")), "schema");
    expect_described(JsonDocument(cart_text(), "cart").root(), schema.root(), schema.root()["$defs"]);
}

TEST(VehicleScene, ReadsAFileBesideItDrivesItAndReports) {
    const Scratch scratch;
    scratch.write("cars/cart.json", cart_text());
    ScenePlayer player = must(ScenePlayer::create(must(load_scene(scratch.write("scene.json", R"({
        "vehicles": [{"name": "cart", "model": "cars/cart.json", "brake": 1}, {"name": "other", "position": [9, 0, 0]}],
        "events": [{"step": 10, "drive": {"vehicle": "cart", "throttle": -1}}, {"step": 20, "remove": "other"}]})")))));
    for (int step = 0; step < 60; ++step) must(player.step());
    const JsonDocument report(player.report(), "report");
    EXPECT_EQ(report.root()["vehicles"].size(), 1U);
    EXPECT_LT(report.root()["vehicles"]["cart"]["velocity"].vector().z, -1);
    EXPECT_EQ(report.root()["vehicles"]["cart"]["crush"].number(), 0);
    expect_refusal(load_scene(scratch.write("bad.json", R"({"vehicles": [{"model": "gone.json"}]})")),
                   {"vehicles[0].model", "gone.json"});
}

double length_of(const Mesh& mesh) {
    Bounds bounds;
    for (const Vec3 position : mesh.positions) bounds = merged(bounds, position);
    return extent(bounds).z;
}

TEST(VehicleSkin, FollowsTheCrushWhetherGeneratedOrGiven) {
    VehicleDesign boxy = must(built_in_vehicle("sedan"));
    boxy.skin = std::make_shared<const Mesh>(shape_mesh(Box{{3, 2, 7}}));
    for (const CarModel& model : {sedan(), must(make_vehicle_model(boxy))}) {
        World world;
        add_barrier(world);
        const VehicleId car =
            must(world.add_vehicle({.model = model, .position = {0, 0, -3.2}, .velocity = {0, 0, 15.6}}));
        const std::shared_ptr<const Mesh> whole = must(world.skins(car))[0].mesh;
        EXPECT_NEAR(length_of(*whole), 4.5, 0.15);
        run(world, 2);
        EXPECT_EQ(must(world.skins(car))[0].mesh, whole);
        run(world, 60);
        const std::shared_ptr<const Mesh> crushed = must(world.skins(car))[0].mesh;
        EXPECT_EQ(crushed->positions.size(), whole->positions.size());
        EXPECT_NEAR(length_of(*whole) - length_of(*crushed), must(world.state(car)).crush, 0.15);
        EXPECT_TRUE(must(world.info(part_of(world, car, "bumper_front").body)).mesh);
    }
}

TEST(VehicleAnimation, MorphsTheBodyToItsCrushedShape) {
    ScenePlayer player = must(ScenePlayer::create(must(built_in_scene("crash-test"))));
    AnimationRecorder recorder(player);
    for (int step = 0; step < 40; ++step) {
        must(player.step());
        recorder.record();
    }
    const Bytes glb = must(recorder.encode());
    std::uint32_t size = 0;
    std::memcpy(&size, &glb[12], 4);
    const JsonDocument document(as_text(glb).substr(20, size), "animation");
    const Json root = document.root();
    double deepest = 0;
    for (const Json& channel : root["animations"].at(0)["channels"].elements()) {
        const Json node = root["nodes"].at(channel["target"]["node"]);
        if (channel["target"]["path"].text() != "weights" || node["name"].text() != "vehicle_0/body") continue;
        const Json sampler = root["animations"].at(0)["samplers"].at(channel["sampler"]);
        for (const Json& primitive : root["meshes"].at(node["mesh"])["primitives"].elements()) {
            const Json targets = primitive["targets"];
            EXPECT_EQ(root["accessors"].at(sampler["output"])["count"].whole(),
                      root["accessors"].at(sampler["input"])["count"].whole() * targets.size());
            deepest =
                std::max(deepest, -root["accessors"].at(targets.at(targets.size() - 1)["POSITION"])["min"].vector().z);
        }
    }
    EXPECT_NEAR(deepest, must(player.world().state(player.find("car")->vehicle)).crush, 0.12);
}

} // namespace
} // namespace spall::test
