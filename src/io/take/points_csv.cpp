#include "io/take/points_csv.h"

#include "player/physics_json.h"

namespace spall {

Bytes points_csv(const Take& take, const FrameClock& clock) {
    std::string text = "set,time,x,y,z,direction_x,direction_y,direction_z,size,strength,material\n";
    for (std::size_t set = 0; set < point_set_names.size(); ++set) {
        for (const auto& [step, point, normal, material, size, strength] : take.points[set]) {
            text += concat(point_set_names[set], ",", to_json(clock.time_of(step)));
            for (const double value : {point.x, point.y, point.z, normal.x, normal.y, normal.z, size, strength})
                text += concat(",", to_json(std::round(value * 1e6) / 1e6));
            text += concat(",", material_kind_names.at(std::size_t(material)), "\n");
        }
    }
    return {text.begin(), text.end()};
}

} // namespace spall
