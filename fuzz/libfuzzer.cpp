// Runs the target --target=NAME under libFuzzer. With --seeds=FOLDER, it first writes the target's seeds there.
#include "targets.h"

#include "core/random.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using namespace spall;

const fuzz::Target* chosen = nullptr;

std::string_view option(std::span<char*> arguments, std::string_view prefix) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(prefix)) return argument.substr(prefix.size());
    }
    return {};
}

/// Few random bytes leave JSON well formed, so this changes one number as a whole.
std::string with_another_number(std::string json, Random& random) {
    constexpr std::array numbers{"0",    "1",     "2",      "3",          "-1",   "0.5", "7",    "1e-3",
                                 "1e-7", "1e-30", "1e-300", "100",        "1e5",  "9e6", "-9e6", "1e9",
                                 "1e12", "1e30",  "1e300",  "4294967295", "null", "[]",  "{}",   "\"a\""};
    std::vector<std::size_t> starts;
    for (std::size_t at = 1; at < json.size(); ++at) {
        const bool is_number = json[at] == '-' || (json[at] >= '0' && json[at] <= '9');
        if (is_number && std::string_view(" [,:").find(json[at - 1]) != std::string::npos) starts.push_back(at);
    }
    if (starts.empty()) return json;
    const std::size_t start = starts[random.below(std::uint32_t(starts.size()))];
    const std::size_t length = json.find_first_not_of("0123456789.e+-", start) - start;
    std::string number = numbers[random.below(numbers.size())];
    // A GLB's chunks must stay where they are.
    if (json.starts_with("glTF") && number.size() > length) return json;
    if (json.starts_with("glTF")) number.resize(std::min(length, json.size()), ' ');
    return json.replace(start, length, number);
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::span arguments(*argv, std::size_t(*argc));
    for (const auto& [name, target] : fuzz::targets) {
        if (name == option(arguments, "--target=")) chosen = target;
    }
    if (chosen == nullptr) {
        std::fputs("Give --target=NAME, with one of:", stderr);
        for (const auto& [name, target] : fuzz::targets) std::fprintf(stderr, " %s", std::string(name).c_str());
        std::fputs("\n", stderr);
        std::exit(2);
    }
    const std::string folder(option(arguments, "--seeds="));
    int number = 0;
    for (const auto& seed : folder.empty() ? fuzz::Inputs{} : chosen->seeds()) {
        std::ofstream(folder + "/seed" + std::to_string(++number), std::ios::binary) << fuzz::text_of(seed);
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    Random random(seed);
    if (size == 0 || random.below(3) == 0) return LLVMFuzzerMutate(data, size, room);
    const std::string_view text = fuzz::text_of({data, size});
    if (!text.starts_with('{') && !text.starts_with("glTF")) {
        // What follows a change of length in a save is noise.
        const std::uint32_t at = random.below(std::uint32_t(size));
        data[at] = std::uint8_t(random.below(2) == 0 ? random.below(256) : data[at] + random.below(5) - 2);
        return size;
    }
    const std::string changed = with_another_number(std::string(text), random);
    size = std::min(changed.size(), room);
    std::copy_n(changed.begin(), size, data);
    return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static_cast<void>(chosen->run({data, size}));
    return 0;
}
// NOLINTEND(readability-identifier-naming)
