#include "core/algebra.h"
#include "geometry/shape_mesh.h"
#include "looks/palettes.h"
#include "render/crack_marks.h"
#include "render/renderer.h"
#include "support/worlds.h"

namespace spall::render {
namespace {

using namespace test;

Picture gradient(std::uint32_t width, std::uint32_t height) {
    Picture picture = Picture::blank(width, height);
    for (std::uint32_t y = 0; y < height; ++y) {
        for (std::uint32_t x = 0; x < width; ++x) {
            picture.at(x, y)[0] = std::uint8_t(4 * x);
            picture.at(x, y)[1] = std::uint8_t(4 * y);
        }
    }
    return picture;
}

/// The mean, in levels of a byte.
double difference(const Picture& a, const Picture& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.texels.size(); ++i) sum += std::abs(a.texels[i] - b.texels.at(i));
    return sum / double(a.texels.size());
}

TEST(Palettes, EachKindHasItsOwnRowOfTheSharedFile) {
    for (int kind = 0; kind <= int(MaterialKind::ice); ++kind) {
        const Palette& palette = palette_of({.kind = MaterialKind(kind), .yield_strength = 1});
        EXPECT_LE(palette.surface.pattern, PatternLayer::steel) << "an unknown pattern, for kind " << kind;
        EXPECT_LE(palette.surface.style, Style::glass) << "an unknown style, for kind " << kind;
    }
    EXPECT_EQ(palette_of(materials::brick).surface.style, Style::brick);
    EXPECT_EQ(palette_of(materials::wood).surface.pattern, PatternLayer::wood);
    EXPECT_EQ(palette_of(materials::steel).surface.style, Style::plate);
    EXPECT_EQ(palette_of({.kind = MaterialKind::metal}).surface.style, Style::plain);
}

TEST(CrackMarks, RunRoundABrokenBondAndNowhereElse) {
    Mesh mesh = shape_mesh(Box{{1, 1, 1}});
    mesh.normals.resize(mesh.positions.size());
    mesh.uvs.resize(mesh.positions.size());
    mesh.appearance = std::make_shared<Appearance>(Appearance{.surfaces = {{}, {.name = "crack"}}});
    World world;
    const BodyId top = must(world.add_body({.position = {0, 1.5, 0}, .mesh = std::make_shared<Mesh>(mesh)}));
    const BondId bond = must(world.add_bond({add_box(world, {0, 0.5, 0}), top}));
    EXPECT_FALSE(with_crack_marks(world, top));
    must(world.break_bond(bond));
    const Mesh marked = with_crack_marks(world, top).value();
    const Bounds marks = bounds_around(std::span(marked.positions).subspan(mesh.positions.size()));
    EXPECT_TRUE(near(marks.low, {-0.5, -0.5, -0.5}, 0.01));
    EXPECT_TRUE(near(marks.high, {0.5, -0.48, 0.5}, 0.01));
}

TEST(Pictures, SurviveEncoding) {
    const Picture picture = gradient(37, 21);
    EXPECT_EQ(must(decode_picture(must(encode_png(picture)))).texels, picture.texels);
    EXPECT_LT(difference(picture, must(decode_picture(must(encode_jpeg(picture))))), 2);
}

TEST(Pictures, DamagedFilesAreRefused) {
    for (std::vector<std::uint8_t> file : {must(encode_png(gradient(9, 9))), must(encode_jpeg(gradient(9, 9)))}) {
        file.resize(40);
        EXPECT_FALSE(decode_picture(file));
    }
    EXPECT_TRUE(refused(decode_picture({}), "PNG and JPEG"));
}

TEST(Camera, ProjectsWhatItsRaysReachAndFramesAnyBox) {
    Random random(3);
    for (int trial = 0; trial < 50; ++trial) {
        Camera camera{.azimuth = random.uniform(-3, 3), .elevation = random.uniform(-1.5, 1.5)};
        const Vec3 low = random.in_box({-1e4, 0, -1e4}, {1e4, 10, 1e4});
        const Bounds bounds{low, low + random.in_box({0.01, 0.01, 0.01}, {50, 50, 50})};
        const double aspect = random.uniform(0.3, 3);
        camera.frame(bounds, aspect);
        for (const Vec3 corner : {bounds.low, bounds.high}) {
            const Vec3 seen = camera.project(corner, aspect);
            EXPECT_TRUE(seen.x > 0 && seen.x < 1 && seen.y > 0 && seen.y < 1 && seen.z > 0);
            const Ray ray = camera.ray(seen.x, seen.y, aspect);
            EXPECT_TRUE(near(ray.direction, normalized(corner - ray.from), 1e-9));
        }
    }
}

TEST(Boxes, AreClosedSurfaces) {
    const std::vector<std::uint16_t> indices = box_indices();
    ASSERT_EQ(indices.size(), sharp_box_indices + bevelled_box_indices);
    std::map<std::pair<int, int>, int> uses;
    for (std::size_t i = 0; i < indices.size(); ++i) ++uses[{indices[i], indices[i - i % 3 + (i + 1) % 3]}];
    for (const auto& [edge, count] : uses) {
        EXPECT_EQ(count, 1);
        EXPECT_TRUE(uses.contains({edge.second, edge.first}));
    }
}

Hull wedge(double size) { return {{{0, 0, 0}, {size, 0, 0}, {0, size, 0}, {0, 0, size}}}; }

TEST(Scenery, DrawsAMaterialInOneCallHoweverManyShapesItHas) {
    Asset asset{.materials = {materials::brick, materials::wood}};
    for (std::uint32_t i = 0; i < 200; ++i) {
        asset.pieces.push_back({.shape = i < 100 ? Shape(Box{{1.0 + i, 1, 1}}) : wedge(i), .material = i % 2});
    }
    Scenery scenery;
    scenery.show(asset);
    scenery.arrange();
    ASSERT_EQ(scenery.pieces().batches.size(), 4U);
    for (const Batch& batch : scenery.pieces().batches) EXPECT_EQ(batch.count, 50U);
}

TEST(Scenery, FollowsBodiesThatComeAndGoWithoutGrowing) {
    World world;
    Scenery scenery;
    std::vector<BodyId> bodies;
    std::size_t vertices_at_first = 0;
    for (int round = 1; round <= 40; ++round) {
        must(world.remove(bodies));
        bodies.clear();
        for (int i = 0; i < 100; ++i) bodies.push_back(must(world.add_body({.shape = wedge(round)})));
        scenery.follow(world);
        scenery.arrange();
        ASSERT_EQ(scenery.pieces().instances.size(), 100U);
        for (const Instance& instance : scenery.pieces().instances) {
            float furthest = 0;
            for (std::uint32_t i = 0; i < run_length; ++i) {
                const Vertex& vertex = scenery.meshes().vertices().at(scenery.meshes().indices().at(instance[1] + i));
                furthest = std::max(furthest, largest(vertex.position));
            }
            ASSERT_FLOAT_EQ(furthest, float(round));
        }
        if (round == 1) vertices_at_first = scenery.meshes().vertices().size();
        EXPECT_LT(scenery.meshes().vertices().size(), 4 * vertices_at_first);
    }
}

TEST(Scenery, DrawsARopeBetweenItsAnchorsUntilItIsRemoved) {
    World world;
    const BodyId bob = must(world.add_body({.shape = wedge(1), .position = {2, 3, 0}}));
    const auto tie = [&](double upper) {
        return must(world.add_joint({.a = bob,
                                     .anchor = {2, 3, 0},
                                     .anchor_b = Vec3{-2, 3, 0},
                                     .law = {.kind = JointKind::distance, .upper = upper}}));
    };
    Scenery scenery;
    const auto links = [&] {
        scenery.follow(world);
        scenery.read_poses(world);
        scenery.arrange();
        return scenery.ropes().instances.size();
    };
    const JointId taut = tie(4);
    ASSERT_EQ(links(), 1U);
    const auto& [x, y, z] = scenery.ropes().poses[0].position;
    EXPECT_TRUE(near(scenery.ropes().origin + Vec3{x, y, z}, {0, 3, 0}, 1e-6));
    EXPECT_NEAR(scenery.ropes().pieces[0].size.y, 2, 0.01);
    must(world.remove(taut));
    EXPECT_EQ(links(), 0U);
    tie(5);
    ASSERT_GT(links(), 1U);
    EXPECT_NEAR(sum_of(scenery.ropes().pieces, [](const DrawnPiece& link) { return 2 * link.size.y - link.size.x; }), 5,
                0.01);
}

TEST(Scenery, DustAndChipsAreBoundedAndClearAway) {
    Scenery scenery;
    scenery.show({.materials = {{}}, .pieces = {{.shape = Box{{5, 5, 5}}}}});
    const Events collapse{.breaks = std::vector<BreakEvent>(5000, {.size = 0.2})};
    for (int step = 0; step < 100; ++step) scenery.raise_dust(collapse, 0.001, {0, -g, 0});
    scenery.arrange();
    EXPECT_EQ(scenery.particles().puffs().size(), Particles::most_puffs);
    EXPECT_EQ(scenery.particles().chips().instances.size(), Particles::most_chips);
    for (int step = 0; step < 100; ++step) scenery.raise_dust({}, 0.1, {0, -g, 0});
    scenery.arrange();
    EXPECT_TRUE(scenery.particles().puffs().empty());
    EXPECT_TRUE(scenery.particles().chips().instances.empty());
}

TEST(Scenery, ACrushedPieceLeavesDustWhereItWas) {
    Scenery scenery;
    scenery.show({.materials = {{}}, .pieces = {{.shape = Box{{5, 5, 5}}}}});
    const Vec3 place{1, 2, 3};
    scenery.raise_dust({.crushes = {{.point = place, .material = MaterialKind::brick, .size = 0.2}}}, 0, {});
    scenery.arrange();
    EXPECT_FALSE(scenery.particles().chips().instances.empty());
    EXPECT_FALSE(scenery.particles().puffs().empty());
    for (const Particles::Puff& puff : scenery.particles().puffs()) EXPECT_LT(length(puff.position - place), 0.1);
}

class SlowDrawing : public testing::Test {
protected:
    void SetUp() override {
        auto opened = NativeContext::open();
        if (!opened) GTEST_SKIP() << opened.error().message;
        context = *opened;
        renderer = must(Renderer::create(Graphics(context), WGPUTextureFormat_RGBA8Unorm));
    }

