// What a scene says of its settings and its things. A save keeps that, so that resuming can name what has changed.
#pragma once

#include "text/json_writer.h"
#include "world/saved_types.h"

#include <spall/scene.h>

namespace spall {

/// Of the bytes that a save would hold.
std::uint64_t digest_of(Archive::Field value);
/// Stands for a value that is too long to show.
template <class T> std::string digest_text(const T& value) { return hash_text(digest_of(const_cast<T&>(value))); }

class SceneTraits {
public:
    struct Thing {
        std::string name;
        /// JSON objects. Equal ones are shared, so a material is stored once however many bodies have it.
        std::vector<std::shared_ptr<const std::string>> traits;

        friend SPALL_FIELDS(Thing, name, traits);
    };

    explicit SceneTraits(const Scene& scene);

    /// Starts the next thing. One without a name goes by its number among its kind.
    void begin(const std::string& kind, const std::string& name);
    void add(const JsonObject& traits);
    void add_start(const Pose& pose, Vec3 velocity, Vec3 angular_velocity);
    /// Each member that SPALL_FIELDS lists, by its name.
    template <class T> void add_fields(const T& value) { list_fields(FieldsOf<T>{}, const_cast<T&>(value), *this); }

    const std::vector<Thing>& things() const { return things_; }
    /// The first difference from the things of a save, in words; empty if there is none.
    std::string difference_from(const std::vector<Thing>& saved) const;

    // What `list_fields` calls.
    struct Member {
        template <class T> Member(T& value) {
            if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Vec3> || std::is_same_v<T, Quat>) {
                json.text = to_json(value);
            } else {
                json.text = to_json(digest_text(value));
            }
        }
        RawJson json;
    };
    void record(std::string_view names, std::initializer_list<Member> members);

private:
    void add_body(const Scene::Body& body);
    void add_track(const PoseTrack& track);

    std::vector<Thing> things_;
    std::map<std::string, std::size_t> counts_;
    std::map<std::string, std::shared_ptr<const std::string>> shared_;
};

} // namespace spall
