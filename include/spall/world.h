// The simulation: bodies, bonds, joints, queries and events, on either back end.
#pragma once

#include <spall/asset.h>
#include <spall/bytes.h>
#include <spall/events.h>
#include <spall/ids.h>
#include <spall/integrity.h>
#include <spall/joint.h>
#include <spall/result.h>
#include <spall/strength.h>
#include <spall/tasks.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace spall {

class Backend;
struct DebugDef;
struct DebugLine;
struct DestructibleDef;
struct GroundMotion;
struct ShotResult;
struct ShotDef;
struct VehicleControls;
struct VehicleDef;
struct VehicleSkin;
struct VehicleState;

/// Debris is any piece of an instance, a destructible body, a vehicle or a building that has come away, and any body
/// that `World::mark_debris` was given. By default it stays for good.
struct DebrisDef {
    double lifetime = unlimited;   ///< Seconds from coming away to removal.
    double fade = 1;               ///< The last seconds of that, in which `World::fading` lists it.
    double smallest = 0;           ///< Debris shorter than this, in metres, is removed at once.
    std::size_t budget = SIZE_MAX; ///< Past this many pieces, the oldest are removed at once.
    /// A pre-cut piece breaks again only while there is less debris than this: see `InstanceDef::second_fracture`.
    std::size_t second_fracture_limit = 2000;
};

/// Holds the steps of a CPU world to an amount of work, as `StepReport::work` counts it. Accuracy that is only wanted
/// goes first; then cracks wait, and debris is shed, as far as it may be.
struct Budget {
    double work = unlimited;
    bool freeze = false;          ///< Debris that is nearly still may be put to sleep.
    bool retire = false;          ///< Debris up to `largest_retired` may be removed.
    double largest_retired = 0.5; ///< m
    Vec3 focus;                   ///< The debris that looks smallest from here goes first.
    /// Debris up to `largest_retired` may be made one-way: it is pushed, but pushes nothing, and passes through its
    /// like.
    bool one_way = false;
};

struct WorldDef {
    Vec3 gravity{0, -9.81, 0};
    double dt = 1.0 / 60;
    bool sleep = true;
    bool ground = true; ///< A fixed plane at y = 0.
    Material ground_material = materials::stone;
    /// Multiplies the solver's iterations. It buys accuracy, and does not change what materials can bear.
    double effort = 1;
    int max_projectiles = 24; ///< Past this many, the oldest is removed.
    DebrisDef debris;
    /// Above 0, destructible bodies are cut on a thread of their own, and their pieces arrive after as many steps as
    /// this budget gives. A cut counts its mesh's triangles, and 100 for each piece.
    int cutting_per_step = 0;
    /// Nothing breaks by itself, but only as a server says: see <spall/network.h> and `World::apply_break_log`.
    /// On the CPU it solves for no loads, so its bonds read as unloaded.
    bool follower = false;
    int threads = 1;                   ///< For the default pool; 0 means one for each core.
    std::shared_ptr<TaskSystem> tasks; ///< Your own job system, in place of the default pool.
    std::shared_ptr<Backend> backend;  ///< Null for the CPU; see <spall/gpu.h>. It serves one world.
    Budget budget;
};

enum class Motion : std::uint8_t { dynamic, fixed, kinematic };

/// The world's axes about which a body cannot turn.
struct RotationLocks {
    bool x = false, y = false, z = false;

    bool any() const { return x || y || z; }
    friend bool operator==(const RotationLocks&, const RotationLocks&) = default;
};

struct BodyDef {
    Shape shape;
    Vec3 position;
    Quat rotation;
    Vec3 velocity;
    Vec3 angular_velocity;
    Material material = materials::stone;
    Motion motion = Motion::dynamic;
    double linear_damping = 0; ///< Per second, on top of the material's.
    double angular_damping = 0;
    CollisionFilter filter;
    Vec3 grain;
    std::optional<MassProperties> mass;
    std::shared_ptr<const Mesh> mesh;
    RotationLocks locks; ///< A body that has any cannot be bonded.
    /// It collides with nothing, and queries pass through it. `Events::sensors` lists what enters and leaves it.
    bool sensor = false;
    std::uint64_t user_data = 0; ///< Yours. The pieces of a destructible body inherit it.
    /// Names a body that a server and its clients each add while they run: see <spall/network.h>. 0 for none.
    std::uint32_t network_id = 0;
};

