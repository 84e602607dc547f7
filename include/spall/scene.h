// Scenes: what is in a world, and what happens to it when. Nothing here touches a file.
#pragma once

#include <spall/delivery.h>
#include <spall/destructible.h>
#include <spall/quake.h>
#include <spall/shot.h>
#include <spall/world.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spall {

class ScenePlayer;
struct DamageEvent;
struct VehicleDesign;

/// Poses in order of time. It goes straight from key to key, and stands still before the first and after the last.
struct PoseTrack {
    struct Key {
        double time = 0; ///< s
        Pose pose;
    };
    std::vector<Key> keys;
};

/// Plain data, which can be played any number of times. `origin` says where an item was written, for messages.
struct Scene {
    struct Body {
        std::string name;
        BodyDef def;
        std::string origin;
        std::optional<DestructibleDef> destructible;
        bool held = false; ///< From the start, as by `World::hold`.
        /// In place of its position and rotation. It is held, and follows this until it is released.
        std::shared_ptr<const PoseTrack> track;
    };
    struct Instance {
        std::string name;
        std::shared_ptr<const Asset> asset;
        InstanceDef def;
        std::string origin;
        std::vector<std::uint32_t> held_pieces;
        std::vector<std::uint32_t> protected_pieces; ///< Cues do not break, remove or weaken these.
        std::shared_ptr<const PoseTrack> track;      ///< As a body's, for all of its pieces.
    };
    struct Event {
        std::uint64_t step = 0; ///< It acts before this step. The first step is 1; 0 is part of setting up.
        std::function<Status(ScenePlayer&)> act;
        std::string origin;
        std::uint64_t digest = 0; ///< Tells it from other actions, so that `resume` can say which it passes over.
        std::uint64_t steps = 1;  ///< It acts before each of so many in a row.
    };

    WorldDef world;
    bool auto_bond = false; ///< Bonds all `bodies` that share a face.
    std::vector<Body> bodies;
    std::vector<Instance> instances;
    std::vector<Event> events;
    std::string origin;
    std::vector<std::string> warnings; ///< What the file asked for that can have no effect, and why.
    /// For the report. It reads every body's velocity at each step, for which a GPU has to wait.
    bool measure_peak_speed = true;
    DeliveryDef delivery;
    std::optional<double> duration; ///< The seconds for which `spall run` plays it, unless told otherwise.
};

/// A model as it was read: a whole mesh, or pieces that were cut earlier.
struct Model {
    /// A glTF's node, an FBX's model, or an OBJ's object or group.
    struct Node {
        std::string name;
        std::optional<std::uint32_t> parent;
        std::uint32_t first_triangle = 0, triangle_count = 0; ///< Of `mesh`, without those of its children.
    };

    Mesh mesh;                          ///< In the file's world coordinates.
    std::shared_ptr<const Asset> asset; ///< Null unless the file is a fractured GLB.
    std::vector<Node> nodes;
};

/// How one node of a glTF moves, in the file's world coordinates. Scale moves its children, and is otherwise dropped.
struct NodeAnimation {
    std::string name;
    Pose rest;       ///< Where `Model::mesh` has it.
    PoseTrack track; ///< Empty if neither it nor a parent is animated.
};

struct AnimationOptions {
    std::string clip;           ///< By default all of them play together.
    double interval = 1.0 / 60; ///< Between the keys that are made, s.
};

/// How to take a file's record of the ground's acceleration.
struct RecordOptions {
    Vec3 direction;             ///< Of a record with one component. By default, x.
    std::optional<double> unit; ///< In m/s². By default, the one that the file names.
};

struct SceneOptions {
    /// Reads the file that a `models` entry names. Without it, a scene cannot have models.
    std::function<Result<Model>(const std::string& file)> read_model;
    TaskSystem* tasks = nullptr;          ///< For cutting models.
    std::function<void(double)> progress; ///< Of the cutting, from 0 to 1.
    /// Reads the vehicle file that a `vehicles` entry names. Without it, a scene has only the built-in vehicles.
    std::function<Result<std::string>(const std::string& file)> read_text;
    /// Reads the record that a `quake` event names. Without it, a scene has only made-up quakes and its own samples.
    std::function<Result<GroundMotion>(const std::string& file, const RecordOptions&)> read_record;
    /// Reads the file that an `animation` names. Without it, a scene has only the keys that it lists itself.
    std::function<Result<std::vector<NodeAnimation>>(const std::string& file, const AnimationOptions&)> read_animation;
};

