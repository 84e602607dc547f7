#include "core/archive.h"

#include "core/random.h"
#include "core/text.h"

#include <algorithm>
#include <cstring>

namespace spall {
namespace {

/// What may be allocated for each byte of input, and whatever its size.
constexpr std::uint64_t memory_per_byte = 64, free_memory = std::uint64_t{1} << 22U;
constexpr double largest_component = 1e36;
constexpr std::size_t version_place = 8, length_place = 12, checksum_place = 20;

std::vector<std::string_view> split_names(std::string_view list) {
    std::vector<std::string_view> names;
    while (!list.empty()) {
        std::string_view name = list.substr(0, list.find(','));
        list.remove_prefix(std::min(list.size(), name.size() + 1));
        if (name.starts_with(' ')) name.remove_prefix(1);
        if (name.ends_with('_')) name.remove_suffix(1);
        names.push_back(name);
    }
    return names;
}

std::string printable(std::string_view name) {
    std::string shown(name.substr(0, 40));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

std::uint64_t little_endian(std::span<const std::uint8_t> bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) value |= std::uint64_t{bytes[i]} << (8 * i);
    return value;
}

void put_little_endian(std::span<std::uint8_t> bytes, std::uint64_t value) {
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(value >> (8 * i));
}

template <class T> void transfer_real(Archive& archive, T& value, double limit) {
    double wide = value;
    archive.real(wide, limit);
    if (archive.reading()) value = static_cast<T>(wide);
}

template <class T> void transfer_vector(Archive& archive, Vector3<T>& vector, double limit = largest_component) {
    for (T* component : {&vector.x, &vector.y, &vector.z}) transfer_real(archive, *component, limit);
}

template <class T> void transfer_rotation(Archive& archive, Quaternion<T>& rotation) {
    double size = 0;
    for (T* component : {&rotation.x, &rotation.y, &rotation.z, &rotation.w}) {
        transfer_real(archive, *component, 2);
        size += *component * *component;
    }
    if (archive.reading() && std::abs(size - 1) > 0.1) archive.fail("a rotation is not of unit length");
}

template <class Text> void transfer_raw(Archive& archive, Text& text) {
    const std::size_t size = archive.count(text.size(), 1);
    if (archive.reading()) text.resize(size);
    archive.raw(text.data(), size);
}

} // namespace

Archive::Archive(std::span<const std::uint8_t> bytes, Fit fit)
    : reading_(true), fit_(fit), unread_(bytes), memory_left_(free_memory + memory_per_byte * bytes.size()) {}

void Archive::fail(std::string_view cause) {
    if (!failed()) fault_ = cause;
    unread_ = {};
}

void Archive::check(const Status& status) {
    if (!status) fail(status.error().message);
}

Status Archive::status() const {
    if (failed()) return Error{place_.empty() ? fault_ : concat(place_, ": ", fault_)};
    return unread_.empty() ? Status{} : Error{"more follows the end of its contents"};
}

std::span<const std::uint8_t> Archive::take(std::size_t size) {
    if (size > unread_.size()) {
        fail("it ends too soon");
        return {};
    }
    return std::exchange(unread_, unread_.subspan(size)).first(size);
}

void Archive::allocate(std::uint64_t bytes) {
    if (bytes > memory_left_) return fail("it asks for more memory than its size can account for");
    memory_left_ -= bytes;
}

void Archive::whole(std::uint64_t& value, std::uint64_t highest) {
    if (!reading_) {
        std::uint64_t rest = value;
        for (; rest >= 0x80; rest >>= 7U) written_.push_back(static_cast<std::uint8_t>(rest | 0x80U));
        written_.push_back(static_cast<std::uint8_t>(rest));
        return;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = little_endian(take(1));
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) break;
    }
    if (value > highest) fail(concat("the number ", value, " is past the limit of ", highest));
    if (failed()) value = 0;
}