    Picture draw(WGPUBuffer solver_poses = nullptr) {
        const Texture canvas = must(renderer->make_canvas(side, side));
        scenery.arrange();
        must(renderer->draw(scenery, view, target_of(canvas), solver_poses));
        return must(renderer->read(canvas));
    }
    Picture draw(const World& world) {
        scenery.after_step(world, 0);
        scenery.read_poses(world);
        scenery.read_loads(world);
        return draw();
    }
    /// Red, green and blue where a point of the world appears.
    Vec3 colour_at(const Picture& picture, Vec3 point) const {
        const Vec3 seen = view.camera.project(point, 1);
        const std::uint8_t* texel = picture.at(std::uint32_t(seen.x * side), std::uint32_t(seen.y * side));
        return {double(texel[0]), double(texel[1]), double(texel[2])};
    }

    static constexpr std::uint32_t side = 128;
    std::shared_ptr<NativeContext> context;
    std::optional<Renderer> renderer;
    Scenery scenery;
    View view{.camera = {.target = {0, 1, 0}, .distance = 9, .azimuth = 0, .elevation = 0.25}};
};

TEST_F(SlowDrawing, ShowsSkyMaterialsAndShadowsNearAndFarFromTheOrigin) {
    for (const Vec3 place : {Vec3{}, Vec3{1e4, 0, -1e4}}) {
        World world;
        view.camera.target = place + Vec3{0, 1, 0};
        scenery.forget_bodies();
        const Picture empty = draw(world);
        add_box(world, place + Vec3{-1, 0.5, 0}, {1, 1, 1}, materials::brick);
        add_box(world, place + Vec3{0, 2, 2}, {1, 0.2, 1});
        const Picture picture = draw(world);
        const Vec3 sky = colour_at(picture, place + Vec3{0, 3.8, 0});
        const Vec3 brick = colour_at(picture, place + Vec3{-1, 0.5, 0.5});
        EXPECT_GT(sky.z, sky.x);
        EXPECT_GT(brick.x, 1.3 * brick.z);
        const Vec3 sun = frame_uniforms(view, {}, 0, side, side).back().sun.vector.as<double>();
        const Vec3 shadow = place + Vec3{0, 2, 2} - sun * (2 / sun.y);
        EXPECT_LT(colour_at(picture, shadow).x, 0.7 * colour_at(empty, shadow).x);
    }
}

TEST_F(SlowDrawing, ModelsKeepTheirTexturesAndFreshFacesShowTheInterior) {
    Picture halves = Picture::blank(16, 16);
    for (std::uint32_t i = 0; i < 256; ++i) halves.texels[4 * i + 1] = halves.texels[4 * i + (i < 128 ? 2 : 0)] = 0;
    Mesh mesh{.positions = {{-2, 0, 0}, {0, 0, 0}, {0, 2, 0}, {-2, 2, 0}, {2, 0, 0}, {2, 2, 0}},
              .uvs = {{0, 1}, {1, 1}, {1, 0}, {0, 0}, {}, {}},
              .triangles = {{{0, 1, 2}}, {{0, 2, 3}}, {{1, 4, 5}, 1, FaceRole::interior}}};
    const auto bytes = std::make_shared<const std::vector<std::uint8_t>>(must(encode_png(halves)));
    const auto not_an_image = std::make_shared<const std::vector<std::uint8_t>>(100, 7);
    mesh.appearance = std::make_shared<const Appearance>(
        Appearance{.surfaces = {{.base_colour_image = 0, .normal_image = 1}, {.base_colour = {0, 0.6F, 0, 1}}},
                   .images = {{.bytes = bytes}, {.name = "bumps", .bytes = not_an_image}}});
    scenery.show({.materials = {{}}, .pieces = {{.mesh = std::make_shared<const Mesh>(mesh)}}});
    const Picture picture = draw();
    const Vec3 top = colour_at(picture, {-1, 1.5, 0}), bottom = colour_at(picture, {-1, 0.5, 0});
    const Vec3 fresh = colour_at(picture, {1.5, 0.5, 0});
    EXPECT_GT(top.x, 2 * top.z);
    EXPECT_GT(bottom.z, 2 * bottom.x);
    EXPECT_GT(fresh.y, 2 * fresh.x);
    const std::vector<std::string> warnings = renderer->take_warnings();
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_NE(warnings[0].find("bumps"), std::string::npos);
}

TEST_F(SlowDrawing, TheLoadViewRunsFromBlueToRed) {
    World world;
    for (const double x : {-1.5, 1.5}) {
        // A cubic metre hangs by a face, which bears 90% of its strength on the right and next to none on the left.
        const Material material{.density = 1000, .tensile_strength = 1000 * g / (x > 0 ? 0.9 : 1e-4)};
        must(world.auto_bond(std::array{add_box(world, {x, 2.5, 0}, {1, 1, 1}, material, Motion::fixed),
                                        add_box(world, {x, 1.5, 0}, {1, 1, 1}, material)}));
    }
    run(world, 2);
    view.loads = true;
    const Picture picture = draw(world);
    const Vec3 slack = colour_at(picture, {-1.5, 1.5, 0.5}), strained = colour_at(picture, {1.5, 1.5, 0.5});
    EXPECT_GT(slack.z, 2 * slack.x);
    EXPECT_GT(strained.x, 1.5 * std::max(strained.y, strained.z));
}

TEST_F(SlowDrawing, DebrisFadesToNothing) {
    World world = cpu_world({.gravity = {}, .debris = {.lifetime = 1, .fade = 1}});
    const Picture empty = draw(world);
    Asset asset{.materials = {materials::brick},
                .pieces = {{.shape = Box{}, .pose = {{0, -0.6, 0}}, .fixed = true},
                           {.shape = Box{{2, 2, 2}}, .pose = {{0, 1.5, 0}}}},
                .bonds = {{0, 1, {1, {0, 0, 0}, {0, 1, 0}, Mat3::diagonal({0.1, 0, 0.1})}}}};
    const InstanceId instance = must(world.add(asset));
    const auto contrast = [&] {
        const Picture picture = draw(world);
        double sum = 0;
        for (int i = -8; i <= 8; ++i) {
            sum += length(colour_at(picture, {0.1 * i, 1.5, 1}) - colour_at(empty, {0.1 * i, 1.5, 1}));
        }
        return sum;
    };
    const double whole = contrast();
    must(world.break_bonds(must(world.bonds(instance))));
    run(world, 30);
    EXPECT_NEAR(contrast() / whole, 0.5, 0.25);
    run(world, 35);
    EXPECT_LT(contrast() / whole, 0.01);
}

TEST_F(SlowDrawing, ACrowdLooksLikeTheSameBoxesDrawnOneByOne) {
    Asset asset{.materials = {materials::brick, materials::stone}};
    Random random(5);
    for (std::uint32_t i = 0; i < 600; ++i) {
        // One in fifty is near enough to be drawn in full, and some lie out of view.
        asset.pieces.push_back({.shape = Box{Vec3{0.3, 0.15, 0.2} * (i % 50 == 0 ? 4.0 : 1.0)},
                                .pose = {random.in_box({-5, 0, -3}, {5, 3, 3}), rotation_about(random.direction(), 1)},
                                .material = i % 2});
    }
    scenery.show({.materials = {{}}});
    const Picture empty = draw();
    scenery.show(asset);
    for (const double azimuth : {0.0, 2.5}) {
        view.camera.azimuth = azimuth;
        renderer->crowd_size = asset.pieces.size();
        const Picture singly = draw();
        renderer->crowd_size = 0;
        // A side that is lit once keeps its mean colour, not its detail.
        const double change = difference(halved(draw()), halved(singly));
        EXPECT_GT(change, 0);
        EXPECT_LT(change, 0.2 * difference(halved(singly), halved(empty)));
    }
}

TEST_F(SlowDrawing, TheSolversOwnBufferGivesTheSamePicture) {
    const std::shared_ptr<Backend> backend = must(make_gpu_backend(make_native_device(context)));
    World world = must(World::create({.backend = backend}));
    must(world.add_body({.shape = wedge(2), .position = {-2, 2, 0}, .angular_velocity = {0, 3, 1}}));
    must(world.add_body({.shape = Box{}, .position = {1, 3, 0}, .angular_velocity = {2, 0, 1}}));
    const Picture before = draw(world);
    run(world, 25);
    const Picture direct = draw(static_cast<WGPUBuffer>(must(gpu_poses(*backend)).buffer));
    EXPECT_GT(difference(direct, before), 2);
    EXPECT_LT(difference(direct, draw(world)), 0.05);
}

} // namespace
} // namespace spall::render
