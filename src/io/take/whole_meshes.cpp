#include "io/take/whole_meshes.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "io/files/mesh_assembly.h"
#include "io/take/shot.h"

#include <map>

namespace spall {
namespace {

/// The first step at which `member` has cracked, faded or gone, or is out of place beside `lead`.
std::uint32_t parting_step(const Track& lead, const Track& member, double tolerance, std::uint32_t end) {
    end = std::min(end, member.cracks_at);
    const Pose offset = inverse(lead.piece.pose) * member.piece.pose;
    const double reach = reach_of(member);
    for (std::uint32_t step = 0; step < end; ++step) {
        const Pose carried = lead.motion->at(step).pose * offset, &own = member.motion->at(step).pose;
        const Quat turn = own.rotation * inverse(carried.rotation);
        const double error = length(own.position - carried.position) + 2 * reach * length(Vec3{turn.x, turn.y, turn.z});
        if (member.scale.at(step) != 1 || (step > 0 && error > tolerance)) return step;
    }
    return end;
}

/// Whether a triangle of `track` lies on or within `other`, which must be convex.
bool is_covered(const Track& track, const Triangle& triangle, const Track& other) {
    const Pose into = inverse(other.piece.pose) * track.piece.pose;
    const Mesh &mesh = *track.shapes[0], &cover = *other.shapes[0];
    const double margin = 1e-4 * reach_of(other);
    return std::ranges::all_of(triangle.corners, [&](std::uint32_t corner) {
        const Vec3 point = into * mesh.positions[corner];
        for (std::size_t i = 0; i < cover.positions.size(); ++i) {
            if (dot(point - cover.positions[i], cover.normals[i].as<double>()) > margin) return false;
        }
        return true;
    });
}

using Neighbours = std::multimap<std::uint32_t, std::uint32_t>;

/// Its mesh without fresh faces or, for a plain shape, without those that its neighbours cover.
Mesh outer_faces(const Take& take, std::uint32_t member, const Neighbours& plain_neighbours) {
    const Track& track = take.tracks[member];
    Mesh outside = *track.shapes[0];
    std::erase_if(outside.triangles, [&](const Triangle& triangle) {
        const auto [first, last] = plain_neighbours.equal_range(member);
        return triangle.role == FaceRole::interior || std::any_of(first, last, [&](const auto& pair) {
                   return is_covered(track, triangle, take.tracks[pair.second]);
               });
    });
    return outside;
}

/// It moves as the first of `members` does. Empty if they have no outer faces.
std::optional<Track> stand_in(const Take& take, std::span<const std::uint32_t> members,
                              const Neighbours& plain_neighbours, std::string name) {
    Track track = take.tracks[members[0]];
    Mesh outside{.appearance = track.shapes[0]->appearance};
    for (const std::uint32_t member : members) {
        const Pose offset = inverse(track.piece.pose) * take.tracks[member].piece.pose;
        append_part(outside, outer_faces(take, member, plain_neighbours), {to_matrix(offset.rotation), offset.position},
                    name);
    }
    if (outside.triangles.empty()) return {};
    track.name = std::move(name);
    track.role = TrackRole::whole;
    track.shapes = {std::make_shared<const Mesh>(std::move(outside))};
    return track;
}

} // namespace

void add_whole_tracks(Take& take, const DeliveryDef& def) {
    const auto is_glass = [&](std::uint32_t track) { return is_clear(take.tracks[track].material.kind); };
    DisjointSets joined(take.tracks.size());
    Neighbours plain_neighbours;
    for (const auto& [a, b] : take.seams) {
        if (!take.tracks[a].piece.mesh && !take.tracks[b].piece.mesh) plain_neighbours.insert({{a, b}, {b, a}});
        if (is_glass(a) == is_glass(b)) joined.join(a, b);
    }
    std::map<std::uint32_t, std::vector<std::uint32_t>> lumps;
    for (std::uint32_t track = 0; track < take.tracks.size(); ++track) lumps[joined.root(track)].push_back(track);

    // The other half is for thinning its keys.
    const double tolerance = def.tolerance / 2;
    for (const auto& [root, members] : lumps) {
        if (members.size() < 2 || (!def.whole && !is_glass(root))) continue;
        std::uint32_t parted = take.last_step + 1;
        for (const std::uint32_t member : members)
            parted = parting_step(take.tracks[root], take.tracks[member], tolerance, parted);
        const auto add = [&](std::optional<Track> track, std::uint32_t from, std::uint32_t until) {
            if (!track) return;
            track->scale = shown_only(track->scale, from, until);
            take.tracks.push_back(std::move(*track));
        };
        if (parted > 0)
            add(stand_in(take, members, plain_neighbours, take.objects[take.tracks[root].object].name + "/whole"), 0,
                parted);
        for (const std::uint32_t member : members) {
            const std::uint32_t shows =
                is_glass(root) ? std::min(take.tracks[member].cracks_at, take.last_step + 1) : parted;
            if (shows > parted)
                add(stand_in(take, {&member, 1}, plain_neighbours, take.tracks[member].name + "_whole"), parted, shows);
            take.tracks[member].scale = shown_only(take.tracks[member].scale, shows, never);
        }
    }
}

} // namespace spall
