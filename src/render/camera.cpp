#include "render/camera.h"

#include "core/algebra.h"

namespace spall::render {

Vec3 Camera::forward() const {
    return -Vec3{std::sin(azimuth) * std::cos(elevation), std::sin(elevation), std::cos(azimuth) * std::cos(elevation)};
}

Vec3 Camera::right() const { return {std::cos(azimuth), 0, -std::sin(azimuth)}; }

void Camera::place(Vec3 eye) {
    const Vec3 offset = eye - target;
    if (length(offset) == 0) return;
    distance = length(offset);
    azimuth = std::atan2(offset.x, offset.z);
    elevation = std::atan2(offset.y, std::hypot(offset.x, offset.z));
}

void Camera::frame(const Bounds& bounds, double aspect) {
    if (!is_finite(extent(bounds))) return;
    constexpr double share_filled = 0.82;
    const double slope = tan_half_height * share_filled;
    target = centre(bounds);
    distance = 1e-4;
    for (unsigned corner = 0; corner < 8; ++corner) {
        const Vec3 side{(corner & 1U) != 0 ? 0.5 : -0.5, (corner & 2U) != 0 ? 0.5 : -0.5,
                        (corner & 4U) != 0 ? 0.5 : -0.5};
        const Vec3 offset = scaled(extent(bounds), side);
        const double needed = std::max(std::abs(dot(offset, right())) / aspect, std::abs(dot(offset, up()))) / slope;
        distance = std::max(distance, needed - dot(offset, forward()));
    }
}

Ray Camera::ray(double x, double y, double aspect) const {
    const Vec3 across = right() * ((2 * x - 1) * aspect) + up() * (1 - 2 * y);
    return {.from = eye(), .direction = normalized(forward() + across * tan_half_height)};
}

Vec3 Camera::project(Vec3 point, double aspect) const {
    const Vec3 offset = point - eye();
    const double ahead = dot(offset, forward());
    const double scale = 0.5 / (ahead * tan_half_height);
    return {0.5 + dot(offset, right()) * scale / aspect, 0.5 - dot(offset, up()) * scale, ahead};
}

} // namespace spall::render
