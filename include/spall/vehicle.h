// Soft-body vehicles: mass points and links that flex, yield and tear. See World::add_vehicle and docs/vehicles.md.
// In its own frame a vehicle faces +z, its left is +x, and the origin is the middle of its footprint on the ground.
#pragma once

#include <spall/world.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spall {

/// Plain data, as in a vehicle file once it is mirrored.
struct VehicleDesign {
    /// What each link of a part or a joint does.
    struct LinkLaw {
        double stiffness = 1e6; ///< N/m
        double damping = 200;   ///< N·s/m
        double yield = 1e4;     ///< N
        double hardening = 0;   ///< The yield force grows by this share of itself for each unit of lasting strain.
        double tear = 1;        ///< The lasting stretch, as a share of its length, at which it tears.
    };

    /// A block of points, linked along the edges and across the faces of its cells. Its outside collides.
    struct Grid {
        /// Points are spaced evenly from one end of each row to the other.
        struct Row {
            Vec3 from, to;
        };
        int columns = 2;
        std::vector<std::vector<Row>> sections; ///< Each has as many rows as the first.
    };

    struct Part {
        std::string name;
        double mass = 0; ///< kg, shared evenly between its points.
        LinkLaw law;
        std::vector<Grid> grids;
        /// Further points, and the links and colliding faces between them. Faces run anticlockwise, seen from outside.
        std::vector<Vec3> points;
        std::vector<std::array<std::uint32_t, 2>> links;
        std::vector<std::array<std::uint32_t, 3>> faces;
        /// With a colour it is drawn in its own shape. Without, it wears its share of the body's skin.
        std::optional<Colour> colour;
    };

    /// How a joint loses its health of 1. Stretch is the mean change in the length of its links.
    struct Wear {
        double shock_speed = 2;     ///< m/s. Stretching faster than this wears it,
        double shock_travel = 0.05; ///< and this many metres of that excess wear it out.
        double stretch = 0.02;      ///< m. A stretch beyond this wears it too,
        double endurance = 1;       ///< and twice that stretch wears it out in this many seconds.
    };

    enum class JointKind : std::uint8_t {
        weld,  ///< The two parts share their coinciding points, for good.
        mount, ///< Links the part's points near `position` to the parent's nearest.
        latch, ///< A mount that keeps a hinged part shut.
        hinge, ///< Pins the part's points on the line through `position` along `axis`.
    };

    struct Joint {
        JointKind kind = JointKind::mount;
        std::string part, parent;
        LinkLaw law;
        Vec3 position;
        double reach = unlimited; ///< From `position`.
        Vec3 axis{0, 1, 0};
        double lower = 0, upper = 1.2; ///< A hinge's limits, in radians anticlockwise about its axis.
        Wear wear;
        double parting_speed = 1; ///< m/s: the most that its strain energy gives the part that it frees.
    };

    struct Wheel {
        std::string name;
        Vec3 position; ///< Of the hub, with the vehicle at rest on Earth.
        double radius = 0.32, width = 0.21, mass = 20;
        double stiffness = 35e3, damping = 3e3, travel = 0.1; ///< Of the suspension; `travel` is each way.
        double steering = 0;                                  ///< Radians to the left, at full left lock.
        double drive = 0, brake = 1500;                       ///< N·m
        double grip = 1.2;      ///< Friction, before it is combined with the other material's.
        double strength = 40e3; ///< N at which its carrier bends.
        Wear wear;
    };

    struct Window {
        std::string name;
        std::array<Vec3, 4> corners; ///< In order around it.
        std::string part;            ///< It shatters if this part comes loose. May be empty.
        double flex = 0.02;          ///< m: it shatters when two corners have moved this far together or apart.
    };

    /// A box that colours the skin within it, such as a lamp, or that is drawn itself, such as a seat.
    struct Detail {
        Bounds box;
        Colour colour{};
        bool solid = false;
    };

    std::vector<Part> parts; ///< The first, and all that is welded to it, is the body.
    std::vector<Joint> joints;
    std::vector<Wheel> wheels;
    std::vector<Window> windows;
    double power = 100e3;    ///< W
    double drag_area = 0.65; ///< m²: the frontal area times the drag coefficient.

    Colour paint{0.45F, 0.02F, 0.015F};
    std::vector<Detail> details;
    /// Replaces the generated skin. It faces +z, and is stretched to fit.
    std::shared_ptr<const Mesh> skin;
};

/// A design that has been checked, linked and skinned. Any number of vehicles, in any worlds, can share one.
class VehicleModel;

/// Checks references, connectivity and stability, and names the part at fault.
Result<std::shared_ptr<const VehicleModel>> make_vehicle_model(VehicleDesign design);

struct VehicleDef {
    std::shared_ptr<const VehicleModel> model;
    Vec3 position;
    Quat rotation;
    Vec3 velocity; ///< Of its centre of mass. Its wheels start rolling to match.
    Vec3 angular_velocity;
    CollisionFilter filter{.group = CollisionFilter::vehicles};
};

struct VehicleControls {
    double throttle = 0; ///< From -1, in reverse, to 1.
    double brake = 0;    ///< From 0 to 1.
    double steering = 0; ///< From -1, full left, to 1, full right.
    friend bool operator==(const VehicleControls&, const VehicleControls&) = default;
};

enum class Attachment : std::uint8_t { attached, unlatched, detached, shattered };

struct VehiclePartState {
    std::string name;
    Attachment attachment = Attachment::attached;
    double health = 1;     ///< Of its most worn joint.
    double angle = 0;      ///< About its hinge, or a wheel's roll.
    double shortening = 0; ///< Of a part of the body, along the vehicle, as a share of its length.
    BodyId body;           ///< What a detached part has become, once it is clear.
};

struct VehicleState {
    Vec3 position; ///< This and `rotation` are of the frame that best fits its first part.
    Quat rotation;
    Vec3 centre;   ///< Of mass.
    Vec3 velocity; ///< Of that.
    Vec3 angular_velocity;
    double mass = 0;
    double energy = 0; ///< Kinetic and elastic, J.
    double crush = 0;  ///< The body's greatest shortening along its length, m; 0 until something has yielded.
    std::size_t links = 0, torn_links = 0;
    bool asleep = false;
    VehicleControls controls;
    std::vector<VehiclePartState> parts; ///< The design's parts, then its wheels, then its windows.
};

/// Something to draw. A skin keeps its vertices' order and its triangles for good.
struct VehicleSkin {
    std::uint32_t part = 0; ///< Into `VehicleState::parts`. The whole body is part 0.
    Pose pose;
    std::shared_ptr<const Mesh> mesh; ///< The same object until its shape changes.
};

} // namespace spall
