// Repair and cutting, of boxes and triangles on a coarse lattice, where faces coincide and edges cross at corners.
#include "targets.h"

#include "core/algebra.h"
#include "core/text.h"
#include "fracture/test_meshes.h"
#include "geometry/repair.h"

#include <algorithm>

namespace spall::fuzz {
namespace {

constexpr int most_shapes = 24;

/// Gives zeros once the input is used up.
struct Reader {
    Input rest;

    unsigned byte() {
        if (rest.empty()) return 0;
        return std::exchange(rest, rest.subspan(1)).front();
    }
    /// From 0 to 15, and perhaps a little off the lattice.
    double coordinate() {
        constexpr std::array offsets{0.0, 0.0, 0.0, 0.0, 0.5, 1e-3, -1e-5, 1e-7};
        const unsigned bits = byte();
        return bits % 16 + offsets[bits / 32];
    }
    Vec3 point() { return {coordinate(), coordinate(), coordinate()}; }

    Mesh shape() {
        const unsigned kind = byte();
        if (kind >= 128) return {.positions = {point(), point(), point()}, .triangles = {{{0, 1, 2}}}};
        const Vec3 corner = point();
        Mesh box = testing::gridded_box(corner, point());
        std::erase_if(box.triangles, [&](const Triangle& face) { return (kind >> (face.corners[0] / 4)) % 2 == 1; });
        return kind >= 64 ? testing::transformed(box, Mat3{{0.8, 0.6, 0}, {-0.6, 0.8, 0}, {0, 0, 1}}) : box;
    }
    Mesh mesh() {
        Mesh all;
        for (int i = 0; i < most_shapes && !rest.empty(); ++i) all = testing::joined(std::move(all), shape());
        return all;
    }
};

Status run_repair(Input input) {
    Reader reader{input};
    const auto fill = Fill(reader.byte() % 3);
    const double thickness = reader.byte() / 64.0;
    const auto repaired = make_solid(reader.mesh(), fill, thickness);
    if (!repaired) return refusal(repaired.error());

    const Solid& solid = repaired->solid;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges, opposites;
    for (std::uint32_t edge = 0; edge < solid.half_edge_count(); ++edge) {
        insist(is_finite(solid.points[solid.start_of(edge)]), "a point is not finite");
        edges.emplace_back(solid.start_of(edge), solid.end_of(edge));
        opposites.emplace_back(solid.end_of(edge), solid.start_of(edge));
    }
    std::ranges::sort(edges);
    std::ranges::sort(opposites);
    insist(edges == opposites, "the solid is open");
    return {};
}

Status run_cutting(Input input) {
    Reader reader{input};
    FractureDef def{.pieces = int(1 + reader.byte() % 12),
                    .pattern = Pattern(reader.byte() % 7),
                    .seed = reader.byte(),
                    .impact = reader.point()};
    const unsigned options = reader.byte();
    if (options % 8 == 6) def.slice = SlicePlane{reader.point(), reader.point()};
    for (int i = 0; options % 8 == 7 && i < def.pieces; ++i) def.seeds.push_back(reader.point());
    if (options >= 224) def.roughness = 0.1;
    const Mesh mesh = reader.mesh();
    const auto asset = fracture(mesh, def);
    if (!asset) return refusal(asset.error());

    const std::string faults = testing::faults_of(*asset);
    insist(faults.empty(), faults);
    const double whole = testing::volume_of(*fracture(mesh, {.pieces = 1})), pieces = testing::volume_of(*asset);
    insist(std::abs(pieces - whole) <= 1e-3 * whole, concat("the pieces' volume is ", pieces, " of ", whole));
    return {};
}

/// Two boxes that overlap, a box without a top, and a box with a fin.
Inputs after(const std::vector<std::uint8_t>& settings) {
    Inputs inputs{{0, 0, 0, 0, 4, 4, 4, 64, 2, 2, 2, 8, 4, 6},
                  {8, 0, 0, 0, 8, 4, 4},
                  {0, 0, 0, 0, 4, 4, 4, 128, 2, 2, 2, 9, 2, 2, 2, 9, 2}};
    for (auto& input : inputs) input.insert(input.begin(), settings.begin(), settings.end());
    return inputs;
}

} // namespace

const Target repair{run_repair, [] { return after({0, 0}); }};
const Target cutting{run_cutting, [] { return after({3, 0, 1, 2, 2, 4, 0}); }};

} // namespace spall::fuzz
