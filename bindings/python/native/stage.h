// What stands behind a `World` of ../spall/world.py.
#pragma once

#include "pictures.h"

#include <mutex>

namespace spall::python {

struct Stage {
    explicit Stage(ScenePlayer made) : player(std::move(made)) {}

    World& world() { return player.world(); }

    ScenePlayer player;
    std::mutex mutex;
    std::size_t warnings_given = 0;
    Viewpoint viewpoint;
    /// The takes that are being recorded.
    std::vector<std::weak_ptr<AnimationRecorder>> recorders;
};

/// Has a stage to itself for the length of a call, and then passes on its new warnings.
class Turn {
public:
    explicit Turn(Stage& stage) : stage_(stage), lock_(stage.mutex) {}
    ~Turn();

private:
    Stage& stage_;
    std::lock_guard<std::mutex> lock_;
};

/// Defines a method that runs without the interpreter's lock. Threads that share a world take turns.
template <class Outcome, class... Arguments>
void define_method(nb::class_<Stage>& stages, const char* name, Outcome (*method)(Stage&, Arguments...)) {
    const auto in_turn = [method](Stage& stage, Arguments... arguments) {
        const Turn turn(stage);
        return method(stage, arguments...);
    };
    stages.def(name, in_turn, Unlocked());
}

/// Refuses an id that is stale, so that a batch can be checked before any of it is carried out.
template <class AnyId> std::vector<AnyId> ids_in(const World& world, const Integers& numbers) {
    std::vector<AnyId> ids;
    for (const std::int64_t number : values_of(numbers)) {
        if (!world.contains(ids.emplace_back(unpacked<AnyId>(number))))
            refuse("the id ", number, " is of nothing in this world: it may have been removed");
    }
    return ids;
}

/// Of things that each have a `load`.
template <class Range> Table& add_loads(Table& table, const Range& states) {
    table.add("broken", states, [](const auto& state) { return state.broken; });
    table.add("forces", states, [](const auto& state) { return state.load.force; });
    table.add("torques", states, [](const auto& state) { return state.load.torque; });
    table.add("points", states, [](const auto& state) { return state.load.point; });
    table.add("bends", states, [](const auto& state) { return state.load.bend; });
    return table.add("utilisations", states, [](const auto& state) { return state.load.utilisation; });
}

/// Lets a reader take the names of the scene that is being played.
void tell_of_scene(SceneReader& reader, const ScenePlayer& player);

// Each defines the methods of one file.
void define_changes(nb::class_<Stage>& stages);
void define_questions(nb::class_<Stage>& stages);
void define_takes(nb::module_& module);

} // namespace spall::python