void Archive::real(double& value, double limit) {
    // Most significant byte first, and without the zeros at its end.
    if (!reading_) {
        auto bits = std::bit_cast<std::uint64_t>(std::isnan(value) ? 0 : std::clamp(value, -limit, limit));
        written_.push_back(static_cast<std::uint8_t>(8 - std::countr_zero(bits) / 8));
        for (; bits != 0; bits <<= 8U) written_.push_back(static_cast<std::uint8_t>(bits >> 56U));
        return;
    }
    std::uint64_t size = 0, bits = 0;
    whole(size, 8);
    unsigned shift = 64;
    for (const std::uint8_t byte : take(static_cast<std::size_t>(size))) bits |= std::uint64_t{byte} << (shift -= 8);
    value = std::bit_cast<double>(bits);
    if (!(std::abs(value) <= limit)) fail(concat("the number ", value, " is out of range"));
    if (failed()) value = 0;
}

std::size_t Archive::count(std::size_t size, std::size_t item_bytes) {
    std::uint64_t count = size;
    whole(count, unread_.size());
    if (reading_) allocate(count * item_bytes);
    return failed() ? 0 : static_cast<std::size_t>(count);
}

void Archive::raw(void* data, std::size_t size) {
    auto* bytes = static_cast<std::uint8_t*>(data);
    if (reading_) {
        std::ranges::copy(take(size), bytes);
    } else {
        written_.insert(written_.end(), bytes, bytes + size);
    }
}

void Archive::write_layout(std::string_view names) {
    const auto [entry, is_new] = layout_numbers_.try_emplace(names, layout_numbers_.size());
    whole(entry->second, 0);
    if (!is_new) return;
    count(names.size(), 1);
    written_.insert(written_.end(), names.begin(), names.end());
}

const Archive::Layout* Archive::read_layout(std::string_view names) {
    std::uint64_t number = 0;
    whole(number, layouts_.size());
    if (number == layouts_.size()) {
        const auto text = take(count(0, sizeof(std::string_view)));
        layouts_.push_back({{reinterpret_cast<const char*>(text.data()), text.size()}});
    }
    Layout& layout = layouts_[static_cast<std::size_t>(number)];
    if (layout.reader_names.empty()) {
        layout.reader_names = names;
        const std::vector<std::string_view> known = split_names(names), stored = split_names(layout.names);
        if (fit_ == Fit::exact && known != stored) fail("its fields are those of another release");
        for (std::size_t i = 0; i < stored.size() && !failed(); ++i) {
            const auto field = static_cast<std::size_t>(std::ranges::find(known, stored[i]) - known.begin());
            if (field == known.size()) fail(concat("the field \"", printable(stored[i]), "\" needs a newer Spall"));
            if (std::ranges::count(layout.fields, field) > 0) fail("a field is given twice");
            layout.fields.push_back(field);
        }
    } else if (layout.reader_names != names) {
        fail("its fields are those of something else");
    }
    return failed() ? nullptr : &layout;
}

void Archive::record(std::string_view names, std::initializer_list<Field> fields) {
    if (!reading_) {
        write_layout(names);
        for (const Field& field : fields) field.transfer_with(*this);
        return;
    }
    const Layout* layout = failed() ? nullptr : read_layout(names);
    if (layout == nullptr) return;
    for (const std::size_t field : layout->fields) {
        fields.begin()[field].transfer_with(*this);
        if (!failed()) continue;
        place_ = concat(split_names(names)[field], place_.empty() ? "" : ".", place_);
        return;
    }
}

void Archive::shared(std::shared_ptr<const void>& pointer, const SharedType& type) {
    enum : std::uint8_t { null, fresh, first_known };
    std::uint64_t code = null;
    if (!reading_ && pointer) {
        const auto known = object_numbers_.find({pointer.get(), &type});
        code = known == object_numbers_.end() ? std::uint64_t{fresh} : first_known + known->second;
    }
    whole(code, fresh + objects_.size());
    if (code == fresh) {
        if (reading_) allocate(type.bytes);
        if (reading_) pointer = type.make();
        type.transfer(*this, const_cast<void*>(pointer.get()));
        if (!reading_) object_numbers_[{pointer.get(), &type}] = objects_.size();
        objects_.emplace_back(pointer, &type);
    } else if (code == null) {
        pointer = nullptr;
    } else if (const auto& [object, its_type] = objects_[std::size_t(code - first_known)]; its_type == &type) {
        pointer = object;
    } else {
        fail("it refers to an object of another type");
    }
}

