// Box against box: the fifteen separating axes, then one face cut to the other's rectangle.
#include "collision/convex_pair.h"
#include "collision/polygon_clip.h"

namespace spall {
namespace {

using Triple = std::array<float, 3>;
using Square = std::array<Triple, 3>;
constexpr std::array<std::size_t, 4> next_axis{1, 2, 0, 1};

Triple triple(Vec3f v) { return {v.x, v.y, v.z}; }
Vec3f vector(const Triple& t) { return {t[0], t[1], t[2]}; }

/// One box, and the other as it sees it.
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
    EdgeAxis best;
    for (std::size_t j = 0; j < 3; ++j) {
        const Triple& edge = a.other_axes[j];
        const std::size_t j1 = next_axis[j], j2 = next_axis[j + 1];
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t i1 = next_axis[i], i2 = next_axis[i + 1];
            const float sine_squared = square(edge[i1]) + square(edge[i2]);
            const float scaled_gap = std::abs(a.other_position[i2] * edge[i1] - a.other_position[i1] * edge[i2]) -
                                     a.half[i1] * std::abs(edge[i2]) - a.half[i2] * std::abs(edge[i1]) -
                                     half_b[j1] * std::abs(a.other_axes[j2][i]) -
                                     half_b[j2] * std::abs(a.other_axes[j1][i]);
            // Where edges are nearly parallel their axis is noise, and the faces cover the case.
            const float gap = sine_squared > 1e-5F ? scaled_gap / std::sqrt(sine_squared) : best.gap;
            if (gap > best.gap) best = {gap, i, j};
        }
    }
    return best;
}

/// The other box's face that looks at `view`'s face. Corners are along that face's two axes, then up its normal.
std::size_t incident_face(const View& view, const Triple& other_half, std::size_t axis, float side,
                          std::span<ClipCorner> out) {
    const auto in_face = [&](const Triple& v) {
        return Vec3f{v[next_axis[axis]], v[next_axis[axis + 1]], v[axis] * side};
    };
    const auto facing = [&](std::size_t i) { return std::abs(view.other_axes[i][axis]); };
    std::size_t k = facing(1) > facing(0) ? 1 : 0;
    k = facing(2) > facing(k) ? 2 : k;
    const auto arm = [&](std::size_t i) { return in_face(view.other_axes[i]) * other_half[i]; };
    const bool backwards = arm(k).z > 0;
    const Vec3f middle = in_face(view.other_position) - Vec3f{0, 0, view.half[axis]} + (backwards ? -arm(k) : arm(k));
    const Vec3f u = arm(next_axis[k]), v = arm(next_axis[k + 1]);
    const std::array<Vec3f, 4> corners{middle + u + v, middle - u + v, middle - u - v, middle + u - v};
    for (std::uint16_t i = 0; i < 4; ++i) {
        out[i] = {corners[i].x, corners[i].y, corners[i].z, static_cast<std::uint16_t>((i + 3) % 4), i};
    }
    return 2 * k + (backwards ? 1 : 0);
}

