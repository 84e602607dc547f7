#include "io/fbx/fbx_objects.h"

#include "core/algebra.h"
#include "text/words.h"

#include <cmath>

namespace spall::fbx {

std::string Object::name() const {
    // Text has "Model::Cube", and binary "Cube\0\1Model".
    std::string_view name = record->text(1);
    if (const std::size_t end = name.find('\0'); end != std::string_view::npos) return to_utf8(name.substr(0, end));
    if (const std::size_t start = name.find("::"); start != std::string_view::npos) name.remove_prefix(start + 2);
    return to_utf8(name);
}

std::vector<const Object*> Object::children(std::string_view kind, std::string_view subkind) const {
    std::vector<const Object*> found;
    for (const auto& [child, property] : links) {
        if (property.empty() && child->kind() == kind && (subkind.empty() || child->subkind() == subkind))
            found.push_back(child);
    }
    return found;
}

const Record& Object::property(std::string_view name) const {
    static const Record none;
    for (const Record* holder : {record, defaults}) {
        const std::vector<Record>& entries = (holder != nullptr ? (*holder)["Properties70"] : none).children;
        const auto last =
            std::find_if(entries.rbegin(), entries.rend(), [&](const Record& entry) { return entry.text() == name; });
        if (last != entries.rend()) return *last;
    }
    return none;
}

double Object::number(std::string_view name, double fallback) const {
    const Record& entry = property(name);
    return entry.values.size() > 4 && std::isfinite(entry.value(4).number()) ? entry.value(4).number() : fallback;
}

Vec3 Object::vector(std::string_view name, Vec3 fallback) const {
    const Record& entry = property(name);
    const Vec3 given{entry.value(4).number(), entry.value(5).number(), entry.value(6).number()};
    return entry.values.size() > 6 && is_finite(given) ? given : fallback;
}

Objects connect_objects(const Record& file) {
    std::map<std::string_view, const Record*> templates;
    for (const Record& type : file["Definitions"].children) templates[type.text()] = &type["PropertyTemplate"];
    Objects objects{{0, {&file["GlobalSettings"]}}};
    for (const Record& record : file["Objects"].children)
        objects.try_emplace(record.value().id(), Object{&record, templates[record.name]});
    // Each is its type, the child, the parent and, for the type "OP", the parent's property.
    for (const Record& connection : file["Connections"].children) {
        const auto child = objects.find(connection.value(1).id()), parent = objects.find(connection.value(2).id());
        if (child == objects.end() || parent == objects.end() || !connection.text().starts_with('O')) continue;
        parent->second.links.push_back({&child->second, connection.text(3)});
    }
    return objects;
}

} // namespace spall::fbx
