// The keys of a scene file that place a thing, mark zones of it, and animate it. Faults are thrown.
#pragma once

#include "player/scene_reader.h"

#include <spall/region.h>

namespace spall {

/// Those of models and structures, beside `instance_keys`.
inline constexpr auto set_up_keys =
    std::to_array<std::string_view>({"on_ground", "pin", "protect", "strength", "hold", "animation"});

/// A model as a scene has sized and placed it.
struct PlacedModel {
    const Model* model = nullptr; ///< Null for a structure.
    double scale = 1;
    Pose pose;
};

/// With the item's "position", "rotation" and "on_ground". `lowest` gives its lowest y, once it is turned.
Pose read_place(const Json& item, const std::function<double(Quat)>& lowest);
double lowest_y(const Mesh& mesh, Quat rotation);

/// The elements of a list, or a single object as a list of one.
std::vector<Json> one_or_more(const Json& given);
/// A region in the world or a vertex colour, as a zone in the sized model's frame. It may have the `other` keys too.
Zone read_zone(const Json& given, const PlacedModel& placed, std::initializer_list<std::string_view> other = {});
/// Whether a zone of the item is chosen by colour.
bool uses_paint(const Json& item);

/// For an "animation" with "keys" or a "file", on a thing that the item puts at `own`. Null if there is none.
std::shared_ptr<const PoseTrack> read_track(const Json& animation, const Pose& own, const SceneReader& reader);
/// Whether an "animation" means that of the model's own file.
bool is_own_animation(const Json& animation);
/// For each node of the item's own file, the track that moves the placed model as that node moves; null if it is still.
std::vector<std::shared_ptr<const PoseTrack>> read_own_tracks(const Json& item, const PlacedModel& placed,
                                                              const SceneReader& reader);

/// Reads the `set_up_keys` of the instance that was added last. `placed` need not have its pose yet.
void set_up_instance(const Json& item, PlacedModel placed, SceneReader& reader);

} // namespace spall
