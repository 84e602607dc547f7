#include "player/limit_readers.h"

namespace spall {

DebrisDef read_debris(const Json& given) {
    given.allow_keys({"lifetime", "fade", "smallest", "budget", "second_fracture_limit"});
    const DebrisDef usual;
    return {
        given["lifetime"].positive_or(usual.lifetime), given["fade"].number_or(usual.fade, 0),
        given["smallest"].number_or(usual.smallest, 0),
        static_cast<std::size_t>(given["budget"].whole_or(usual.budget, 0, SIZE_MAX)),
        static_cast<std::size_t>(given["second_fracture_limit"].whole_or(usual.second_fracture_limit, 0, SIZE_MAX))};
}

Budget read_budget(const Json& given) {
    given.allow_keys({"work", "freeze", "retire", "one_way", "largest_retired", "focus"});
    const Budget usual;
    return {given["work"].number_or(usual.work, 1),   given["freeze"].boolean_or(usual.freeze),
            given["retire"].boolean_or(usual.retire), given["largest_retired"].number_or(usual.largest_retired, 0),
            given["focus"].vector_or(usual.focus),    given["one_way"].boolean_or(usual.one_way)};
}

} // namespace spall
