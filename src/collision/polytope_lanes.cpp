#include "collision/polytope_lanes.h"

#include <hwy/highway.h>

namespace spall {
namespace {

namespace lanes = hwy::HWY_NAMESPACE;
using FourTag = lanes::CappedTag<float, 4>;
using FourFloats = lanes::Vec<FourTag>;
constexpr std::size_t width = lanes::MaxLanes(FourTag());

struct FourVectors {
    FourFloats x, y, z;

    static FourVectors all(Vec3f v) {
        return {lanes::Set(FourTag(), v.x), lanes::Set(FourTag(), v.y), lanes::Set(FourTag(), v.z)};
    }
    static FourVectors load(const EdgeLanes::Four& four, std::size_t lane) {
        return {lanes::LoadU(FourTag(), &four[0][lane]), lanes::LoadU(FourTag(), &four[1][lane]),
                lanes::LoadU(FourTag(), &four[2][lane])};
    }
    FourVectors minus(const FourVectors& v) const { return {x - v.x, y - v.y, z - v.z}; }
    FourFloats dot(const FourVectors& v) const { return x * v.x + y * v.y + z * v.z; }
    FourVectors cross(const FourVectors& v) const { return {y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x}; }
};

void put_lane(EdgeLanes::Four& four, std::size_t lane, Vec3f v) {
    four[0][lane] = v.x;
    four[1][lane] = v.y;
    four[2][lane] = v.z;
}

} // namespace

void find_face_gaps(const PolytopeView& own, const PolytopeView& other, const RelativePose& placement, FaceGaps& gaps) {
    const FourTag tag;
    const FourVectors x = FourVectors::all(placement.axes.x), y = FourVectors::all(placement.axes.y),
                      z = FourVectors::all(placement.axes.z), position = FourVectors::all(placement.position);
    for (std::size_t first = 0; first < own.faces.size(); first += width) {
        EdgeLanes::Four normals;
        std::array<float, 4> offsets;
        for (std::size_t lane = 0; lane < width; ++lane) {
            const Polytope::Face& face = own.faces[std::min(first + lane, own.faces.size() - 1)];
            put_lane(normals, lane, face.normal);
            offsets[lane] = face.offset;
        }
        const FourVectors normal = FourVectors::load(normals, 0);
        const FourVectors direction{x.dot(normal), y.dot(normal), z.dot(normal)};
        FourFloats least = lanes::Set(tag, std::numeric_limits<float>::infinity());
        for (const Vec3f vertex : other.vertices) least = lanes::Min(least, direction.dot(FourVectors::all(vertex)));
        lanes::StoreU(least + (normal.dot(position) - lanes::LoadU(tag, offsets.data())), tag, &gaps[first]);
    }
}

std::span<const std::uint16_t> promising_edges(const PolytopeView& own, const PolytopeView& other,
                                               const RelativePose& placement, float floor, EdgeList& list) {
    Vec3f middle;
    for (const Vec3f vertex : other.vertices) middle += vertex;
    middle = middle / float(other.vertices.size());
    float radius = std::numeric_limits<float>::infinity();
    for (const Polytope::Face& face : other.faces) radius = std::min(radius, face.offset - dot(face.normal, middle));
    const float needed = floor + radius;
    middle = placement * middle;

    std::size_t count = 0;
    for (std::size_t i = 0; i < own.edges.size(); ++i) {
        const Polytope::Edge& edge = own.edges[i];
        const Vec3f left = own.normal(edge.left), right = own.normal(edge.right);
        const Vec3f offset = middle - own.vertices[edge.from];
        const float height = std::max(dot(left, offset), dot(right, offset));
        // Between the two normals, the height can grow by one over the cosine of half their angle. The tests are
        // summed, since a branch on them could not be predicted.
        const int between = int(height > 0) * int(2 * square(height) >= square(needed) * (1 + dot(left, right)));
        list[count] = static_cast<std::uint16_t>(i);
        count += std::size_t(int(height >= needed) | between);
    }
    return std::span(list).first(count);
}

EdgeLanes::EdgeLanes(const PolytopeView& a, std::span<const std::uint16_t> edges) : edges_(edges) {
    // Lanes of zeros cross nothing.
    blocks_[(edges.size() - 1) / 4] = {};
    for (std::size_t i = 0; i < edges.size(); ++i) {
        const Polytope::Edge& edge = a.edges[edges[i]];
        Block& block = blocks_[i / 4];
        put_lane(block.start, i % 4, a.vertices[edge.from]);
        put_lane(block.step, i % 4, a.vertices[edge.to] - a.vertices[edge.from]);
        put_lane(block.left, i % 4, a.normal(edge.left));
        put_lane(block.right, i % 4, a.normal(edge.right));
    }
}

std::span<const std::uint16_t> EdgeLanes::parted_from(const PlacedEdge& b, float floor, EdgeList& list) const {
    const FourTag tag;
    const FourFloats zero = lanes::Zero(tag), signed_square = lanes::Set(tag, floor * std::abs(floor));
    const FourVectors b_start = FourVectors::all(b.start), b_step = FourVectors::all(b.step),
                      b_left = FourVectors::all(b.left), b_right = FourVectors::all(b.right),
                      b_outwards = FourVectors::all(b.left + b.right);
    std::size_t count = 0;
    for (std::size_t first = 0; first < edges_.size(); first += width) {
        const Block& block = blocks_[first / 4];
        const FourVectors step = FourVectors::load(block.step, first % 4),
                          left = FourVectors::load(block.left, first % 4),
                          right = FourVectors::load(block.right, first % 4);
        const auto crosses =
            lanes::And(left.dot(b_step) * right.dot(b_step) < zero, b_left.dot(step) * b_right.dot(step) < zero);
        const FourVectors normal = step.cross(b_step);
        const FourFloats side = lanes::CopySign(lanes::Set(tag, 1), normal.dot(left) + normal.dot(right));
        const FourFloats gap = side * normal.dot(b_start.minus(FourVectors::load(block.start, first % 4)));
        const auto found = lanes::And(lanes::And(crosses, side * normal.dot(b_outwards) < zero),
                                      gap * lanes::Abs(gap) > signed_square * normal.dot(normal));
        if (lanes::AllFalse(tag, found)) continue;
        std::array<std::uint8_t, 8> bits{};
        lanes::StoreMaskBits(tag, found, bits.data());
        for (std::size_t lane = 0; lane < width; ++lane) {
            if ((bits[0] >> lane & 1U) != 0) list[count++] = edges_[first + lane];
        }
    }
    return std::span(list).first(count);
}

} // namespace spall
