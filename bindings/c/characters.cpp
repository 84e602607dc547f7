#include "values.h"

#include "player/binding_readers.h"

using namespace spall;
using namespace spall::c;

template <> inline constexpr std::string_view spall::c::kind_of<Character> = "a character";

spall_status spall_character_create(spall_world world, const char* options, spall_character* character) {
    return give(character, [&] {
        const CharacterDef def = read_character_def(Options(options).root());
        return keep(std::make_shared<Character>(value_of(Character::create(HeldWorld(world)->world(), def))));
    });
}

spall_status spall_character_attach(spall_world world, spall_id body, const char* options, spall_character* character) {
    return give(character, [&] {
        const CharacterDef def = read_character_def(Options(options).root());
        return keep(std::make_shared<Character>(
            value_of(Character::attach(HeldWorld(world)->world(), id_of<BodyId>(body), def))));
    });
}

spall_status spall_character_copy(spall_character character, spall_character* copy) {
    return give(copy, [&] { return keep(std::make_shared<Character>(*Held<Character>(character))); });
}

spall_status spall_character_body(spall_character character, spall_id* body) {
    return give(body, [&] { return to_c(Held<Character>(character)->body()); });
}

spall_status spall_character_move(spall_world world, spall_character character, spall_vec3 velocity, double jump,
                                  spall_character_state* state) {
    return offer(state, [&] {
        const HeldWorld player(world);
        const CharacterState now =
            value_of(Held<Character>(character)->move(player->world(), {from_c(velocity), jump}));
        return spall_character_state{to_c(now.position), to_c(now.velocity), to_c(now.ground), to_c(now.ground_normal),
                                     now.landing_speed,  now.crushing_force, now.on_ground};
    });
}