/// Reads the text of a scene file (docs/scene-files.md). `source` names it in messages.
Result<Scene> parse_scene(std::string_view text, const std::string& source = "scene", const SceneOptions& options = {});

/// Reads the text of a vehicle file (docs/vehicles.md); see <spall/vehicle.h>.
Result<VehicleDesign> parse_vehicle(std::string_view text, const std::string& source = "vehicle");
/// "sedan" or "pickup".
Result<VehicleDesign> built_in_vehicle(std::string_view name);

std::vector<std::string> built_in_scene_names();
Result<Scene> built_in_scene(std::string_view name);

/// A scene in which `asset`, turned if need be, stands on the ground at the origin, under the name "model".
/// If it cannot bear its own weight, it gets strength from its standing load.
Result<Scene> standing_scene(std::shared_ptr<const Asset> asset);

/// A shot that suits the size, mass and material of a standing scene's model, and reaches it at the end of `flight`
/// seconds. It travels along `direction`, to `target` or else to solid material near the model's middle.
Result<ProjectileDef> aim_at_model(const Scene& standing, double flight, Vec3 direction = {0, 0, -1},
                                   std::optional<Vec3> target = {});

/// All that a run has listed in `Events::failed`.
struct FailedBodies {
    std::uint64_t count = 0;
    std::string first;      ///< Its name, or where it was written.
    std::uint64_t step = 0; ///< In which the first one failed.
};

/// A player's whole state at one step. Cheap to copy.
class SceneSnapshot {
    friend class ScenePlayer;
    struct Data;
    std::shared_ptr<const Data> data_;
};

/// Owns a world, fills it from a scene, applies the scene's events on time, and knows things by name.
class ScenePlayer {
public:
    /// What a name stands for. The ids that do not apply are null, and a building has none.
    struct Named {
        BodyId body;
        InstanceId instance;
        BondId bond;
        JointId joint;
        VehicleId vehicle;
    };

    /// Set `scene.world.backend` and `scene.world.threads` first.
    static Result<ScenePlayer> create(Scene scene);
    ScenePlayer(ScenePlayer&&) noexcept;
    ScenePlayer& operator=(ScenePlayer&&) noexcept;
    ~ScenePlayer();

    /// Applies the events that are due, then steps. Events follow the world's step count, so they follow a restore too.
    Status step();
    /// Fires a ball that the report does not count as a piece.
    Result<BodyId> fire(const ProjectileDef& def);
    /// As in World, but rounds and charges also harm buildings under the exact rule, and the report lists shots.
    Result<ShotResult> shoot(const ShotDef& def);
    Status explode(const ExplosionDef& def);
    /// Applies an event of <spall/building_damage.h> to the scene's buildings, with the next step as its tick.
    Status apply_damage(const DamageEvent& event);

    World& world();
    const World& world() const;
    const Scene& scene() const;
    /// In the order of `scene().instances`.
    const std::vector<InstanceId>& instances() const;
    bool has_buildings() const;
    bool is_projectile(BodyId body) const;
    /// The bodies in the world, but for the ground and the balls.
    std::size_t piece_count() const;
    /// Empty for an unknown name. The ids of what has been removed are stale.
    std::optional<Named> find(std::string_view name) const;
    /// The report of docs/formats.md, as JSON text.
    std::string report() const;
    /// The scene's own, then one for each event or save that has turned out to have no effect.
    const std::vector<std::string>& warnings() const;
    const FailedBodies& failures() const;

    /// As in World, and with the buildings' damage too. The player must be of the same scene: `resume` names
    /// the first setting, size or strength that differs.
    Result<SceneSnapshot> snapshot() const;
    Status restore(const SceneSnapshot& snapshot);
    Result<Bytes> save() const;
    Result<Continuation> resume(std::span<const std::uint8_t> save);

private:
    explicit ScenePlayer(std::unique_ptr<struct PlayerState> state);
    std::unique_ptr<PlayerState> state_;

    friend PlayerState;
};

} // namespace spall
