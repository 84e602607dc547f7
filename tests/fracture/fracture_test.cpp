#include "fracture/test_meshes.h"

#include "core/algebra.h"
#include "geometry/convex_hull.h"

#include <gtest/gtest.h>

namespace spall::testing {
namespace {

const Mesh cube = gridded_box({0, 0, 0}, {1, 1, 1});

Mesh bottle() {
    return lathe({{0, 0}, {0.3, 0}, {0.3, 0.7}, {0.1, 1}, {0.097, 1}, {0.297, 0.7}, {0.297, 0.01}, {0, 0.01}}, 24);
}

Vec3 size_of(const Piece& piece) {
    Bounds bounds;
    for (const Vec3 position : piece.mesh->positions) bounds = merged(bounds, position);
    return extent(bounds);
}

Vec3 mean_size(const Asset& asset) {
    Vec3 sum;
    for (const Piece& piece : asset.pieces) sum += size_of(piece);
    return sum / static_cast<double>(asset.pieces.size());
}

std::uint64_t hash_of(const Asset& asset) {
    std::uint64_t hash = 0;
    for (const Piece& piece : asset.pieces) {
        hash = hash_real(hash, piece.pose.position);
        for (const Vec3 position : piece.mesh->positions) hash = hash_real(hash, position);
        for (const Vec3f normal : piece.mesh->normals) hash = hash_real(hash, normal.as<double>());
        for (const Triangle& triangle : piece.mesh->triangles) hash = hash_combine(hash, triangle.corners[1]);
        for (const Hull& hull : hulls_of(piece)) {
            for (const Vec3 point : hull.points) hash = hash_real(hash, point);
        }
    }
    for (const Bond& bond : asset.bonds) hash = hash_real(hash_combine(hash, bond.b), bond.patch.area);
    return hash;
}

TEST(Fracture, EveryPatternTilesConvexAndConcaveSolids) {
    for (const Mesh& mesh : {gridded_box({0, 0, 0}, {2, 1, 1}, 4), torus(1, 0.4, 10)}) {
        for (const Pattern pattern : all_patterns) {
            SCOPED_TRACE(static_cast<int>(pattern));
            const Asset asset = *fracture(mesh, {.pieces = 60, .pattern = pattern});
            EXPECT_EQ(faults_of(asset), "");
            EXPECT_NEAR(volume_of(asset), volume_of(mesh), 1e-9);
            EXPECT_NEAR(static_cast<double>(asset.pieces.size()), 66, 20);
            // Equal only if no fresh triangle is folded over another.
            EXPECT_NEAR(area_of(asset, FaceRole::interior), 2 * bonded_area(asset), 1e-6);
        }
    }
}

TEST(Fracture, FewCellsWorkWithEveryPattern) {
    for (const Pattern pattern : all_patterns) {
        for (const int cells : {1, 2, 3}) {
            const Asset asset = *fracture(gridded_box({0, 0, 0}, {3, 1, 1}), {.pieces = cells, .pattern = pattern});
            EXPECT_EQ(faults_of(asset), "");
            EXPECT_EQ(std::ssize(asset.pieces), cells);
        }
    }
}

TEST(Fracture, PiecesAddUpToTheBoxsMassAndInertia) {
    const Asset asset = *fracture(gridded_box({-1, -2, -3}, {1, 2, 3}), {.pieces = 30, .material = {.density = 10}});
    double mass = 0;
    Mat3 inertia;
    for (const Piece& piece : asset.pieces) {
        mass += piece.mass->mass;
        inertia += piece.mass->inertia + point_inertia(piece.pose.position) * piece.mass->mass;
    }
    EXPECT_NEAR(mass, 480, 1e-9);
    EXPECT_NEAR(inertia.x.x, 40 * (16 + 36), 1e-7);
    EXPECT_NEAR(inertia.z.z, 40 * (4 + 16), 1e-7);
    EXPECT_NEAR(inertia.x.y, 0, 1e-7);
}

TEST(Fracture, ASliceHasTheTruePatch) {
    const Asset asset = *fracture(gridded_box({0, 0, 0}, {4, 3, 2}), {.slice = SlicePlane{{1, 9, 9}, {2, 0, 0}}});
    ASSERT_EQ(asset.pieces.size(), 2U);
    ASSERT_EQ(asset.bonds.size(), 1U);
    const auto& [a, b, patch, material, weld] = asset.bonds[0];
    EXPECT_NEAR(patch.area, 6, 1e-12);
    EXPECT_NEAR(length(patch.centroid - Vec3{1, 1.5, 1}), 0, 1e-12);
    EXPECT_NEAR(dot(patch.normal, asset.pieces[b].pose.position - asset.pieces[a].pose.position), 2, 1e-12);
    EXPECT_NEAR(patch.second_moment.y.y, 2 * 27 / 12.0, 1e-12);
    EXPECT_NEAR(patch.second_moment.z.z, 3 * 8 / 12.0, 1e-12);
}

TEST(Fracture, ASliceThroughATubeLeavesTheHoleOpen) {
    const Mesh tube = lathe({{1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 0}}, 4);
    const Asset asset = *fracture(tube, {.slice = SlicePlane{{0, 0.5, 0}}});
    EXPECT_NEAR(bonded_area(asset), 8 - 2, 1e-12);
    EXPECT_NEAR(area_of(asset, FaceRole::interior), 12, 1e-9);
}

TEST(Fracture, ASliceThatMissesOrGrazesLeavesOnePiece) {
    for (const double height : {-5.0, 0.0, 1.0}) {
        const Asset asset = *fracture(cube, {.slice = SlicePlane{{0, height, 0}}});
        EXPECT_EQ(faults_of(asset), "");
        EXPECT_EQ(asset.pieces.size(), 1U);
        EXPECT_NEAR(area_of(asset, FaceRole::exterior), 6, 1e-12);
    }
}

TEST(Fracture, SeedsOnTheMeshsOwnGridAreAllTies) {
    FractureDef def;
    for (int i = 0; i < 125; ++i) def.seeds.push_back(Vector3<int>{i % 5, i / 5 % 5, i / 25}.as<double>() / 4.0);
    def.seeds.push_back(def.seeds[7]);
    const Asset asset = *fracture(gridded_box({0, 0, 0}, {1, 1, 1}, 8), def);
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_EQ(asset.pieces.size(), 125U);
    EXPECT_EQ(asset.bonds.size(), 300U);
    EXPECT_NEAR(bonded_area(asset), 12, 1e-9);
}

TEST(Patterns, SliceGridMakesEqualBoxes) {
    const Asset asset = *fracture(cube, {.pieces = 27, .pattern = Pattern::slice_grid});
    ASSERT_EQ(asset.pieces.size(), 27U);
    for (const Piece& piece : asset.pieces) EXPECT_NEAR(length(size_of(piece) - Vec3{1, 1, 1} / 3.0), 0, 1e-9);
}

TEST(Patterns, RadialAndShatterAreFinerNearTheHit) {
    for (const Pattern pattern : {Pattern::radial, Pattern::shatter}) {
        const Vec3 impact{0.6, 1.2, 0.01};
        const Asset pane =
            *fracture(gridded_box({0, 0, 0}, {2, 2, 0.01}), {.pieces = 200, .pattern = pattern, .impact = impact});
        std::array<double, 2> mass{}, count{};
        for (const Piece& piece : pane.pieces) {
            const int far = length(piece.pose.position - impact) > 0.4 ? 1 : 0;
            mass[far] += piece.mass->mass;
            ++count[far];
        }
        EXPECT_GT(mass[1] / count[1], 4 * mass[0] / count[0]);
    }
}

TEST(Patterns, ShatterCutsStraightThroughAPaneAlongSpokesAndRings) {
    const Asset pane = *fracture(gridded_box({-1, -1, 0}, {1, 1, 0.1}), {.pieces = 300, .pattern = Pattern::shatter});
    double on_web = 0;
    for (const Bond& bond : pane.bonds) {
        EXPECT_NEAR(bond.patch.normal.z, 0, 1e-9);
        const double along = std::abs(dot(bond.patch.normal, normalized(scaled(bond.patch.centroid, {1, 1, 0}))));
        if (along < 0.26 || along > 0.966) on_web += bond.patch.area;
    }
    // A third of random cracks would lie within 15° of a spoke or a ring.
    EXPECT_GT(on_web, 0.8 * bonded_area(pane));
}

TEST(Patterns, DirectionalAndSplinterAreStretched) {
    const Vec3 along_hit =
        mean_size(*fracture(cube, {.pieces = 200, .pattern = Pattern::directional, .direction = {1, 0, 0}}));
    EXPECT_GT(along_hit.x, 2 * along_hit.y);
    const Asset plank = *fracture(gridded_box({0, 0, 0}, {1, 3, 1}), {.pattern = Pattern::splinter});
    EXPECT_GT(mean_size(plank).y, 3 * mean_size(plank).x);
    EXPECT_EQ(plank.pieces[0].grain, (Vec3{0, 1, 0}));
}

TEST(Patterns, PoissonKeepsItsCellsApart) {
    const auto closest_centres = [](Pattern pattern) {
        const Asset asset = *fracture(cube, {.pieces = 216, .pattern = pattern});
        double least = unlimited;
        for (const Bond& bond : asset.bonds) {
            least = std::min(least, length(asset.pieces[bond.a].pose.position - asset.pieces[bond.b].pose.position));
        }
        return least;
    };
    // Half the pitch of a grid of as many cells.
    EXPECT_GT(closest_centres(Pattern::poisson), 0.5 / 6);
    EXPECT_LT(closest_centres(Pattern::uniform), 0.5 / 6);
}

TEST(Fracture, TheSeedAloneDecidesTheBits) {
    const Mesh mesh = joined(torus(1, 0.4, 8), without_sides(cube, {2}));
    const auto pool = make_thread_pool(3);
    const std::uint64_t alone = hash_of(*fracture(mesh, {.seed = 5, .roughness = 0.01}));
    EXPECT_EQ(hash_of(*fracture(mesh, {.seed = 5, .roughness = 0.01, .tasks = pool.get()})), alone);
    EXPECT_NE(hash_of(*fracture(mesh, {.seed = 6, .roughness = 0.01})), alone);
}

TEST(Fracture, UnitsMirroringAndDistanceDoNotChangeThePieces) {
    const Mesh mesh = joined(torus(1, 0.4, 8), gridded_box({0.5, 0.1, 0}, {2, 1, 0.7}));
    const Asset reference = *fracture(mesh, {.pieces = 40});
    for (const auto& [scale, shift] : {std::pair<Vec3, Vec3>{{1e3, 1e3, 1e3}, {}},
                                       {{1e-3, 1e-3, 1e-3}, {}},
                                       {{-1, 1, 1}, {}},
                                       {{1, -1, 1}, {}},
                                       {{1, 1, 1}, {1e5, -2e4, 3e4}}}) {
        const Asset asset = *fracture(transformed(mesh, Mat3::diagonal(scale), shift), {.pieces = 40});
        ASSERT_EQ(asset.pieces.size(), reference.pieces.size());
        for (const Piece& piece : reference.pieces) {
            const Vec3 expected = scaled(piece.pose.position, scale) + shift;
            EXPECT_TRUE(std::ranges::any_of(asset.pieces, [&](const Piece& other) {
                return length(other.pose.position - expected) < 1e-6 * length(scale);
            }));
        }
    }
}

TEST(Fracture, EveryFaceKeepsItsSurfaceAndAttributes) {
    Mesh mesh = gridded_box({0, 0, 0}, {1, 1, 1}, 2);
    mesh.appearance = std::make_shared<Appearance>(Appearance{std::vector<Surface>(6), {}});
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i)
        mesh.triangles[i].surface = static_cast<std::uint32_t>(i / 8);
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        const Vec3f p = mesh.positions[i].as<float>();
        const std::size_t side = i / 9;
        mesh.normals.push_back({0, 0.6F, 0.8F});
        mesh.uvs.push_back({p.x + p.z, static_cast<float>(side)});
        mesh.second_uvs.push_back({p.y, 0});
        mesh.tangents.push_back({1, 0, 0, -1});
        mesh.colours.push_back({p.z, 0, 0, 1});
    }
    const Asset asset = *fracture(mesh, {.pieces = 20, .interior = Surface{.name = "crumb"}});
    EXPECT_NEAR(area_of(asset, FaceRole::exterior), 6, 1e-9);
    for (const Piece& piece : asset.pieces) {
        const Mesh& cut = *piece.mesh;
        ASSERT_EQ(cut.appearance, asset.pieces[0].mesh->appearance);
        for (const Triangle& triangle : cut.triangles) {
            const auto [v, w, unused] = triangle.corners;
            if (triangle.role == FaceRole::interior) {
                EXPECT_EQ(cut.appearance->surfaces[triangle.surface].name, "crumb");
                EXPECT_NEAR(std::hypot(cut.uvs[v][0] - cut.uvs[w][0], cut.uvs[v][1] - cut.uvs[w][1]),
                            length(cut.positions[v] - cut.positions[w]), 1e-6);
                continue;
            }
            const Vec3 p = piece.pose * cut.positions[w];
            EXPECT_NEAR(p[triangle.surface / 2], triangle.surface % 2, 1e-12);
            EXPECT_NEAR(cut.uvs[w][0], p.x + p.z, 1e-6);
            EXPECT_EQ(cut.uvs[w][1], triangle.surface);
            EXPECT_NEAR(cut.second_uvs[w][0], p.y, 1e-6);
            EXPECT_NEAR(cut.colours[w][0], p.z, 1e-6);
            EXPECT_NEAR(cut.normals[w].z, 0.8, 1e-6);
            EXPECT_EQ(cut.tangents[w], (std::array<float, 4>{1, 0, 0, -1}));
        }
    }
}