struct BondDef {
    BodyId a, b;
    std::optional<Patch> patch; ///< In world coordinates. By default, the face that the two bodies share.
    std::optional<Material> material;
    std::optional<Weld> weld;
};

/// Replaces real strengths, so that any structure stands: each bond holds its material's `standing_margin` times
/// what it carries at rest.
struct StandingStrength {
    double least_g = 10; ///< No bond holds less than this many times the weight on Earth of its lighter piece.
};

struct InstanceDef {
    Vec3 position;
    Quat rotation;
    Vec3 velocity; ///< Of the point at `position`.
    Vec3 angular_velocity;
    std::optional<StandingStrength> standing_strength;
    /// If false, its bonds neither break nor yield by themselves: another rule, or a server, decides.
    bool breaks_under_load = true;
    /// Lets hits wear its bonds by this rule, in place of their loads.
    std::optional<IntegrityDef> integrity;
    /// Gives each brittle bond a flaw of its own, and lets cracks run by Griffith's criterion.
    std::optional<Flaws> flaws;
    std::uint64_t user_data = 0; ///< Yours.
    /// From 2 up, a brittle piece that is hit or crushed too hard for it breaks again, into at most so many.
    int second_fracture = 0;
};

struct ProjectileDef {
    Vec3 from;
    Vec3 velocity{0, 0, -55};
    double radius = 0.12;
    Material material = materials::iron;
};

/// A charge of `tnt`, or else a plain push outwards from a point. A body gets the share of that `impulse` that it
/// blocks, so it falls off as 1 / distance².
struct ExplosionDef {
    Vec3 position;
    double impulse = 20000; ///< N·s, summed over all directions.
    double radius = 10;     ///< On top of that, it fades by 1 - (distance / radius)².
    bool shielding = true;  ///< Whether a body shelters what lies behind it.
    std::uint32_t mask = ~0U;
    double tnt = 0; ///< kg. Above 0, it takes the place of `impulse` and `radius`.
};

struct BodyState {
    Vec3 position;
    Quat rotation;
    Vec3 velocity; ///< Of the centre of mass.
    Vec3 angular_velocity;
    bool asleep = false;
};

/// What no step changes about a body, but for dents and holes in its mesh. The pointers last as long as the body.
struct BodyInfo {
    const Shape* shape = nullptr;
    const Material* material = nullptr;
    std::shared_ptr<const Mesh> mesh;
    MassProperties mass;
    Motion motion = Motion::dynamic;
    Vec3 grain;
    InstanceId instance;
    bool has_holes = false; ///< Then it has a `mesh`, even if it was given none.
    bool destructible = false;
    std::uint32_t piece = 0; ///< Its index in the asset, if it has an `instance`.
    CollisionFilter filter;
    RotationLocks locks;
    bool sensor = false;
    bool held = false; ///< By `World::hold`.
};

/// One patch on which a body touches another, as of the end of the last step.
struct BodyContact {
    BodyId other;
    Vec3 point;  ///< The centre of pressure.
    Vec3 normal; ///< Out of the other body.
    Vec3 force;  ///< On the body that was asked about, friction included, N.
};

struct BondState {
    BodyId a, b;
    bool broken = false;
    Load load;
};

struct DebrisBody {
    BodyId body;
    std::uint64_t age = 0; ///< In steps, since it came away.
};

struct FadingBody {
    BodyId body;
    double opacity = 1; ///< Falls to 0, when the body is removed.
};

struct Ray {
    Vec3 from;
    Vec3 direction;
    double max_distance = unlimited;
    std::uint32_t mask = ~0U;
    bool vehicles = false; ///< Whether it can hit vehicles too. Such a hit has no `body`.
};

struct RayHit {
    BodyId body;
    Vec3 point, normal;
    double distance = 0;
    VehicleId vehicle; ///< In place of `body`.
};

/// A shape that moves along a line, without turning. `path.from` is where its own frame starts.
struct ShapeCast {
    Shape shape;
    Quat rotation;
    Ray path;
    BodyId self; ///< If given, it passes through this body, and through all that this body does not collide with.
};

