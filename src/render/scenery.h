// What there is to draw, kept in step with a world. It holds no GPU object, so it outlives a lost device.
#pragma once

#include "render/particles.h"
#include "render/rope_links.h"

#include <spall/world.h>

namespace spall::render {

class Scenery {
public:
    Scenery();

    /// Shows an asset without a world, over ground at its lowest point.
    void show(const Asset& asset);
    /// Catches up with the bodies that have come and gone. Call `forget_bodies` before following another world.
    void follow(const World& world);
    /// False if it has seen the world's last step, and as many bodies as there are. That takes no work for each body.
    bool is_behind(const World& world) const;
    void forget_bodies();
    /// For a world that was rewound, whose ids may now mean other bodies. `home` stays.
    void follow_afresh(const World& world);
    /// Call it after each step: it follows the world, raises dust and chips, and moves them on by `dt`.
    void after_step(const World& world, double dt);
    void raise_dust(const Events& events, double dt, Vec3 gravity);

    /// Not needed when the renderer is given the solver's own buffer. `share` blends from the poses that
    /// `remember_poses` kept, at 0, to the present ones, at 1.
    void read_poses(const World& world, double share = 1);
    /// The part of that which the solver's buffer cannot replace.
    void read_ropes(const World& world, double share = 1);
    void remember_poses(const World& world);
    void forget_poses();
    void read_loads(const World& world);
    /// Tints one body; null for none.
    void highlight(BodyId body);
    /// Glass hides its fresh faces until it cracks, unless this is set, as for an exploded view.
    void show_hidden_faces(bool show);
    /// Brings the arrays up to date. Call it last before drawing.
    void arrange();

    /// Around the bodies as they stood when the scenery first saw any.
    const Bounds& home() const { return home_; }
    /// Around the bodies as they were last posed.
    Bounds bounds() const;
    std::optional<double> ground_height() const { return ground_height_; }
    const PieceSet& pieces() const { return set_; }
    const Particles& particles() const { return particles_; }
    const PieceSet& ropes() const { return ropes_.set(); }
    const MeshStore& meshes() const { return meshes_; }
    const Looks& looks() const { return looks_; }

private:
    struct Slot {
        bool is_used = false, is_cracked = false, is_plane = false;
        BodyId body;
        std::uint32_t look = 0;                 ///< For a box or a sphere.
        std::shared_ptr<const StoredMesh> mesh; ///< Null for a box.
        std::shared_ptr<const Mesh> source;     ///< Kept alive, since its address is a cache key.
        std::optional<Pose> remembered;
    };

    struct DrawnSkin {
        VehicleId vehicle;
        std::uint32_t part = 0;
        Pose pose;
        std::optional<Pose> remembered;
    };

    std::size_t body_slots() const { return slots_.size() - skins_.size(); }
    void follow_vehicles(const World& world);
    void drop_skins_from(std::size_t count);
    Pose blended_pose(std::uint32_t index, const BodyState& state, double share) const;
    void pose_skins(double share);
    void put(std::uint32_t index, const BodyInfo& body, const Pose& pose);
    std::shared_ptr<const StoredMesh> stored_mesh(const BodyInfo& body, Vec3 up, std::uint32_t look);
    void add_body(const World& world, BodyId body);
    void drop_missing(const std::vector<BodyId>& bodies);
    void crack(BodyId body);
    void mark_cracks(const World& world, BodyId body);
    void fade(const World& world);
    void sort_into_batches();

    std::vector<Slot> slots_;
    std::vector<DrawnSkin> skins_; ///< In the last so many slots.
    PieceSet set_;
    Looks looks_;
    MeshStore meshes_;
    std::shared_ptr<const StoredMesh> sphere_, shard_;
    std::map<std::pair<const void*, std::uint32_t>, std::weak_ptr<const StoredMesh>> stored_;
    Particles particles_;
    RopeLinks ropes_;
    Bounds home_;
    std::optional<double> ground_height_;
    BodyId highlighted_;
    std::optional<WorldStats> followed_;
    bool remembers_poses_ = false;
    bool shows_hidden_faces_ = false;
    bool batches_are_stale_ = true;
};

} // namespace spall::render