TEST(Fracture, ASoupWithoutAttributesGetsThem) {
    const Mesh round = ball(1, 12);
    Mesh soup;
    for (const Triangle& triangle : round.triangles) {
        const std::uint32_t first = count_of(soup.positions);
        for (const std::uint32_t corner : triangle.corners) soup.positions.push_back(round.positions[corner]);
        soup.triangles.push_back({{first, first + 1, first + 2}});
    }
    const Asset asset = *fracture(soup, {.pieces = 10});
    EXPECT_EQ(faults_of(asset), "");
    for (const Piece& piece : asset.pieces) {
        for (const Triangle& triangle : piece.mesh->triangles) {
            if (triangle.role == FaceRole::interior) continue;
            const std::uint32_t v = triangle.corners[0];
            EXPECT_GT(dot(piece.mesh->normals[v].as<double>(), normalized(piece.pose * piece.mesh->positions[v])),
                      0.995);
        }
    }
}

TEST(Fracture, RungsInOneCellAreSeparatePieces) {
    Mesh ladder = joined(gridded_box({0, 0, 0}, {0.1, 4, 0.1}), gridded_box({1.9, 0, 0}, {2, 4, 0.1}));
    for (const double y : {1.0, 2.0, 3.0}) ladder = joined(ladder, gridded_box({0.1, y, 0}, {1.9, y + 0.1, 0.1}));
    const Asset asset = *fracture(ladder, {.seeds = {{0, 2, 0}, {1, 2, 0}, {2, 2, 0}}});
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_EQ(asset.pieces.size(), 5U);
    for (const double y : {1.05, 2.05, 3.05}) {
        EXPECT_TRUE(std::ranges::any_of(asset.pieces, [&](const Piece& piece) {
            return length(piece.pose.position - Vec3{1, y, 0.05}) + length(size_of(piece) - Vec3{1, 0.1, 0.1}) < 1e-6;
        }));
    }
}

