// Small changes to an asset, and the questions that they need.
#pragma once

#include <spall/asset.h>

#include <algorithm>

namespace spall {

/// Adds the material, unless the asset has an equal one.
inline std::uint32_t material_index(Asset& asset, const Material& material) {
    const auto index = std::find(asset.materials.begin(), asset.materials.end(), material) - asset.materials.begin();
    if (index == std::ssize(asset.materials)) asset.materials.push_back(material);
    return static_cast<std::uint32_t>(index);
}

/// The one that limits a bond without a material of its own.
inline std::uint32_t weaker_material(const Asset& asset, const Bond& bond) {
    const auto strength = [&](std::uint32_t piece) {
        const Material& material = asset.materials[asset.pieces[piece].material];
        return asset.pieces[piece].fixed ? unlimited : std::min(material.tensile_strength, material.yield_strength);
    };
    return asset.pieces[strength(bond.a) <= strength(bond.b) ? bond.a : bond.b].material;
}

inline Asset shifted(Asset asset, Vec3 offset) {
    for (Piece& piece : asset.pieces) piece.pose.position += offset;
    for (Bond& bond : asset.bonds) bond.patch.centroid += offset;
    return asset;
}

} // namespace spall
