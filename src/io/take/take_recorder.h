// Follows a scene as it is played, and fills a take.
#pragma once

#include "io/take/take.h"

#include <spall/scene.h>

#include <map>

namespace spall {

class TakeRecorder {
public:
    /// Records step 0.
    explicit TakeRecorder(const ScenePlayer& player);
    void record_step();

    const Take& take() const { return take_; }
    const ScenePlayer& player() const { return player_; }

private:
    struct Seam {
        BondId bond;
        std::uint32_t a, b;
    };

    std::uint32_t object(const std::string& key, const std::string& name);
    std::uint32_t add_track(Track track);
    void put_in(std::uint32_t track, std::uint32_t object, std::string_view own_name);
    std::optional<std::uint32_t> track_of(BodyId body) const;
    std::uint32_t vehicle_object(VehicleId vehicle);

    void record_things();
    void record_vehicles();
    void record_ropes();
    void record_events();
    void name_new_tracks(const std::vector<BodyId>& bodies);
    void name_fragments();
    void describe_instances();
    void find_seams();
    void crack(std::uint32_t track);

    const ScenePlayer& player_;
    Take take_;
    std::map<std::string, std::uint32_t> objects_;
    std::vector<std::uint32_t> members_; ///< How many tracks each object has.
    std::map<BodyId, std::uint32_t> bodies_;
    std::map<std::pair<VehicleId, std::uint32_t>, std::uint32_t> skins_;
    std::map<JointId, std::optional<std::size_t>> ropes_;
    std::vector<Seam> seams_; ///< Those that still hold.
    std::uint32_t pieces_ = 0;
};

} // namespace spall