/// Where a shape lies deepest in a body.
struct Penetration {
    BodyId body;
    Vec3 point;
    Vec3 normal; ///< Out of the body: moving the shape by `depth` this way frees that point.
    double depth = 0;
};

struct WorldStats {
    std::uint64_t steps = 0;
    std::size_t bodies = 0; ///< The ground does not count.
    std::size_t awake_bodies = 0;
    std::size_t bonds = 0; ///< Broken ones too.
    std::size_t broken_bonds = 0;
    std::size_t contacts = 0;
};

/// How the solves of the last `step` went, or of all those of the last `update`. No bond breaks on a load that has
/// not converged, and no budget changes a force: cracks then wait, or contacts and bonds are softer than they should
/// be.
struct StepReport {
    std::uint32_t load_solves = 0;
    std::uint32_t unconverged_load_solves = 0;
    std::uint32_t slices = 0;   ///< The parts that the time was cut into, to follow fast hits.
    std::uint32_t substeps = 0; ///< Of the most finely stepped contact island, summed over the slices.
    /// The budgets that ran out. `WorldDef::effort` raises them.
    bool out_of_substeps = false;
    bool out_of_slices = false;
    bool cracks_waited = false; ///< `Budget::work` kept something rigid that might have broken.
    /// On the CPU, all that was done, in sweeps over one contact. It follows the time, and is the same on every
    /// machine.
    double work = 0;

    bool converged() const { return unconverged_load_solves == 0; }
};

/// A world's whole state at one step. Cheap to copy.
class Snapshot {
    friend class World;
    struct Data;
    std::shared_ptr<const Data> data_;
};

/// How a world goes on from a save.
enum class Continuation : std::uint8_t {
    exact,      ///< As though it had never stopped.
    approximate ///< From the same bodies, motions and damage, but with all awake and its contacts found afresh.
};

/// Calls that fail leave the world as it was. Use a world from one thread at a time.
class World {
public:
    /// A CPU world with the default settings.
    World();
    static Result<World> create(const WorldDef& def);
    World(World&&) noexcept;
    World& operator=(World&&) noexcept;
    ~World();

    Result<BodyId> add_body(const BodyDef& def);
    Result<std::vector<BodyId>> add_bodies(std::span<const BodyDef> defs);
    /// One ordinary body, until a hit exceeds its strength; see <spall/destructible.h>. If it has a mesh and no mass,
    /// it takes both its shape and its mass from the mesh.
    Result<BodyId> add_destructible(const BodyDef& body, const DestructibleDef& def);
    /// Lets a body that is there already, such as a pane among an instance's pieces, shatter as those do.
    Status make_destructible(BodyId body, const DestructibleDef& def);
    /// Places an asset's pieces and bonds, as one instance.
    Result<InstanceId> add(const Asset& asset, const InstanceDef& def = {});
    /// Prepares `pieces_per_step` pieces or bonds in each step, and adds them together once all are ready. Until it is
    /// listed in `Events::arrived`, the instance is empty. A faulty piece fails the step that reaches it.
    Result<InstanceId> add_gradually(std::shared_ptr<const Asset> asset, const InstanceDef& def = {},
                                     int pieces_per_step = 500);
    /// Puts an instance back as it was added, in one batch. Its bodies and bonds get new ids.
    Status rebuild(InstanceId instance);
    Result<BondId> add_bond(const BondDef& def);
    Result<std::vector<BondId>> add_bonds(std::span<const BondDef> defs);
    /// Bonds every two of `bodies` that share a face.
    Result<std::vector<BondId>> auto_bond(std::span<const BodyId> bodies);
    Result<JointId> add_joint(const JointDef& def);
    Result<BodyId> fire(const ProjectileDef& def);

