#include "collision/convex_pair.h"

namespace spall {

FlatTriangle::FlatTriangle(const std::array<Vec3, 3>& corners, Vec3 origin) {
    const Vec3 normal = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
    const auto offset = float(dot(normal, corners[0] - origin));
    faces_[0] = {normal.as<float>(), offset, 0, 3};
    faces_[1] = {-normal.as<float>(), -offset, 3, 3};
    for (std::size_t i = 0; i < 3; ++i) {
        vertices_[i] = (corners[i] - origin).as<float>();
        faces_[2 + i] = {normalized(cross(corners[(i + 1) % 3] - corners[i], normal)).as<float>(), 0, 0, 0};
    }
}

PolytopeView FlatTriangle::view() const {
    static constexpr std::array<std::uint16_t, 6> corners{0, 1, 2, 0, 2, 1};
    static constexpr std::array<Polytope::Edge, 6> edges{
        {{0, 1, 0, 2}, {1, 2, 0, 3}, {2, 0, 0, 4}, {0, 1, 2, 1}, {1, 2, 3, 1}, {2, 0, 4, 1}}};
    PolytopeView view;
    view.vertices = vertices_;
    view.faces = std::span(faces_).first(2);
    view.corners = corners.data();
    view.edges = edges;
    return view;
}

std::pair<float, float> closest_shares(Vec3f start_a, Vec3f step_a, Vec3f start_b, Vec3f step_b) {
    const Vec3f between = start_b - start_a;
    const auto share_along = [](Vec3f step, Vec3f point) {
        const float size = length_squared(step);
        return size > 0 ? std::clamp(dot(step, point) / size, 0.0F, 1.0F) : 0.0F;
    };
    const Vec3f normal = cross(step_a, step_b);
    const float first_guess = length_squared(normal) > 0
                                  ? std::clamp(dot(cross(between, step_b), normal) / length_squared(normal), 0.0F, 1.0F)
                                  : 0;
    const float share_b = share_along(step_b, step_a * first_guess - between);
    return {share_along(step_a, between + step_b * share_b), share_b};
}

} // namespace spall
