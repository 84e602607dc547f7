// The "delivery" of a scene file.
#include "player/scene_reader.h"
#include "text/limits.h"

namespace spall {

void read_delivery(const Json& section, SceneReader& reader) {
    using namespace input_limits;
    section.allow_keys({"frame_rate", "speed", "tolerance", "whole", "compact"});
    DeliveryDef& def = reader.scene.delivery;
    if (const Json rate = section["frame_rate"]) def.frame_rate = rate.number(1, frame_rate);
    const Json speed = section["speed"];
    if (speed.is(JsonKind::array)) {
        for (const Json& key : speed.elements()) {
            key.allow_keys({"time", "speed"});
            const double earliest = def.speed.empty() ? 0 : def.speed.back().time;
            def.speed.push_back({key["time"].number(earliest), key["speed"].number(1 / retiming, retiming)});
        }
    } else if (speed) {
        def.speed.push_back({0, speed.number(1 / retiming, retiming)});
    }
    def.tolerance = section["tolerance"].number_or(def.tolerance, 0);
    def.whole = section["whole"].boolean_or(false);
    def.compact = section["compact"].boolean_or(false);
}

} // namespace spall
