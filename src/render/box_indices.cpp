#include "render/piece_set.h"

namespace spall::render {
namespace {

constexpr unsigned sharp = 3;

/// `signs` has a bit for each axis. `face` is the axis of the face that the point lies on, or `sharp`.
unsigned code(unsigned signs, unsigned face) { return signs | face << 3U; }

Vec3 position_of_code(unsigned code) {
    Vec3 point;
    const unsigned face = code >> 3U;
    for (unsigned axis = 0; axis < 3; ++axis) {
        point[int(axis)] = ((code >> axis & 1U) != 0 ? 1 : -1) * (face == sharp || face == axis ? 1 : 0.8);
    }
    return point;
}

void add_outward_triangle(std::vector<std::uint16_t>& indices, unsigned a, unsigned b, unsigned c) {
    const bool is_outward = dot(cross(position_of_code(b), position_of_code(c)), position_of_code(a)) > 0;
    for (const unsigned corner : {a, is_outward ? b : c, is_outward ? c : b}) indices.push_back(std::uint16_t(corner));
}

void add_quad(std::vector<std::uint16_t>& indices, unsigned a, unsigned b, unsigned c, unsigned d) {
    add_outward_triangle(indices, a, b, c);
    add_outward_triangle(indices, a, c, d);
}

void add_faces(std::vector<std::uint16_t>& indices, bool is_sharp) {
    for (unsigned axis = 0; axis < 3; ++axis) {
        const unsigned u = 1U << (axis + 1) % 3, v = 1U << (axis + 2) % 3;
        for (const unsigned side : {0U, 1U << axis}) {
            const unsigned first = code(side, is_sharp ? sharp : axis);
            add_quad(indices, first, first | u, first | u | v, first | v);
        }
    }
}

} // namespace

std::vector<std::uint16_t> box_indices() {
    std::vector<std::uint16_t> indices;
    add_faces(indices, true);
    add_faces(indices, false);
    for (unsigned signs = 0; signs < 8; ++signs) {
        add_outward_triangle(indices, code(signs, 0), code(signs, 1), code(signs, 2));
        for (unsigned axis = 0; axis < 3; ++axis) {
            const unsigned far_end = signs | 1U << axis, one = (axis + 1) % 3, other = (axis + 2) % 3;
            if (far_end == signs) continue;
            add_quad(indices, code(signs, one), code(far_end, one), code(far_end, other), code(signs, other));
        }
    }
    return indices;
}

} // namespace spall::render
