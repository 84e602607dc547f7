// Finds how a model can rest on the ground.
#include "player/standing.h"
#include "asset/asset_edits.h"
#include "core/algebra.h"
#include "core/elementary.h"
#include "geometry/mass_properties.h"
#include "geometry/shape_mesh.h"
#include "player/model_setup.h"
#include "text/bad_input.h"

namespace spall {
namespace {

constexpr int resting_steps = 24;

struct Stance {
    Vec3 down;
    double steadiness = 0; ///< The tangent of the tilt at which it topples.
};

/// By the even-odd rule, since a face that was merged from nearly coplanar triangles need not be convex.
bool holds_centre(const ConvexHull& hull, const ConvexHull::Face& face, Vec3 centre) {
    const Vec3 across = perpendicular(face.normal), along = cross(face.normal, across);
    bool inside = false;
    for (std::uint32_t i = 0; i < face.count; ++i) {
        const Vec3 from = hull.vertices[hull.corners[face.first + i]] - centre;
        const Vec3 to = hull.vertices[hull.corners[face.first + (i + 1) % face.count]] - centre;
        const bool rises = dot(to, along) > 0;
        if ((dot(from, along) > 0) != rises && (dot(cross(from, to), face.normal) > 0) == rises) inside = !inside;
    }
    return inside;
}

/// Counts whatever is within `slack` of the ground as a foot, since real bases are never quite flat.
double steadiness(const ConvexHull& hull, const ConvexHull::Face& face, Vec3 centre, double slack) {
    std::vector<Vec3> feet;
    for (const Vec3& vertex : hull.vertices) {
        if (face.offset - dot(face.normal, vertex) <= slack) feet.push_back(vertex - centre);
    }
    constexpr int headings = 48;
    const Vec3 across = perpendicular(face.normal), along = cross(face.normal, across);
    double margin = unlimited;
    for (int i = 0; i < headings; ++i) {
        const double angle = 2 * pi * i / headings;
        const Vec3 heading = across * portable::cos(angle) + along * portable::sin(angle);
        double reach = 0;
        for (const Vec3& foot : feet) reach = std::max(reach, dot(foot, heading));
        margin = std::min(margin, reach);
    }
    return margin / std::max(slack, face.offset - dot(face.normal, centre));
}

/// The turn to the model's own footing if it has one, then to the flat base of a z-up or x-up model, then to the most
/// upright of its steady faces.
Quat resting_rotation(const ConvexHull& hull, Vec3 centre, double size) {
    std::vector<Stance> stances;
    for (const auto& face : hull.faces) {
        if (holds_centre(hull, face, centre))
            stances.push_back({face.normal, steadiness(hull, face, centre, 1e-3 * size)});
    }
    const Vec3 down{0, -1, 0};
    const auto nearest = [&](Vec3 axis, double least_steadiness) {
        Vec3 found = -axis;
        for (const Stance& stance : stances) {
            if (stance.steadiness >= least_steadiness && dot(stance.down, axis) > dot(found, axis)) found = stance.down;
        }
        return found;
    };
    constexpr double barely_steady = 0.03, steady = 0.12, leaning = 0.96, level = 0.999;
    if (const Vec3 own = nearest(down, barely_steady); dot(own, down) >= leaning) return rotation_between(own, down);
    for (const Vec3 axis : {Vec3{0, 0, -1}, Vec3{0, 0, 1}, Vec3{-1, 0, 0}, Vec3{1, 0, 0}}) {
        if (const Vec3 base = nearest(axis, steady); dot(base, axis) >= level) return rotation_between(base, down);
    }
    const double steadiest = std::max(0.0, range_of(stances, &Stance::steadiness).second);
    return rotation_between(nearest(down, std::min(steady, 0.8 * steadiest)), down);
}

Bounds bounds_of(std::span<const Vec3> points, Quat rotation) {
    return bounds_around(points, [&](const Vec3& point) { return rotation * point; });
}

/// A model on a rounded base may still rock a little. This lets it down gently, in short falls from rest.
Pose settled(const Asset& asset, const ConvexHull& hull, const Pose& start, double size) {
    World world;
    const InstanceDef def{.position = start.position, .rotation = start.rotation, .breaks_under_load = false};
    const auto bodies = value_of(world.bodies(value_of(world.add(asset, def))));
    Pose pose = start;
    for (int fall = 0; fall < 30; ++fall) {
        for (int step = 0; step < 6; ++step) require(world.step());
        const BodyState first = value_of(world.state(bodies[0]));
        const Pose reached = Pose{first.position, first.rotation} * inverse(asset.pieces[0].pose);
        // Where the model bends, or the piece is loose, its pose would put the rest in the ground or in the air.
        if (std::abs(reached.position.y + bounds_of(hull.vertices, reached.rotation).low.y) > 2e-3 * size) break;
        const double turn = length(to_rotation_vector(reached.rotation * inverse(pose.rotation)));
        if (turn < 2e-4 && length(first.position - pose * asset.pieces[0].pose.position) < 2e-4 * size) break;
        pose = reached;
        // Each call stops a whole island, so one for every piece would take quadratic time.
        for (const BodyId body : bodies) {
            if (const auto state = world.state(body); state && state->velocity != Vec3{})
                require(world.set_velocity(body, {}));
        }
    }
    return pose;
}

/// A model at map coordinates may lie past a world's limits, and the least turn would swing it far away.
std::shared_ptr<const Asset> near_origin(std::shared_ptr<const Asset> asset) {
    constexpr double far = 1e4;
    if (asset->pieces.empty() || length(asset->pieces[0].pose.position) < far) return asset;
    return std::make_shared<const Asset>(shifted(*asset, -asset->pieces[0].pose.position));
}

/// As contacts take hold, the load can move onto a few small pieces of a fine cut, which a static solve does not
/// foresee. So a model with little strength to spare is tried for real.
void make_stand(Scene& scene) {
    if (bears_weight(scene, 3)) return;
    const bool bears_itself = bears_weight(scene, 1.2);
    if (bears_itself && rests_whole(scene)) return;
    auto& strength = scene.instances[0].def.standing_strength;
    for (const double factor : {1, 30, 1000}) {
        strength = StandingStrength{.least_g = factor * StandingStrength{}.least_g};
        if (rests_whole(scene)) return;
    }
    // Then strength is not what it lacks: some part of it has nothing to rest on.
    strength = bears_itself ? std::nullopt : std::optional(StandingStrength{});
}

} // namespace

Outline outline_of(const Asset& asset) {
    std::vector<Vec3> points;
    std::vector<MassProperties> masses;
    for (const Piece& piece : asset.pieces) {
        if (piece.material >= asset.materials.size()) refuse("a piece has a material that the asset lacks");
        masses.push_back(value_of(piece_mass(asset, piece)));
        const auto* hull = std::get_if<Hull>(&piece.shape);
        for (const Vec3& point : hull != nullptr ? hull->points : shape_mesh(piece.shape).positions)
            points.push_back(piece.pose * point);
    }
    if (points.empty()) refuse("the asset has no pieces");
    return {value_of(convex_hull(points)), combined(masses)};
}

bool bears_weight(const Scene& standing, double margin) {
    World trial = value_of(World::create({.gravity = standing.world.gravity * margin}));
    const Scene::Instance& model = standing.instances.at(0);
    const InstanceId instance = value_of(trial.add(*model.asset, {model.def.position, model.def.rotation}));
    return value_of(trial.overstressed_bonds(instance)).empty();
}

bool rests_whole(const Scene& standing) {
    World trial = value_of(World::create(standing.world));
    const Scene::Instance& model = standing.instances.at(0);
    value_of(trial.add(*model.asset, model.def));
    for (int step = 0; step < resting_steps && trial.stats().broken_bonds == 0; ++step) require(trial.step());
    return trial.stats().broken_bonds == 0;
}

Result<Scene> standing_scene(std::shared_ptr<const Asset> asset) {
    return guarded<Result<Scene>>([&] {
        if (!asset) refuse("there is no asset to stand");
        asset = near_origin(std::move(asset));
        const auto [hull, mass] = outline_of(*asset);
        InstanceDef def;
        const bool anchored =
            std::any_of(asset->pieces.begin(), asset->pieces.end(), [](const Piece& piece) { return piece.fixed; });
        if (!anchored)
            def.rotation = resting_rotation(hull, mass.centre, largest(extent(bounds_of(hull.vertices, {}))));
        const Bounds bounds = bounds_of(hull.vertices, def.rotation);
        def.position = -Vec3{centre(bounds).x, bounds.low.y, centre(bounds).z};
        if (!anchored) {
            const Pose pose = settled(*asset, hull, {def.position, def.rotation}, largest(extent(bounds)));
            def = {.position = pose.position, .rotation = pose.rotation};
        }

        Scene scene;
        scene.instances.push_back({"model", std::move(asset), def, {}});
        make_stand(scene);
        return scene;
    });
}

} // namespace spall