/// In `view`'s frame, with the normal leaving its face.
void face_contact(const View& view, const Triple& other_half, std::size_t axis, ContactLimits limits, Manifold& out) {
    const float side = view.other_position[axis] < 0 ? -1.0F : 1.0F;
    std::array<ClipCorner, 10> polygon, spare;
    const std::size_t incident = incident_face(view, other_half, axis, side, polygon);
    const auto faces = static_cast<std::uint32_t>(incident << 8U | axis << 12U | (side < 0 ? 1U << 14U : 0U));
    const auto corners = std::span(polygon).first(4);
    const ClipCorner deepest = std::ranges::min(corners, {}, &ClipCorner::z);

    Vec3f low = deepest.position(), high = low;
    for (const ClipCorner& corner : corners) {
        low = lowest(low, corner.position());
        high = highest(high, corner.position());
    }
    const float width = view.half[next_axis[axis]] + clip_allowance * limits.slop;
    const float height = view.half[next_axis[axis + 1]] + clip_allowance * limits.slop;
    std::span<ClipCorner> current = polygon, other = spare;
    std::size_t count = 4;
    const auto cut = [&](std::uint16_t name, const auto& beyond) {
        count = clip_polygon(current.first(count), name, beyond, other);
        std::swap(current, other);
    };
    if (high.x > width) cut(4, [&](const ClipCorner& c) { return c.x - width; });
    if (low.x < -width) cut(5, [&](const ClipCorner& c) { return -c.x - width; });
    if (high.y > height) cut(6, [&](const ClipCorner& c) { return c.y - height; });
    if (low.y < -height) cut(7, [&](const ClipCorner& c) { return -c.y - height; });
    // Apart, and not face to face: the nearest corner stands for the contact to come.
    if (count == 0) current[count++] = deepest;

    Triple up{}, along{}, across{};
    up[axis] = side;
    along[next_axis[axis]] = across[next_axis[axis + 1]] = 1;
    out.normal = vector(up);
    std::array<ManifoldPoint, 10> points;
    std::size_t kept = 0;
    for (const ClipCorner& c : current.first(count)) {
        const Vec3f position = vector(along) * c.x + vector(across) * c.y + out.normal * (view.half[axis] + c.z / 2);
        points[kept] = {position, c.z, c.feature() | faces};
        kept += c.z <= limits.margin ? 1 : 0;
    }
    keep_best_points(std::span(points).first(kept), limits.slop, out);
}

/// The middle of the edge along `axis` that lies farthest along `direction`, and a name for it.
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

std::size_t largest_axis(Vec3f v) { return v.x == largest(v) ? 0 : (v.y == largest(v) ? 1 : 2); }

} // namespace

bool box_contact(Vec3f half_a, Vec3f half_b, const RelativePose& b, ContactLimits limits, Manifold& out) {
    const auto view_of = [](Vec3f half, const RelativePose& other) {
        return View{
            triple(half), triple(other.position), {triple(other.axes.x), triple(other.axes.y), triple(other.axes.z)}};
    };
    const View from_a = view_of(half_a, b);
    FaceAxis face_a = best_face(from_a, half_b);
    if (face_a.gap > limits.margin || face_a.second_gap > -limits.slop) return false;
    const View from_b = view_of(half_b, b.inverted());
    FaceAxis face_b = best_face(from_b, half_a);
    if (face_b.gap > limits.margin || face_b.second_gap > -limits.slop) return false;

    const float lead = 0.1F * limits.slop;
    bool on_b = face_b.gap > face_a.gap + lead;
    // Between faces this nearly parallel, any better edge axis would be moved back to a face anyway.
    const float parallel = std::abs(from_a.other_axes[face_b.axis][face_a.axis]);
    const EdgeAxis edges = parallel > 0.9999F ? EdgeAxis{} : best_edge_pair(from_a, from_b.half);
    if (edges.gap > limits.margin) return false;
    if (edges.gap > std::max(face_a.gap, face_b.gap) + lead) {
        Vec3f normal = normalized(cross(Mat3f::identity()[int(edges.axis_a)], b.axes[int(edges.axis_b)]));
        if (dot(normal, b.position) < 0) normal = -normal;
        const Vec3f cosines_a = absolute(normal), cosines_b = absolute(transposed_times(b.axes, normal));
        if (std::max(largest(cosines_a), largest(cosines_b)) < face_preference) {
            edge_contact(from_a.half, from_b.half, b, edges, normal, out);
            return true;
        }
        on_b = largest(cosines_b) > largest(cosines_a);
        face_a.axis = largest_axis(cosines_a);
        face_b.axis = largest_axis(cosines_b);
    }
    if (!on_b) {
        face_contact(from_a, from_b.half, face_a.axis, limits, out);
        return out.count > 0;
    }
    face_contact(from_b, from_a.half, face_b.axis, limits, out);
    out.normal = -(b.axes * out.normal);
    for (ManifoldPoint& point : std::span(out.points).first(out.count)) {
        point.arm = b * point.arm;
        point.feature |= 1U << 15U;
    }
    return out.count > 0;
}

} // namespace spall
