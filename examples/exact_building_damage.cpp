// A server damages a building with integer arithmetic, and sends a client the few bytes that give the same state.
#include <spall/building_damage.h>
#include <spall/building_recipe.h>

#include <cstdio>

int main() {
    const auto description = spall::generate_building({.seed = 7});
    if (!description) return 1;
    const auto house = spall::Building::create(*description);
    if (!house) return 1;

    const spall::DamageEvent blast{.position = {0, 100, 400}, .radius = 400, .energy = 2000, .seed = 77};
    const auto on_server = spall::apply_damage(*house, {}, {}, blast);
    if (!on_server) return 1;
    for (const spall::PartDamage& part : on_server->damage.parts) {
        std::printf("%s is %s\n", house->def().parts[part.part].key.c_str(),
                    std::string(to_string(part.state)).c_str());
    }

    const std::vector<std::uint8_t> message = spall::encode_damage(*house, on_server->damage);
    const auto on_client = spall::decode_damage(*house, message);
    std::printf("All of that takes %zu bytes\n", message.size());
    return on_client && !on_client->parts.empty() && *on_client == on_server->damage ? 0 : 1;
}
