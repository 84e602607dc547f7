#include "fracture/box_grid.h"

namespace spall {
namespace {

void add_boxes_touching(const BoxGrid& grid, const TrianglePoints& triangle, Numbering<Corners>& boxes) {
    const auto& [a, b, c] = triangle;
    const Corners low = grid.box_of(lowest(a, lowest(b, c))), high = grid.box_of(highest(a, highest(b, c)));
    if ((high[0] - low[0] + 1.0) * (high[1] - low[1] + 1.0) * (high[2] - low[2] + 1.0) > 12) {
        int longest = 0;
        const auto side = [&](int i) { return length_squared(triangle[i] - triangle[(i + 1) % 3]); };
        for (int i = 1; i < 3; ++i) longest = side(i) > side(longest) ? i : longest;
        const Vec3 middle = (triangle[longest] + triangle[(longest + 1) % 3]) * 0.5;
        add_boxes_touching(grid, {triangle[longest], middle, triangle[(longest + 2) % 3]}, boxes);
        add_boxes_touching(grid, {middle, triangle[(longest + 1) % 3], triangle[(longest + 2) % 3]}, boxes);
        return;
    }
    for (std::uint32_t x = low[0]; x <= high[0]; ++x) {
        for (std::uint32_t y = low[1]; y <= high[1]; ++y) {
            for (std::uint32_t z = low[2]; z <= high[2]; ++z) boxes.insert({x, y, z});
        }
    }
}

} // namespace

Numbering<Corners> occupied_boxes(const BoxGrid& grid, const Solid& solid, SolidSampler& sampler) {
    const Vec3 step = grid.step(), first_centre = grid.bounds.low + step * 0.5;
    Numbering<Corners> boxes;
    for (std::uint32_t face = 0; face < solid.faces.size(); ++face)
        add_boxes_touching(grid, solid.triangle(face), boxes);
    for (std::size_t i = 0; i < boxes.keys().size(); ++i) {
        // A box wholly inside follows, along x, another that is inside or on the surface.
        const auto [x, y, z] = boxes.keys()[i];
        if (x + 1 >= grid.counts.x || boxes.find({x + 1, y, z}) != no_index) continue;
        const Vec3 centre = first_centre + scaled(step, {x + 1.0, y + 0.0, z + 0.0});
        for (const SolidSampler::Span& span : sampler.spans_along(centre, {1, 0, 0})) {
            if (span.from < 0 && span.to > 0) boxes.insert({x + 1, y, z});
        }
    }
    return boxes;
}

CellLayout layout_of_boxes(const BoxGrid& grid, std::span<const Corners> boxes) {
    const Vec3 step = grid.step();
    const double unit = 1.0 / std::bit_ceil(static_cast<std::uint32_t>(largest(grid.counts)));
    CellLayout layout{{}, Mat3::diagonal({unit / step.x, unit / step.y, unit / step.z}), grid.bounds.low + step * 0.5};
    layout.box_side = unit;
    for (const auto& [x, y, z] : boxes) layout.seeds.push_back({x * unit, y * unit, z * unit});
    return layout;
}

} // namespace spall