TEST(Fracture, NoFreshFaceSticksOutRoughOrSmooth) {
    const Mesh mesh = joined(torus(1, 0.4, 8), transformed(torus(1, 0.3, 8), to_matrix(rotation_about({1, 0, 0}, 1))));
    const TriangleTree source = tree_of(mesh);
    for (const double roughness : {0.0, 0.05}) {
        const Asset asset = *fracture(mesh, {.pieces = 25, .roughness = roughness});
        EXPECT_EQ(faults_of(asset), "");
        const TriangleTree pieces = tree_of(asset);
        for (const TrianglePoints& triangle : pieces.triangles()) {
            ASSERT_TRUE(source.winding_at(centroid(triangle)) > 0 || source.nearest(centroid(triangle), 1e-6));
        }
    }
}

TEST(Fracture, RoughFacesMatchAndKeepTheirHeight) {
    const Asset asset = *fracture(cube, {.slice = SlicePlane{{0, 0.5, 0}}, .roughness = 0.03});
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_NEAR(volume_of(asset), 1, 1e-9);
    const TriangleTree other =
        tree_of(transformed(*asset.pieces[1].mesh, Mat3::identity(), asset.pieces[1].pose.position));
    double highest = 0;
    for (const Triangle& triangle : asset.pieces[0].mesh->triangles) {
        if (triangle.role != FaceRole::interior) continue;
        const Vec3 point =
            asset.pieces[0].pose * centroid(points_at(asset.pieces[0].mesh->positions, triangle.corners));
        highest = std::max(highest, std::abs(point.y - 0.5));
        EXPECT_TRUE(other.nearest(point, 1e-9));
    }
    EXPECT_GT(highest, 0.01);
    EXPECT_LE(highest, 0.03);
}