void transfer(Archive& archive, bool& value) {
    std::uint64_t number = value ? 1 : 0;
    archive.whole(number, 1);
    if (archive.reading()) value = number == 1;
}

void transfer(Archive& archive, float& value) { transfer_real(archive, value, unlimited); }
void transfer(Archive& archive, double& value) { transfer_real(archive, value, unlimited); }
void transfer(Archive& archive, std::string& text) { transfer_raw(archive, text); }
void transfer(Archive& archive, std::vector<std::uint8_t>& bytes) { transfer_raw(archive, bytes); }
void transfer(Archive& archive, Vec3& vector) { transfer_vector(archive, vector); }
void transfer(Archive& archive, Vec3f& vector) { transfer_vector(archive, vector); }
void transfer(Archive& archive, Quat& rotation) { transfer_rotation(archive, rotation); }
void transfer(Archive& archive, Quatf& rotation) { transfer_rotation(archive, rotation); }

void transfer(Archive& archive, Mat3& matrix) {
    for (Vec3* column : {&matrix.x, &matrix.y, &matrix.z}) transfer_vector(archive, *column);
}

void transfer(Archive& archive, Mat3f& matrix) {
    for (Vec3f* column : {&matrix.x, &matrix.y, &matrix.z}) transfer_vector(archive, *column);
}

void transfer(Archive& archive, Pose& pose) {
    transfer(archive, pose.position);
    transfer(archive, pose.rotation);
}

void transfer(Archive& archive, Bounds& bounds) {
    transfer_vector(archive, bounds.low, unlimited);
    transfer_vector(archive, bounds.high, unlimited);
}

std::uint64_t checksum_of(std::span<const std::uint8_t> sealed) {
    std::uint64_t sum = 0;
    for (const auto part : {sealed.first(checksum_place), sealed.subspan(header_bytes)}) {
        for (std::size_t at = 0; at < part.size(); at += 8) {
            sum = hash_combine(sum, little_endian(part.subspan(at, std::min<std::size_t>(8, part.size() - at))));
        }
    }
    return sum;
}

std::vector<std::uint8_t> encode(const Format& format, Archive::Field contents) {
    Archive archive;
    std::array<std::uint8_t, header_bytes> header{};
    std::ranges::copy(format.mark, header.begin());
    archive.raw(header.data(), header.size());
    contents.transfer_with(archive);
    std::vector<std::uint8_t> bytes = archive.take_bytes();
    put_little_endian(std::span(bytes).subspan(version_place, 4), format.version);
    put_little_endian(std::span(bytes).subspan(length_place, 8), bytes.size());
    put_little_endian(std::span(bytes).subspan(checksum_place, 8), checksum_of(bytes));
    return bytes;
}

Status decode(const Format& format, std::span<const std::uint8_t> bytes, Archive::Field contents) {
    if (bytes.size() < header_bytes || std::memcmp(bytes.data(), format.mark.data(), format.mark.size()) != 0) {
        return Error{concat("this is not a ", format.name)};
    }
    const std::uint64_t version = little_endian(bytes.subspan(version_place, 4));
    const std::uint64_t length = little_endian(bytes.subspan(length_place, 8));
    if (version > format.version) {
        return Error{concat("the ", format.name, " is of version ", version, ", which needs a newer Spall")};
    }
    if (length != bytes.size()) {
        return Error{concat("the ", format.name, " is damaged: it has ", bytes.size(), " bytes instead of ", length)};
    }
    if (little_endian(bytes.subspan(checksum_place, 8)) != checksum_of(bytes)) {
        return Error{concat("the ", format.name, " is damaged: its checksum does not match")};
    }
    Archive archive(bytes.subspan(header_bytes), Archive::Fit::by_name);
    contents.transfer_with(archive);
    const Status status = archive.status();
    return status ? status : Error{concat("the ", format.name, " cannot be read: ", status.error().message)};
}

} // namespace spall
