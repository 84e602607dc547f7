#include "text/json_reader.h"

#include "core/algebra.h"
#include "text/limits.h"
#include "text/words.h"

namespace spall {
namespace {

constexpr std::array<std::string_view, 6> kind_names{"null",   "true or false", "a number",
                                                     "a text", "an array",      "an object"};

bool is_plain_key(std::string_view key) {
    return !key.empty() && key.size() < 64 && std::all_of(key.begin(), key.end(), [](char c) { return c > '.'; });
}

} // namespace

JsonKind Json::kind() const { return present_ ? document_->nodes_[node_].kind : JsonKind::null; }

std::string_view Json::key() const { return present_ ? document_->string(document_->nodes_[node_].key) : absent_key_; }

std::string Json::place() const {
    std::string path;
    for (std::uint32_t at = node_; at != 0; at = document_->nodes_[at].parent) {
        const auto& node = document_->nodes_[at];
        const std::string_view name = document_->string(node.key);
        if (document_->nodes_[node.parent].kind == JsonKind::array) {
            path.insert(0, concat("[", node.position, "]"));
        } else {
            path.insert(0,
                        concat(node.parent != 0 ? "." : "", is_plain_key(name) ? std::string(name) : in_quotes(name)));
        }
    }
    return concat(document_->place_of(document_->nodes_[node_].offset), path.empty() ? "" : ": ", path);
}

void Json::expect(JsonKind wanted, std::string_view described) const {
    if (!present_) fail(in_quotes(absent_key_), " is missing; it should be ", described);
    if (kind() == wanted) return;
    if (kind() == JsonKind::text) fail("expected ", described, ", not the text ", in_quotes(text()));
    fail("expected ", described, ", not ", kind_names[static_cast<std::size_t>(kind())]);
}

Json Json::child(std::size_t position) const {
    return {document_, document_->children_[document_->nodes_[node_].content.first + position]};
}

std::size_t Json::size() const {
    return is(JsonKind::array) || is(JsonKind::object) ? document_->nodes_[node_].content.count : 0;
}

std::vector<Json> Json::children() const {
    return tabulated(size(), [&](std::size_t i) { return child(i); });
}

Json Json::operator[](std::string_view key) const {
    if (!present_) return *this;
    if (*this) expect(JsonKind::object, "an object");
    for (std::size_t i = 0; i < size(); ++i) {
        if (child(i).key() == key) return child(i);
    }
    return absent(key);
}

Json Json::absent(std::string_view key) const {
    Json member = *this;
    member.present_ = false;
    member.absent_key_ = key;
    return member;
}

Json Json::at(std::size_t index) const {
    expect(JsonKind::array, "an array");
    if (index >= size()) fail("has no element ", index);
    return child(index);
}

Json Json::at(const Json& index) const {
    if (index.whole() >= size()) index.fail("there is no ", key(), "[", index.whole(), "]");
    return at(index.whole());
}

std::vector<Json> Json::elements() const {
    if (*this) expect(JsonKind::array, "an array");
    return children();
}

std::vector<Json> Json::members() const {
    if (*this) expect(JsonKind::object, "an object");
    return children();
}

void Json::allow_keys(std::span<const std::string_view> known) const {
    expect(JsonKind::object, "an object");
    for (const Json& member : children()) {
        if (std::find(known.begin(), known.end(), member.key()) == known.end()) {
            member.fail(unknown_name("key", member.key(), known));
        }
        // JavaScript writes NaN as null, which must not pass for the default.
        if (!member && member.key() != "name") member.fail("is null; give a value, or leave the key out");
    }
}

void Json::allow_keys(std::initializer_list<std::string_view> known) const {
    allow_keys(std::span(known.begin(), known.size()));
}

bool Json::boolean() const {
    expect(JsonKind::boolean, "true or false");
    return document_->nodes_[node_].whole != 0;
}

std::string_view Json::text() const {
    expect(JsonKind::text, "a text in quotes");
    return document_->string(document_->nodes_[node_].content);
}

double Json::number(double low, double high) const {
    expect(JsonKind::number, "a number");
    const double value = document_->nodes_[node_].number;
    if (value < low) fail("must be at least ", low, ", not ", value);
    if (value > high) fail(value, " is above the limit of ", high);
    return value;
}

double Json::positive(double high) const {
    if (number() <= 0) fail("must be greater than 0, not ", number());
    return number(0, high);
}

std::uint64_t Json::whole(std::uint64_t low, std::uint64_t high) const {
    expect(JsonKind::number, "a whole number");
    const double real = number(static_cast<double>(low));
    if (real != std::floor(real)) fail("expected a whole number, not ", real);
    const std::uint64_t value = document_->nodes_[node_].whole;
    if (value > high || static_cast<double>(value) != real) fail(real, " is above the limit of ", high);
    return value;
}

std::size_t Json::index(std::size_t count) const {
    if (whole() >= count) fail("the index ", whole(), " is out of range: there are only ", count);
    return whole();
}

std::vector<double> Json::numbers(std::size_t count) const {
    if (!is(JsonKind::array)) expect(JsonKind::array, concat("an array of ", count, " numbers"));
    if (size() != count) fail("expected ", count, " numbers, not ", size());
    return tabulated(count, [&](std::size_t i) { return child(i).number(); });
}

Vec3 Json::vector() const {
    const auto values = numbers(3);
    const Vec3 v{values[0], values[1], values[2]};
    if (largest(absolute(v)) > input_limits::coordinate) fail("beyond the limit of ±", input_limits::coordinate);
    return v;
}

Vec3 Json::direction() const {
    if (length(vector()) == 0) fail("a direction cannot be zero");
    return normalized(vector());
}

Quat Json::rotation() const {
    const auto values = numbers(4);
    const Quat q{values[0], values[1], values[2], values[3]};
    const double size = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    // Typed values such as [0, 0.7, 0, 0.7] are meant as rotations; Euler angles and zeros are not.
    if (std::abs(size - 1) > 0.05) fail("a rotation is a quaternion x, y, z, w of length 1, not of length ", size);
    return std::abs(size - 1) < 1e-12 ? q : normalized(q);
}

std::size_t Json::choice(std::string_view kind, std::span<const std::string_view> names) const {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (same_name(names[i], text())) return i;
    }
    fail(unknown_name(kind, text(), names));
}

} // namespace spall
