// A grid of equal boxes over a solid, as cells.
#pragma once

#include "core/algebra.h"
#include "fracture/cut.h"
#include "fracture/solid_sampler.h"

namespace spall {

inline Corners grid_cell(Vec3 place) {
    const auto index = [](double along) { return static_cast<std::uint32_t>(std::max(0.0, along)); };
    return {index(place.x), index(place.y), index(place.z)};
}

struct BoxGrid {
    Bounds bounds;
    Vec3 counts{1, 1, 1};

    Vec3 step() const { return scaled(extent(bounds), {1 / counts.x, 1 / counts.y, 1 / counts.z}); }
    Corners box_of(Vec3 point) const {
        const Vec3 size = step(), from_low = point - bounds.low;
        return grid_cell(
            lowest({from_low.x / size.x, from_low.y / size.y, from_low.z / size.z}, counts - Vec3{1, 1, 1}));
    }
};

/// All that hold some of the solid, and a few beside those. The others need no seed.
Numbering<Corners> occupied_boxes(const BoxGrid& grid, const Solid& solid, SolidSampler& sampler);

/// A seed for each box, in order. They are whole numbers, whose ties are cheap to settle.
CellLayout layout_of_boxes(const BoxGrid& grid, std::span<const Corners> boxes);

} // namespace spall
