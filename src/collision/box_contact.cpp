// Box against box: the fifteen separating axes, then the incident face clipped to the reference face.
#include "collision/convex_pair.h"

#include <bit>

namespace spall {
namespace {

using Triple = std::array<float, 3>;
using Square = std::array<Triple, 3>;
constexpr std::array<std::size_t, 4> next_axis{1, 2, 0, 1};

Triple triple(Vec3f v) { return {v.x, v.y, v.z}; }
Vec3f vector(const Triple& t) { return {t[0], t[1], t[2]}; }

/// One box, and the other in that box's frame.
struct View {
    Triple half;
    Triple other_position;
    Square other_axes;
};

struct FaceAxis {
    float gap;
    std::size_t axis;
    float second_gap;
};

FaceAxis best_face(const View& view, Vec3f other_half) {
    const Vec3f gaps = absolute(vector(view.other_position)) - vector(view.half) -
                       absolute(vector(view.other_axes[0])) * other_half.x -
                       absolute(vector(view.other_axes[1])) * other_half.y -
                       absolute(vector(view.other_axes[2])) * other_half.z;
    const float gap = largest(gaps);
    const float second = std::max(std::min(gaps.x, gaps.y), std::min(std::max(gaps.x, gaps.y), gaps.z));
    return {gap, gaps.x == gap ? 0U : (gaps.y == gap ? 1U : 2U), second};
}

struct EdgeAxis {
    float gap = -std::numeric_limits<float>::infinity();
    std::size_t axis_a = 0, axis_b = 0;
};

EdgeAxis best_edge_pair(const View& a, const Triple& half_b) {
    // Padded, so that the roots and quotients are taken four at a time.
    std::array<float, 12> gaps{}, sines_squared{};
    for (std::size_t j = 0; j < 3; ++j) {
        const auto turned = [](Vec3f v) { return Vec3f{v.y, v.z, v.x}; };
        const Vec3f edge = vector(a.other_axes[j]), edge_1 = turned(edge), edge_2 = turned(edge_1);
        const Vec3f half_1 = turned(vector(a.half)), half_2 = turned(half_1);
        const std::size_t j1 = next_axis[j], j2 = next_axis[j + 1];
        const Vec3f gap = absolute(cross(edge, vector(a.other_position))) - scaled(half_1, absolute(edge_2)) -
                          scaled(half_2, absolute(edge_1)) - absolute(vector(a.other_axes[j2])) * half_b[j1] -
                          absolute(vector(a.other_axes[j1])) * half_b[j2];
        std::ranges::copy(triple(gap), gaps.begin() + std::ptrdiff_t(4 * j));
        std::ranges::copy(triple(scaled(edge_1, edge_1) + scaled(edge_2, edge_2)),
                          sines_squared.begin() + std::ptrdiff_t(4 * j));
    }
    EdgeAxis best;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        // Where edges are nearly parallel their axis is noise, and the faces cover the case.
        const float gap = gaps[i] / std::sqrt(sines_squared[i] + 1e-30F);
        gaps[i] = sines_squared[i] > 1e-5F ? gap : best.gap;
    }
    std::size_t index = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        index = gaps[i] > best.gap ? i : index;
        best.gap = std::max(best.gap, gaps[i]);
    }
    return {best.gap, index % 4, index / 4};
}

/// The other box's face that looks at a reference face, along that face's two axes and then up its normal.
struct IncidentFace {
    Vec3f middle, u, v;
    std::uint32_t name;
};

IncidentFace incident_face(const View& view, const Triple& other_half, std::size_t axis, float side) {
    const auto in_face = [&](const Triple& v) {
        return Vec3f{v[next_axis[axis]], v[next_axis[axis + 1]], v[axis] * side};
    };
    const auto facing = [&](std::size_t i) { return std::abs(view.other_axes[i][axis]); };
    std::size_t k = facing(1) > facing(0) ? 1 : 0;
    k = facing(2) > facing(k) ? 2 : k;
    const auto arm = [&](std::size_t i) { return in_face(view.other_axes[i]) * other_half[i]; };
    const Vec3f outwards = arm(k);
    return {in_face(view.other_position) - Vec3f{0, 0, view.half[axis]} - outwards * std::copysign(1.0F, outwards.z),
            arm(next_axis[k]), arm(next_axis[k + 1]), static_cast<std::uint32_t>(2 * k + (outwards.z > 0 ? 1 : 0))};
}

/// The places where a corner of the two faces' overlap can be: where each side of the incident face enters the
/// rectangle, where it leaves early, and the rectangle's own corners. Each place keeps its number from step to step.
struct Overlap {
    std::array<float, 12> x, y, z;
    std::array<std::uint32_t, 12> present;
};

