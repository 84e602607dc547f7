// What a run did, step by step, before any choice of format or timing. Step 0 is the start of the recording.
#pragma once

#include "looks/ropes.h"

#include <spall/asset.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace spall {

inline constexpr std::uint32_t never = UINT32_MAX;

/// A value at each step, stored only where it changes. Before the first step that is set, it has that step's value.
template <class T> class Changes {
public:
    struct Change {
        std::uint32_t step;
        T value;
    };

    /// Steps must rise.
    void set(std::uint32_t step, const T& value) {
        if (changes_.empty() || changes_.back().value != value) changes_.push_back({step, value});
    }
    const T& at(std::uint32_t step) const {
        return (std::ranges::upper_bound(changes_.begin() + 1, changes_.end(), step, {}, &Change::step) - 1)->value;
    }
    const std::vector<Change>& changes() const { return changes_; }
    /// The steps of the changes and those just before, which hold each value in a player that blends its keys.
    std::vector<std::uint32_t> holding_keys() const {
        std::vector<std::uint32_t> keys;
        for (const Change& change : changes_) {
            if (!keys.empty() && keys.back() + 1 < change.step) keys.push_back(change.step - 1);
            keys.push_back(change.step);
        }
        return keys;
    }

private:
    std::vector<Change> changes_;
};

/// `scale` from one step until another, and 0 at all others.
inline Changes<float> shown_only(const Changes<float>& scale, std::uint32_t from, std::uint32_t until) {
    Changes<float> shown;
    if (from > 0) shown.set(0, 0);
    shown.set(from, scale.at(from));
    for (const auto& [step, value] : scale.changes()) {
        if (step > from && step < until) shown.set(step, value);
    }
    shown.set(until, 0);
    return shown;
}

struct Placing {
    Pose pose;
    Vec3f spin; ///< Tells how many turns lie between two steps.

    friend bool operator==(const Placing&, const Placing&) = default;
};

enum class TrackRole : std::uint8_t { piece, projectile, vehicle, whole, rope, holed };

/// One rigid thing to draw.
struct Track {
    std::string name;
    std::uint32_t object = 0;
    TrackRole role = TrackRole::piece;
    std::uint32_t number = 0; ///< Among the pieces, or its vehicle's index.
    Piece piece;              ///< Where it first appeared.
    Material material;
    Vec3 pattern_origin; ///< Its place in its object, in its own axes, so that brickwork runs on from piece to piece.
    std::shared_ptr<Changes<Placing>> motion = std::make_shared<Changes<Placing>>();
    Changes<float> scale; ///< 0 while it is absent.
    /// A vehicle's part has several, which share their triangles.
    std::vector<std::shared_ptr<const Mesh>> shapes;
    Changes<std::uint32_t> shape;
    /// Its mesh after each step in which a round holed it, or a blow dented it.
    Changes<std::shared_ptr<const Mesh>> holed;
    /// The step in which a fresh face of it was first laid bare.
    std::uint32_t cracks_at = 0;
};

/// A model, a structure, a building or the like: the parent of some tracks.
struct TakeObject {
    std::string name;
    std::uint32_t first_damage = never;
};

struct Rope {
    struct End {
        std::optional<std::uint32_t> track; ///< Without one it is fixed to the world.
        Vec3 anchor;
    };
    std::string name;
    End a, b;
    RopeShape shape;
    std::uint32_t from = 0, until = never;
};

struct TimedPoint {
    std::uint32_t step = 0;
    Vec3 point, normal;
    MaterialKind material = MaterialKind::stone;
    double size = 0, strength = 0;
};

/// In the order of `Take::points`.
inline constexpr auto point_set_names = std::to_array<std::string_view>({"breaks", "hits", "dust"});

inline bool is_clear(MaterialKind kind) { return kind == MaterialKind::glass || kind == MaterialKind::ice; }

struct Take {
    double dt = 0;
    double start = 0; ///< The world's time at step 0.
    std::uint32_t last_step = 0;
    Vec3 gravity;
    bool has_ground = false;
    std::vector<TakeObject> objects;
    std::vector<Track> tracks;
    /// The pairs of tracks whose fresh faces hid each other at step 0.
    std::vector<std::array<std::uint32_t, 2>> seams;
    std::vector<Rope> ropes;
    std::array<std::vector<TimedPoint>, point_set_names.size()> points;
    /// The instances' bonds, whose `a` and `b` count tracks, and their materials.
    Asset bonded;
};

} // namespace spall
