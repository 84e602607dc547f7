#include "render/crack_marks.h"

#include "geometry/clip.h"
#include "world/world_impl.h"

namespace spall::render {
namespace {

/// In metres: how far a mark reaches to each side of its crack, and how far it stands off the face.
constexpr double mark_reach = 0.018, mark_lift = 0.004;

/// `frame` is the bond's, in the mesh's own.
void add_mark(Mesh& marked, const Mesh& mesh, const Pose& frame, const BondLaw& law, std::uint32_t surface) {
    const Vec3 half{mark_reach, law.half_y + mark_reach, law.half_z + mark_reach};
    std::vector<Vec3> loop, kept;
    for (const Triangle& triangle : mesh.triangles) {
        if (triangle.role != FaceRole::exterior) continue;
        loop = mapped(triangle.corners, [&](std::uint32_t i) { return inverse(frame) * mesh.positions[i]; });
        const Vec3 normal = normalized(cross(loop[1] - loop[0], loop[2] - loop[0]));
        if (std::abs(normal.x) > 0.7) continue;
        for (int side = 0; side < 6; ++side) {
            const auto height = [&](Vec3 point) { return (side < 3 ? 1 : -1) * point[side % 3] - half[side % 3]; };
            clip_loop(loop, height, 0, kept);
            loop.swap(kept);
        }
        const auto first = static_cast<std::uint32_t>(marked.positions.size());
        for (const Vec3 point : loop) {
            marked.positions.push_back(frame * (point + normal * mark_lift));
            marked.normals.push_back((frame.rotation * normal).as<float>());
            marked.uvs.emplace_back();
        }
        for (std::uint32_t i = 2; i < loop.size(); ++i)
            marked.triangles.push_back({{first, first + i - 1, first + i}, surface, FaceRole::detail});
    }
}

/// Whether it is laid out as the generator's are, which end with a surface for cracks.
bool takes_marks(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    return mesh.appearance && !mesh.appearance->surfaces.empty() && mesh.appearance->surfaces.back().name == "crack" &&
           mesh.normals.size() == count && mesh.uvs.size() == count && mesh.second_uvs.empty() &&
           mesh.tangents.empty() && mesh.colours.empty();
}

} // namespace

std::optional<Mesh> with_crack_marks(const World& world, BodyId body) {
    const Result<BodyInfo> info = world.info(body);
    if (!info || !info->mesh || !takes_marks(*info->mesh) || info->material->kind == MaterialKind::glass ||
        info->material->yield_strength < unlimited)
        return std::nullopt;
    const WorldAccess::Impl& inside = WorldAccess::of(world);
    const Mesh& mesh = *info->mesh;
    std::optional<Mesh> marked;
    inside.bond_graph().for_each_link(body.index, [&](Slot bond, Slot /*other*/) {
        if (inside.bond_graph().intact(bond)) return;
        const BondGeometry& geometry = *inside.bond(bond).geometry;
        const Pose& frame = inside.bond_graph().ends(bond)[0] == body.index ? geometry.frame_a : geometry.frame_b;
        if (!marked) marked = mesh;
        add_mark(*marked, mesh, {frame.position + info->mass.centre, frame.rotation}, geometry.law,
                 static_cast<std::uint32_t>(mesh.appearance->surfaces.size() - 1));
    });
    return marked;
}

} // namespace spall::render
