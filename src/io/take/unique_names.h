#pragma once

#include "core/text.h"

#include <map>

namespace spall {

/// Gives a name out once, and after that with a number behind it.
class UniqueNames {
public:
    std::string claim(const std::string& wanted) {
        std::string name = wanted;
        while (!repeats_.try_emplace(name).second) name = concat(wanted, "_", ++repeats_[wanted]);
        return name;
    }

private:
    std::map<std::string, std::size_t> repeats_;
};

} // namespace spall
