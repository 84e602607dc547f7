// Chunks of pieces, with weaker seams between them.
#include "fracture/stages.h"

#include "asset/asset_edits.h"
#include "core/algebra.h"
#include "core/text.h"
#include "geometry/indexing.h"

#include <queue>

namespace spall {
namespace {

Material weakened(Material material, double share) {
    material.tensile_strength *= share;
    material.shear_strength *= share;
    material.yield_strength *= share;
    material.fracture_energy *= share;
    return material;
}

/// Splits chunks by distance along bonds, so that every part is connected.
class ChunkSplitter {
public:
    explicit ChunkSplitter(const Asset& asset)
        : asset_(asset),
          ends_(asset.pieces.size(), 2 * asset.bonds.size(), [&](std::uint32_t end) { return piece_at(end); }),
          distances_(asset.pieces.size(), 0), parts_(asset.pieces.size(), 0) {}

    /// Farthest-point sampling: each part grows from the piece that is farthest from the parts so far.
    void split(std::span<const std::uint32_t> chunk, std::uint32_t parts) {
        for (const std::uint32_t piece : chunk) distances_[piece] = unlimited;
        for (std::uint32_t part = 0; part < parts; ++part) {
            grow(*std::max_element(chunk.begin(), chunk.end(),
                                   [&](std::uint32_t a, std::uint32_t b) { return distances_[a] < distances_[b]; }),
                 part);
        }
        for (const std::uint32_t piece : chunk) distances_[piece] = 0;
    }

    std::uint32_t part_of(std::uint32_t piece) const { return parts_[piece]; }

private:
    std::uint32_t piece_at(std::uint32_t end) const {
        return end % 2 == 0 ? asset_.bonds[end / 2].a : asset_.bonds[end / 2].b;
    }

    /// Pieces of other chunks are at distance 0, so it never spreads into them.
    void grow(std::uint32_t centre, std::uint32_t part) {
        std::priority_queue<std::pair<double, std::uint32_t>> nearest_first;
        for (nearest_first.emplace(0, centre); !nearest_first.empty();) {
            const auto [minus_distance, piece] = nearest_first.top();
            nearest_first.pop();
            if (-minus_distance >= distances_[piece]) continue;
            distances_[piece] = -minus_distance;
            parts_[piece] = part;
            for (const std::uint32_t end : ends_[piece]) {
                const std::uint32_t next = piece_at(end ^ 1U);
                const double step = length(asset_.pieces[next].pose.position - asset_.pieces[piece].pose.position);
                nearest_first.emplace(minus_distance - step, next);
            }
        }
    }

    const Asset& asset_;
    Groups ends_;
    std::vector<double> distances_;
    std::vector<std::uint32_t> parts_;
};

double longest_side(const Asset& asset, std::span<const std::uint32_t> chunk) {
    Bounds bounds;
    for (const std::uint32_t index : chunk) {
        const Piece& piece = asset.pieces[index];
        for (const Vec3 position : piece.mesh->positions) bounds = merged(bounds, piece.pose * position);
    }
    return largest(extent(bounds));
}

} // namespace

void group_into_chunks(Asset& asset, const Hierarchy& hierarchy) {
    ChunkSplitter splitter(asset);
    const auto branching = static_cast<std::uint32_t>(hierarchy.branching);
    std::vector<std::uint32_t> chunk_of(asset.pieces.size(), 0);
    std::uint32_t chunk_count = 1;
    std::vector<int> seam_level(asset.bonds.size(), -1);
    int level = 0;
    for (; level < hierarchy.depth; ++level) {
        const Groups chunks(chunk_count, chunk_of.size(), [&](std::uint32_t piece) { return chunk_of[piece]; });
        for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
            if (chunks[chunk].size() <= branching || longest_side(asset, chunks[chunk]) < hierarchy.smallest_chunk)
                continue;
            splitter.split(chunks[chunk], branching);
            for (const std::uint32_t piece : chunks[chunk]) {
                chunk_of[piece] = chunk_count + splitter.part_of(piece);
                asset.pieces[piece].name += concat("chunk", splitter.part_of(piece), "/");
            }
            chunk_count += branching;
        }
        if (chunk_count == chunks.size()) break;
        for (std::size_t i = 0; i < seam_level.size(); ++i) {
            if (seam_level[i] < 0 && chunk_of[asset.bonds[i].a] != chunk_of[asset.bonds[i].b]) seam_level[i] = level;
        }
    }
    for (int seam = 0; seam < level; ++seam) {
        double share = 1;
        for (int finer = seam; finer < level; ++finer) share *= hierarchy.seam_strength;
        for (std::size_t i = 0; i < seam_level.size(); ++i) {
            if (seam_level[i] != seam) continue;
            Bond& bond = asset.bonds[i];
            const Material& own = asset.materials[bond.material.value_or(weaker_material(asset, bond))];
            bond.material = material_index(asset, weakened(own, share));
        }
    }
}

} // namespace spall