    /// A body takes its bonds and joints with it.
    Status remove(BodyId body);
    Status remove(std::span<const BodyId> bodies);
    Status remove(InstanceId instance);
    Status remove(BondId bond);
    Status remove(std::span<const BondId> bonds);
    Status remove(JointId joint);
    /// A broken bond, like a broken joint, stays readable until it is removed. Breaking it again does nothing.
    Status break_bond(BondId bond);
    Status break_bonds(std::span<const BondId> bonds);
    /// Multiplies all their strengths by `factor`, from 1e-9 to 1e9. Broken ones are passed over.
    Status scale_strength(std::span<const BondId> bonds, double factor);
    /// Stops dynamic bodies, and keeps them kinematic and whole until they are released. Others are passed over.
    Status hold(std::span<const BodyId> bodies);
    /// Makes those that are held dynamic again, with the velocities that they have.
    Status release(std::span<const BodyId> bodies);

    Status set_gravity(Vec3 gravity);
    Status set_effort(double effort);
    Status set_debris(const DebrisDef& debris);
    Status set_budget(const Budget& budget);
    Status set_pose(BodyId body, const Pose& pose);
    Status set_velocity(BodyId body, Vec3 velocity, Vec3 angular_velocity = {});
    /// Gives a kinematic body the velocities that bring it to `pose` in the next step. It then stops there.
    Status set_kinematic_target(BodyId body, const Pose& pose);
    /// It keeps its id, bonds and joints, and its velocities unless it becomes fixed.
    Status set_motion_type(BodyId body, Motion motion);
    Status set_filter(BodyId body, const CollisionFilter& filter);
    Status set_locks(BodyId body, const RotationLocks& locks);
    Status set_user_data(BodyId body, std::uint64_t data);
    Status set_user_data(InstanceId instance, std::uint64_t data);
    /// Both act on all that bonds and joints tie to the body too. A sleeper stops, even in the air, until it is
    /// disturbed.
    Status wake(BodyId body);
    Status put_to_sleep(BodyId body);
    Status set_motor(JointId joint, const Motor& motor);
    /// Acts during the next step, at `point` or else at the centre of mass.
    Status apply_force(BodyId body, Vec3 force, std::optional<Vec3> point = {});
    Status apply_torque(BodyId body, Vec3 torque);
    Status apply_impulse(BodyId body, Vec3 impulse, std::optional<Vec3> point = {});
    /// An impulse that also damages a destructible body, or an instance with an integrity graph, even a fixed one.
    Status apply_impact(BodyId body, Vec3 impulse, Vec3 point);
    /// An `impulse` acts at once. The wave of a charge reaches each body in the step in which it would.
    Status explode(const ExplosionDef& def);
    /// Sends a round through all that lies on its line, at once; see <spall/shot.h>.
    Result<ShotResult> shoot(const ShotDef& def);
    /// Shakes the ground and every fixed body from the next step on, beside any motion that is under way; see
    /// <spall/quake.h>. Positions and velocities stay relative to the ground.
    Status shake(GroundMotion motion);

    /// Advances by `dt`.
    Status step();
    /// Takes as many steps as fit into the time that has passed, and returns their number. Time past one second
    /// is dropped, so that slow frames cannot make each other ever slower. `max_steps` replaces that cap, with a lower
    /// or a higher one: a real-time loop should give a few.
    Result<int> update(double elapsed, std::optional<int> max_steps = {});
    const Events& events() const;
    const StepReport& report() const;
    std::vector<FadingBody> fading() const;
    /// Oldest first.
    std::vector<DebrisBody> debris() const;
    /// From now on, `WorldDef::debris` decides how long a dynamic body stays. Marking it again does nothing.
    Status mark_debris(BodyId body);