/// Four of everything, with no branch, so that it compiles to vector instructions.
void cut_to_rectangle(const IncidentFace& face, float width, float height, Overlap& out) {
    static constexpr std::array<float, 4> u_sign{1, -1, -1, 1}, v_sign{1, 1, -1, -1};
    static constexpr std::array<float, 4> u_step{-2, 0, 2, 0}, v_step{0, -2, 0, 2};
    const auto [middle, u, v, name] = face;
    const float inverse_area = 1 / (u.x * v.y - u.y * v.x);
    const auto least = [](float a, float b) { return a < b ? a : b; };
    const auto most = [](float a, float b) { return a > b ? a : b; };
    const auto reciprocal = [&](float step) { return 1 / std::copysign(most(std::abs(step), 1e-20F), step); };
    for (std::size_t i = 0; i < 4; ++i) {
        const Vec3f start = middle + u * u_sign[i] + v * v_sign[i], step = u * u_step[i] + v * v_step[i];
        const float per_x = reciprocal(step.x), per_y = reciprocal(step.y);
        const float left = (-width - start.x) * per_x, right = (width - start.x) * per_x;
        const float bottom = (-height - start.y) * per_y, top = (height - start.y) * per_y;
        const float enter = most(most(least(left, right), least(bottom, top)), 0);
        const float leave = least(most(left, right), most(bottom, top));
        const auto set = [&](std::size_t place, Vec3f point, std::uint32_t present) {
            out.x[place] = point.x;
            out.y[place] = point.y;
            out.z[place] = point.z;
            out.present[place] = present;
        };
        const std::uint32_t crosses = enter <= least(leave, 1) ? 1 : 0;
        set(i, start + step * enter, crosses);
        set(4 + i, start + step * leave, crosses & (leave < 1 ? 1 : 0));

        const float x = width * u_sign[i], y = height * v_sign[i];
        const float along_u = ((x - middle.x) * v.y - (y - middle.y) * v.x) * inverse_area;
        const float along_v = ((y - middle.y) * u.x - (x - middle.x) * u.y) * inverse_area;
        set(8 + i, {x, y, middle.z + u.z * along_u + v.z * along_v},
            most(std::abs(along_u), std::abs(along_v)) < 1 ? 1 : 0);
    }
}

/// `frame` places `view`'s box in the frame of the result. The normal leaves its face on `axis`, on the side of
/// `direction`. Returns whether the two faces cover each other at all.
bool face_contact(const View& view, const Triple& other_half, Vec3f direction, std::size_t axis,
                  const RelativePose& frame, ContactLimits limits, std::uint32_t name, Manifold& out) {
    const float side = std::copysign(1.0F, triple(direction)[axis]);
    const IncidentFace face = incident_face(view, other_half, axis, side);
    const float allowance = clip_allowance * limits.slop;
    Overlap overlap;
    cut_to_rectangle(face, view.half[next_axis[axis]] + allowance, view.half[next_axis[axis + 1]] + allowance, overlap);
    std::uint32_t present = 0, near = 0;
    for (std::uint32_t i = 0; i < 12; ++i) {
        present |= overlap.present[i];
        near |= (overlap.present[i] & (overlap.z[i] <= limits.margin ? 1U : 0U)) << i;
    }

    const std::array<Vec3f, 3> axes{frame.axes.x, frame.axes.y, frame.axes.z};
    const Vec3f along = axes[next_axis[axis]], across = axes[next_axis[axis + 1]], up = axes[axis] * side;
    const Vec3f origin = frame.position + up * view.half[axis];
    name |= static_cast<std::uint32_t>(face.name << 4U | axis << 8U | (side < 0 ? 1U << 10U : 0U));
    const auto point_at = [&](float x, float y, float z, std::uint32_t place) {
        return ManifoldPoint{origin + along * x + across * y + up * (z / 2), z, name | place};
    };
    const auto write = [&](ManifoldPoint* points) {
        std::uint32_t count = 0;
        for (std::uint32_t left = near; left != 0; left &= left - 1) {
            const auto i = static_cast<std::uint32_t>(std::countr_zero(left));
            points[count++] = point_at(overlap.x[i], overlap.y[i], overlap.z[i], i);
        }
        return count;
    };
    out.normal = up;
    if (present == 0) {
        // Apart, and not face to face: the nearest corner stands for the contact to come.
        const Vec3f corner =
            face.middle - face.u * std::copysign(1.0F, face.u.z) - face.v * std::copysign(1.0F, face.v.z);
        out.points[0] = point_at(corner.x, corner.y, corner.z, 12);
        out.count = 1;
    } else if (std::popcount(near) <= 4) {
        out.count = write(out.points.data());
    } else {
        std::array<ManifoldPoint, 12> points;
        keep_best_points(std::span(points).first(write(points.data())), limits.slop, out);
    }
    return present != 0;
}