TEST(Hulls, ThinShardsAreSoundAndConcaveOnesGetSeveral) {
    EXPECT_EQ(faults_of(*fracture(bottle(), {.pieces = 400, .pattern = Pattern::radial})), "");
    const auto hull_volume = [](int max_hulls) {
        double sum = 0;
        for (const Piece& piece : Asset(*fracture(bottle(), {.pieces = 3, .max_hulls = max_hulls})).pieces) {
            EXPECT_LE(std::ssize(hulls_of(piece)), max_hulls);
            for (const Hull& hull : hulls_of(piece)) sum += volume(*convex_hull(hull.points));
        }
        return sum;
    };
    EXPECT_LT(hull_volume(8), 0.5 * hull_volume(1));
}

TEST(Hulls, NoTwoPiecesOverlap) {
    const Mesh ship_in_bottle = joined(bottle(), transformed(ball(0.25, 6), Mat3::identity(), {0, 0.4, 0}));
    for (const int cells : {1, 6, 40}) {
        const Asset asset = *fracture(ship_in_bottle, {.pieces = cells});
        std::vector<std::pair<const Piece*, ConvexHull>> hulls;
        for (const Piece& piece : asset.pieces) {
            for (Hull& hull : hulls_of(piece)) {
                for (Vec3& point : hull.points) point += piece.pose.position;
                hulls.emplace_back(&piece, *convex_hull(hull.points));
            }
        }
        for (const auto& [piece, hull] : hulls) {
            for (const auto& [other_piece, other] : hulls) {
                for (std::size_t i = 0; piece != other_piece && i < other.vertices.size(); ++i) {
                    const Vec3 point = other.vertices[i];
                    ASSERT_TRUE(std::ranges::any_of(hull.faces, [&](const ConvexHull::Face& face) {
                        return dot(face.normal, point) > face.offset - 1e-6;
                    }));
                }
            }
        }
    }
}

