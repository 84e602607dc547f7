#include "gpu/shader_library.h"

#include "core/text.h"

#include <cctype>
#include <set>

namespace spall::gpu {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Leaves out the names of members, which follow a dot.
std::vector<std::string_view> words_in(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::size_t start = 0; start < text.size(); ++start) {
        std::size_t end = start;
        while (end < text.size() && is_word_character(text[end])) ++end;
        if (end > start && (start == 0 || text[start - 1] != '.')) words.push_back(text.substr(start, end - start));
        start = end;
    }
    return words;
}

/// The name that a line declares, if any.
std::string_view declared_name(std::string_view line) {
    if (line.empty() || line[0] == ' ') return {};
    if (const std::size_t variable = line.find("var<"); variable != std::string_view::npos) {
        return words_in(line.substr(line.find('>', variable))).front();
    }
    const bool declares = line.starts_with("fn ") || line.starts_with("struct ") || line.starts_with("const ");
    return declares ? words_in(line)[1] : std::string_view{};
}

GpuDevice::Access access_of(std::string_view declaration) {
    if (declaration.find("<uniform>") != std::string_view::npos) return GpuDevice::Access::uniform;
    return declaration.find("read_write") != std::string_view::npos ? GpuDevice::Access::read_write
                                                                    : GpuDevice::Access::read;
}

} // namespace

ShaderLibrary::ShaderLibrary(std::string_view program) {
    std::string attributes;
    std::string* current = &attributes;
    while (!program.empty()) {
        const std::string_view whole = program.substr(0, program.find('\n'));
        program.remove_prefix(std::min(whole.size() + 1, program.size()));
        const std::string_view line = whole.substr(0, whole.find("//"));
        if (line.starts_with("@compute")) current = &attributes;
        if (const std::string_view name = declared_name(line); !name.empty()) {
            current = &declarations_[std::string(name)];
            *current += attributes;
            attributes.clear();
        }
        if (!line.empty()) current->append(line).push_back('\n');
    }
}

std::vector<std::string> ShaderLibrary::kernel_names() const {
    std::vector<std::string> names;
    for (const auto& [name, text] : declarations_) {
        if (text.starts_with("@compute")) names.push_back(name);
    }
    return names;
}

KernelSource ShaderLibrary::kernel(std::string_view name) const {
    constexpr std::string_view binding = "@group(0) @binding(";
    KernelSource source;
    std::set<std::string_view> seen{name};
    std::vector<std::string_view> due{name};
    while (!due.empty()) {
        const auto found = declarations_.find(due.back());
        due.pop_back();
        if (found == declarations_.end()) continue;
        const auto special = declarations_.find(concat(found->first, "_in_", name));
        std::string text = special == declarations_.end() ? found->second : special->second;
        if (special != declarations_.end())
            text.replace(text.find(special->first), special->first.size(), found->first);
        source.text += text;
        if (text.starts_with(binding)) {
            source.parameters.push_back({std::uint32_t(std::stoul(text.substr(binding.size()))), access_of(text)});
        }
        for (const std::string_view word : words_in(found->second)) {
            const bool declared_here = found->second[word.data() - found->second.data() + word.size()] == ':';
            if (!declared_here && seen.insert(word).second) due.push_back(word);
        }
    }
    return source;
}

std::string solver_program(const GpuDevice::Description& device) {
    return concat("const TEAM = ", team_size(device), "u;\nconst TEAM_BUDGET = ", team_budget(device),
                  "u;\nconst WIDE_ISLAND = ", wide_island, "u;\n", solver_text());
}

} // namespace spall::gpu
