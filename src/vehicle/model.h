// A design, resolved into points, links and faces. Immutable, and shared between vehicles.
#pragma once

#include "core/algebra.h"
#include "geometry/triangle_tree.h"
#include "vehicle/link_kernels.h"

#include <spall/vehicle.h>

#include <span>

namespace spall {
namespace soft {

using Index = std::uint32_t;

inline constexpr double longest_substep = 1.0 / 1920;
/// Points and faces collide with this much thickness.
inline constexpr double skin_depth = 0.03;
/// A wheel's carrier is this stiff and this damped, for each kilogram of the wheel; so is its tyre.
inline constexpr double carrier_stiffness = 2e5, carrier_damping = 150, tyre_stiffness = 12.5e3, tyre_damping = 25;

/// Some points at rest, to which a rigid motion can be fitted.
struct Cluster {
    std::vector<Index> points;
    Vec3 centre;
    Mat3 inverse_inertia;
};

/// Two points whose distance along the vehicle measures crush.
using Gauge = std::array<Index, 2>;

/// A mesh that follows points. Each vertex moves by a weighted sum of their displacements.
struct Skin {
    static constexpr std::size_t influences = 12;
    struct Binding {
        std::array<std::uint16_t, influences> points{};
        std::array<float, influences> weights{};
    };
    Index part = 0;
    std::shared_ptr<const Mesh> mesh;
    std::vector<Binding> bindings; ///< None for a wheel.
};

} // namespace soft

class VehicleModel {
public:
    using Index = soft::Index;

    /// The design's parts, then its wheels, then its windows.
    struct Part {
        std::string name;
        bool in_body = false;
        Index first = 0, count = 0; ///< Its own points.
        soft::Cluster cluster;      ///< Those, and the ones that it shares through a weld.
        std::vector<soft::Gauge> gauges;
        /// For a part that can come off: which way is out, and each point with the body's nearest.
        Vec3 outward;
        std::vector<std::array<Index, 2>> guards;
    };
    struct Face {
        std::array<Index, 3> corners;
        Index part;
    };
    struct Quad {
        std::array<Index, 4> corners;
        Index part;
    };
    /// The design's joints, then one for each wheel.
    struct Joint {
        VehicleDesign::JointKind kind = VehicleDesign::JointKind::mount;
        Index part = 0;
        Index first_link = 0, link_count = 0;
        VehicleDesign::Wear wear;
        double parting_speed = 0;
        soft::Cluster seat; ///< What a hinge or a wheel stands on.
    };

    VehicleDesign design;
    std::vector<Part> parts;
    std::vector<Joint> joints;
    std::vector<Vec3> rest;
    std::vector<float> mass, inverse_mass;
    std::vector<Index> part_of;
    std::vector<Index> body; ///< The points of the first part and of all that is welded to it.
    std::vector<soft::Gauge> gauges;
    std::vector<Face> faces;
    std::vector<Quad> quads; ///< The same surface, for the skin. A triangle repeats its last corner.

    soft::LinkTable links;
    std::vector<float> tear_length;
    std::size_t link_count = 0; ///< Without the padding.

    std::vector<double> wheel_loads; ///< N, at rest on Earth.
    std::vector<soft::Skin> skins;   ///< By rising part.
    /// For each window, the points nearest to its corners.
    std::vector<std::array<soft::Skin::Binding, 4>> window_corners;

    Index wheel_part(std::size_t wheel) const { return static_cast<Index>(design.parts.size() + wheel); }
    Index window_part(std::size_t window) const { return wheel_part(design.wheels.size() + window); }
    std::size_t wheel_joint(std::size_t wheel) const { return design.joints.size() + wheel; }
    bool is_wheel(Index part) const { return part >= wheel_part(0) && part < window_part(0); }
    bool is_window(Index part) const { return part >= window_part(0); }
    bool in_body(Index point) const { return parts[part_of[point]].in_body; }
    double mass_of(std::span<const Index> points) const {
        return sum_of(points, [&](Index point) { return double(mass[point]); });
    }
    /// No index for an unknown name.
    Index part_named(std::string_view name) const;
    Bounds bounds_of(std::span<const Index> points) const;
};

namespace soft {

/// Checks the numbers and the names.
Status check_design(const VehicleDesign& design);
/// Fills in the points, links and faces of the design's parts and joints.
Status build_network(VehicleModel& model);
/// Of `among`, by distance from `place`, with any that tie with the last, so that mirrored parts get mirrored ones.
std::vector<Index> nearest_points(const VehicleModel& model, std::span<const Index> among, Vec3 place,
                                  std::size_t count);
Error part_error(std::string_view part, const Error& error);

} // namespace soft
} // namespace spall
