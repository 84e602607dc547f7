#include "vehicle/contact_search.h"

#include "collision/collision_mesh.h"
#include "collision/narrow_phase.h"
#include "vehicle/damage.h"
#include "vehicle/wheels.h"

namespace spall::soft {
namespace {

constexpr double panel_friction = 0.4, least_margin = 0.01;
constexpr std::size_t faces_per_run = 12, most_supports = 1500;
/// How far a tyre can be squashed, as a share of its width, before its rim touches.
constexpr double sidewall_share = 0.35;
/// GJK gives no normal for an overlap, so a penetrated face is moved inwards by each of these and tried again.
constexpr std::array retreats{0.07, 0.18};
/// The least cosine between a contact's normal and its face's, so that nothing hooks behind the face.
constexpr double least_facing = 0.1;

Vec3 normal_of(const Feature& face) { return normalized(area_normal(face.corners)); }

Feature feature_of(const Side& side, std::size_t count) {
    Feature feature{.count = count};
    for (std::size_t i = 0; i < count; ++i) feature.corners[i] = side.vehicle->place(side.points[i]);
    return feature;
}

Bounds feature_bounds(const Feature& feature) { return bounds_around(std::span(feature.corners).first(feature.count)); }

Bounds velocities_of(const Side& side, std::size_t count) {
    return bounds_around(std::span(side.points).first(count),
                         [&](Index point) { return side.vehicle->velocity(point); });
}

/// How far all of `other` lies in front of a face.
double clearance(const Feature& face, Vec3 normal, const Feature& other) {
    const auto height = [&](Vec3 corner) { return dot(corner - face.corners[0], normal); };
    return range_of(std::span(other.corners).first(other.count), height).first;
}

/// With a negative distance for a solid that has passed the face.
std::optional<Nearest> nearest_to_face(Feature face, std::span<const Vec3f> solid, double reach) {
    const Vec3 outward = normal_of(face);
    std::optional<Nearest> found = nearest(face, solid, reach);
    double retreated = 0;
    for (const double depth : retreats) {
        if (!found || found->distance > 0) break;
        for (Vec3& corner : face.corners) corner -= outward * (depth - retreated);
        retreated = depth;
        found = nearest(face, solid, depth);
    }
    if (!found || -dot(found->normal, outward) < (retreated > 0 ? 0.5 : least_facing)) return std::nullopt;
    found->distance += retreated * dot(found->normal, outward);
    return found;
}

/// The greatest speed of anything in one box of velocities, relative to anything in the other.
double greatest_speed(const Bounds& a, const Bounds& b) {
    return length(highest(absolute(a.high - b.low), absolute(b.high - a.low)));
}

Bounds moved_bounds(const Bounds& bounds, const Pose& pose) {
    const Vec3 middle = pose * centre(bounds), reach = turned_half_size(to_matrix(pose.rotation), extent(bounds) / 2.0);
    return {middle - reach, middle + reach};
}

/// Calls `visit(wheel, hub, disc, thickness)` for each wheel that is still there.
template <class Visit> void for_each_wheel(Vehicle& vehicle, const Visit& visit) {
    const VehicleModel& model = *vehicle.model;
    for (Index wheel = 0; wheel < vehicle.wheels.size(); ++wheel) {
        if (vehicle.parts[model.wheel_part(wheel)].gone) continue;
        const Index hub = model.parts[model.wheel_part(wheel)].first;
        const double thickness = model.design.wheels[wheel].width / 2;
        const Feature disc{{vehicle.place(hub)},
                           1,
                           wheel_rotation(vehicle, wheel) * Vec3{1, 0, 0},
                           free_radius(model, wheel) - thickness};
        visit(wheel, Side{&vehicle, {hub}}, disc, thickness);
    }
}

} // namespace

void ContactSearch::lay_out(Layout& layout, Vehicle& vehicle) {
    const VehicleModel& model = *vehicle.model;
    layout.vehicle = &vehicle;
    layout.has_faces = false;
    layout.points.clear();
    Bounds local;
    layout.velocities = {};
    for (Index part = 0; part < model.window_part(0); ++part) {
        if (vehicle.parts[part].gone) continue;
        const Index first = model.parts[part].first;
        for (Index point = first; point < first + model.parts[part].count; ++point) {
            local = merged(local, vector_of(vehicle.positions[point]));
            layout.velocities = merged(layout.velocities, vehicle.velocity(point));
            if (!model.is_wheel(part)) layout.points.push_back(point);
        }
        if (!model.is_wheel(part)) continue;
        const Vec3 hub = vector_of(vehicle.positions[first]);
        local = merged(local, grown({hub, hub}, free_radius(model, part - model.wheel_part(0))));
    }
    layout.bounds = {local.low + vehicle.origin, local.high + vehicle.origin};
}

template <class Visit> void ContactSearch::for_each_face(Layout& layout, const Bounds& box, const Visit& visit) {
    const Vehicle& vehicle = *layout.vehicle;
    const std::vector<VehicleModel::Face>& faces = vehicle.model->faces;
    if (!layout.has_faces) {
        layout.has_faces = true;
        layout.face_bounds.assign(faces.size(), {});
        layout.run_bounds.assign((faces.size() + faces_per_run - 1) / faces_per_run, {});
        for (std::size_t i = 0; i < faces.size(); ++i) {
            if (vehicle.parts[faces[i].part].gone) continue;
            layout.face_bounds[i] =
                bounds_around(faces[i].corners, [&](Index corner) { return vehicle.place(corner); });
            layout.run_bounds[i / faces_per_run] = merged(layout.run_bounds[i / faces_per_run], layout.face_bounds[i]);
        }
    }
    for (std::size_t run = 0; run < layout.run_bounds.size(); ++run) {
        if (!overlaps(layout.run_bounds[run], box)) continue;
        for (std::size_t i = run * faces_per_run; i < std::min(faces.size(), (run + 1) * faces_per_run); ++i) {
            if (overlaps(layout.face_bounds[i], box)) visit(faces[i]);
        }
    }
}

/// A speculative contact across the whole margin would catch what only passes by (a ghost collision).
double ContactSearch::keeping_gap(double closing) const {
    return std::min(margin_, least_margin + 1.5 * std::max(0.0, closing) * interval_ + margin_ / 4);
}

void ContactSearch::add(Contact contact) {
    if (contact.gap < keeping_gap(-dot(contact.velocity(), contact.normal))) contacts_->push_back(contact);
}

void ContactSearch::add_tyre(Contact contact) {
    const Vehicle& vehicle = *contact.a.vehicle;
    const VehicleDesign::Wheel& wheel = vehicle.model->design.wheels[contact.wheel];
    Contact rim = contact;
    rim.wheel = no_index;
    rim.friction = 0;
    if (!vehicle.holds(vehicle.model->wheel_joint(contact.wheel))) return add(rim);
    rim.gap += sidewall_share * wheel.width;
    add(rim);
    // Neighbouring triangles or paving stones make one contact patch between them.
    contact.friction = std::sqrt(wheel.grip * contact.b.obstacle->friction);
    for (Contact& other : *contacts_) {
        if (other.wheel != contact.wheel || other.a.vehicle != &vehicle || dot(other.normal, contact.normal) < 0.85)
            continue;
        if (contact.gap < other.gap) other = contact;
        return;
    }
    add(contact);
}

void ContactSearch::meet_plane(Layout& layout, Obstacle& obstacle, const Pose& pose) {
    Vehicle& vehicle = *layout.vehicle;
    const Vec3 normal = pose.rotation * Vec3{0, 1, 0};
    const double friction = std::sqrt(panel_friction * obstacle.friction);
    const double base = dot(vehicle.origin - pose.position, normal) - skin_depth;
    for (const Index point : layout.points) {
        const double gap = base + dot(vector_of(vehicle.positions[point]), normal);
        if (gap < margin_)
            add({{&vehicle, {point}}, side_of(*around_, obstacle, vehicle.place(point)), normal, gap, friction});
    }
    for_each_wheel(vehicle, [&](Index wheel, const Side& hub, const Feature& disc, double thickness) {
        const double height = dot(disc.corners[0] - pose.position, normal);
        const double gap = height - thickness - disc.radius * length(cross(disc.axle, normal));
        if (gap < margin_)
            add_tyre({hub, side_of(*around_, obstacle, disc.corners[0] - normal * height), normal, gap, 0, wheel});
    });
}

std::optional<Contact> ContactSearch::touch(const Solid& solid, Side side, Feature feature, double thickness) const {
    const Pose into = inverse(solid.pose);
    for (std::size_t i = 0; i < feature.count; ++i) feature.corners[i] = into * feature.corners[i];
    feature.axle = into.rotation * feature.axle;
    const double reach = margin_ + thickness + solid.radius;
    Nearest by_faces{-unlimited};
    for (const Polytope::Face& face : solid.faces) {
        const Vec3 normal = face.normal.as<double>();
        double height = unlimited;
        for (std::size_t i = 0; i < feature.count; ++i)
            height = std::min(height, dot(normal, feature.corners[i]) - face.offset);
        const Vec3 below = feature.corners[0] - normal * height;
        if (feature.radius > 0) height -= feature.radius * length(cross(feature.axle, normal));
        if (height > reach) return std::nullopt;
        if (height > by_faces.distance) by_faces = {height, normal, below, {1, 0, 0}};
    }
    auto found =
        feature.count == 3 ? nearest_to_face(feature, solid.vertices, reach) : nearest(feature, solid.vertices, reach);
    if (found && feature.count == 1 && found->distance == 0)
        found = solid.faces.empty() ? std::nullopt : std::optional(by_faces);
    // A face's corners are points, and have contacts of their own.
    if (!found || (feature.count == 3 && std::ranges::max(found->weights) > 0.999F)) return std::nullopt;
    side.weights = found->weights;
    const Vec3 place = solid.pose * (found->point + found->normal * solid.radius);
    return Contact{side, side_of(*around_, *solid.obstacle, place), solid.pose.rotation * found->normal,
                   found->distance - thickness - solid.radius, std::sqrt(panel_friction * solid.obstacle->friction)};
}

void ContactSearch::meet_solid(Layout& layout, const Solid& solid) {
    Vehicle& vehicle = *layout.vehicle;
    const auto meet = [&](const Side& side, std::size_t corners) {
        if (const auto contact = touch(solid, side, feature_of(side, corners), skin_depth)) add(*contact);
    };
    bool near = false;
    for_each_face(layout, solid.bounds, [&](const VehicleModel::Face& face) {
        near = true;
        meet({&vehicle, face.corners}, 3);
    });
    if (near || vehicle.model->faces.empty()) {
        for (const Index point : layout.points) {
            const Vec3 place = vehicle.place(point);
            if (overlaps(solid.bounds, {place, place})) meet({&vehicle, {point}}, 1);
        }
    }
    for_each_wheel(vehicle, [&](Index wheel, const Side& hub, const Feature& disc, double thickness) {
        if (!overlaps(solid.bounds, grown({disc.corners[0], disc.corners[0]}, disc.radius + thickness))) return;
        if (auto contact = touch(solid, hub, disc, thickness)) {
            contact->wheel = wheel;
            add_tyre(*contact);
        }
    });
}

void ContactSearch::meet_obstacle(Layout& layout, Obstacle& obstacle) {
    const CollisionShape& shape = *obstacle.shape;
    const SolverBody& solver_body = around_->solver_bodies[obstacle.solver_body];
    const Pose pose = around_->pose_of(obstacle);
    const double turning =
        solver_body.spin == Vec3{} ? 0 : length(solver_body.spin) * (shape.reach + length(obstacle.offset.position));
    margin_ = least_margin +
              (greatest_speed(layout.velocities, {solver_body.velocity, solver_body.velocity}) + turning) * interval_;
    if (shape.kind == ShapeKind::plane) return meet_plane(layout, obstacle, pose);
    const double slack = margin_ + skin_depth;
    const Bounds reach = grown(layout.bounds, slack);
    if (shape.kind == ShapeKind::triangle_mesh) {
        std::vector<std::uint32_t> near;
        shape.triangles->tree().query(moved_bounds(reach, inverse(pose)), [&](std::uint32_t i) { near.push_back(i); });
        std::ranges::sort(near);
        for (const std::uint32_t triangle : near) {
            const auto [a, b, c] = shape.triangles->corners(triangle);
            const std::array vertices{Vec3f{}, (b - a).as<float>(), (c - a).as<float>()};
            const Bounds bounds = grown(merged(merged({pose * a, pose * a}, pose * b), pose * c), slack);
            meet_solid(layout, {&obstacle, {pose * a, pose.rotation}, vertices, {}, 0, bounds});
        }
    }
    for (const Convex& part : shape.parts) {
        const Pose placed = pose * Pose{part.position.as<double>(), normalized(part.rotation.as<double>())};
        const bool round = part.polytope.vertices.empty();
        const std::array ends{Vec3f{0, part.half_size.y, 0}, Vec3f{0, -part.half_size.y, 0}};
        const Vec3 half = round ? ends[0].as<double>() : part.half_size.as<double>();
        const Bounds bounds = grown(moved_bounds({-half, half}, placed), slack + part.radius);
        if (!overlaps(bounds, layout.bounds)) continue;
        const auto vertices = round ? std::span<const Vec3f>(ends) : std::span<const Vec3f>(part.polytope.vertices);
        meet_solid(layout, {&obstacle, placed, vertices, part.polytope.faces, part.radius, bounds});
    }
}

/// `other` is a face of another vehicle, or a point of one of this one's `own` loose parts.
void ContactSearch::meet_face(Layout& layout, const Side& other, std::size_t corners, double thickness, bool own) {
    const Feature source = feature_of(other, corners);
    const Vec3 outward = own ? Vec3{} : normal_of(source);
    const Bounds bounds = feature_bounds(source), velocities = velocities_of(other, corners);
    std::array<Vec3f, 3> vertices;
    for (std::size_t i = 0; i < corners; ++i) vertices[i] = (source.corners[i] - source.corners[0]).as<float>();
    for_each_face(layout, grown(bounds, margin_ + thickness), [&](const VehicleModel::Face& face) {
        if (own && !layout.vehicle->model->parts[face.part].in_body) return;
        Contact contact{.a = {layout.vehicle, face.corners}, .b = other, .friction = panel_friction};
        Feature feature = feature_of(contact.a, 3);
        const double reach = thickness + keeping_gap(greatest_speed(velocities_of(contact.a, 3), velocities));
        if (!overlaps(grown(feature_bounds(feature), reach), bounds)) return;
        const Vec3 facing = normal_of(feature);
        if (dot(facing, outward) > 0.5 || clearance(feature, facing, source) > reach) return;
        if (!own && clearance(source, outward, feature) > reach) return;
        for (Vec3& corner : feature.corners) corner -= source.corners[0];
        const auto found = nearest_to_face(feature, std::span(vertices).first(corners), reach);
        if (!found || (!own && dot(found->normal, outward) < least_facing)) return;
        contact.a.weights = found->weights;
        contact.b.weights = found->others;
        contact.normal = found->normal;
        contact.gap = found->distance - thickness;
        add(contact);
    });
}

void ContactSearch::meet_vehicle(Layout& layout, Layout& other) {
    margin_ = least_margin + greatest_speed(layout.velocities, other.velocities) * interval_;
    const Bounds reach = grown(layout.bounds, margin_ + 2 * skin_depth);
    if (!layout.vehicle->filter.collides_with(other.vehicle->filter) || !overlaps(reach, other.bounds)) return;
    for_each_face(other, reach, [&](const VehicleModel::Face& face) {
        meet_face(layout, {other.vehicle, face.corners}, 3, 2 * skin_depth, false);
    });
}

void ContactSearch::meet_own_parts(Layout& layout) {
    Vehicle& vehicle = *layout.vehicle;
    const VehicleModel& model = *vehicle.model;
    margin_ = least_margin + length(extent(layout.velocities)) * interval_;
    for (Index part = 1; part < model.window_part(0); ++part) {
        const Vehicle::Part& state = vehicle.parts[part];
        // One that hangs by its latch alone could swing either way.
        bool has_failed_joint = false;
        for (std::size_t i = 0; i < model.joints.size(); ++i)
            has_failed_joint = has_failed_joint || (model.joints[i].part == part && !vehicle.holds(i));
        if (state.gone || !has_failed_joint) continue;
        if (state.attachment != Attachment::unlatched) add_guards(vehicle, part, *contacts_);
        if (model.is_wheel(part)) continue;
        for (const Index point : model.parts[part].cluster.points)
            meet_face(layout, {&vehicle, {point}}, 1, least_margin, true);
    }
}

void ContactSearch::find(std::span<Vehicle* const> vehicles, Surroundings& around, double interval,
                         std::vector<Contact>& contacts) {
    contacts_ = &contacts;
    around_ = &around;
    interval_ = interval;
    contacts.clear();
    layouts_.resize(vehicles.size());
    for (std::size_t i = 0; i < vehicles.size(); ++i) {
        lay_out(layouts_[i], *vehicles[i]);
        for (Obstacle& obstacle : around.obstacles) {
            if (!obstacle.gave_way() && obstacle.filter.collides_with(vehicles[i]->filter))
                meet_obstacle(layouts_[i], obstacle);
        }
        for (std::size_t other = 0; other < i; ++other) meet_vehicle(layouts_[i], layouts_[other]);
        meet_own_parts(layouts_[i]);
    }
    // Unlike the order of the points, this order is the same for a mirrored crash.
    std::ranges::stable_sort(contacts, {}, &Contact::gap);
}

void add_supports(Surroundings& around, double time, std::vector<Contact>& supports) {
    std::vector<Bounds> bounds;
    for (Index solver_body = 0; solver_body < around.solver_bodies.size() && supports.size() < most_supports;
         ++solver_body) {
        SolverBody& moved = around.solver_bodies[solver_body];
        if (!moved.touched || moved.supported || moved.inverse_mass == 0) continue;
        for (std::size_t i = bounds.size(); i < around.obstacles.size(); ++i)
            bounds.push_back(world_bounds(*around.obstacles[i].shape, around.pose_of(around.obstacles[i])));
        for (std::size_t own = 0; own < bounds.size(); ++own) {
            Obstacle& a = around.obstacles[own];
            for (std::size_t other = 0; other < bounds.size() && a.solver_body == solver_body; ++other) {
                Obstacle& b = around.obstacles[other];
                if (b.solver_body == solver_body || around.solver_bodies[b.solver_body].supported ||
                    !a.filter.collides_with(b.filter))
                    continue;
                const double margin =
                    2 * least_margin + length(moved.velocity - around.solver_bodies[b.solver_body].velocity) * time;
                if (!overlaps(grown(bounds[own], margin), bounds[other])) continue;
                const Pose pose = around.pose_of(a);
                PairCache cache;
                std::array<Manifold, max_manifolds_per_pair> manifolds;
                const std::size_t count =
                    collide({b.shape, a.shape, around.pose_of(b), pose, float(margin), {}}, cache, manifolds);
                for (const Manifold& manifold : std::span(manifolds).first(count)) {
                    for (const ManifoldPoint& point : std::span(manifold.points).first(manifold.count)) {
                        const Vec3 place = pose.position + point.arm.as<double>();
                        // Overlaps between rigid bodies are the back end's to undo.
                        supports.push_back({side_of(around, a, place), side_of(around, b, place),
                                            manifold.normal.as<double>(), std::max(0.0F, point.gap),
                                            std::sqrt(a.friction * b.friction)});
                    }
                }
            }
        }
        moved.supported = true;
    }
}

} // namespace spall::soft
