// The simplest bonded asset.
#pragma once

#include <spall/asset.h>

namespace spall::test {

/// Equal boxes in rows, columns and layers, bonded face to face, with the lowest corner at the origin.
/// Piece (x, y, z) has the index x + counts.x * (y + counts.y * z).
inline Asset block_grid(Vector3<int> counts, Vec3 size, const Material& material, bool fixed_base = false) {
    Asset asset{.materials = {material}};
    const Vector3<int> strides{1, counts.x, counts.x * counts.y};
    for (int index = 0; index < strides.z * counts.z; ++index) {
        const Vector3<int> cell{index % counts.x, index / counts.x % counts.y, index / strides.z};
        const Vec3 centre{(cell.x + 0.5) * size.x, (cell.y + 0.5) * size.y, (cell.z + 0.5) * size.z};
        asset.pieces.push_back({.shape = Box{size}, .pose = {centre}, .fixed = fixed_base && cell.y == 0});
        for (int axis = 0; axis < 3; ++axis) {
            if (cell[axis] == 0) continue;
            Patch patch{.area = size.x * size.y * size.z / size[axis]};
            patch.normal[axis] = 1;
            patch.centroid = centre - patch.normal * (size[axis] / 2);
            for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
                patch.second_moment[across][across] = patch.area * size[across] * size[across] / 12;
            }
            asset.bonds.push_back({std::uint32_t(index - strides[axis]), std::uint32_t(index), patch});
        }
    }
    return asset;
}

} // namespace spall::test
