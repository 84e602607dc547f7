// The stored form of damage; docs/buildings.md gives the layout.
#include "core/random.h"
#include "core/text.h"
#include "damage/building_index.h"

namespace spall {
namespace {

constexpr std::uint8_t format_mark = 'D';
constexpr std::uint8_t format_version = 1;
constexpr std::size_t fingerprint_offset = 2, state_hash_offset = 6, header_size = 10;

void write_word(std::vector<std::uint8_t>& bytes, std::uint64_t value) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<std::uint8_t>(value >> shift));
}

bool word_matches(std::span<const std::uint8_t> bytes, std::size_t offset, std::uint64_t value) {
    for (std::size_t i = 0; i < 4; ++i) {
        if (bytes[offset + i] != static_cast<std::uint8_t>(value >> (8 * i))) return false;
    }
    return true;
}

void write_varint(std::vector<std::uint8_t>& bytes, std::uint32_t value) {
    for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<std::uint8_t>(value | 0x80U));
    bytes.push_back(static_cast<std::uint8_t>(value));
}

/// Consumes it from the front of `bytes`.
std::optional<std::uint32_t> read_varint(std::span<const std::uint8_t>& bytes) {
    std::uint32_t value = 0;
    for (unsigned shift = 0; shift < 28 && !bytes.empty(); shift += 7) {
        const std::uint32_t byte = bytes[0];
        bytes = bytes.subspan(1);
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) return value;
    }
    return std::nullopt;
}

std::optional<std::vector<PartDamage>> read_changes(std::span<const std::uint8_t> bytes, std::size_t part_count) {
    std::vector<PartDamage> changes;
    std::uint32_t next = 0;
    while (!bytes.empty()) {
        const std::optional<std::uint32_t> word = read_varint(bytes);
        if (!word) return std::nullopt;
        PartDamage change{next + (*word >> 2U), static_cast<PartState>(*word & 3U)};
        if (change.part >= part_count) return std::nullopt;
        if (change.state != PartState::gone) {
            if (bytes.empty()) return std::nullopt;
            change.spot = bytes[0];
            bytes = bytes.subspan(1);
        }
        changes.push_back(change);
        next = change.part + 1;
    }
    return changes;
}

} // namespace

std::uint64_t damage_hash(const Building& building, const BuildingDamage& damage) {
    std::uint64_t hash = building.fingerprint();
    for (const PartDamage& entry : damage.parts) {
        hash = hash_combine(hash, std::uint64_t{entry.part} << 16U | static_cast<std::uint64_t>(entry.state) << 8U |
                                      entry.spot);
    }
    return hash;
}

std::vector<std::uint8_t> encode_damage(const Building& building, const BuildingDamage& damage,
                                        const BuildingDamage& earlier) {
    std::vector<std::uint8_t> bytes{format_mark, format_version};
    write_word(bytes, building.fingerprint());
    write_word(bytes, damage_hash(building, damage));
    std::uint32_t next = 0;
    for (const PartDamage& entry : damage.parts) {
        if (earlier.of(entry.part) == entry) continue;
        write_varint(bytes, (entry.part - next) << 2U | static_cast<std::uint32_t>(entry.state));
        if (entry.state != PartState::gone) bytes.push_back(entry.spot);
        next = entry.part + 1;
    }
    return bytes;
}

Result<BuildingDamage> decode_damage(const Building& building, std::span<const std::uint8_t> bytes,
                                     const BuildingDamage& earlier) {
    if (bytes.size() < header_size || bytes[0] != format_mark) return Error{"these bytes are not saved damage"};
    if (bytes[1] != format_version) {
        return Error{concat("the damage has format version ", bytes[1], ", and this build reads ", format_version)};
    }
    if (!word_matches(bytes, fingerprint_offset, building.fingerprint())) {
        return Error{"the damage was saved for a different building"};
    }
    const auto changes = read_changes(bytes.subspan(header_size), building.def().parts.size());
    if (!changes) return Error{"the saved damage is corrupt"};
    for (const PartDamage& change : *changes) {
        if (change.state < earlier.of(change.part).state) {
            return Error{concat("the saved damage is out of date: it would heal part \"",
                                building.def().parts[change.part].key, "\"")};
        }
    }
    BuildingDamage damage = with_changes(earlier, *changes);
    if (!word_matches(bytes, state_hash_offset, damage_hash(building, damage))) {
        return Error{"the saved damage is corrupt, or is a difference from another earlier state"};
    }
    if (Status status = check_damage(building, damage); !status) return status.error();
    return damage;
}

} // namespace spall
