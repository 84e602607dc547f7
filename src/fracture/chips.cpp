// Chips: the corners of pieces where a crack meets the outer surface, sliced off and lightly held in place.
#include "fracture/stages.h"

#include "core/algebra.h"

namespace spall {
namespace {

/// A chip comes away under this many times its weight on Earth, which a landing gives it and a fall does not.
constexpr double holding_g = 20;
constexpr double greatest_share = 0.08;

std::vector<Vec3> crack_points(const Mesh& mesh) {
    Numbering<Vec3> outer;
    std::vector<Vec3> points;
    for (const FaceRole role : {FaceRole::exterior, FaceRole::interior}) {
        for (const Triangle& triangle : mesh.triangles) {
            if (triangle.role != role) continue;
            for (const Vec3 point : points_at(mesh.positions, triangle.corners)) {
                if (role == FaceRole::exterior) {
                    outer.insert(point);
                } else if (outer.find(point) != no_index) {
                    points.push_back(point);
                }
            }
        }
    }
    return points;
}

/// What lies behind the plane, measured from `centre`.
std::vector<Hull> hulls_behind(const std::vector<Hull>& hulls, Vec3 normal, Vec3 point, Vec3 centre) {
    std::vector<Hull> kept;
    for (const Hull& hull : hulls) {
        Hull part = trimmed(hull, normal, dot(normal, point));
        for (Vec3& corner : part.points) corner -= centre;
        if (!part.points.empty()) kept.push_back(std::move(part));
    }
    return kept;
}

/// Does nothing if the slice would take more than one small corner.
void chip_once(Asset& asset, std::vector<std::vector<Hull>>& hulls, std::uint32_t index, Random& random) {
    const Piece piece = asset.pieces[index];
    const std::vector<Vec3> points = crack_points(*piece.mesh);
    if (points.empty()) return;
    const Vec3 heading = random.direction();
    const Vec3 corner = *std::ranges::max_element(points, {}, [&](Vec3 point) { return dot(point, heading); });
    const Vec3 normal = normalized(normalized(corner) + random.direction() * 0.4);
    const Vec3 point = corner * random.uniform(0.6, 0.8);
    const Material& material = asset.materials[piece.material];
    Result<Asset> halves = fracture(
        *piece.mesh, {.material = material, .grain = piece.grain, .slice = SlicePlane{point, normal}, .max_hulls = 1});
    if (!halves || halves->pieces.size() != 2 || halves->bonds.size() != 1) return;

    const std::size_t outer = dot(halves->pieces[0].pose.position - point, normal) > 0 ? 0 : 1;
    Piece &chip = halves->pieces[outer], &rest = halves->pieces[1 - outer];
    const double mass = chip.mass->mass;
    auto chip_hulls = hulls_behind(hulls[index], -normal, point, chip.pose.position);
    auto rest_hulls = hulls_behind(hulls[index], normal, point, rest.pose.position);
    const bool adds_up = std::abs(mass + rest.mass->mass - piece.mass->mass) < 1e-6 * piece.mass->mass;
    if (!adds_up || mass > greatest_share * piece.mass->mass || chip_hulls.empty() || rest_hulls.empty()) return;

    for (Piece& half : halves->pieces) {
        half.pose.position += piece.pose.position;
        half.material = piece.material;
        half.name = piece.name;
    }
    Patch patch = halves->bonds[0].patch;
    patch.centroid += piece.pose.position;
    patch.normal = normal;
    const Weld weld{.break_force = holding_g * 9.81 * mass, .break_on_pull = true};
    asset.bonds.push_back({index, count_of(asset.pieces), patch, {}, weld});
    asset.pieces[index] = std::move(rest);
    asset.pieces.push_back(std::move(chip));
    hulls[index] = std::move(rest_hulls);
    hulls.push_back(std::move(chip_hulls));
}

} // namespace

void chip_piece(Asset& asset, std::vector<std::vector<Hull>>& hulls, std::uint32_t piece, const FractureDef& def) {
    Random random(hash_combine(def.seed, piece));
    const std::size_t wanted = asset.pieces.size() + static_cast<std::size_t>(def.chips + random.uniform());
    for (int trial = 0; trial < 4 * (def.chips + 1) && asset.pieces.size() < wanted; ++trial)
        chip_once(asset, hulls, piece, random);
}

} // namespace spall