    Result<BodyState> state(BodyId body) const;
    /// The pose between the last two steps that matches the time given to `update`.
    Result<Pose> interpolated_pose(BodyId body) const;
    /// What the last `step` or `update` may have moved, or your calls before it placed, by rising index.
    /// A GPU world lists all that can move.
    std::vector<BodyId> moved_bodies() const;
    /// One for each of `bodies`.
    Result<std::vector<Pose>> poses(std::span<const BodyId> bodies) const;
    Result<std::vector<Pose>> interpolated_poses(std::span<const BodyId> bodies) const;
    Result<BodyInfo> info(BodyId body) const;
    Result<std::uint64_t> user_data(BodyId body) const;
    Result<std::uint64_t> user_data(InstanceId instance) const;
    /// By the other body's rising index. A sleeper's are those with which it fell asleep.
    Result<std::vector<BodyContact>> contacts(BodyId body) const;
    /// The dynamic and kinematic bodies that were in a sensor at the end of the last step, by rising index.
    Result<std::vector<BodyId>> bodies_in(BodyId sensor) const;
    Result<BondState> state(BondId bond) const;
    Result<JointState> state(JointId joint) const;
    /// The instance's bonds that cannot bear its own weight, worst first. Ask before the first step, which breaks them.
    Result<std::vector<BondId>> overstressed_bonds(InstanceId instance);
    /// By `BodyId::index`, the highest utilisation among each body's intact bonds.
    std::vector<float> peak_utilisations() const;
    /// False for an id that is null or stale.
    bool contains(BodyId body) const;
    bool contains(BondId bond) const;
    bool contains(JointId joint) const;
    bool contains(InstanceId instance) const;
    bool contains(VehicleId vehicle) const;
    /// All but the ground, by rising index.
    std::vector<BodyId> bodies() const;
    /// In the asset's order; the ids of removed pieces stay in the list, stale.
    Result<std::vector<BodyId>> bodies(InstanceId instance) const;
    Result<std::vector<BondId>> bonds(InstanceId instance) const;
    Result<std::vector<BondId>> bonds(BodyId body) const;
    /// Broken ones too, by rising index.
    std::vector<JointId> joints() const;
    /// Null in a world without one.
    BodyId ground() const;

    /// A ray that is not finite, or has no direction, hits nothing.
    std::optional<RayHit> raycast(const Ray& ray) const;
    std::vector<std::optional<RayHit>> raycast(std::span<const Ray> rays) const;
    std::optional<RayHit> sphere_sweep(const Ray& ray, double radius) const;
    Result<std::vector<BodyId>> overlap(const Shape& shape, const Pose& pose, std::uint32_t mask = ~0U) const;
    /// The same, with each one's depth and normal.
    Result<std::vector<Penetration>> penetrations(const Shape& shape, const Pose& pose, std::uint32_t mask = ~0U) const;
    /// The first touch of any shape but a plane or a triangle mesh. What it overlaps from the start stops it only if
    /// it moves further in.
    Result<std::optional<RayHit>> cast(const ShapeCast& cast) const;
    /// See <spall/debug_lines.h>.
    std::vector<DebugLine> debug_lines(const DebugDef& def) const;

    /// Soft-body vehicles; see <spall/vehicle.h>. Overlaps pass through them, as do rays that do not ask for them.
    Result<VehicleId> add_vehicle(const VehicleDef& def);
    /// The parts that it has shed stay.
    Status remove(VehicleId vehicle);
    /// The controls hold until they are set again.
    Status drive(VehicleId vehicle, const VehicleControls& controls);
    std::vector<VehicleId> vehicles() const;
    Result<VehicleState> state(VehicleId vehicle) const;
    /// By rising part. A part that has come off leaves this list when it becomes a body.
    Result<std::vector<VehicleSkin>> skins(VehicleId vehicle) const;
    /// Where its mass points are, but for those of the parts that have become bodies.
    Result<std::vector<Vec3>> points(VehicleId vehicle) const;

    Result<Snapshot> snapshot() const;
    Status restore(const Snapshot& snapshot);
    /// The whole world, meshes and settings too, as bytes that any later release reads on any machine.
    Result<Bytes> save() const;
    /// Becomes the saved world, on its own threads and back end. It is exact if the same solver wrote the save.
    /// A follower stays one, and goes on approximately from a server's save.
    Result<Continuation> resume(std::span<const std::uint8_t> save);

    /// What broke in the last `step` or `update`, for a follower. Empty if nothing did.
    Bytes break_log() const;
    /// Breaks the same things in a world that was filled in the same order. It refuses a log that is repeated or late.
    Status apply_break_log(std::span<const std::uint8_t> log);

    Vec3 gravity() const;
    /// How far shaking has moved the ground. Add it to positions to see the world from a place that stood still.
    Vec3 ground_offset() const;
    double dt() const;
    std::string_view backend_name() const;
    WorldStats stats() const;
    /// Of every body's motion and every bond's state.
    std::uint64_t state_hash() const;

private:
    friend struct WorldAccess;
    struct Impl;
    explicit World(std::unique_ptr<Impl> impl);
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