TEST(Hierarchy, APieceBreaksAgainWithTheSameInterior) {
    const Piece chunk = fracture(torus(1, 0.4, 8), {.pieces = 4, .roughness = 0.02})->pieces[0];
    Repairs repairs;
    const Asset asset = *fracture(*chunk.mesh, {.pieces = 10, .repairs = &repairs});
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_EQ(describe(repairs), "");
    EXPECT_NEAR(volume_of(asset), volume_of(*chunk.mesh), 1e-9);
    EXPECT_EQ(asset.pieces[0].mesh->appearance, chunk.mesh->appearance);
}

TEST(Hierarchy, SeamsAreWeakerTheLargerTheChunksTheyPart) {
    const Asset asset = *fracture(cube, {.pieces = 200, .hierarchy = {.depth = 2, .branching = 3}});
    for (const Bond& bond : asset.bonds) {
        const std::string &a = asset.pieces[bond.a].name, &b = asset.pieces[bond.b].name;
        const double share = a.substr(0, 7) != b.substr(0, 7) ? 0.25 : (a.substr(0, 14) != b.substr(0, 14) ? 0.5 : 1);
        EXPECT_EQ(asset.materials[bond.material.value_or(0)].tensile_strength,
                  share * materials::stone.tensile_strength);
    }
    EXPECT_EQ(asset.materials.size(), 3U);
    EXPECT_EQ(fracture(cube, {.hierarchy = {.depth = 2, .smallest_chunk = 1.1}})->materials.size(), 1U);
}

TEST(Fracture, BadInputIsNamed) {
    const auto message = [](const Mesh& mesh, const FractureDef& def) {
        const Result<Asset> result = fracture(mesh, def);
        return result ? "" : result.error().message;
    };
    Mesh bad_index = cube, bad_point = cube, bad_uvs = cube;
    bad_index.triangles[3].corners[1] = 99;
    bad_point.positions[5].y = unlimited;
    bad_uvs.uvs.resize(2);
    const Mesh line{.positions = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, .triangles = {{{0, 1, 2}}, {{0, 1, 1}}}};
    const Mesh pinched{.positions = line.positions, .triangles = {{{0, 1, 1}}}};
    for (const auto& [text, word] : {std::pair<std::string, const char*>{message({}, {}), "no triangles"},
                                     {message(bad_index, {}), "triangle 3 uses vertex 99"},
                                     {message(bad_point, {}), "vertex 5"},
                                     {message(bad_uvs, {}), "2 uvs"},
                                     {message(line, {}), "no area"},
                                     {message(pinched, {}), "no area"},
                                     {message(cube, {.pieces = 0}), "number of pieces"},
                                     {message(cube, {.pieces = 2'000'000}), "number of pieces"},
                                     {message(cube, {.direction = {}}), "direction"},
                                     {message(cube, {.seeds = {{}, {1e9, 0, 0}}}), "seed 1"},
                                     {message(cube, {.thickness = 1e-9}), "thickness"},
                                     {message(cube, {.interior = Surface{.normal_image = 0}}), "image 0"}}) {
        EXPECT_NE(text.find(word), std::string::npos) << text << " lacks " << word;
    }
}

} // namespace
} // namespace spall::testing