/// The middle of the edge along `axis` that lies farthest along `direction`, and its feature id.
std::pair<Vec3f, std::uint32_t> farthest_edge(const Triple& half, std::size_t axis, const Triple& direction) {
    Triple middle{};
    auto name = static_cast<std::uint32_t>(axis);
    for (const std::size_t i : {next_axis[axis], next_axis[axis + 1]}) {
        middle[i] = direction[i] < 0 ? -half[i] : half[i];
        name = 2 * name + (direction[i] < 0 ? 1 : 0);
    }
    return {vector(middle), name};
}

void edge_contact(const Triple& half_a, const Triple& half_b, const RelativePose& b, const EdgeAxis& edges,
                  Vec3f normal, Manifold& out) {
    const auto [middle_a, name_a] = farthest_edge(half_a, edges.axis_a, triple(normal));
    const auto [middle_b, name_b] = farthest_edge(half_b, edges.axis_b, triple(transposed_times(b.axes, -normal)));
    const Vec3f arm_a = Mat3f::identity()[int(edges.axis_a)] * half_a[edges.axis_a];
    const Vec3f arm_b = b.axes[int(edges.axis_b)] * half_b[edges.axis_b];
    const Vec3f start_a = middle_a - arm_a, start_b = b * middle_b - arm_b;
    const auto [share_a, share_b] = closest_shares(start_a, arm_a * 2, start_b, arm_b * 2);
    out.normal = normal;
    out.count = 1;
    out.points[0] = {(start_a + start_b) / 2 + arm_a * share_a + arm_b * share_b, edges.gap,
                     1U << 31U | name_a << 8U | name_b};
}

/// Whether the other box barely passes two faces at once, or lies beyond both and in line with this box, as a
/// neighbour in a wall does.
bool grazes(const View& view, const FaceAxis& face, float slop) {
    if (face.second_gap <= -slop) return false;
    const auto is_in_line = [](const Triple& axis) { return largest(absolute(vector(axis))) > face_preference; };
    return face.second_gap < slop || std::ranges::any_of(view.other_axes, is_in_line);
}

} // namespace

bool box_contact(Vec3f half_a, Vec3f half_b, const RelativePose& b, ContactLimits limits, Manifold& out) {
    const auto view_of = [](Vec3f half, const RelativePose& other) {
        return View{
            triple(half), triple(other.position), {triple(other.axes.x), triple(other.axes.y), triple(other.axes.z)}};
    };
    const View from_a = view_of(half_a, b);
    const FaceAxis face_a = best_face(from_a, half_b);
    if (face_a.gap > limits.margin || grazes(from_a, face_a, graze_depth(limits.slop))) return false;
    const View from_b = view_of(half_b, b.inverted());
    const FaceAxis face_b = best_face(from_b, half_a);
    if (face_b.gap > limits.margin || grazes(from_b, face_b, graze_depth(limits.slop))) return false;

    const float lead = 0.1F * limits.slop;
    const auto on_face_of_a = [&](Vec3f direction, std::size_t axis) {
        return face_contact(from_a, from_b.half, direction, axis, {Mat3f::identity(), {}}, limits, 0, out);
    };
    const auto on_face_of_b = [&](Vec3f direction, std::size_t axis) {
        const bool covered = face_contact(from_b, from_a.half, direction, axis, b, limits, 1U << 11U, out);
        out.normal = -out.normal;
        return covered;
    };
    // Between faces this nearly parallel, any better edge axis would be moved back to a face anyway.
    const float parallel = std::abs(from_a.other_axes[face_b.axis][face_a.axis]);
    const EdgeAxis edges = parallel > 0.9999F ? EdgeAxis{} : best_edge_pair(from_a, from_b.half);
    if (edges.gap > limits.margin) return false;
    if (edges.gap <= std::max(face_a.gap, face_b.gap) + lead) {
        face_b.gap > face_a.gap + lead ? on_face_of_b(vector(from_b.other_position), face_b.axis)
                                       : on_face_of_a(b.position, face_a.axis);
        return out.count > 0;
    }
    Vec3f normal = normalized(cross(Mat3f::identity()[int(edges.axis_a)], b.axes[int(edges.axis_b)]));
    normal *= std::copysign(1.0F, dot(normal, b.position));
    const Vec3f backwards = transposed_times(b.axes, -normal);
    const float cosine_a = largest(absolute(normal)), cosine_b = largest(absolute(backwards));
    if (std::max(cosine_a, cosine_b) < face_preference ||
        !(cosine_b > cosine_a ? on_face_of_b(backwards, largest_axis(absolute(backwards)))
                              : on_face_of_a(normal, largest_axis(absolute(normal)))) ||
        !has_gap_below(out, edges.gap + 2 * lead)) {
        edge_contact(from_a.half, from_b.half, b, edges, normal, out);
    }
    return out.count > 0;
}

} // namespace spall
